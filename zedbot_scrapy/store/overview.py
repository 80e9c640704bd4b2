"""Shops at a glance, and the figures of their runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.health.account import Account
from zedbot_scrapy.health.verdict import OUTAGE, Finding, Verdict, worst
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.lease import is_held
from zedbot_scrapy.store.runs import RunState
from zedbot_scrapy.store.tables.crawls import records, runs, shops
from zedbot_scrapy.wrapper.schema import PRICE_STAMPS, STAMPED_FIELDS

SAMPLE = 2_000
"""The most records of a run that are read to measure it."""
_CURVE_POINTS = 100
_OVERDUE = timedelta(days=3)

_PRICED_SCHEMAS = ("product", "offer")
_NO_PRICES = "no prices"

_RUN_COLUMNS = [
    *(column for column in runs.c if column.name not in ("wrapper", "learned", "appended")),
    runs.c.wrapper["schema"].as_string().label("schema_name"),
]


class Remedy(StrEnum):
    """What to try first for a shop that has findings."""

    CRAWL = "crawl"
    RETRY = "retry"
    """Products are missing, which the next crawl tries again."""
    INSPECT = "inspect"
    """Nothing earlier shows what the right values are, so a person must look at a page."""
    REPAIR = "repair"


@dataclass(frozen=True, slots=True)
class Run:
    """Times are UTC."""

    id: int
    state: RunState
    verdict: Verdict | None
    """None until the run has ended or been flagged."""
    findings: tuple[Finding, ...]
    is_accepted: bool
    message: str | None
    started_at: datetime
    ended_at: datetime | None
    fetches: int
    records: int
    waiting: int
    start_urls: list[str]
    wrapper_origin: str
    is_sound: bool | None
    account: Account | None
    """None until the run has reached its end."""
    lacks_prices: bool = False
    """It has records of a kind that should have a price, and none has."""

    @property
    def has_wrapper_file(self) -> bool:
        """A crawl by URL alone has none."""
        return self.wrapper_origin.lower().endswith(".json")


@dataclass(frozen=True, slots=True)
class Shop:
    id: int
    name: str
    host: str
    dataset: str | None
    products: int
    """In the catalogue, and not gone."""
    baseline_id: int | None
    last_run: Run
    judged_run: Run | None
    """The last run that has a verdict."""
    is_held: bool
    """A crawl has its lease, and is not known to be dead."""

    fault: str | None = None
    """Why its last crawl could not start."""
    last_active: datetime | None = None
    usual_gap: timedelta = timedelta(0)
    """Between its last two runs."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those of its last verdict, after what has gone wrong since."""
        judged = self.judged_run.findings if self.judged_run else ()
        if self.judged_run and self.judged_run.lacks_prices and self.judged_run.is_sound:
            judged += (Finding(Verdict.DEGRADED, _NO_PRICES, "price", "None of its products has a price."),)
        run = self.last_run
        if self.fault and not self.is_held:
            return Finding(Verdict.INTERRUPTED, "crawl", None, f"Its crawl could not start: {self.fault}"), *judged
        if self.activity == "interrupted":
            return Finding(Verdict.INTERRUPTED, "crawl", None, "Its crawl died. The same command resumes it."), *judged
        if run.is_sound is False and run.verdict is None:
            return Finding(Verdict.INTERRUPTED, "crawl", None, run.message or "Its crawl failed."), *judged
        idle = now() - (run.ended_at or self.last_active or run.started_at)
        if not self.is_held and idle > max(_OVERDUE, 2 * self.usual_gap):
            return *judged, Finding(Verdict.DEGRADED, "overdue", None, f"It has not been crawled for {idle.days} days.")
        return judged

    @property
    def health(self) -> Verdict | None:
        """None until a run has been judged."""
        judged = self.judged_run.verdict if self.judged_run else None
        return worst(self.findings) if self.findings else judged

    @property
    def remedy(self) -> Remedy | None:
        checks = {finding.check for finding in self.findings}
        if not checks:
            return None
        if self.health in (Verdict.BLOCKED, Verdict.UNREACHABLE, Verdict.INTERRUPTED) or checks == {"overdue"}:
            return Remedy.CRAWL
        if checks <= {"account", "count", "overdue"}:
            return Remedy.RETRY
        has_rules_to_mend = self.baseline_id is not None and self.last_run.has_wrapper_file
        return Remedy.REPAIR if has_rules_to_mend and _NO_PRICES not in checks else Remedy.INSPECT

    @property
    def is_acceptable(self) -> bool:
        """Whether its last run has findings that the user may waive."""
        run = self.last_run
        return bool(run.findings and run.records) and all(finding.check != OUTAGE for finding in run.findings)

    @property
    def activity(self) -> str:
        return self.state_of(self.last_run)

    def state_of(self, run: Run) -> str:
        """Or "interrupted", where its process has gone."""
        return "interrupted" if run.state is RunState.RUNNING and not self.is_held else run.state

    @property
    def label(self) -> str:
        return self.name if self.name == self.host else f"{self.name}@{self.host}"


@dataclass(frozen=True, slots=True)
class Figures:
    curve: list[tuple[int, int]]
    """Fetches, and the products found by then."""
    fill: dict[str, float]
    """The share of the records that have each field."""


def list_shops(database: Database) -> list[Shop]:
    last, judged = _latest_runs(database), _latest_runs(database, runs.c.verdict.is_not(None))
    before = _latest_runs(database, runs.c.id.not_in([run.id for run in last.values()]))
    with database.read() as connection:
        rows = connection.execute(select(shops).order_by(shops.c.name, shops.c.host)).all()
    return [
        Shop(
            *(row.id, row.name, row.host, row.dataset, row.products, row.baseline_id),
            last_run=last[row.id],
            judged_run=judged.get(row.id),
            is_held=is_held(row),
            fault=row.fault,
            last_active=row.lease_at,
            usual_gap=last[row.id].started_at - before.get(row.id, last[row.id]).started_at,
        )
        for row in rows
        if row.id in last
    ]


def find_shops(database: Database, names: Sequence[str] = (), dataset: str | None = None) -> list[Shop]:
    """The shops named by wrapper, host or NAME@HOST; with no name, all."""
    known = list_shops(database)
    if not known:
        raise ZedBotError(f"No shop has been crawled into {database.url}. Run `zedbot crawl`, or set ZEDBOT_DATABASE.")
    named = {shop.id for name in names for shop in _called(name, known)}
    chosen = [shop for shop in known if shop.id in named or not names]
    if dataset is None:
        return chosen
    if (dataset := dataset.strip().lower()) not in (datasets := {shop.dataset for shop in known if shop.dataset}):
        raise ZedBotError(f"No shop fills the dataset {dataset!r}. {suggestion(dataset, datasets)}")
    return [shop for shop in chosen if shop.dataset == dataset]


def find_shop(database: Database, name: str) -> Shop:
    first, *others = find_shops(database, [name])
    if others:
        raise ZedBotError(f"{name!r} names several shops. Choose from: {', '.join(s.label for s in (first, *others))}.")
    return first


def recent_runs(database: Database, shop_id: int, limit: int = 30) -> list[Run]:
    query = select(*_RUN_COLUMNS).where(runs.c.shop_id == shop_id).order_by(runs.c.id.desc()).limit(limit)
    with database.read() as connection:
        return [_run(row) for row in connection.execute(query)]


def last_published(database: Database) -> dict[int, datetime]:
    """By shop: the end of the last run that entered its catalogue."""
    query = select(runs.c.shop_id, func.max(runs.c.ended_at)).where(runs.c.published > 0).group_by(runs.c.shop_id)
    with database.read() as connection:
        return dict(connection.execute(query).all())


def run_figures(database: Database, run_id: int) -> Figures:
    """Stored when a run ends, since its records are not kept for ever, and measured afresh until then."""
    with database.read() as connection:
        run = connection.execute(select(*_RUN_COLUMNS).where(runs.c.id == run_id)).first()
    if run is None:
        return Figures([], {})
    if run.profile and run.state != RunState.RUNNING:
        return Figures([(fetches, found) for fetches, found in run.profile["curve"]], _fill_rates(run))
    return measure_run(database, run_id)


def measure_run(database: Database, run_id: int) -> Figures:
    with database.read() as connection:
        fetches, found = connection.execute(select(runs.c.fetches, runs.c.records).where(runs.c.id == run_id)).one()
        points = select(records.c.fetch, records.c.number).where(evenly_spread(connection, run_id, _CURVE_POINTS))
        curve = [(fetch, min(number, found)) for fetch, number in connection.execute(points.order_by(records.c.number))]
        filled, sampled = Counter[str](), 0
        for data in connection.scalars(select(records.c.data).where(evenly_spread(connection, run_id, SAMPLE))):
            filled.update(name for name, value in data.items() if value is not None)
            sampled += 1
    fill = {
        name: round(count / sampled, 4)
        for name, count in filled.items()
        if name not in ("url", *STAMPED_FIELDS, *PRICE_STAMPS)
    }
    return Figures(list(dict.fromkeys([(0, 0), *curve, (fetches, found)])), fill)


def evenly_spread(connection: Connection, run_id: int, most: int) -> ColumnElement[bool]:
    """Selects up to `most` of a run's records, from its start to its end."""
    last = connection.scalar(select(func.max(records.c.number)).where(records.c.run_id == run_id)) or 0
    return (records.c.run_id == run_id) & records.c.number.in_(range(1, last + 1, -(-last // most) or 1))


def _called(name: str, known: Sequence[Shop]) -> list[Shop]:
    word = name.strip().lower()
    word = word.rpartition("/")[2].removesuffix(".json") if word.endswith(".json") else word
    word = word.partition("://")[2].partition("/")[0] if "://" in word else word
    found = [shop for shop in known if word in (shop.name, shop.label)]
    if found := found or [shop for shop in known if word.removeprefix("www.") == shop.host]:
        return found
    raise ZedBotError(f"No shop named {name!r} has been crawled. {suggestion(name, {shop.name for shop in known})}")


def _latest_runs(database: Database, *conditions: ColumnElement[bool]) -> dict[int, Run]:
    latest = select(func.max(runs.c.id)).where(*conditions).group_by(runs.c.shop_id).correlate(None)
    with database.read() as connection:
        return {
            row.shop_id: _run(row) for row in connection.execute(select(*_RUN_COLUMNS).where(runs.c.id.in_(latest)))
        }


def _fill_rates(run: Row[Any]) -> dict[str, float]:
    """An ended run's, with the fields that were never filled."""
    profile = run.profile or {}
    is_priced = (run.schema_name or "product").lower() in _PRICED_SCHEMAS
    expected = [*profile.get("fields", {}).get("names", ()), *["price"] * is_priced]
    filled: dict[str, float] = profile.get("fill", {})
    return filled | {name: 0 for name in expected if name not in filled}


def _run(row: Row[Any]) -> Run:
    return Run(
        id=row.id,
        state=RunState(row.state),
        verdict=Verdict(row.verdict) if row.verdict else None,
        findings=tuple(map(Finding.from_json, row.findings or ())),
        is_accepted=bool(row.accepted),
        message=row.message,
        started_at=row.started_at,
        ended_at=row.ended_at,
        fetches=row.fetches,
        records=row.records,
        waiting=row.waiting,
        start_urls=row.start_urls,
        wrapper_origin=row.wrapper_origin,
        is_sound=row.is_sound,
        account=Account.from_json(row.account) if row.account else None,
        lacks_prices=bool(row.records and row.profile) and _fill_rates(row).get("price") == 0,
    )
