"""Products and changes a page at a time, for the dashboard."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Generic, TypeVar

from sqlalchemy import Column, ColumnElement, Connection, func, select

from zedbot_scrapy.health.shops import RunState
from zedbot_scrapy.health.verdict import Verdict
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.history import ALL_CHANGES, Change, ChangeFilter, changes_by_id
from zedbot_scrapy.store.overview import SPEAKS_FOR_SHOP
from zedbot_scrapy.store.products import IS_LISTED, StoredProduct, products_by_id
from zedbot_scrapy.store.search import has_words
from zedbot_scrapy.store.tables.crawls import runs
from zedbot_scrapy.store.tables.shop_products import changes, products

PAGE_SIZE = 50

T = TypeVar("T")
Other = TypeVar("Other")


@dataclass(frozen=True, slots=True)
class Slice(Generic[T]):
    """One page of a longer list."""

    entries: list[T]
    total: int
    page: int
    """From 0. Asking for one past the end gives the last."""
    page_size: int = PAGE_SIZE
    next_after: int | None = None
    """Where more follow, the id of the last entry, to be given as `after` in place of a page."""

    def holding(self, entries: list[Other]) -> "Slice[Other]":
        """Return the same page with its entries in another form."""
        return Slice(entries, self.total, self.page, self.page_size, self.next_after)


@dataclass(frozen=True, slots=True)
class NightRun:
    """When a run ended, and whether its records were taken."""

    id: int
    shop_id: int
    at: datetime
    state: RunState
    verdict: Verdict | None
    is_published: bool
    speaks_for_shop: bool

    @property
    def night(self) -> date:
        """The local day."""
        return self.at.replace(tzinfo=UTC).astimezone().date()


def search_products(
    database: Database,
    text: str = "",
    *,
    shop_id: int | None = None,
    is_gone: bool | None = None,
    page: int = 0,
    size: int = PAGE_SIZE,
    after: int | None = None,
) -> Slice[StoredProduct]:
    """Those that have every word in their name, brand or codes."""
    wanted = has_words(text)
    if shop_id is not None:
        wanted.append(products.c.shop_id == shop_id)
    if is_gone is not None:
        wanted.append(~IS_LISTED if is_gone else IS_LISTED)
    with database.read() as connection:
        ids = _ids(connection, products.c.id, wanted, page, size, after)
    return ids.holding(products_by_id(database, ids.entries))


def list_changes(
    database: Database,
    run_ids: Sequence[int],
    wanted: ChangeFilter = ALL_CHANGES,
    *,
    page: int = 0,
    size: int = PAGE_SIZE,
    after: int | None = None,
) -> Slice[Change]:
    """Newest first."""
    conditions = [changes.c.run_id.in_(run_ids), *wanted.conditions()]
    with database.read() as connection:
        ids = _ids(connection, changes.c.id, conditions, page, size, after, descending=True)
    return ids.holding(changes_by_id(database, ids.entries)[::-1])


def night_runs(database: Database) -> list[NightRun]:
    """Read every run of every shop, oldest first."""
    query = select(
        *runs.c["id", "shop_id", "state", "verdict", "published"],
        func.coalesce(runs.c.ended_at, runs.c.started_at).label("at"),
        SPEAKS_FOR_SHOP.label("speaks_for_shop"),
    )
    with database.read() as connection:
        return [
            NightRun(
                id=row.id,
                shop_id=row.shop_id,
                at=row.at,
                state=RunState(row.state),
                verdict=Verdict(row.verdict) if row.verdict else None,
                is_published=row.published > 0,
                speaks_for_shop=bool(row.speaks_for_shop),
            )
            for row in connection.execute(query.order_by(runs.c.id))
        ]


def _ids(
    connection: Connection,
    key: Column[int],
    wanted: Sequence[ColumnElement[bool]],
    page: int,
    size: int,
    after: int | None,
    descending: bool = False,
) -> Slice[int]:
    total = connection.scalar(select(func.count()).select_from(key.table).where(*wanted)) or 0
    page = min(page, max(total - 1, 0) // size)
    query = select(key).where(*wanted).order_by(key.desc() if descending else key)
    if after is None:
        query = query.offset(page * size)
    elif descending:
        query = query.where(key < after)
    else:
        query = query.where(key > after)
    ids = list(connection.scalars(query.limit(size + 1))) if total else []
    next_after = ids[size - 1] if len(ids) > size else None
    return Slice(ids[:size], total, page, size, next_after)
