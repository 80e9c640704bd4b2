"""Read every shop's products as the last sound runs left them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Row, func, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import in_batches
from zedbot_scrapy.store.tables.crawls import shops
from zedbot_scrapy.store.tables.shop_products import products

ID_FIELD = "zedbot_id"
"""Added to exported and delivered records. It stays the same for as long as the product is known."""
MISSING_FIELDS = ("missed_runs", "missing_reason")
"""Added to the exported record of a product that the last runs could not account for."""
_PRODUCTS = select(products, shops.c.name.label("shop"), shops.c.host).join(shops)
IS_LISTED = products.c.gone_at.is_(None)


@dataclass(frozen=True, slots=True)
class StoredProduct:
    """A shop's product, with its last record."""

    id: int
    shop_id: int
    shop: str
    host: str
    first_seen: datetime
    last_seen: datetime
    gone_at: datetime | None
    record: dict[str, Any]


def products_by_id(database: Database, ids: Sequence[int]) -> list[StoredProduct]:
    with database.read() as connection:
        return [
            _product(row) for row in connection.execute(_PRODUCTS.where(products.c.id.in_(ids)).order_by(products.c.id))
        ]


def get_product(database: Database, product_id: int) -> StoredProduct | None:
    return next(iter(products_by_id(database, [product_id])), None)


def current_records(database: Database, shop_id: int) -> Iterator[dict[str, Any]]:
    query = select(*products.c["id", "data", "missed", "missing_reason"]).where(
        products.c.shop_id == shop_id, IS_LISTED
    )
    for batch in in_batches(database, query, products.c.id):
        yield from ({ID_FIELD: row.id} | row.data | _standing(row) for row in batch)


def field_names(database: Database, shop_ids: Sequence[int]) -> list[str]:
    """Every key that these shops' current records may have."""
    with database.read() as connection:
        lists = connection.scalars(select(shops.c.field_names).where(shops.c.id.in_(shop_ids)).order_by(shops.c.id))
        return list(dict.fromkeys([ID_FIELD, *(name for names in lists for name in names or ()), *MISSING_FIELDS]))


def known_pages(database: Database, shop_id: int) -> dict[str, tuple[str, str | None]]:
    """The name and price on each page. Keys are hashes, so the pages come shuffled and the first speak for all."""
    query = select(*products.c["key", "page_url", "name", "price"]).where(products.c.shop_id == shop_id, IS_LISTED)
    batches = in_batches(database, query, products.c.key)
    return {row.page_url: (row.name, row.price) for batch in batches for row in batch}


def count_unaccounted(database: Database, shop_id: int) -> int:
    """The products that two or more runs in a row could not account for."""
    query = select(func.count()).where(products.c.shop_id == shop_id, IS_LISTED, products.c.missed > 1)
    with database.read() as connection:
        return connection.scalar(query) or 0


def _standing(row: Row[Any]) -> dict[str, Any]:
    return dict(zip(MISSING_FIELDS, (row.missed, row.missing_reason), strict=True)) if row.missed else {}


def _product(row: Row[Any]) -> StoredProduct:
    return StoredProduct(row.id, row.shop_id, row.shop, row.host, row.first_seen, row.last_seen, row.gone_at, row.data)
