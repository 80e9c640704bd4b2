"""The stored suggestions, which are counted, sorted and paged without computing any."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, case, cast, delete, func, insert, select, update

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.filtering import filter_conditions
from zedbot_scrapy.store.my_products import amount_text
from zedbot_scrapy.store.rows import batches
from zedbot_scrapy.store.search import has_words
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.repricing import IS_STANDING, price_decisions, suggestions
from zedbot_scrapy.store.watching import IS_MINE_LISTED
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.price_decision import DecisionKind, PriceStatus, status_of
from zedbot_scrapy.values.suggestion_selection import Direction, SuggestionOrder, SuggestionSelection

# Knuth's multiplicative hash. It scatters the products' numbers, and always in the same way.
_SCATTER = 2_654_435_761
_SCATTER_RANGE = 2**32


@dataclass(frozen=True, slots=True)
class SuggestionRow:
    number: int
    price: Decimal | None
    percent: Decimal | None
    rule_id: int | None
    is_race: bool
    document: str


_Query = TypeVar("_Query", Select[int], Select[str, int])

_NUMBER = suggestions.c.my_product_id
_IS_TAKEN_FROM_RULE = price_decisions.c.kind.in_((DecisionKind.ACCEPTED, DecisionKind.EXPORTED))
_DECIDED_STATUS = case(
    (price_decisions.c.kind == DecisionKind.PINNED, PriceStatus.PINNED.value),
    (_IS_TAKEN_FROM_RULE & (price_decisions.c.price != suggestions.c.price), PriceStatus.OPEN.value),
    (price_decisions.c.written_at.is_(None), PriceStatus.ACCEPTED.value),
    else_=PriceStatus.WRITTEN.value,
)
# This is `values.price_decision.status_of` in SQL.
_STATUS = func.coalesce(
    select(_DECIDED_STATUS).where(price_decisions.c.my_product_id == _NUMBER, IS_STANDING).scalar_subquery(),
    case((suggestions.c.price.is_(None), PriceStatus.NONE.value), else_=PriceStatus.OPEN.value),
)
_IS_NOT_SET_ASIDE = _NUMBER.not_in(select(my_products.c.id).where(~IS_MINE_LISTED))
_DIRECTIONS = {Direction.CUT: suggestions.c.percent < 0, Direction.RISE: suggestions.c.percent > 0}
_ORDERS: dict[SuggestionOrder, tuple[ColumnElement[Any], ...]] = {
    SuggestionOrder.CHANGE: (suggestions.c.size.desc(), _NUMBER.desc()),
    SuggestionOrder.NAME: (func.lower(my_products.c.name), _NUMBER),
}


def write_suggestions(connection: Connection, rows: Sequence[SuggestionRow], *, is_whole: bool) -> None:
    """Store these in the place of their products' earlier ones or, if they are the whole, of all."""
    if is_whole:
        connection.execute(delete(suggestions))
    for batch in batches(rows):
        if not is_whole:
            connection.execute(delete(suggestions).where(_NUMBER.in_([row.number for row in batch])))
        connection.execute(insert(suggestions), [_columns(row) for row in batch])
        update_statuses(connection, [row.number for row in batch])


def update_statuses(connection: Connection, batch: Collection[int]) -> None:
    """Call it in each transaction that changes these products' suggestions or decisions."""
    is_outdated = suggestions.c.status != _STATUS
    connection.execute(update(suggestions).where(_NUMBER.in_(batch), is_outdated).values(status=_STATUS))


def read_documents(database: Database, numbers: Collection[int]) -> dict[int, str]:
    query = select(_NUMBER, suggestions.c.document)
    found = {}
    with database.read() as connection:
        for batch in batches(numbers):
            for row in connection.execute(query.where(_NUMBER.in_(batch))):
                found[row.my_product_id] = row.document
    return found


def count_statuses(database: Database, selection: SuggestionSelection) -> dict[PriceStatus, int]:
    """Count what the selection leaves, whichever status it asks for."""
    query = _narrowed(selection, select(suggestions.c.status, func.count().label("products")))
    query = query.group_by(suggestions.c.status)
    with database.read() as connection:
        found = {row.status: row.products for row in connection.execute(query)}
    return {status: found.get(status, 0) for status in PriceStatus}


def selected_numbers(
    database: Database, selection: SuggestionSelection, offset: int = 0, limit: int | None = None
) -> list[int]:
    query = _selected(selection, needs_name=selection.order is SuggestionOrder.NAME)
    with database.read() as connection:
        return list(connection.scalars(query.order_by(*_ORDERS[selection.order]).offset(offset).limit(limit)))


def sample_products(database: Database, products: CatalogueFilter, size: int | None) -> tuple[list[int], int]:
    """Return at most so many of the products that a filter admits, the same each time, and how many it admits."""
    conditions = [IS_MINE_LISTED, *filter_conditions(products)]
    scattered = cast(my_products.c.id, BigInteger) * _SCATTER % _SCATTER_RANGE
    with database.read() as connection:
        numbers = list(connection.scalars(select(my_products.c.id).where(*conditions).order_by(scattered).limit(size)))
        if size is None or len(numbers) < size:
            return numbers, len(numbers)
        return numbers, connection.scalar(select(func.count()).select_from(my_products).where(*conditions)) or 0


def _selected(selection: SuggestionSelection, *, needs_name: bool = False) -> Select[int]:
    query = _narrowed(selection, select(_NUMBER), needs_name=needs_name)
    return query if selection.status is None else query.where(suggestions.c.status == selection.status)


def _narrowed(selection: SuggestionSelection, query: _Query, *, needs_name: bool = False) -> _Query:
    """Apply all of a selection but its status and its order."""
    query = query.select_from(suggestions)
    of_product = [*has_words(selection.text, my_products.c.words), *filter_conditions(selection.products)]
    if needs_name:
        # The sum makes SQLite read the products in their order. Fetching each by its number takes far longer.
        query = query.join(my_products, my_products.c.id + 0 == _NUMBER).where(IS_MINE_LISTED, *of_product)
    elif of_product:
        # Joined as above, an order that an index has would make SQLite read all products for each suggestion.
        query = query.where((_NUMBER + 0).in_(select(my_products.c.id).where(IS_MINE_LISTED, *of_product)))
    else:
        query = query.where(_IS_NOT_SET_ASIDE)
    if selection.direction is not None:
        query = query.where(_DIRECTIONS[selection.direction])
    if selection.rule_id is not None:
        query = query.where(suggestions.c.rule_id == selection.rule_id)
    if selection.is_race is not None:
        query = query.where(suggestions.c.is_race == selection.is_race)
    return query


def _columns(row: SuggestionRow) -> dict[str, object]:
    percent = float(row.percent or 0)
    return {
        "my_product_id": row.number,
        "price": amount_text(row.price),
        "percent": percent,
        "size": abs(percent),
        "rule_id": row.rule_id,
        "is_race": row.is_race,
        "status": status_of(row.price, None),
        "document": row.document,
    }
