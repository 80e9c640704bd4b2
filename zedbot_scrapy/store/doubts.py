"""Read the products whose price is in doubt."""

from dataclasses import dataclass

from sqlalchemy import select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.values.doubts import DoubtedPrice, doubted_price


@dataclass(frozen=True, slots=True)
class DoubtedProduct:
    """A product that a shop still has, and whose page left the price in doubt."""

    id: int
    name: str
    page_url: str
    doubt: DoubtedPrice


def doubted_products(database: Database, shop_id: int) -> list[DoubtedProduct]:
    stated = products.c.data["price_doubt"].label("doubt")
    query = (
        select(products.c.id, products.c.name, products.c.page_url, stated)
        .where(products.c.shop_id == shop_id, products.c.gone_at.is_(None), products.c.price.is_(None))
        .order_by(products.c.id)
    )
    found = []
    with database.read() as connection:
        for row in connection.execute(query):
            doubt = doubted_price(row.doubt)
            if doubt is not None:
                found.append(DoubtedProduct(row.id, row.name, row.page_url, doubt))
    return found
