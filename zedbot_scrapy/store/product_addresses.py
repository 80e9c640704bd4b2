"""The addresses at which the shops have shown their products."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.pages import PageKind
from zedbot_scrapy.store.tables.crawls import pages
from zedbot_scrapy.store.tables.shop_products import products


class ProductAddress(NamedTuple):
    product_id: int
    url: str
    is_own: bool
    """Whether it is the product's own address, and not just a page that holds it."""


def product_addresses(database: Database, shop_ids: Collection[int]) -> list[ProductAddress]:
    """Return the listed products' own addresses, those of their pages, and the links that led to those."""
    listed = select(*products.c["id", "shop_id", "key", "url", "page_url"])
    listed = listed.where(products.c.shop_id.in_(shop_ids), products.c.gone_at.is_(None))
    linked = select(*pages.c["shop_id", "url", "data"])
    linked = linked.where(pages.c.shop_id.in_(shop_ids), pages.c.kind == PageKind.PRODUCT)
    found = []
    ids = {}
    with database.read() as connection:
        for row in connection.execute(listed):
            ids[row.shop_id, row.key] = row.id
            found.append(ProductAddress(row.id, row.url, is_own=True))
            if row.page_url != row.url:
                found.append(ProductAddress(row.id, row.page_url, is_own=False))
        for row in connection.execute(linked):
            product_id = ids.get((row.shop_id, row.data["product"]))
            if product_id is not None:
                found.append(ProductAddress(product_id, row.url, is_own=False))
    return found
