"""Add shops, and keep what the user has set for them."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from zedbot_scrapy.health.shop_settings import WEEK, ShopSettings, Weekday
from zedbot_scrapy.health.shops import RunState, is_wrapper_file
from zedbot_scrapy.store.database import Database, StoreError, now
from zedbot_scrapy.store.forgetting import delete_shop
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.store.tables.crawls import runs, shops


@dataclass(frozen=True, slots=True)
class ShopKey:
    """What a crawl knows of its shop before it starts."""

    name: str
    host: str
    """Empty where the wrapper cannot be loaded."""
    wrapper_origin: str = ""
    start_urls: tuple[str, ...] = ()
    reads_products: bool = False
    """It reads the host's products, and so neither its branches nor one feed of several."""


def ensure_shop(database: Database, key: ShopKey) -> int:
    """Return the shop's id, adding the shop if it is new.

    A host's products are one shop, whether they are read by its address or by its wrapper. One wrapper on two hosts
    is two shops, and so are two wrappers on one host.
    """
    try:
        with database.write() as connection:
            return _find_or_add(connection, key)
    except StoreError as error:
        if not isinstance(error.__cause__, IntegrityError):
            raise
    with database.write() as connection:  # Another job added it first.
        return _find_or_add(connection, key)


def note_fault(database: Database, key: ShopKey, fault: str) -> None:
    """Say why a shop's crawl could not start, until the next one has. An unknown host stands for every one.

    A shop that is new is added, unless nothing but its name is known, which may be mistyped.
    """
    fault = storable(fault)
    if not key.host:
        with database.write() as connection:
            is_known = connection.execute(update(shops).where(shops.c.name == key.name).values(fault=fault)).rowcount
        if is_known or not key.wrapper_origin:
            return
    shop_id = ensure_shop(database, key)
    with database.write() as connection:
        connection.execute(update(shops).where(shops.c.id == shop_id).values(fault=fault))
        if not connection.scalar(select(exists().where(runs.c.shop_id == shop_id))):
            connection.execute(insert(runs), _unstarted_run(shop_id, key, fault))


def settings_of(database: Database, shop_id: int) -> ShopSettings:
    with database.read() as connection:
        return read_settings(connection.execute(select(shops).where(shops.c.id == shop_id)).one())


def save_settings(database: Database, shop_id: int, settings: ShopSettings) -> None:
    columns = {
        "title": settings.title,
        "is_paused": settings.is_paused,
        "delay": settings.delay,
        "days": None if settings.days == WEEK else ",".join(settings.days),
    }
    with database.write() as connection:
        connection.execute(update(shops).where(shops.c.id == shop_id).values(columns))


def read_settings(shop: Row[Any]) -> ShopSettings:
    days = tuple(map(Weekday, shop.days.split(","))) if shop.days else WEEK
    return ShopSettings(title=shop.title, is_paused=shop.is_paused, delay=shop.delay, days=days)


def _find_or_add(connection: Connection, key: ShopKey) -> int:
    named = select(shops.c.id).where(shops.c.name == key.name)
    shop_id: int | None = connection.scalar(named.where(shops.c.host == key.host))
    if shop_id is not None:
        return shop_id
    hostless_id = connection.scalar(named.where(shops.c.host == ""))
    shop_id = _same_shop_by_other_means(connection, key)
    if shop_id is None:
        shop_id = hostless_id
    elif not is_wrapper_file(key.wrapper_origin):
        return shop_id
    elif hostless_id is not None:
        delete_shop(connection, hostless_id)
    if shop_id is None:
        added = insert(shops).values(name=key.name, host=key.host).returning(shops.c.id)
        return int(connection.execute(added).scalar_one())
    connection.execute(update(shops).where(shops.c.id == shop_id).values(name=key.name, host=key.host))
    return shop_id


def _same_shop_by_other_means(connection: Connection, key: ShopKey) -> int | None:
    """For a wrapper, find the shop that was read by its address. For an address, find the one that has a wrapper."""
    if not key.reads_products:
        return None
    last_origin = select(runs.c.wrapper_origin).where(runs.c.shop_id == shops.c.id).order_by(runs.c.id.desc()).limit(1)
    query = select(shops.c.id, shops.c.name, shops.c.field_names, last_origin.scalar_subquery().label("origin"))
    found = []
    for shop in connection.execute(query.where(shops.c.host == key.host)):
        has_prices = not shop.field_names or "price" in shop.field_names
        has_wrapper = is_wrapper_file(shop.origin or "")
        if is_wrapper_file(key.wrapper_origin):
            is_same = shop.name == key.host and not has_wrapper
        else:
            is_same = shop.name != key.host and _has_had_a_wrapper(connection, shop.id)
        if is_same and has_prices:
            found.append(int(shop.id))
    return found[0] if len(found) == 1 else None


def _has_had_a_wrapper(connection: Connection, shop_id: int) -> bool:
    origins = connection.scalars(select(runs.c.wrapper_origin).where(runs.c.shop_id == shop_id).distinct())
    return any(map(is_wrapper_file, origins.all()))


def _unstarted_run(shop_id: int, key: ShopKey, fault: str) -> dict[str, Any]:
    return {
        "shop_id": shop_id,
        "fingerprint": "",
        "strategy": "",
        "start_urls": list(key.start_urls),
        "wrapper_origin": key.wrapper_origin,
        "wrapper": {},
        "mode": RunMode.WHOLE,
        "state": RunState.NOT_STARTED,
        "message": fault,
        "is_sound": False,
        "started_at": now(),
        "ended_at": now(),
    }
