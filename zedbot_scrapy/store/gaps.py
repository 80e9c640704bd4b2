"""The stored gaps, by which positions are counted, sorted and paged without computing them all."""

import uuid
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Select, bindparam, case, delete, func, insert, select

from zedbot_scrapy.store.browsing import Slice
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.filtering import filter_conditions
from zedbot_scrapy.store.monitor_settings import get_setting, set_setting
from zedbot_scrapy.store.search import has_words
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.crawls import runs
from zedbot_scrapy.store.tables.pricing import gaps
from zedbot_scrapy.store.watching import IS_MINE_LISTED, is_mine_listed
from zedbot_scrapy.values.catalogue import brand_key
from zedbot_scrapy.values.catalogue_filter import WHOLE_CATALOGUE, CatalogueFilter

ALL_SHOPS = 0
"""The shop's id under which a product's gap to the cheapest of all is stored."""
_FIRST_PAGES = 100
"""These are read straight from the index."""
_REMEMBERED_SELECTIONS = 64
"""Counting and sorting read the whole catalogue, and a team asks for the same few selections page after page."""

Gaps = Mapping[tuple[int, int], float | None]
"""Gaps in percent, by product and shop. A shop that has the product, but no comparable offer, has None."""


class Standing(StrEnum):
    UNDERCUT = "undercut"
    LEVEL = "level"
    CHEAPEST = "cheapest"
    ALONE = "alone"
    """There is nothing to compare with."""


class Order(StrEnum):
    GAP = "gap"
    """The most undercut come first."""
    ROOM = "room"
    """Those that are furthest below the competitors come first."""
    NAME = "name"
    BRAND = "brand"


@dataclass(frozen=True, slots=True)
class Selection:
    """Some of the user's products, in an order."""

    text: str = ""
    brand: str | None = None
    shop_id: int | None = None
    """Only the products that this competitor has, set against it alone."""
    standing: Standing | None = None
    least_gap: float | None = None
    """The percentage that the gap must exceed."""
    order: Order = Order.GAP
    only: CatalogueFilter = WHOLE_CATALOGUE

    @property
    def is_narrowed(self) -> bool:
        return bool(self.text or self.brand or self.shop_id) or not self.only.is_empty


_STANDINGS: dict[Standing, ColumnElement[bool]] = {
    Standing.UNDERCUT: gaps.c.gap > 0,
    Standing.LEVEL: gaps.c.gap == 0,
    Standing.CHEAPEST: gaps.c.gap < 0,
    Standing.ALONE: gaps.c.gap.is_(None),
}
_ORDERS: dict[Order, tuple[ColumnElement[Any], ...]] = {
    Order.GAP: (gaps.c.gap.desc().nulls_last(),),
    Order.ROOM: (gaps.c.gap.asc().nulls_last(),),
    Order.NAME: (func.lower(my_products.c.name),),
    Order.BRAND: (my_products.c.brand_key.nulls_last(), gaps.c.gap.desc().nulls_last()),
}
_INDEXED_ORDERS = {Order.GAP: gaps.c.gap.desc(), Order.ROOM: gaps.c.gap.asc()}
_IS_OVERALL = (gaps.c.shop_id == ALL_SHOPS) & is_mine_listed(gaps.c.my_product_id)


def count_standings(database: Database, selection: Selection, catalogue_size: int) -> dict[Standing, int]:
    """Count the products that the selection's words, filters and shop leave."""
    counts = dict(_standings(database, _version(database), replace(selection, standing=None, least_gap=None)))
    if not selection.is_narrowed:  # A product that no shop has is in no row.
        counts[Standing.ALONE] += catalogue_size - sum(counts.values())
    return counts


def _version(database: Database) -> tuple[str, str]:
    """Return what changes whenever the user's products or their gaps do, in any process."""
    return get_setting(database, "revision"), get_setting(database, "gaps revision")


@lru_cache(_REMEMBERED_SELECTIONS)
def _standings(database: Database, version: tuple[str, str], selection: Selection) -> Mapping[Standing, int]:
    query = select(*(func.count(case((condition, 1))).label(standing) for standing, condition in _STANDINGS.items()))
    if selection.is_narrowed:
        query = query.select_from(_joined(selection)).where(*_product_conditions(selection))
    else:
        query = query.where(_IS_OVERALL)
    with database.read() as connection:
        row = connection.execute(query).mappings().one()
    return {standing: row[standing] for standing in Standing}


@lru_cache(_REMEMBERED_SELECTIONS)
def _numbers(database: Database, version: tuple[str, str], selection: Selection) -> Sequence[int]:
    return array("q", selected_products(database, selection))


def selected_products(database: Database, selection: Selection) -> list[int]:
    with database.read() as connection:
        return list(connection.scalars(_in_order(selection)))


def products_after(database: Database, selection: Selection, after: int, limit: int) -> list[int]:
    """Return the next products by their number, an order which no crawl changes while a program pages through it."""
    query = _selected(selection).where(my_products.c.id > after).order_by(my_products.c.id).limit(limit)
    with database.read() as connection:
        return list(connection.scalars(query))


def page_of_products(database: Database, selection: Selection, page: int, size: int, catalogue_size: int) -> Slice[int]:
    is_filtered = selection.is_narrowed or _gap_conditions(selection)
    if selection.order in _INDEXED_ORDERS and not is_filtered and page < _FIRST_PAGES:
        with database.read() as connection:
            first = list(connection.scalars(_by_index(selection).offset(page * size).limit(size)))
        if len(first) == size:  # All on this page have a gap, so the others need no sorting.
            return Slice(first, catalogue_size, page, size)
    numbers = _numbers(database, _version(database), selection)
    page = min(page, max(len(numbers) - 1, 0) // size)
    return Slice(list(numbers[page * size : (page + 1) * size]), len(numbers), page, size)


def write_gaps(database: Database, new: Gaps, state: list[str]) -> None:
    """Write the gaps that differ from the stored ones, and note the state of all that they were computed from."""
    with database.write() as connection:
        set_setting(connection, "updated", state)
        set_setting(connection, "gaps revision", uuid.uuid4().hex)
        old = {(row.my_product_id, row.shop_id): row.gap for row in connection.execute(select(gaps))}
        outdated = [{"product": product, "shop": shop} for (product, shop), _ in old.items() - new.items()]
        if outdated:
            is_same = (gaps.c.my_product_id == bindparam("product")) & (gaps.c.shop_id == bindparam("shop"))
            connection.execute(delete(gaps).where(is_same), outdated)
        fresh = sorted(new.items() - old.items())
        if fresh:
            rows = [{"my_product_id": product, "shop_id": shop, "gap": gap} for (product, shop), gap in fresh]
            connection.execute(insert(gaps), rows)


def state_of_crawls(database: Database) -> str:
    """Return a text that changes when a run is published or forgotten."""
    query = select(func.count(), func.sum(runs.c.id), func.sum(runs.c.published), func.count(runs.c.ended_at))
    with database.read() as connection:
        return " ".join(map(str, connection.execute(query.where(runs.c.published > 0)).one()))


def has_unmatched_products(database: Database) -> bool:
    with database.read() as connection:
        return connection.scalar(select(my_products.c.id).where(~my_products.c.is_matched).limit(1)) is not None


def _selected(selection: Selection) -> Select[int]:
    query = select(my_products.c.id).select_from(_joined(selection))
    return query.where(*_product_conditions(selection), *_gap_conditions(selection))


def _in_order(selection: Selection) -> Select[int]:
    return _selected(selection).order_by(*_ORDERS[selection.order], my_products.c.id)


def _by_index(selection: Selection) -> Select[int]:
    query = select(gaps.c.my_product_id).where(_IS_OVERALL, gaps.c.gap.is_not(None))
    return query.order_by(_INDEXED_ORDERS[selection.order], gaps.c.my_product_id)


def _joined(selection: Selection) -> FromClause:
    is_its = (gaps.c.my_product_id == my_products.c.id) & (gaps.c.shop_id == (selection.shop_id or ALL_SHOPS))
    return my_products.join(gaps, is_its, isouter=not selection.shop_id)


def _product_conditions(selection: Selection) -> list[ColumnElement[bool]]:
    conditions = [IS_MINE_LISTED, *has_words(selection.text, my_products.c.words), *filter_conditions(selection.only)]
    if selection.brand:
        conditions.append(my_products.c.brand_key == brand_key(selection.brand))
    return conditions


def _gap_conditions(selection: Selection) -> list[ColumnElement[bool]]:
    conditions = []
    if selection.standing is not None:
        conditions.append(_STANDINGS[selection.standing])
    if selection.least_gap is not None:
        conditions.append(gaps.c.gap > selection.least_gap)
    return conditions
