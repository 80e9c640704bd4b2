"""Draw up the account of a run that has reached its end."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Column, Row, func, select

from zedbot_scrapy.frontier.links import Outcome
from zedbot_scrapy.health.absence import Absence, Absentee, State, explain_absence
from zedbot_scrapy.health.account import Account, Gap, Subject
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.health.fetches import REPLACED, Fetches, Trail, place
from zedbot_scrapy.health.verdict import SAMPLE_URLS
from zedbot_scrapy.identity.nights import Traits, pair_moved
from zedbot_scrapy.store import pages
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.journal import run_fetches
from zedbot_scrapy.store.rows import BATCH, in_batches, storable
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.store.tables.crawls import links, records, runs
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.urls.resolving import site_of

_KNOWN = select(*products.c["id", "key", "page_url", "name", "codes", "gone_at", "missed"])


@dataclass(frozen=True, slots=True)
class Reconciliation:
    """A run set against the catalogue as it was before."""

    mode: RunMode
    coverage: Coverage
    found: int
    known: int
    moved: dict[int, str]
    """The new key of each product that the run has under another, by its id."""
    old_keys: dict[str, str]
    """For each of those new keys, the one that the product had."""
    absent: dict[Absentee, Absence]

    def with_state(self, state: State) -> list[Absentee]:
        return [product for product, absence in self.absent.items() if absence.state is state]


def reconcile(database: Database, shop_id: int, run_id: int, fields: Fields) -> Reconciliation:
    fetches = Fetches(run_fetches(database, run_id))
    with database.read() as connection:
        mode = RunMode(connection.scalar(select(runs.c.mode).where(runs.c.id == run_id)) or RunMode.WHOLE)
    earlier = {} if mode == RunMode.WATCH else pages.earlier_listings(database, shop_id)
    coverage = Coverage(fetches, earlier, is_whole=mode == RunMode.WHOLE)
    query = select(*records.c["number", "key", "page_url"]).where(records.c.run_id == run_id)
    batches = in_batches(database, query, records.c.number)
    # Numbers in place of strings, since a feed may have half a million.
    unmatched = {_place_of(row): row.number for batch in batches for row in batch}
    found, missing, holders, known = len(unmatched), list[Row[Any]](), Counter[int](), 0
    for batch in in_batches(database, _KNOWN.where(products.c.shop_id == shop_id), products.c.id):
        for row in batch:
            holders[hash(row.codes)] += 1
            if unmatched.pop(_place_of(row), None) is None:
                if mode == RunMode.WATCH and fetches.follow(row.page_url).end is None:
                    continue
                missing.append(row)
            known += row.gone_at is None
    trails = {row.id: fetches.follow(row.page_url) for row in missing}
    old = (
        (row.id, Traits(trail.url, row.name, row.codes if holders[hash(row.codes)] == 1 else None, _has_left(trail)))
        for row in missing
        if not ((trail := trails[row.id]).end and trail.end.has_failed)
    )
    new = _records(database, run_id, records.c.number, list(unmatched.values()) if missing else [])
    moved = pair_moved(old, ((row.key, _traits(row, fields)) for row in new))
    absentees = [
        Absentee(row.id, row.page_url, row.name, row.missed or 0)
        for row in missing
        if not row.gone_at and row.id not in moved
    ]
    shown = {end.product for product in absentees if (end := trails[product.id].end) and end.product}
    rows = _records(database, run_id, records.c.key, list(shown))
    names = {row.key: storable(fields.label(row.data)) for row in rows}
    absent = {p: explain_absence(p, trails[p.id], coverage, lambda key: names.get(key, "")) for p in absentees}
    old_keys = {moved[row.id]: row.key for row in missing if row.id in moved}
    return Reconciliation(mode, coverage, found, known, moved, old_keys, absent)


def draw_account(
    database: Database, run_id: int, books: Reconciliation, unfollowed: Sequence[str], fresh_since: datetime
) -> Account:
    """`unfollowed` has the product links that the crawl left. A price from before `fresh_since` is out of date."""
    unaccounted = [(a.reason, product.page_url, a.cause) for product, a in books.absent.items() if a.reason]
    explained = {place(product.page_url) for product in books.absent}
    gaps = [*Gap.of(Subject.KNOWN, unaccounted), *books.coverage.gaps(books.found, explained, unfollowed)]
    gave_records = (links.c.run_id == run_id, links.c.outcome == Outcome.RECORDS)
    with database.read() as connection:
        oldest = connection.scalar(select(func.min(links.c.fetched_at)).where(*gave_records))
        stale = connection.scalars(select(links.c.url).where(*gave_records, links.c.fetched_at < fresh_since)).all()
    gone = books.with_state(State.GONE)
    return Account(
        found=books.found,
        known=books.known - len(books.with_state(State.MERGED)) - len(books.with_state(State.EXCLUDED)),
        gone=len(gone),
        dead_links=len(books.coverage.dead_links()),
        gaps=(*gaps, *[Gap(Subject.STALE, None, len(stale), tuple(stale[:SAMPLE_URLS]))] * bool(stale)),
        oldest_hours=round((now() - oldest).total_seconds() / 3600, 1) if oldest else 0,
        gone_urls=tuple(product.page_url for product in gone[:SAMPLE_URLS]),
    )


def _place_of(row: Row[Any]) -> int:
    return hash((row.key, site_of(row.page_url)))


def _has_left(trail: Trail) -> bool:
    end = trail.end
    return trail.is_redirected or (end is not None and (end.is_dead or end.shows_products or end.detail == REPLACED))


def _traits(row: Row[Any], fields: Fields) -> Traits:
    return Traits(place(row.page_url), storable(fields.label(row.data)), storable(fields.code(row.data)) or None)


def _records(database: Database, run_id: int, column: Column[Any], values: list[Any]) -> Iterator[Row[Any]]:
    for start in range(0, len(values), BATCH):
        query = select(records).where(records.c.run_id == run_id, column.in_(values[start : start + BATCH]))
        with database.read() as connection:
            yield from connection.execute(query).all()
