"""The user's own products, and the history of their prices."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, Row, bindparam, case, delete, func, insert, select, update

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.filtering import tag_keys
from zedbot_scrapy.store.rows import BATCH, batches
from zedbot_scrapy.store.search import search_words
from zedbot_scrapy.store.tables.catalogue import my_prices, my_products
from zedbot_scrapy.values.catalogue import CatalogueEntry, Sale, brand_key
from zedbot_scrapy.values.catalogue_filter import category_key

_IS_LISTED = my_products.c.removed_at.is_(None)


@dataclass(frozen=True, slots=True)
class StoredProduct:
    """A row of the catalogue."""

    number: int
    entry: CatalogueEntry
    is_set_aside: bool
    is_added: bool
    """Whether it came with a part of the catalogue, and the followed source has never listed it."""
    is_matched: bool


@dataclass(frozen=True, slots=True)
class StoredPrice:
    """A product's price and sale, from the load that changed either."""

    at: datetime
    price: Decimal | None
    sale: Sale | None
    currency: str | None


def listed_entries(database: Database, numbers: Collection[int] | None = None) -> dict[int, CatalogueEntry]:
    """Return the products that are not set aside, by their row's number and in its order."""
    query = select(my_products).where(_IS_LISTED).order_by(my_products.c.id)
    if numbers is None:
        queries = [query]
    else:
        queries = [query.where(my_products.c.id.in_(batch)) for batch in batches(sorted(numbers))]
    with database.read() as connection:
        return {row.id: _entry(row) for each in queries for row in connection.execute(each)}


def entries_by_id(database: Database, my_ids: Iterable[str]) -> dict[str, CatalogueEntry]:
    """Return those of these products that are not set aside."""
    found = {}
    with database.read() as connection:
        for batch in batches(my_ids):
            query = select(my_products).where(_IS_LISTED, my_products.c.code.in_(batch))
            found.update({row.code: _entry(row) for row in connection.execute(query)})
    return found


def number_of(database: Database, my_id: str) -> int | None:
    with database.read() as connection:
        number: int | None = connection.scalar(select(my_products.c.id).where(my_products.c.code == my_id, _IS_LISTED))
    return number


def stored_products(connection: Connection) -> Iterator[StoredProduct]:
    """Yield every product, those that are set aside included."""
    query = select(my_products).order_by(my_products.c.id).limit(BATCH)
    last = 0
    while rows := connection.execute(query.where(my_products.c.id > last)).all():
        for row in rows:
            yield StoredProduct(row.id, _entry(row), row.removed_at is not None, row.is_added, row.is_matched)
        last = rows[-1].id


def numbers_by_id(connection: Connection) -> dict[str, int]:
    return {row.code: row.id for row in connection.execute(select(my_products.c.code, my_products.c.id))}


def insert_products(connection: Connection, entries: Iterable[CatalogueEntry], *, is_added: bool) -> None:
    for batch in batches(entries):
        rows = [_columns(entry) | {"is_added": is_added, "is_matched": False} for entry in batch]
        connection.execute(insert(my_products), rows)


def update_products(connection: Connection, changed: Iterable[StoredProduct]) -> None:
    """Write the products as they are given. One that stays set aside keeps the time of that."""
    removed_at = case((bindparam("stays_aside", type_=my_products.c.is_added.type), my_products.c.removed_at))
    statement = update(my_products).where(my_products.c.id == bindparam("number")).values(removed_at=removed_at)
    for batch in batches(changed):
        connection.execute(statement, [_changed_columns(product) for product in batch])


def set_aside(connection: Connection, numbers: Iterable[int], at: datetime) -> None:
    for batch in batches(numbers):
        connection.execute(
            update(my_products).where(my_products.c.id.in_(batch)).values(removed_at=at, is_matched=False)
        )


def date_prices(connection: Connection, unchanged: Iterable[StoredProduct]) -> None:
    """Write only when each price was last stated."""
    statement = update(my_products).where(my_products.c.id == bindparam("number"))
    for batch in batches(unchanged):
        connection.execute(statement, [{"number": each.number, "priced_at": each.entry.priced_at} for each in batch])


def add_prices(connection: Connection, entries: Sequence[CatalogueEntry], at: datetime) -> None:
    numbers = numbers_by_id(connection) if entries else {}
    for batch in batches(entries):
        rows = [{"my_product_id": numbers[entry.id], "at": at} | _price_columns(entry) for entry in batch]
        connection.execute(insert(my_prices), rows)


def delete_prices(connection: Connection, numbers: Iterable[int]) -> None:
    for batch in batches(numbers):
        connection.execute(delete(my_prices).where(my_prices.c.my_product_id.in_(batch)))


def stored_prices(database: Database, numbers: Collection[int]) -> dict[int, list[StoredPrice]]:
    """Return each product's prices, the oldest first."""
    found: dict[int, list[StoredPrice]] = {number: [] for number in numbers}
    with database.read() as connection:
        for batch in batches(found):
            query = select(my_prices).where(my_prices.c.my_product_id.in_(batch)).order_by(my_prices.c.id)
            for row in connection.execute(query):
                found[row.my_product_id].append(StoredPrice(row.at, amount_in(row.price), sale_in(row), row.currency))
    return found


def last_sale_change(database: Database, at: datetime) -> datetime | None:
    """Return the last time up to `at` when a sale started or ended. What is derived from my prices ages with it."""
    starts = my_products.c.sale_starts
    ends = my_products.c.sale_ends
    query = select(func.max(case((starts <= at, starts))), func.max(case((ends < at, ends))))
    with database.read() as connection:
        moments = connection.execute(query.where(my_products.c.sale_price.is_not(None))).one()
    return max(filter(None, moments), default=None)


def price_dates(database: Database) -> tuple[datetime | None, datetime | None]:
    """Return when the oldest and the newest of my prices were last stated."""
    priced_at = my_products.c.priced_at
    query = select(func.min(priced_at).label("oldest"), func.max(priced_at).label("newest")).where(_IS_LISTED)
    with database.read() as connection:
        row = connection.execute(query).one()
    return row.oldest, row.newest


def count_by_brand(connection: Connection) -> dict[str | None, int]:
    query = select(my_products.c.brand, func.count().label("products")).where(_IS_LISTED).group_by(my_products.c.brand)
    return {row.brand: row.products for row in connection.execute(query)}


def listed_urls(connection: Connection) -> list[str]:
    query = select(my_products.c.url).where(_IS_LISTED, my_products.c.url.is_not(None)).order_by(my_products.c.id)
    return list(connection.scalars(query))


def amount_in(text: str | None) -> Decimal | None:
    return None if text is None else Decimal(text)


def amount_text(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:f}"


def sale_in(row: Row[Any]) -> Sale | None:
    return None if row.sale_price is None else Sale(Decimal(row.sale_price), row.sale_starts, row.sale_ends)


def sale_columns(sale: Sale | None) -> dict[str, object]:
    if sale is None:
        return {"sale_price": None, "sale_starts": None, "sale_ends": None}
    return {"sale_price": amount_text(sale.price), "sale_starts": sale.starts, "sale_ends": sale.ends}


def _entry(row: Row[Any]) -> CatalogueEntry:
    return CatalogueEntry(
        id=row.code,
        name=row.name,
        brand=row.brand,
        gtin=row.gtin,
        mpn=row.mpn,
        price=amount_in(row.price),
        cost=amount_in(row.cost),
        currency=row.currency,
        url=row.url,
        image=row.image,
        description=row.description,
        sku=row.sku,
        sale=sale_in(row),
        map=amount_in(row.map),
        category=row.category,
        tags=tuple(row.tags) if row.tags else None,
        stock=row.stock,
        is_in_stock=row.is_in_stock,
        priced_at=row.priced_at,
    )


def _price_columns(entry: CatalogueEntry) -> dict[str, object]:
    return {"price": amount_text(entry.price), "currency": entry.currency} | sale_columns(entry.sale)


def _columns(entry: CatalogueEntry) -> dict[str, object]:
    return _price_columns(entry) | {
        "code": entry.id,
        "name": entry.name,
        "brand": entry.brand,
        "brand_key": brand_key(entry.brand) if entry.brand else None,
        "gtin": entry.gtin,
        "mpn": entry.mpn,
        "sku": entry.sku,
        "cost": amount_text(entry.cost),
        "map": amount_text(entry.map),
        "url": entry.url,
        "image": entry.image,
        "description": entry.description,
        "category": entry.category,
        "category_key": category_key(entry.category) if entry.category else None,
        "tags": entry.tags,
        "tag_keys": tag_keys(entry.tags) if entry.tags else None,
        "stock": entry.stock,
        "is_in_stock": entry.is_in_stock,
        "priced_at": entry.priced_at,
        "words": search_words([entry.name, entry.brand], [entry.id, entry.sku, entry.gtin, entry.mpn]),
    }


def _changed_columns(product: StoredProduct) -> dict[str, object]:
    return _columns(product.entry) | {
        "number": product.number,
        "stays_aside": product.is_set_aside,
        "is_added": product.is_added,
        "is_matched": product.is_matched,
    }
