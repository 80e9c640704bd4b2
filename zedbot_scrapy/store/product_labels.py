"""How a crawled shop files its products."""

from dataclasses import dataclass

from sqlalchemy import select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.shop_products import products


@dataclass(frozen=True, slots=True)
class ProductLabels:
    """A record's breadcrumbs, and its `category` and `tags` where the shop's schema has such fields."""

    name: str
    breadcrumbs: tuple[str, ...]
    category: tuple[str, ...]
    tags: tuple[str, ...]


def product_labels(database: Database, shop_id: int) -> dict[int, ProductLabels]:
    """Return the labels of a shop's products, by their ids."""
    fields = [products.c.data[name].label(name) for name in ("breadcrumbs", "category", "tags")]
    query = select(products.c.id, products.c.name, *fields).where(products.c.shop_id == shop_id)
    with database.read() as connection:
        return {
            row.id: ProductLabels(row.name, _texts(row.breadcrumbs), _texts(row.category), _texts(row.tags))
            for row in connection.execute(query)
        }


def _texts(value: object) -> tuple[str, ...]:
    """A project's pipeline may have put anything in a record."""
    values = value if isinstance(value, list) else [value]
    return tuple(storable(each.strip()) for each in values if isinstance(each, str) and each.strip())
