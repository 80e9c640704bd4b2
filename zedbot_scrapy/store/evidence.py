"""Gather what a run is judged by. Its pages are all counted; its values are sampled, so the cost has a ceiling."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from zedbot_scrapy.frontier.links import INDEXES, Outcome, Seed
from zedbot_scrapy.health.evidence import SECOND_PRICE, Answer, Evidence, Fields, Record, RecordPair, answer_of
from zedbot_scrapy.health.verdict import Finding
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.figures import SAMPLE, evenly_spread
from zedbot_scrapy.store.rows import BATCH
from zedbot_scrapy.store.runs import RunMode, StoredRun, get_run
from zedbot_scrapy.store.tables.crawls import links, records, runs, shops
from zedbot_scrapy.urls.address import digest, parse_address
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.values.offer import read_moment

_LONGEST_VALUE = 300
_OTHER_PAGES = 30
_EXAMPLES_OF_A_KIND = 2
_NEVER_CARRIED = ("price", "regular_price")
"""A quick run takes these from the night's listings, and the rest from the page's last record."""


class _Sampled(NamedTuple):
    key: str
    page_url: str
    record: Record


class _Accepted(NamedTuple):
    """The fields whose change the user accepted in a quick run that began at this time."""

    at: datetime
    fields: set[str]


def gather(
    database: Database, shop_id: int, run_id: int, fields: Fields, old_keys: Mapping[str, str] | None = None
) -> Evidence:
    """`old_keys` has the earlier key of each product that has moved."""
    with database.read() as connection:
        run = connection.execute(select(runs.c.records, runs.c.wrapper).where(runs.c.id == run_id)).one()
        shop = connection.execute(select(shops).where(shops.c.id == shop_id)).one()
        evidence = Evidence(fields, False, run.records, accepted_shortfalls=shop.accepted_shortfalls or {})
        _count_pages(connection, run_id, evidence)
        if shop.baseline_id is None:
            return evidence
        sample = list(_sample(connection, run_id, with_second_opinions=True))
        earlier = _sample(connection, shop.baseline_id, with_second_opinions=True)
        accepted = _accepted_in_quick_runs(connection, shop_id)
        return replace(
            evidence,
            records=[each.record for each in sample],
            earlier=[each.record for each in earlier],
            pairs=_pairs(connection, shop.baseline_id, sample, old_keys or {}, accepted),
            has_same_rules=run.wrapper
            == connection.scalar(select(runs.c.wrapper).where(runs.c.id == shop.baseline_id)),
            last_topics=_last_topics(connection, shop_id, run_id),
        )


def baseline_of(database: Database, shop_id: int) -> StoredRun | None:
    """Read the last healthy or accepted run."""
    with database.read() as connection:
        baseline_id = connection.scalar(select(shops.c.baseline_id).where(shops.c.id == shop_id))
    return None if baseline_id is None else get_run(database, baseline_id)


def baseline_pages(database: Database, baseline: StoredRun, most: int) -> dict[str, list[Record]]:
    """Pages from all over the baseline, each with every record that it gave.

    A few places go to records with an unusual set of fields, such as the only two that are on sale.
    """
    with database.read() as connection:
        sample = list(_sample(connection, baseline.id))
        by_fields: dict[frozenset[str], list[str]] = {}
        for each in sample:
            by_fields.setdefault(_kind(each.record), []).append(each.page_url)
        kinds = sorted(by_fields.values(), key=len, reverse=True)
        unusual = [url for urls in kinds for url in urls[:_EXAMPLES_OF_A_KIND]][: most // 4]
        shuffled = sorted((each.page_url for each in sample), key=digest)
        pages: dict[str, list[Record]] = {url: [] for url in list(dict.fromkeys(unusual + shuffled))[:most]}
        query = select(records).where(records.c.run_id == baseline.id, records.c.page_url.in_(pages))
        for row in connection.execute(query.order_by(records.c.number)):
            pages[row.page_url].append(row.data)
    return pages


def other_pages(database: Database, run_id: int) -> list[str]:
    """Pages of many kinds that gave no record, by which a repaired wrapper learns what a product page is not."""
    firsts = select(func.min(links.c.number)).group_by(links.c.group_key)
    is_empty = (links.c.run_id == run_id, links.c.outcome == Outcome.NO_RECORD)
    firsts = firsts.where(
        *is_empty, links.c.group_key.not_in([int(seed) for seed in Seed if seed not in (Seed.START, Seed.REDIRECT)])
    )
    query = select(links.c.url).where(*is_empty, links.c.number.in_(firsts.correlate(None))).order_by(links.c.number)
    by_shape: dict[str, list[str]] = {}
    with database.read() as connection:
        for url in connection.scalars(query.limit(BATCH)):
            by_shape.setdefault(parse_address(url).shape, []).append(url)
    return [url for rank in zip_longest(*by_shape.values()) for url in rank if url][:_OTHER_PAGES]


def _pairs(
    connection: Connection,
    baseline_id: int,
    sample: Sequence[_Sampled],
    old_keys: Mapping[str, str],
    accepted: Sequence[_Accepted],
) -> list[RecordPair]:
    keys = [old_keys.get(each.key, each.key) for each in sample]
    by_key, by_page = _index(connection, baseline_id, set(keys) | {each.page_url for each in sample})
    numbers = [by_key.get(key) or by_page.get(each.page_url) for key, each in zip(keys, sample, strict=True)]
    twins = select(*records.c["number", "data", "source"]).where(
        records.c.run_id == baseline_id, records.c.number.in_(list(filter(None, numbers)))
    )
    old = {}
    for row in connection.execute(twins):
        old[row.number] = _slim(row.data)
        if row.source is not None:
            _drop_accepted(old[row.number], accepted)
    return [RecordPair(old[number], each.record) for number, each in zip(numbers, sample, strict=True) if number]


def _accepted_in_quick_runs(connection: Connection, shop_id: int) -> list[_Accepted]:
    query = select(runs.c.started_at, runs.c.accepted).where(runs.c.shop_id == shop_id, runs.c.mode == RunMode.QUICK)
    return [
        _Accepted(run.started_at, {topic.rpartition(" ")[2] for topic in run.accepted}.difference(_NEVER_CARRIED))
        for run in connection.execute(query)
        if run.accepted
    ]


def _drop_accepted(record: dict[str, Any], accepted: Sequence[_Accepted]) -> None:
    """A quick run shows a change on a few pages only. When the others are read, it must not be found again."""
    read_at = read_moment(record.get("fetched_at"))
    for change in accepted:
        if read_at is None or read_at < change.at:
            for name in change.fields:
                record.pop(name, None)


def _last_topics(connection: Connection, shop_id: int, run_id: int) -> set[str]:
    query = select(runs.c.findings).where(runs.c.shop_id == shop_id, runs.c.id < run_id, runs.c.mode != RunMode.WATCH)
    findings = connection.scalar(query.order_by(runs.c.id.desc()).limit(1)) or ()
    return {Finding.from_json(finding).topic for finding in findings}


def _kind(record: Record) -> frozenset[str]:
    """The fields that it has. A price of nothing is mostly shown in a way of its own, so it counts as none."""
    return frozenset(name for name in record if name != SECOND_PRICE and (name != "price" or amount_of(record[name])))


def _index(connection: Connection, run_id: int, wanted: set[str]) -> tuple[dict[str, int], dict[str, int | None]]:
    """The numbers of the records with a wanted key or page, by each. A page with several records has None."""
    by_key: dict[str, int] = {}
    by_page: dict[str, int | None] = {}
    query = select(records.c.number, records.c.key, records.c.page_url).where(records.c.run_id == run_id)
    for row in connection.execute(query.execution_options(yield_per=BATCH)):
        if row.key in wanted or row.page_url in wanted:
            by_key[row.key] = row.number
            by_page[row.page_url] = None if row.page_url in by_page else row.number
    return by_key, by_page


def _count_pages(connection: Connection, run_id: int, evidence: Evidence) -> None:
    query = select(*links.c["url", "queue", "group_key", "outcome", "status", "detail"]).where(
        links.c.run_id == run_id, links.c.outcome != Outcome.SKIPPED, links.c.group_key.not_in(list(map(int, INDEXES)))
    )
    for link in connection.execute(query.execution_options(yield_per=BATCH)):
        answer = answer_of(Outcome(link.outcome), link.status, link.detail)
        cause = link.detail if answer in (Answer.FAILED, Answer.REFUSED, Answer.GONE) else None
        if link.outcome != Outcome.ROBOTS:  # Most shops close some of their pages to robots.
            evidence.pages.add(link.url, answer, cause)
        if link.queue == Seed.KNOWN_PRODUCT:
            evidence.known_pages.add(link.url, answer, cause)
        if link.group_key == Seed.START:
            evidence.start_pages.add(link.url, answer, cause)
    # The few pages that a quick run reads are those in doubt, and must not be taken to speak for all.
    without_a_page = select(func.count()).where(records.c.run_id == run_id, records.c.source.is_not(None))
    unread = Counter({Answer.READ: connection.scalar(without_a_page) or 0})
    evidence.known_pages.counts += unread
    evidence.pages.counts += unread


def _sample(connection: Connection, run_id: int, *, with_second_opinions: bool = False) -> Iterator[_Sampled]:
    chosen = evenly_spread(connection, run_id, SAMPLE)
    if with_second_opinions:
        chosen |= (records.c.run_id == run_id) & records.c.second_price.is_not(None)
    query = select(*records.c["key", "page_url", "data", "second_price"]).where(chosen)
    for row in connection.execute(query.order_by(records.c.number)):
        record = _slim(row.data) | {"page_url": row.page_url, SECOND_PRICE: row.second_price}
        yield _Sampled(row.key, row.page_url, record)


def _slim(record: Record) -> dict[str, Any]:
    """Of a list, a group or a long text, the checks only ask whether it is there."""
    slim = dict(record)
    for name, value in record.items():
        if isinstance(value, str):
            slim[name] = value[:_LONGEST_VALUE]
        elif isinstance(value, list | dict):
            slim[name] = True
    return slim
