"""Let processes take turns at work that spans many transactions, on one machine or on several."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from enum import StrEnum
from threading import Event, Thread

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.dialects import postgresql, sqlite

from zedbot_scrapy.store.database import Database, StoreError, shared_now
from zedbot_scrapy.store.processes import is_known_dead, process_name
from zedbot_scrapy.store.tables.locks import locks

_BEAT_SECONDS = 5.0
_POLL_SECONDS = 0.2
_SILENCE = timedelta(minutes=2)
"""A holder that has not beaten for so long is dead. A beat may have to wait 30 seconds for the database."""


class Lock(StrEnum):
    """Whoever needs several takes them in this order, so that no two wait for each other."""

    MATCHING = "matching"
    CATALOGUE = "catalogue"
    DIGEST = "digest"


@contextmanager
def holding(database: Database, lock: Lock) -> Iterator[None]:
    """Wait until the lock is free or its holder is dead, and hold it to the end of the block. It does not nest."""
    holder = f"{process_name()} {uuid.uuid4().hex}"
    while not (_is_free(database, lock) and _take(database, lock, holder)):
        time.sleep(_POLL_SECONDS)
    is_mine = (locks.c.name == lock) & (locks.c.holder == holder)
    released = Event()
    beater = Thread(target=_keep_beating, args=(database, is_mine, released), daemon=True)
    beater.start()
    try:
        yield
    finally:
        released.set()
        beater.join()
        with suppress(StoreError), database.write() as connection:  # Left unreleased, it expires.
            connection.execute(delete(locks).where(is_mine))


def _is_free(database: Database, lock: Lock) -> bool:
    """A dead holder's row is deleted on the way."""
    with database.read() as connection:
        held = connection.execute(select(locks).where(locks.c.name == lock)).first()
        if held is None:
            return True
        is_silent = shared_now(connection) - held.beat_at > _SILENCE
    if not is_silent and not is_known_dead(held.holder):
        return False
    with database.write() as connection:
        connection.execute(delete(locks).filter_by(name=lock, holder=held.holder, beat_at=held.beat_at))
    return True


def _take(database: Database, lock: Lock, holder: str) -> bool:
    dialect = sqlite if database.is_sqlite else postgresql
    with database.write() as connection:
        row = dialect.insert(locks).values(name=lock, holder=holder, beat_at=shared_now(connection))
        return connection.scalar(row.on_conflict_do_nothing().returning(locks.c.name)) is not None


def _keep_beating(database: Database, is_mine: ColumnElement[bool], released: Event) -> None:
    while not released.wait(_BEAT_SECONDS):
        with suppress(StoreError), database.write() as connection:  # The work's own writes report an outage.
            connection.execute(update(locks).where(is_mine).values(beat_at=shared_now(connection)))
