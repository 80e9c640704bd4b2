"""Gather what a run is judged by. Its pages are all counted; its values are sampled, so the cost has a ceiling."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from sqlalchemy import Connection, Row, Select, func, select

from zedbot_scrapy.frontier.links import INDEXES, Outcome, Seed
from zedbot_scrapy.health.evidence import SECOND_PRICE, Answer, Evidence, Fields, Record, RecordPair, answer_of
from zedbot_scrapy.health.verdict import Finding
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.overview import SAMPLE, evenly_spread
from zedbot_scrapy.store.rows import BATCH
from zedbot_scrapy.store.tables.crawls import links, records, runs, shops
from zedbot_scrapy.urls.address import digest, parse_address
from zedbot_scrapy.values.money import amount_of

_LONGEST_VALUE = 300
_OTHER_PAGES = 30
_RUN: Select[Any] = select(runs.c.id, runs.c.records, runs.c.start_urls, runs.c.wrapper, runs.c.profile)


def gather(
    database: Database, shop_id: int, run_id: int, fields: Fields, old_keys: Mapping[str, str] | None = None
) -> Evidence:
    """`old_keys` has the earlier key of each product that has moved."""
    with database.read() as connection:
        run, baseline = connection.execute(_RUN.where(runs.c.id == run_id)).one(), _baseline(connection, shop_id)
        accepted_gaps = connection.scalar(select(shops.c.accepted_gaps).where(shops.c.id == shop_id))
        evidence = Evidence(fields, False, run.records, accepted_gaps=accepted_gaps or {})
        _count_pages(connection, run_id, evidence)
        # The few pages that a quick run reads are those in doubt, and must not be taken to speak for all.
        supplied = select(func.count()).where(records.c.run_id == run_id, records.c.source.is_not(None))
        for answers in (evidence.known_pages, evidence.pages):
            answers.counts += Counter({Answer.READ: connection.scalar(supplied) or 0})
        if baseline is None:
            return evidence
        sampled = [
            ((old_keys or {}).get(k, k), url, data)
            for k, url, data in _sample(connection, run, with_second_opinions=True)
        ]
        by_key, by_page = _index(connection, baseline.id, {each for key, url, _ in sampled for each in (key, url)})
        sample = [(by_key.get(key) or by_page.get(url), data) for key, url, data in sampled]
        twins = select(records.c.number, records.c.data).where(
            records.c.run_id == baseline.id, records.c.number.in_([number for number, _ in sample if number])
        )
        old = {number: _slim(data) for number, data in connection.execute(twins)}
        earlier = [data for _, _, data in _sample(connection, baseline, with_second_opinions=True)]
        last = select(runs.c.findings).where(runs.c.shop_id == shop_id, runs.c.id < run_id).order_by(runs.c.id.desc())
        last_findings = connection.scalar(last.limit(1)) or ()
    return replace(
        evidence,
        records=[data for _, data in sample],
        earlier=earlier,
        pairs=[RecordPair(old[number], data) for number, data in sample if number],
        has_same_rules=run.wrapper == baseline.wrapper,
        last_topics={Finding.from_json(finding).topic for finding in last_findings},
    )


def baseline_of(database: Database, shop_id: int) -> Row[Any] | None:
    """The last healthy or accepted run."""
    with database.read() as connection:
        return _baseline(connection, shop_id)


def baseline_pages(database: Database, baseline: Row[Any], most: int) -> dict[str, list[Record]]:
    """Pages from all over the baseline, each with every record that it gave.

    A few places go to records with an unusual set of fields, such as the only two that are on sale.
    """
    with database.read() as connection:
        by_fields: dict[frozenset[str], list[str]] = {}
        sample = [(url, _kind(data)) for _, url, data in _sample(connection, baseline)]
        for url, names in sample:
            by_fields.setdefault(names, []).append(url)
        kinds = sorted(by_fields.values(), key=len, reverse=True)
        unusual = [url for urls in kinds for url in urls[:2]][: most // 4]
        shuffled = sorted((url for url, _ in sample), key=digest)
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


def _baseline(connection: Connection, shop_id: int) -> Row[Any] | None:
    return connection.execute(_RUN.join(shops, shops.c.baseline_id == runs.c.id).where(shops.c.id == shop_id)).first()


def _kind(record: Record) -> frozenset[str]:
    """The fields that it has. A price of nothing is mostly shown in a way of its own, so it counts as none."""
    return frozenset(name for name in record if name != SECOND_PRICE and (name != "price" or amount_of(record[name])))


def _index(connection: Connection, run_id: int, wanted: set[str]) -> tuple[dict[str, int], dict[str, int | None]]:
    """The numbers of the records with a wanted key or page, by each. A page with several records has None."""
    by_key: dict[str, int] = {}
    by_page: dict[str, int | None] = {}
    query = select(records.c.number, records.c.key, records.c.page_url).where(records.c.run_id == run_id)
    for number, key, url in connection.execute(query.execution_options(yield_per=BATCH)):
        if key in wanted or url in wanted:
            by_key[key], by_page[url] = number, None if url in by_page else number
    return by_key, by_page


def _count_pages(connection: Connection, run_id: int, evidence: Evidence) -> None:
    query = select(*links.c["url", "queue", "group_key", "outcome", "status", "detail"]).where(
        links.c.run_id == run_id, links.c.outcome != Outcome.SKIPPED, links.c.group_key.not_in(list(map(int, INDEXES)))
    )
    for url, queue, group, outcome, status, detail in connection.execute(query.execution_options(yield_per=BATCH)):
        answer = answer_of(Outcome(outcome), status, detail)
        cause = detail if answer in (Answer.FAILED, Answer.REFUSED, Answer.GONE) else None
        if outcome != Outcome.ROBOTS:  # Most shops close some of their pages to robots.
            evidence.pages.add(url, answer, cause)
        if queue == Seed.KNOWN_PRODUCT:
            evidence.known_pages.add(url, answer, cause)
        if group == Seed.START:
            evidence.start_pages.add(url, answer, cause)


def _sample(
    connection: Connection, run: Row[Any], *, with_second_opinions: bool = False
) -> Iterator[tuple[str, str, Record]]:
    chosen = evenly_spread(connection, run.id, SAMPLE)
    if with_second_opinions:
        chosen |= (records.c.run_id == run.id) & records.c.second_price.is_not(None)
    query = select(*records.c["key", "page_url", "data", "second_price"]).where(chosen)
    for key, url, data, second_price in connection.execute(query.order_by(records.c.number)):
        yield key, url, _slim(data) | {"page_url": url, SECOND_PRICE: second_price}


def _slim(record: Record) -> dict[str, Any]:
    """Of a list, a group or a long text, the checks only ask whether it is there."""
    return {
        name: value[:_LONGEST_VALUE] if isinstance(value, str) else True if isinstance(value, list | dict) else value
        for name, value in record.items()
    }
