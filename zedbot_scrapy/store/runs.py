"""Start a shop's runs, read them back, and drop what old ones hold."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, delete, insert, null, select, update

from zedbot_scrapy.health.shops import RunState as RunState
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.rows import each_row
from zedbot_scrapy.store.tables.crawls import links, records, runs, shops

RESUMABLE = (RunState.RUNNING, RunState.PAUSED)


class RunMode(StrEnum):
    WHOLE = "whole"
    QUICK = "quick"
    FEED = "feed"
    MINE = "mine"
    WATCH = "watch"
    """Such runs stand beside the others: they end no paused crawl, and teach the next one nothing."""


@dataclass(frozen=True, slots=True)
class Plan:
    """What a run is asked to do. A run resumes only under the same fingerprint."""

    fingerprint: str
    strategy: str
    start_urls: list[str]
    wrapper_origin: str
    wrapper: dict[str, Any]
    mode: RunMode = RunMode.WHOLE
    watch_list: int | None = None
    """A digest of its addresses."""


class AppendedPart(NamedTuple):
    """The records that a run last appended to a feed export, by the numbers of the last ones that the file had."""

    before: int
    after: int
    draft: str = ""
    """The file that they were written to first. While it is still there, the export has not had them."""


@dataclass(frozen=True, slots=True)
class StoredRun:
    """All that a crawl needs to resume a run, or to learn from an earlier one."""

    id: int
    shop_id: int
    state: RunState
    mode: RunMode
    fingerprint: str
    watch_list: int | None
    start_urls: list[str]
    wrapper_origin: str
    wrapper: dict[str, Any]
    started_at: datetime
    fetches: int
    records: int
    published: int
    """The number of the last record that has been carried into the shop's products."""
    accepted: list[str]
    """The topics of the findings that the user has accepted."""
    learned: dict[str, Any]
    profile: dict[str, Any]
    appended: dict[str, AppendedPart]


class FoundRecord(NamedTuple):
    number: int
    page_url: str
    data: dict[str, Any]


class RecordMarks(NamedTuple):
    """What identifies one of a run's records, without its data."""

    number: int
    key: str
    page_url: str
    marks: list[int]


def get_run(database: Database, run_id: int) -> StoredRun:
    with database.read() as connection:
        return _stored_run(connection.execute(select(runs).where(runs.c.id == run_id)).one())


def last_run(database: Database, shop_id: int, *states: RunState, is_watch: bool | None = None) -> StoredRun | None:
    query = select(runs).where(runs.c.shop_id == shop_id).order_by(runs.c.id.desc()).limit(1)
    if is_watch is not None:
        query = query.where(_of_kind(is_watch=is_watch))
    if states:
        query = query.where(runs.c.state.in_(states))
    with database.read() as connection:
        row = connection.execute(query).first()
    return None if row is None else _stored_run(row)


def start_run(database: Database, shop_id: int, plan: Plan, accepted: Sequence[str] = ()) -> StoredRun:
    """Begin a run, and abandon any that was left unfinished."""
    of_shop = runs.c.shop_id == shop_id
    of_kind = _of_kind(is_watch=plan.mode is RunMode.WATCH)
    unfinished = update(runs).where(of_shop, of_kind, runs.c.state.in_(RESUMABLE))
    new = insert(runs).values(shop_id=shop_id, state=RunState.RUNNING, started_at=now(), accepted=list(accepted))
    with database.write() as connection:
        connection.execute(delete(runs).where(of_shop, runs.c.state == RunState.NOT_STARTED))
        connection.execute(unfinished.values(state=RunState.ABANDONED, ended_at=now()))
        return _stored_run(connection.execute(new.values(asdict(plan)).returning(runs)).one())


def set_baseline(database: Database, shop_id: int, run_id: int) -> None:
    with database.write() as connection:
        connection.execute(update(shops).where(shops.c.id == shop_id).values(baseline_id=run_id))


def forget_before(database: Database, shop_id: int, run_id: int) -> None:
    """Drop what older runs hold, but for the baseline's records and what the last finished run has learned.

    A run of watched pages leaves the others alone, since the user may still accept the last of them.
    """
    finished = last_run(database, shop_id, RunState.FINISHED, is_watch=False)
    is_over = runs.c.state.not_in(RESUMABLE)
    older = select(runs.c.id).where(runs.c.shop_id == shop_id, runs.c.id < run_id, is_over).correlate(None)
    with database.write() as connection:
        if connection.scalar(select(runs.c.mode).where(runs.c.id == run_id)) == RunMode.WATCH:
            older = older.where(_of_kind(is_watch=True))
        baseline_id = connection.scalar(select(shops.c.baseline_id).where(shops.c.id == shop_id))
        connection.execute(delete(links).where(links.c.run_id.in_(older)))
        connection.execute(delete(records).where(records.c.run_id.in_(older.where(runs.c.id != baseline_id))))
        outdated = older.where(runs.c.learned.is_not(None))
        if finished is not None:
            outdated = outdated.where(runs.c.id != finished.id)
        connection.execute(update(runs).where(runs.c.id.in_(outdated)).values(learned=null()))


def run_records(database: Database, run_id: int, after: int = 0) -> Iterator[FoundRecord]:
    """Read a run's records in the order found."""
    query = select(*records.c[FoundRecord._fields]).where(records.c.run_id == run_id)
    return map(FoundRecord._make, each_row(database, query, records.c.number, after))


def run_marks(database: Database, run_id: int) -> Iterator[RecordMarks]:
    query = select(*records.c[RecordMarks._fields]).where(records.c.run_id == run_id)
    return map(RecordMarks._make, each_row(database, query, records.c.number))


def _of_kind(*, is_watch: bool) -> ColumnElement[bool]:
    return runs.c.mode == RunMode.WATCH if is_watch else runs.c.mode != RunMode.WATCH


def _stored_run(row: Row[Any]) -> StoredRun:
    return StoredRun(
        id=row.id,
        shop_id=row.shop_id,
        state=RunState(row.state),
        mode=RunMode(row.mode),
        fingerprint=row.fingerprint,
        watch_list=row.watch_list,
        start_urls=row.start_urls,
        wrapper_origin=row.wrapper_origin,
        wrapper=row.wrapper,
        started_at=row.started_at,
        fetches=row.fetches,
        records=row.records,
        published=row.published,
        accepted=row.accepted or [],
        learned=row.learned or {},
        profile=row.profile or {},
        appended={uri: AppendedPart(*part) for uri, part in (row.appended or {}).items()},
    )
