"""Bring matches and gaps up to date, and page through the positions by their stored gaps."""

from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, bindparam, case, delete, func, insert, select

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.monitor.competitors import list_competitors
from zedbot_scrapy.monitor.market import Market, Position
from zedbot_scrapy.monitor.my_products import catalogue_source, count_my_products, last_sale_change
from zedbot_scrapy.monitor.my_products import list_brands as list_brands
from zedbot_scrapy.monitor.own_shop import follow_own_shop
from zedbot_scrapy.store.browsing import PAGE_SIZE, Slice
from zedbot_scrapy.store.catalogue import IS_LISTED
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.monitor_settings import get_setting, set_setting
from zedbot_scrapy.store.search import has_words
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.crawls import runs
from zedbot_scrapy.store.tables.pricing import gaps
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.store.watching import IS_MINE_LISTED, is_mine_listed
from zedbot_scrapy.values.catalogue import brand_key

_ALL_SHOPS = 0
Standing = Literal["undercut", "level", "cheapest", "alone"]
Order = Literal["gap", "room", "name", "brand"]
_STANDINGS: dict[Standing, ColumnElement[bool]] = {
    "undercut": gaps.c.gap > 0,
    "level": gaps.c.gap == 0,
    "cheapest": gaps.c.gap < 0,
    "alone": gaps.c.gap.is_(None),
}
_ORDERS: dict[Order, tuple[ColumnElement[Any], ...]] = {
    "gap": (gaps.c.gap.desc().nulls_last(),),
    "room": (gaps.c.gap.asc().nulls_last(),),
    "name": (func.lower(my_products.c.name),),
    "brand": (func.lower(my_products.c.brand).nulls_last(), gaps.c.gap.desc().nulls_last()),
}
_INDEXED_ORDERS = {"gap": gaps.c.gap.desc(), "room": gaps.c.gap.asc()}
_OVERALL_GAPS = (gaps.c.shop_id == _ALL_SHOPS, is_mine_listed(gaps.c.my_product_id))


@dataclass(frozen=True, slots=True)
class Selection:
    text: str = ""
    brand: str | None = None
    shop_id: int | None = None
    """The products that this competitor has, set against it alone."""
    standing: Standing | None = None
    least_gap: float | None = None
    order: Order = "gap"

    @property
    def is_narrowed(self) -> bool:
        return bool(self.text or self.brand or self.shop_id)


def update_standings(database: Database, *, everything: bool = False) -> int:
    """Follow the user's own shop, match what is new, and measure the gaps. Returns the number of offers judged."""
    from zedbot_scrapy.monitor.catalogue.confirming import confirm_links
    from zedbot_scrapy.monitor.matching.updating import update_matches  # Slow to import.

    if catalogue_source(database) is None:
        raise ZedBotError("Your own catalogue is not loaded. Run `zedbot load FILE` first.")
    crawls = _crawls(database)
    follow_own_shop(database)
    competitors = list_competitors(database)
    judged = update_matches(database, competitors, everything=everything)
    confirm_links(database)
    query = select(products.c.currency).distinct().where(products.c.shop_id.in_(competitors), IS_LISTED)
    with database.read() as connection:
        currencies = set(connection.scalars(query).all()) | set(connection.scalars(select(my_products.c.currency)))
    currencies -= {None}
    with database.write() as connection:
        set_setting(connection, "only currency", currencies.pop() if len(currencies) == 1 else None)
    _store_gaps(database, [crawls, get_setting(database, "revision")])
    return judged


def is_up_to_date(database: Database) -> bool:
    with database.read() as connection:
        is_waiting = connection.scalar(select(my_products.c.id).where(~my_products.c.is_matched).limit(1))
    return not is_waiting and get_setting(database, "updated") == [_crawls(database), get_setting(database, "revision")]


def count_standings(database: Database, selection: Selection) -> dict[Standing, int]:
    """Of the products that the selection's words, brand and shop leave."""
    counts = select(*(func.count(case((condition, 1))) for condition in _STANDINGS.values()))
    with database.read() as connection:
        if selection.is_narrowed:
            row = connection.execute(counts.select_from(_joined(selection)).where(*_wanted(selection))).one()
            return dict(zip(_STANDINGS, row, strict=True))
        found = dict(zip(_STANDINGS, connection.execute(counts.where(*_OVERALL_GAPS)).one(), strict=True))
    found["alone"] += count_my_products(database) - sum(found.values())  # Those that no shop has.
    return found


def select_products(database: Database, selection: Selection, page: int | None = None) -> Slice[int]:
    """One page of them, or all."""
    by_gap = [_STANDINGS[selection.standing]] if selection.standing else []
    by_gap += [] if selection.least_gap is None else [gaps.c.gap > selection.least_gap]
    wanted, joined = _wanted(selection) + by_gap, _joined(selection)
    query = select(my_products.c.id).select_from(joined).where(*wanted)
    query = query.order_by(*_ORDERS[selection.order], my_products.c.id)
    total = count_my_products(database)
    with database.read() as connection:
        if by_gap or selection.is_narrowed:
            counted = joined if by_gap or selection.shop_id else my_products
            total = connection.scalar(select(func.count()).select_from(counted).where(*wanted)) or 0
        if page is None:
            return Slice(list(connection.scalars(query)), total, 0)
        page = min(page, max(total - 1, 0) // PAGE_SIZE)
        if selection.order in _INDEXED_ORDERS and not selection.is_narrowed:
            ranked = select(gaps.c.my_product_id).where(*_OVERALL_GAPS, *by_gap, gaps.c.gap.is_not(None))
            ranked = ranked.order_by(_INDEXED_ORDERS[selection.order], gaps.c.my_product_id)
            if len(ids := connection.scalars(ranked.offset(page * PAGE_SIZE).limit(PAGE_SIZE)).all()) == PAGE_SIZE:
                return Slice(list(ids), total, page)  # All on this page have a gap, so the others need no sorting.
        return Slice(list(connection.scalars(query.offset(page * PAGE_SIZE).limit(PAGE_SIZE))), total, page)


def check_brand(database: Database, brand: str) -> None:
    if brand_key(brand) not in map(brand_key, brands := list_brands(database)):
        way_out = suggestion(brand, brands) if brands else "The catalogue names no brands."
        raise ZedBotError(f"None of your products has the brand {brand!r}. {way_out}")


def _joined(selection: Selection) -> Any:
    is_its = (gaps.c.my_product_id == my_products.c.id) & (gaps.c.shop_id == (selection.shop_id or _ALL_SHOPS))
    return my_products.join(gaps, is_its, isouter=not selection.shop_id)


def _wanted(selection: Selection) -> list[ColumnElement[bool]]:
    brand = [my_products.c.brand_key == brand_key(selection.brand)] if selection.brand else []
    return [IS_MINE_LISTED, *has_words(selection.text, my_products.c.words), *brand]


def _crawls(database: Database) -> str:
    """Changes when a run enters the catalogue or is forgotten, when my sales start or end, and every day."""
    query = select(func.count(), func.sum(runs.c.id), func.sum(runs.c.published), func.count(runs.c.ended_at))
    sales = last_sale_change(database, now())
    with database.read() as connection:
        return " ".join(map(str, (now().date(), sales, *connection.execute(query.where(runs.c.published > 0)).one())))


def _gaps(position: Position) -> dict[tuple[int, int], float | None]:
    found = {shop_id: position.gap_to(rival) for shop_id, rival in position.by_shop.items()}
    found |= {_ALL_SHOPS: position.gap} if found else {}
    return {(position.id, shop_id): None if gap is None else float(gap) for shop_id, gap in found.items()}


def _store_gaps(database: Database, state: list[str]) -> None:
    new = {key: gap for position in Market(database).positions() for key, gap in _gaps(position).items()}
    with database.write() as connection:
        set_setting(connection, "updated", state)
        old = {(row[0], row[1]): row[2] for row in connection.execute(select(gaps))}
        if outdated := [{"product": key[0], "shop": key[1]} for key, _ in old.items() - new.items()]:
            same = (gaps.c.my_product_id == bindparam("product"), gaps.c.shop_id == bindparam("shop"))
            connection.execute(delete(gaps).where(*same), outdated)
        fresh = sorted(new.items() - old.items())
        if rows := [{"my_product_id": key[0], "shop_id": key[1], "gap": gap} for key, gap in fresh]:
            connection.execute(insert(gaps), rows)
