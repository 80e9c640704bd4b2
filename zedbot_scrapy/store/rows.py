"""Small helpers for reading and writing many rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Column, Row, Select

from zedbot_scrapy.store.database import Database

BATCH = 1000

_Item = TypeVar("_Item")


def batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    """Yield the items in lists that are small enough for one statement."""
    rest = iter(items)
    while batch := list(islice(rest, BATCH)):
        yield batch


def in_batches(
    database: Database, query: Select[Any], order: Column[Any], after: Any = None, size: int = BATCH
) -> Iterator[Sequence[Row[Any]]]:
    """The rows by a unique column that the query selects. No transaction stays open between batches."""
    query = query.order_by(order).limit(size)
    while True:
        with database.read() as connection:
            batch = connection.execute(query if after is None else query.where(order > after)).all()
        if batch:
            yield batch
        if len(batch) < size:
            return
        after = batch[-1]._mapping[order]


def each_row(database: Database, query: Select[Any], order: Column[Any], after: Any = None) -> Iterator[Row[Any]]:
    """Read as `in_batches` does, one row at a time."""
    for batch in in_batches(database, query, order, after):
        yield from batch


def storable(text: str) -> str:
    """PostgreSQL refuses NUL in text, and no driver takes half a surrogate pair."""
    return text.replace("\x00", "").encode(errors="replace").decode()
