"""Write a run's progress in batches. A page's links, records and outcome always land in one transaction."""

import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, func, insert, select, update

from zedbot_scrapy.frontier.links import NOT_FOUND, Link, Outcome, Role, Seed, is_transient_status
from zedbot_scrapy.health.fetches import Fetch
from zedbot_scrapy.identity.records import Identity
from zedbot_scrapy.sources.listings import Listing
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.rows import BATCH, in_batches
from zedbot_scrapy.store.runs import StoredRun
from zedbot_scrapy.store.tables.crawls import links, records, runs

_LINKS_AT_ONCE = 5000
_SETTLE = update(links).where(links.c.run_id == bindparam("run"), links.c.number == bindparam("link"))


@dataclass(slots=True)
class _Batch:
    links: dict[int, Link] = field(default_factory=dict)
    outcomes: list[dict[str, Any]] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    outdated: list[int] = field(default_factory=list)
    """The numbers of records whose page has been read again."""
    run_columns: dict[str, Any] = field(default_factory=dict)


class Journal:
    """One thread adds to it and seals batches. Any thread may flush them."""

    def __init__(self, database: Database, lease: Lease, run: StoredRun) -> None:
        self._database = database
        self._lease = lease
        self.run_id = run.id
        self.fetches = run.fetches
        self.records = run.records
        with database.read() as connection:
            last = select(func.max(records.c.number)).where(records.c.run_id == run.id)
            self.last_number: int = connection.scalar(last) or 0
        self._batch = _Batch()
        self._sealed: deque[_Batch] = deque()
        self._flushing = threading.Lock()

    def put(self, link: Link) -> None:
        self._batch.links[link.number] = link

    def skip(self, link: Link, reason: str, product: str | None = None) -> None:
        self.settle(link, Outcome.SKIPPED, None, reason, product)

    def settle(
        self,
        link: Link,
        outcome: Outcome | None,
        status: int | None = None,
        detail: str | None = None,
        product: str | None = None,
        listing: Listing | None = None,
        fetched_at: datetime | None = None,
        sightings: dict[str, Any] | None = None,
    ) -> None:
        """With no outcome the link waits again, for when the run is resumed."""
        if outcome not in (None, Outcome.SKIPPED, Outcome.ROBOTS) and link.role is not Role.UNFETCHED:
            self.fetches += 1
        row = {
            "run": self.run_id,
            "link": link.number,
            "outcome": outcome.value if outcome else None,
            "status": status,
            "detail": detail and detail.replace("\x00", ""),
            "product": product,
            "fetched_at": fetched_at or now(),
            "listing": asdict(listing) if listing else None,
            "sightings": sightings,
        }
        self._batch.outcomes.append(row)

    def add_record(
        self, page_url: str, identity: Identity, data: dict[str, Any], second_price: str | None = None, **origin: Any
    ) -> None:
        """`origin` has any of the columns `source`, `unprocessed` and `validators`."""
        self.records += 1
        self.last_number += 1
        row = {"run_id": self.run_id, "number": self.last_number, "fetch": self.fetches, "page_url": page_url}
        row |= {"source": None, "unprocessed": None, "validators": None} | origin
        self._batch.records.append(
            row | {"key": identity.key, "marks": identity.marks, "data": data, "second_price": second_price}
        )

    def drop_records(self, numbers: Sequence[int]) -> None:
        self.records -= len(numbers)
        self._batch.outdated += numbers

    def get(self, numbers: Sequence[int]) -> list[Link]:
        unstored = [batch.links for batch in (*self._sealed, self._batch)]
        found = {number: held[number] for held in unstored for number in numbers if number in held}
        wanted = [number for number in numbers if number not in found]
        for start in range(0, len(wanted), BATCH):
            query = select(links).where(
                links.c.run_id == self.run_id, links.c.number.in_(wanted[start : start + BATCH])
            )
            with self._database.read() as connection:
                found |= {row.number: _link(row) for row in connection.execute(query)}
        return [found[number] for number in numbers]

    def seal(self, **run_columns: Any) -> None:
        self._batch.run_columns = {"fetches": self.fetches, "records": self.records} | run_columns
        self._sealed.append(self._batch)
        self._batch = _Batch()

    def flush(self) -> None:
        """Store all that is sealed, or nothing. What could not be stored is tried again next time."""
        with self._flushing:
            batches = list(self._sealed)
            with self._database.write() as connection:
                self._lease.confirm(connection)
                for batch in batches:
                    self._write(connection, batch)
            for _ in batches:
                self._sealed.popleft()

    def commit(self, **run_columns: Any) -> None:
        self.seal(**run_columns)
        self.flush()

    def reopen(self) -> Iterator[tuple[Link, Outcome | None, str | None, Listing | None]]:
        """Every link of an interrupted run. Those that failed in a way that may pass wait again."""
        for row in _link_rows(self._database, self.run_id):
            outcome = Outcome(row.outcome) if row.outcome else None
            waits_again = outcome is Outcome.FAILURE and is_transient_status(row.status)
            waits_again |= outcome in (Outcome.FEED, Outcome.UNCHANGED)  # What they told was kept in memory alone.
            yield _link(row), None if waits_again else outcome, row.product, _listing(row)

    def drop_records_without_pages(self) -> None:
        """Records that came from no page are worked out again, from what a resumed run knows by its end."""
        with self._database.write() as connection:
            without_pages = delete(records).where(records.c.run_id == self.run_id, records.c.source.is_not(None))
            self.records -= connection.execute(without_pages).rowcount
            connection.execute(update(runs).where(runs.c.id == self.run_id).values(records=self.records))

    def in_doubt(self, fresh_since: datetime, started_at: datetime) -> list[int]:
        """The links that an interrupted run read too long ago, or on which a known product was not found."""
        read_at = func.coalesce(links.c.fetched_at, started_at)
        is_dead = links.c.status.in_(NOT_FOUND)
        was_read = links.c.outcome.not_in([Outcome.SKIPPED, Outcome.ROBOTS, Outcome.FAILURE]) | is_dead
        is_amiss = (links.c.group_key == int(Seed.KNOWN_PRODUCT)) & ((links.c.outcome == Outcome.NO_RECORD) | is_dead)
        is_fetched_anyway = (links.c.group_key == int(Seed.ENDPOINT)) | links.c.outcome.in_(
            [Outcome.FEED, Outcome.UNCHANGED]
        )
        query = select(links.c.number).where(
            links.c.run_id == self.run_id, (was_read & (read_at < fresh_since)) | is_amiss, ~is_fetched_anyway
        )
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(read_at, links.c.number)))

    def outcomes(self) -> Counter[tuple[Outcome, str | None]]:
        """How the stored links ended; failures by their cause."""
        of_run = (links.c.run_id == self.run_id, links.c.outcome.is_not(None))
        is_failure = links.c.outcome == Outcome.FAILURE
        plain = select(links.c.outcome, func.count()).where(*of_run, ~is_failure).group_by(links.c.outcome)
        failed = select(links.c.detail, func.count()).where(*of_run, is_failure).group_by(links.c.detail)
        counts: Counter[tuple[Outcome, str | None]] = Counter()
        with self._database.read() as connection:
            counts.update({(Outcome(outcome), None): count for outcome, count in connection.execute(plain)})
            counts.update({(Outcome.FAILURE, detail): count for detail, count in connection.execute(failed)})
        return counts

    def _write(self, connection: Connection, batch: _Batch) -> None:
        new = list(batch.links.values())
        for start in range(0, len(new), _LINKS_AT_ONCE):
            connection.execute(insert(links), list(map(self._row, new[start : start + _LINKS_AT_ONCE])))
        if batch.outcomes:
            connection.execute(_SETTLE, batch.outcomes)
        if batch.outdated:
            is_outdated = (records.c.run_id == self.run_id) & records.c.number.in_(batch.outdated)
            connection.execute(delete(records).where(is_outdated))
        if batch.records:
            connection.execute(insert(records), batch.records)
        connection.execute(update(runs).where(runs.c.id == self.run_id), batch.run_columns)

    def _row(self, link: Link) -> dict[str, Any]:
        return {
            "run_id": self.run_id,
            "number": link.number,
            "url": link.url.replace("\x00", "%00"),  # PostgreSQL's text holds no NUL.
            "key": link.key,
            "depth": link.depth,
            "role": link.role.value if link.role else None,
            "queue": int(link.queue),
            "group_key": int(link.group),
            "place": link.place,
            "via": int(link.via),
        }


def run_fetches(database: Database, run_id: int) -> Iterator[Fetch]:
    for row in _link_rows(database, run_id, links.c.outcome.is_not(None)):
        yield Fetch(
            url=row.url,
            key=row.key,
            group=row.group_key,
            role=_role(row),
            outcome=Outcome(row.outcome),
            status=row.status,
            detail=row.detail,
            product=row.product,
            listing=_listing(row),
        )


def links_left(database: Database, run_id: int) -> Iterator[Link]:
    return map(_link, _link_rows(database, run_id, links.c.outcome.is_(None)))


def first_endpoint_url(database: Database, run_id: int) -> str | None:
    return next((row.url for row in _link_rows(database, run_id, links.c.queue == int(Seed.ENDPOINT))), None)


def _link_rows(database: Database, run_id: int, *conditions: Any) -> Iterable[Row[Any]]:
    query = select(*(column for column in links.c if column is not links.c.sightings)).where(
        links.c.run_id == run_id, *conditions
    )
    return (row for batch in in_batches(database, query, links.c.number) for row in batch)


def _link(row: Row[Any]) -> Link:
    return Link(
        row.number, row.url, row.queue, row.group_key, row.place, row.via, key=row.key, depth=row.depth, role=_role(row)
    )


def _role(row: Row[Any]) -> Role | None:
    return Role(row.role) if row.role else None


def _listing(row: Row[Any]) -> Listing | None:
    return Listing(**row.listing) if row.listing else None
