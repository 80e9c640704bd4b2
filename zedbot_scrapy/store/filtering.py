"""A filter on the user's products as SQL. It admits the same products as `CatalogueFilter.admits`."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, or_, select, true

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.watching import IS_MINE_LISTED
from zedbot_scrapy.values.catalogue import brand_key
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter, category_key

_BETWEEN_TAGS = "\n"
"""No tag's key holds it, since a key has single spaces only."""
_CAN_BE_BOUGHT = func.coalesce(my_products.c.is_in_stock, my_products.c.stock > 0, true())


@dataclass(frozen=True, slots=True)
class Labels:
    """The categories and tags that the user's products have, in each of their spellings."""

    categories: list[str]
    tags: list[str]


def filter_conditions(only: CatalogueFilter) -> list[ColumnElement[bool]]:
    """Return the conditions on `my_products`."""
    columns = my_products.c
    conditions: list[ColumnElement[bool]] = []
    if only.brands:
        conditions.append(columns.brand_key.in_([storable(brand_key(brand)) for brand in only.brands]))
    if only.categories:
        conditions.append(_holds_any(columns.category_key, map(category_key, only.categories)))
    if only.tags:
        conditions.append(_holds_any(columns.tag_keys, (tag_keys([tag]) for tag in only.tags)))
    if only.in_stock is not None:
        conditions.append(_CAN_BE_BOUGHT.is_(only.in_stock))
    if only.min_stock is not None:
        conditions.append(columns.stock >= only.min_stock)
    if only.max_stock is not None:
        conditions.append(columns.stock <= only.max_stock)
    if only.has_map is not None:
        conditions.append(columns.map.is_not(None) if only.has_map else columns.map.is_(None))
    return conditions


def tag_keys(tags: Iterable[str]) -> str:
    """Return a text in which that of any one of the tags is found."""
    return _BETWEEN_TAGS + _BETWEEN_TAGS.join(map(brand_key, tags)) + _BETWEEN_TAGS


def admits_any(database: Database, only: CatalogueFilter) -> bool:
    query = select(my_products.c.id).where(IS_MINE_LISTED, *filter_conditions(only)).limit(1)
    with database.read() as connection:
        return connection.scalar(query) is not None


def read_labels(connection: Connection) -> Labels:
    """This reads the whole catalogue."""
    categories = set()
    tags: set[str] = set()
    for row in connection.execute(select(my_products.c.category, my_products.c.tags).where(IS_MINE_LISTED)):
        if row.category:
            categories.add(row.category)
        tags.update(row.tags or ())
    return Labels(sorted(categories, key=str.casefold), sorted(tags, key=str.casefold))


def _holds_any(column: ColumnElement[str], keys: Iterable[str]) -> ColumnElement[bool]:
    return or_(*(column.contains(storable(key), autoescape=True) for key in keys))
