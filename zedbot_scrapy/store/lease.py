"""One crawl of a shop at a time, by a lease that its holder keeps renewing."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Update, select, update

from zedbot_scrapy.store.database import Database, StoreError, now
from zedbot_scrapy.store.processes import is_known_dead, process_name
from zedbot_scrapy.store.tables.crawls import shops

BEAT_SECONDS = 1.0
EXPIRY_SECONDS = 20.0
_LONG_SILENCE = timedelta(minutes=5)
"""More than the clocks of two machines differ by."""


class ShopBusy(StoreError):
    """Another process is crawling the shop."""

    code = "shop-busy"


class _Holder(NamedTuple):
    shop: str
    owner: str | None
    beats: int


class Lease:
    """The right to crawl one shop.

    Whether a holder lives is judged by watching its beats, so the machines' clocks need not agree.
    """

    def __init__(self, database: Database, shop_id: int) -> None:
        self._database = database
        self._shop_id = shop_id
        self._owner = f"{process_name()} {uuid.uuid4().hex}"
        self._released = threading.Event()
        self._beater = threading.Thread(target=self._keep_beating, daemon=True)

    def acquire(self) -> None:
        holder = self._wait_for_silence()
        unchanged = update(shops).where(shops.c.id == self._shop_id, shops.c.lease_beats == holder.beats)
        taken = unchanged.values(lease_owner=self._owner, lease_beats=holder.beats + 1, lease_at=now())
        with self._database.write() as connection:
            has_won = connection.execute(taken).rowcount > 0
        if not has_won:
            raise _busy(holder.shop, self._holder().owner or "? ?")
        self._beater.start()

    def confirm(self, connection: Connection) -> None:
        """Call inside each write, so that a holder that was taken for dead can store nothing more."""
        if not connection.execute(self._beat()).rowcount:
            raise ShopBusy("Another crawl has taken this shop over, because this one stood still for too long.")

    def release(self, **columns: Any) -> None:
        self._released.set()
        if self._beater.is_alive():
            self._beater.join()
        with suppress(StoreError), self._database.write() as connection:  # Left unreleased, it expires.
            connection.execute(self._beat().values({"lease_owner": None, "fault": None} | columns))

    def _wait_for_silence(self) -> _Holder:
        """Return once the lease is free or its holder is dead. Raises ShopBusy at a sign of life."""
        holder = self._holder()
        deadline = time.monotonic() + EXPIRY_SECONDS
        while holder.owner is not None and time.monotonic() < deadline:
            if is_known_dead(holder.owner):
                break
            time.sleep(BEAT_SECONDS / 4)
            latest = self._holder()
            if latest.owner is not None and latest.beats != holder.beats:
                raise _busy(latest.shop, latest.owner)
            holder = latest
        return holder

    def _holder(self) -> _Holder:
        with self._database.read() as connection:
            row = connection.execute(select(shops).where(shops.c.id == self._shop_id)).first()
        if row is None:
            raise StoreError("The shop has just been removed.")
        return _Holder(row.title or row.name, row.lease_owner, row.lease_beats)

    def _beat(self) -> Update:
        mine = update(shops).where(shops.c.id == self._shop_id, shops.c.lease_owner == self._owner)
        return mine.values(lease_beats=shops.c.lease_beats + 1, lease_at=now())

    def _keep_beating(self) -> None:
        while not self._released.wait(BEAT_SECONDS):
            with suppress(StoreError), self._database.write() as connection:  # The crawl's own writes report faults.
                connection.execute(self._beat())


@contextmanager
def crawls_kept_out(database: Database, shop_id: int) -> Iterator[Lease]:
    """Hold the lease for other work, which must not pass for a crawl that started."""
    with database.read() as connection:
        found = connection.execute(select(shops.c.fault, shops.c.lease_at).where(shops.c.id == shop_id)).first()
    lease = Lease(database, shop_id)
    lease.acquire()
    try:
        yield lease
    finally:
        lease.release(**(found._asdict() if found else {}))


def _busy(name: str, owner: str) -> ShopBusy:
    host, process = owner.split()[:2]
    return ShopBusy(f"{name} is already being crawled, by process {process} on {host}. Wait for it, or stop it.")


def is_held(shop: Row[Any]) -> bool:
    """Whether a crawl has the shop's lease and lives. On another machine that is told by its last beat."""
    is_silent = shop.lease_at is not None and now() - shop.lease_at > _LONG_SILENCE
    return shop.lease_owner is not None and not is_silent and not is_known_dead(shop.lease_owner)
