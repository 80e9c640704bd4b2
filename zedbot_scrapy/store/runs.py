"""Shops and their runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Row, delete, func, insert, null, select, update
from sqlalchemy.exc import IntegrityError

from zedbot_scrapy.store.database import Database, StoreError, now
from zedbot_scrapy.store.rows import in_batches, storable
from zedbot_scrapy.store.tables.crawls import links, records, runs, shops


class RunState(StrEnum):
    RUNNING = "running"
    """Or killed: the lease tells which."""
    PAUSED = "paused"
    FINISHED = "finished"
    FAILED = "failed"
    """It reached its end, and is not sound."""
    STOPPED = "stopped"
    """It was found broken before its end."""
    ABANDONED = "abandoned"


class RunMode(StrEnum):
    WHOLE = "whole"
    QUICK = "quick"
    FEED = "feed"
    WATCH = "watch"
    """Such runs stand beside the others: they end no paused crawl, and teach the next one nothing."""


_IS_WATCH = func.coalesce(runs.c.mode, "") == RunMode.WATCH
RESUMABLE = (RunState.RUNNING, RunState.PAUSED)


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


def ensure_shop(database: Database, name: str, host: str) -> int:
    """One wrapper used on two hosts is two shops."""
    query = select(shops.c.id).where(shops.c.name == name, shops.c.host == host)
    try:
        with database.write() as connection:
            if connection.scalar(query) is None:
                connection.execute(insert(shops).values(name=name, host=host))
    except StoreError as error:
        if not isinstance(error.__cause__, IntegrityError):  # Another job added it first.
            raise
    with database.read() as connection:
        shop_id: int = connection.execute(query).scalar_one()
    return shop_id


def last_run(database: Database, shop_id: int, *states: RunState, is_watch: bool | None = None) -> Row[Any] | None:
    query = select(runs).where(runs.c.shop_id == shop_id).order_by(runs.c.id.desc()).limit(1)
    query = query if is_watch is None else query.where(_IS_WATCH if is_watch else ~_IS_WATCH)
    with database.read() as connection:
        return connection.execute(query.where(runs.c.state.in_(states)) if states else query).first()


def start_run(database: Database, shop_id: int, plan: Plan) -> Row[Any]:
    """Begin a run, and abandon any that was left unfinished."""
    of_kind = _IS_WATCH if plan.mode is RunMode.WATCH else ~_IS_WATCH
    with database.write() as connection:
        unfinished = update(runs).where(runs.c.shop_id == shop_id, of_kind, runs.c.state.in_(RESUMABLE))
        connection.execute(unfinished.values(state=RunState.ABANDONED, ended_at=now()))
        planned = {name: getattr(plan, name) for name in Plan.__slots__}
        new = insert(runs).values(shop_id=shop_id, state=RunState.RUNNING, started_at=now(), **planned)
        return connection.execute(new.returning(runs)).one()


def note_fault(database: Database, name: str, host: str, fault: str) -> None:
    """Say why a shop's crawl could not start, until the next one has. An unknown host stands for every one."""
    named = update(shops).where(shops.c.name == name, *[shops.c.host == host] * bool(host))
    with database.write() as connection:
        connection.execute(named.values(fault=storable(fault)))


def set_baseline(database: Database, shop_id: int, run_id: int) -> None:
    with database.write() as connection:
        connection.execute(update(shops).where(shops.c.id == shop_id).values(baseline_id=run_id))


def forget_before(database: Database, shop_id: int, run_id: int) -> None:
    """Drop what older runs hold, but for the baseline's records and what the last finished run has learned."""
    finished = last_run(database, shop_id, RunState.FINISHED, is_watch=False)
    is_over = runs.c.state.not_in(RESUMABLE)
    older = select(runs.c.id).where(runs.c.shop_id == shop_id, runs.c.id < run_id, is_over).correlate(None)
    with database.write() as connection:
        baseline_id = connection.scalar(select(shops.c.baseline_id).where(shops.c.id == shop_id))
        connection.execute(delete(links).where(links.c.run_id.in_(older)))
        connection.execute(delete(records).where(records.c.run_id.in_(older.where(runs.c.id != baseline_id))))
        outdated = older.where(runs.c.id != (finished and finished.id), runs.c.learned.is_not(None))
        connection.execute(update(runs).where(runs.c.id.in_(outdated)).values(learned=null()))


def run_records(database: Database, run_id: int, after: int = 0) -> Iterator[Row[Any]]:
    """A run's records in the order found, read a batch at a time."""
    for batch in in_batches(database, select(records).where(records.c.run_id == run_id), records.c.number, after):
        yield from batch


def run_marks(database: Database, run_id: int) -> Iterator[Row[Any]]:
    """What identifies each of a run's records, without its data."""
    query = select(*records.c["number", "key", "page_url", "marks"]).where(records.c.run_id == run_id)
    for batch in in_batches(database, query, records.c.number):
        yield from batch
