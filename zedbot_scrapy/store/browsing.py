"""Products and changes a page at a time, for the dashboard."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date
from typing import Any, Generic, TypeVar

from sqlalchemy import Column, ColumnElement, Connection, func, select

from zedbot_scrapy.store.catalogue import IS_LISTED, StoredProduct, products_by_id
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.history import Change, Kind, changes_by_id
from zedbot_scrapy.store.search import has_words
from zedbot_scrapy.store.tables.crawls import runs
from zedbot_scrapy.store.tables.shop_products import changes, products, variants

PAGE_SIZE = 50

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Slice(Generic[T]):
    entries: list[T]
    total: int
    page: int
    """From 0. Asking for one past the end gives the last."""
    page_size: int = PAGE_SIZE


def search_products(
    database: Database, text: str = "", *, shop_id: int | None = None, is_gone: bool | None = None, page: int = 0
) -> Slice[StoredProduct]:
    """Those that have every word in their name, brand or codes."""
    wanted = has_words(text)
    wanted += [] if shop_id is None else [products.c.shop_id == shop_id]
    wanted += [] if is_gone is None else [~IS_LISTED if is_gone else IS_LISTED]
    with database.read() as connection:
        ids = _ids(connection, products.c.id, wanted, page)
    return Slice(products_by_id(database, ids.entries), ids.total, ids.page)


def list_changes(
    database: Database,
    run_ids: Sequence[int],
    kinds: Sequence[Kind] = (),
    *conditions: ColumnElement[bool],
    page: int = 0,
) -> Slice[Change]:
    """Newest first."""
    wanted = [changes.c.run_id.in_(run_ids), changes.c.kind.in_(kinds or list(Kind)), *conditions]
    with database.read() as connection:
        ids = _ids(connection, changes.c.id, wanted, page, descending=True)
    return Slice(changes_by_id(database, ids.entries)[::-1], ids.total, ids.page)


def runs_by_night(database: Database, shop_id: int | None = None) -> dict[date, list[int]]:
    """The runs that have entered the catalogue, by the local day on which they ended, newest first."""
    query = select(runs.c.id, func.coalesce(runs.c.ended_at, runs.c.started_at)).where(runs.c.published > 0)
    nights = defaultdict(list)
    with database.read() as connection:
        for run_id, ended_at in connection.execute(
            query if shop_id is None else query.where(runs.c.shop_id == shop_id)
        ):
            nights[ended_at.replace(tzinfo=UTC).astimezone().date()].append(run_id)
    return dict(sorted(nights.items(), reverse=True))


def variants_of_product(database: Database, product_id: int) -> list[dict[str, Any]]:
    query = select(variants).where(variants.c.product_id == product_id).order_by(variants.c.id)
    with database.read() as connection:
        return [row._asdict() for row in connection.execute(query)]


def _ids(
    connection: Connection, key: Column[int], wanted: Sequence[ColumnElement[bool]], page: int, descending: bool = False
) -> Slice[int]:
    total = connection.scalar(select(func.count()).select_from(key.table).where(*wanted)) or 0
    page = min(page, max(total - 1, 0) // PAGE_SIZE)
    query = select(key).where(*wanted).order_by(key.desc() if descending else key)
    ids = connection.scalars(query.offset(page * PAGE_SIZE).limit(PAGE_SIZE)) if total else ()
    return Slice(list(ids), total, page)
