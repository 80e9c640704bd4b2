"""The user's own catalogue in the database."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlalchemy import Row, bindparam, func, insert, select, update

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.articles import CATALOGUE_FIELDS, Article
from zedbot_scrapy.monitor.offers import read_offers, skus_of
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.monitor_settings import changing, get_setting, set_setting
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.search import search_words
from zedbot_scrapy.store.tables.catalogue import my_prices, my_products
from zedbot_scrapy.store.watching import IS_MINE_LISTED
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.money import amount_of

_FIELDS = CATALOGUE_FIELDS[1:]
_IDENTIFYING = ("name", "brand", "gtin", "mpn", "removed_at")
_NEW = dict.fromkeys((*_FIELDS, "removed_at")) | {"is_matched": False}


@dataclass(frozen=True, slots=True)
class CatalogueSource:
    """Where the catalogue last came from."""

    name: str
    shop_id: int | None = None
    site: str | None = None
    """The one that most of its links lead to. A crawl of it is no competitor."""
    loaded_at: str = ""


@dataclass(frozen=True, slots=True)
class Loaded:
    new: int
    changed: int
    unchanged: int
    removed: int

    def __str__(self) -> str:
        left_out = " Those that were set aside keep their matches, and return when they are loaded again."
        counts = f"{self.new:,} new, {self.changed:,} changed, {self.unchanged:,} unchanged"
        return f"{counts}, {self.removed:,} set aside.{left_out}" if self.removed else f"{counts}."


def load_products(
    database: Database,
    products: Sequence[Article],
    source: CatalogueSource,
    *,
    keep: bool = False,
    dry_run: bool = False,
) -> Loaded:
    """Update the catalogue by id, all or nothing. A field that no product has keeps its stored values.

    Products that are not among these are set aside, unless `keep`.
    """
    _check_ids(products, source.name)
    given = [name for name in _FIELDS if any(getattr(product, name) is not None for product in products)]
    wanted = {storable(each.id): {name: _stored(getattr(each, name)) for name in given} for each in products}
    at = now()
    with database.read() if dry_run else changing(database) as connection:
        stored = {row.code: row._asdict() for row in connection.execute(select(my_products))}
        rows = {code: _updated(stored.get(code, _NEW | {"code": code}), values) for code, values in wanted.items()}
        new = [row for code, row in rows.items() if code not in stored]
        changed = [row for code, row in rows.items() if code in stored and row != stored[code]]
        removed = [
            row | {"removed_at": at, "is_matched": False}
            for code, row in stored.items()
            if code not in rows and row["removed_at"] is None and not keep
        ]
        loaded = Loaded(len(new), len(changed), len(rows) - len(new) - len(changed), len(removed))
        if dry_run:
            return loaded
        if new:
            connection.execute(insert(my_products), new)
        if edits := [{f"new_{name}": value for name, value in row.items()} for row in changed + removed]:
            columns: dict[str, Any] = {c.name: bindparam(f"new_{c.name}") for c in my_products.c if c.name != "id"}
            connection.execute(
                update(my_products).where(my_products.c.id == bindparam("new_id")).values(columns), edits
            )
        ids = dict(connection.execute(select(my_products.c.code, my_products.c.id)).all())
        prices = [
            {"my_product_id": ids[code], "at": at, "price": row["price"], "currency": row["currency"]}
            for code, row in rows.items()
            if _price(row) != _price(stored.get(code, _NEW))
        ]
        if prices:
            connection.execute(insert(my_prices), prices)
        site = _usual_site([row["url"] for row in rows.values()])
        set_setting(connection, "source", asdict(replace(source, site=site, loaded_at=at.isoformat())))
        by_brand = select(my_products.c.brand, func.count()).where(IS_MINE_LISTED).group_by(my_products.c.brand)
        set_setting(connection, "products by brand", [list(row) for row in connection.execute(by_brand)])
    return loaded


def load_shop(database: Database, shop_id: int, label: str, *, dry_run: bool = False) -> Loaded:
    """Take a crawled shop as the catalogue. A product's id is its SKU, where that is its own."""
    skus = skus_of(database, shop_id)
    if not skus:
        raise ZedBotError(f"{label} has no products: they enter the catalogue when a sound run finishes.")
    uses = Counter(skus.values())
    products = [
        replace(offer, id=sku if (sku := skus[key]) and uses[sku] == 1 and len(sku) <= limits.ID_LENGTH else offer.id)
        for key, offer in read_offers(database, skus).items()
    ]
    return load_products(database, products, CatalogueSource(label, shop_id), dry_run=dry_run)


def catalogue_source(database: Database) -> CatalogueSource | None:
    stored = get_setting(database, "source")
    return stored and CatalogueSource(**stored)


def products_by_brand(database: Database) -> dict[str | None, int]:
    """Counted at the last load, since every screen asks."""
    return dict(get_setting(database, "products by brand") or ())


def count_my_products(database: Database) -> int:
    return sum(products_by_brand(database).values())


def read_my_products(database: Database, ids: Collection[int] | None = None) -> dict[int, Article]:
    """By their row's number, without those that are set aside. An article's own id is the user's."""
    query = select(my_products).where(IS_MINE_LISTED).order_by(my_products.c.id)
    with database.read() as connection:
        rows = connection.execute(query if ids is None else query.where(my_products.c.id.in_(ids))).all()
    return {row.id: _article(row) for row in rows}


def find_my_product(database: Database, code: str) -> int:
    query = select(my_products.c.id).where(my_products.c.code == storable(code.strip()), IS_MINE_LISTED)
    with database.read() as connection:
        found: int | None = connection.scalar(query)
    if found is None:
        raise ZedBotError(f"None of your products has the id {code!r}.")
    return found


def _check_ids(products: Sequence[Article], name: str) -> None:
    for code, count in Counter(storable(product.id) for product in products).items():
        if count > 1:
            raise ZedBotError(f"{name}: {count} products have the id {code!r}. Load one shop's products at a time.")
        if len(code) > limits.ID_LENGTH:
            raise ZedBotError(f"{name}: the id {code[:40]!r}… is longer than the limit of {limits.ID_LENGTH}.")


def _updated(old: dict[str, Any], values: Mapping[str, str | None]) -> dict[str, Any]:
    row = {**old, **values, "removed_at": None}
    for name in ("price", "cost"):  # 9.9 is 9.90.
        if amount_of(row[name]) == amount_of(old[name]):
            row[name] = old[name]
    row["words"] = search_words([row["name"], row["brand"]], [row["code"], row["gtin"], row["mpn"]])
    row["is_matched"] = old["is_matched"] and all(row[name] == old[name] for name in _IDENTIFYING)
    return row


def _price(row: Mapping[str, Any]) -> tuple[str | None, str | None]:
    return row["price"], row["currency"]


def _stored(value: object) -> str | None:
    return None if value is None else storable(str(value))


def _usual_site(urls: Sequence[str | None]) -> str | None:
    sites = Counter(parse_address(url).site for url in urls[:: len(urls) // 100 + 1] if url)
    return next((site for site, count in sites.items() if count > sites.total() / 2), None)


def _article(row: Row[Any]) -> Article:
    values = {name: getattr(row, name) for name in _FIELDS}
    values |= {name: amount_of(values[name]) for name in ("price", "cost")}
    return Article(row.code, **values)
