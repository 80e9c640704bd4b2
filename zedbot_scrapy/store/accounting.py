"""Draw up the account of a run that has reached its end."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Column, Row, func, select

from zedbot_scrapy.frontier.links import Outcome
from zedbot_scrapy.health.absence import Absence, Absentee, State, explain_absence
from zedbot_scrapy.health.account import Account, Miss, Shortfall, Subject
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.health.fetches import REPLACED, Fetches, Trail, place
from zedbot_scrapy.health.verdict import SAMPLE_URLS
from zedbot_scrapy.identity.nights import Traits, pair_moved
from zedbot_scrapy.store import pages
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.journal import run_fetches
from zedbot_scrapy.store.rows import BATCH, each_row, storable
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.store.tables.crawls import links, records, runs
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.urls.resolving import site_of

_PARTIAL_MODES = (RunMode.WATCH, RunMode.MINE)
"""Their runs answer only for the pages that they have asked for."""
_KNOWN = select(*products.c["id", "key", "page_url", "name", "codes", "gone_at", "missed"])


@dataclass(frozen=True, slots=True)
class Reconciliation:
    """A run set against the shop's products as they were before."""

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


@dataclass(slots=True)
class _Comparison:
    """The run's records and the shop's products, by their keys alone."""

    found: int
    known: int = 0
    new_numbers: list[int] = field(default_factory=list)
    missing: list[Row[Any]] = field(default_factory=list)
    holders: Counter[int] = field(default_factory=Counter)
    """How many products have each set of codes, by its hash."""


def reconcile(database: Database, shop_id: int, run_id: int, fields: Fields) -> Reconciliation:
    fetches = Fetches(run_fetches(database, run_id))
    with database.read() as connection:
        mode = RunMode(connection.execute(select(runs.c.mode).where(runs.c.id == run_id)).scalar_one())
    earlier = {} if mode in _PARTIAL_MODES else pages.earlier_listings(database, shop_id)
    coverage = Coverage(fetches, earlier, is_whole=mode == RunMode.WHOLE)
    comparison = _compare(database, shop_id, run_id, fetches, mode)
    missing = comparison.missing
    trails = {row.id: fetches.follow(row.page_url) for row in missing}
    new = _records(database, run_id, records.c.number, comparison.new_numbers if missing else [])
    moved = pair_moved(_traits_of_missing(comparison, trails), ((row.key, _traits(row, fields)) for row in new))
    absentees = [
        Absentee(row.id, row.page_url, row.name, row.missed)
        for row in missing
        if not row.gone_at and row.id not in moved
    ]
    ends = (trails[product.id].end for product in absentees)
    shown = {end.product for end in ends if end and end.product}
    rows = _records(database, run_id, records.c.key, list(shown))
    names = {row.key: storable(fields.label(row.data)) for row in rows}
    absent = {
        product: explain_absence(product, trails[product.id], coverage, lambda key: names.get(key, ""))
        for product in absentees
    }
    old_keys = {moved[row.id]: row.key for row in missing if row.id in moved}
    return Reconciliation(mode, coverage, comparison.found, comparison.known, moved, old_keys, absent)


def draw_account(
    database: Database, run_id: int, reconciliation: Reconciliation, unfollowed: Sequence[str], fresh_since: datetime
) -> Account:
    """`unfollowed` has the product links that the crawl left. A price from before `fresh_since` is out of date."""
    absent = reconciliation.absent
    unaccounted = [Miss(each.reason, product.page_url, each.cause) for product, each in absent.items() if each.reason]
    explained = {place(product.page_url) for product in absent}
    shortfalls = list(Shortfall.of(Subject.KNOWN, unaccounted))
    shortfalls += reconciliation.coverage.shortfalls(reconciliation.found, explained, unfollowed)
    gave_records = (links.c.run_id == run_id) & (links.c.outcome == Outcome.RECORDS)
    with database.read() as connection:
        oldest = connection.scalar(select(func.min(links.c.fetched_at)).where(gave_records))
        stale = connection.scalars(select(links.c.url).where(gave_records, links.c.fetched_at < fresh_since)).all()
    if stale:
        shortfalls.append(Shortfall(Subject.STALE, None, len(stale), tuple(stale[:SAMPLE_URLS])))
    gone = reconciliation.with_state(State.GONE)
    unwanted = reconciliation.with_state(State.MERGED) + reconciliation.with_state(State.EXCLUDED)
    return Account(
        found=reconciliation.found,
        known=reconciliation.known - len(unwanted),
        gone=len(gone),
        dead_links=len(reconciliation.coverage.dead_links()),
        shortfalls=tuple(shortfalls),
        oldest_hours=round((now() - oldest).total_seconds() / 3600, 1) if oldest else 0,
        gone_urls=tuple(product.page_url for product in gone[:SAMPLE_URLS]),
    )


def _compare(database: Database, shop_id: int, run_id: int, fetches: Fetches, mode: RunMode) -> _Comparison:
    query = select(*records.c["number", "key", "page_url"]).where(records.c.run_id == run_id)
    # Numbers in place of strings, since a feed may have half a million.
    unmatched = {_place_of(row): row.number for row in each_row(database, query, records.c.number)}
    comparison = _Comparison(found=len(unmatched))
    for row in each_row(database, _KNOWN.where(products.c.shop_id == shop_id), products.c.id):
        comparison.holders[hash(row.codes)] += 1
        if unmatched.pop(_place_of(row), None) is None:
            if mode in _PARTIAL_MODES and fetches.follow(row.page_url).end is None:
                continue
            comparison.missing.append(row)
        if row.gone_at is None:
            comparison.known += 1
    comparison.new_numbers.extend(unmatched.values())
    return comparison


def _traits_of_missing(comparison: _Comparison, trails: Mapping[int, Trail]) -> Iterator[tuple[int, Traits]]:
    """A product whose page has failed may well be there still, so it has not moved."""
    for row in comparison.missing:
        trail = trails[row.id]
        if trail.end is not None and trail.end.has_failed:
            continue
        codes = row.codes if comparison.holders[hash(row.codes)] == 1 else None
        yield row.id, Traits(trail.url, row.name, codes, _has_left(trail))


def _place_of(row: Row[Any]) -> int:
    return hash((row.key, site_of(row.page_url)))


def _has_left(trail: Trail) -> bool:
    end = trail.end
    if trail.is_redirected:
        return True
    return end is not None and (end.is_dead or end.shows_products or end.detail == REPLACED)


def _traits(row: Row[Any], fields: Fields) -> Traits:
    return Traits(place(row.page_url), storable(fields.label(row.data)), storable(fields.code(row.data)) or None)


def _records(database: Database, run_id: int, column: Column[Any], values: list[Any]) -> Iterator[Row[Any]]:
    for start in range(0, len(values), BATCH):
        query = select(records).where(records.c.run_id == run_id, column.in_(values[start : start + BATCH]))
        with database.read() as connection:
            yield from connection.execute(query).all()
