"""How the shops stand: their health, what to do about it, and their runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.health.account import Account
from zedbot_scrapy.health.shop_settings import ShopSettings
from zedbot_scrapy.health.shops import Remedy, Run, Shop
from zedbot_scrapy.health.verdict import Finding, Verdict
from zedbot_scrapy.monitor.troubles import USUAL_HOURS
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.browsing import search_products
from zedbot_scrapy.store.figures import Figures, run_figures
from zedbot_scrapy.store.history import Kind, count_changes
from zedbot_scrapy.store.outbox import Backlog, backlogs
from zedbot_scrapy.store.overview import find_shops, list_shops, recent_runs
from zedbot_scrapy.store.products import count_unaccounted

_ADVICE = {
    Remedy.CRAWL: "Crawl it again.",
    Remedy.RETRY: "The next crawl tries the missing pages again.",
    Remedy.INSPECT: "Look at how one of its product pages is read, and teach the wrapper what is missing.",
    Remedy.REPAIR: "A repair learns new rules from the values of the last healthy run.",
}
_ACCEPTING = "If the shop is right as it is, accept the run."


@dataclass(frozen=True, slots=True)
class RunSummary:
    """One run of a shop. Times are UTC."""

    id: int
    state: str
    """A `RunState`, or "interrupted" where its process has gone."""
    verdict: Verdict | None
    findings: tuple[Finding, ...]
    message: str | None
    started_at: datetime
    ended_at: datetime | None
    fetches: int
    records: int
    waiting: int
    has_wrapper_file: bool


@dataclass(frozen=True, slots=True)
class ShopStatus:
    id: int
    name: str
    host: str
    label: str
    dataset: str | None
    products: int
    health: Verdict | None
    """None until a run has been judged."""
    activity: str
    findings: tuple[Finding, ...]
    remedy: Remedy | None
    advice: str | None
    """The remedy in words. Each way in adds its own commands or buttons."""
    is_acceptable: bool
    is_late: bool
    """Whether it has missed a night."""
    settings: ShopSettings
    last_run: RunSummary


@dataclass(frozen=True, slots=True)
class ShopAccount:
    """A shop's status, with what its last judged run found and missed."""

    shop: ShopStatus
    account: Account | None
    unaccounted: int
    """The products that two or more runs in a row could not account for."""


@dataclass(frozen=True, slots=True)
class Status:
    shops: tuple[ShopAccount, ...]
    backlogs: tuple[Backlog, ...]
    database: str


@dataclass(frozen=True, slots=True)
class RunReport:
    """A run with its figures."""

    shop: ShopStatus
    run: RunSummary
    seconds: float | None
    expected: int | None
    missing: dict[str, int]
    """The size of each shortfall, by its topic."""
    changes: dict[Kind, int]
    filled: dict[str, float]
    """The share of its records that have each field."""


@dataclass(frozen=True, slots=True)
class Examples:
    """Some pages that show a part of a run's account."""

    text: str
    urls: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AccountSummary:
    summary: str
    notes: tuple[Examples, ...]
    """Only of what no finding shows."""


@dataclass(frozen=True, slots=True)
class ShopDetail:
    shop: ShopStatus
    runs: tuple[RunSummary, ...]
    run: RunSummary
    account: AccountSummary | None
    figures: Figures
    example: str | None
    """A product's page to look at, where that is the remedy."""


def shop_statuses(workspace: Workspace) -> list[ShopStatus]:
    """Return every shop at a glance. It makes no database."""
    return list(map(status_of, list_shops(workspace.database))) if workspace.has_database else []


def get_status(workspace: Workspace, names: Sequence[str] = ()) -> Status:
    """Return the named shops, or all, with their accounts and the records that wait to be delivered."""
    database = workspace.database
    shops = find_shops(database, names) if names else list_shops(database)
    accounts = []
    for shop in shops:
        account = shop.judged_run.account if shop.judged_run else None
        accounts.append(ShopAccount(status_of(shop), account, count_unaccounted(database, shop.id)))
    datasets = {shop.dataset for shop in shops}
    waiting = tuple(backlog for backlog in backlogs(database) if backlog.dataset in datasets)
    return Status(tuple(accounts), waiting, database.name)


def list_runs(workspace: Workspace, names: Sequence[str] = (), limit: int = 10) -> list[RunReport]:
    """Return up to `limit` runs of each named shop, or of all, newest first."""
    database = workspace.database
    shops = find_shops(database, names)
    return [report_of(workspace, shop, run) for shop in shops for run in recent_runs(database, shop.id, limit)]


def runs_of_shop(workspace: Workspace, shop_id: int, limit: int, *, before: int | None = None) -> list[RunSummary]:
    """Return a shop's latest runs, or those before an id, newest first."""
    shop = require_shop(workspace, shop_id)
    return [_summary(shop, run) for run in recent_runs(workspace.database, shop.id, limit, before)]


def get_shop(workspace: Workspace, shop_id: int, run_id: int | None = None) -> ShopDetail:
    """Return a shop with its latest runs, and the account and figures of one: by default the last."""
    shop = require_shop(workspace, shop_id)
    runs = recent_runs(workspace.database, shop.id) or [shop.last_run]
    run = next((run for run in runs if run_id in (None, run.id)), None)
    if run is None:
        raise ZedBotError(f"There is no such run among the last {len(runs)} of {shop.label}.", code="not-found")
    return ShopDetail(
        shop=status_of(shop),
        runs=tuple(_summary(shop, each) for each in runs),
        run=_summary(shop, run),
        account=_account_summary(run),
        figures=run_figures(workspace.database, run.id),
        example=_example_page(workspace, shop) if shop.remedy is Remedy.INSPECT else None,
    )


def require_shop(workspace: Workspace, shop_id: int) -> Shop:
    shops = list_shops(workspace.database) if workspace.has_database else []
    for shop in shops:
        if shop.id == shop_id:
            return shop
    raise ZedBotError("There is no such shop.", code="not-found")


def status_of(shop: Shop) -> ShopStatus:
    return ShopStatus(
        id=shop.id,
        name=shop.name,
        host=shop.host,
        label=shop.label,
        dataset=shop.dataset,
        products=shop.products,
        health=shop.health,
        activity=shop.activity,
        findings=shop.findings,
        remedy=shop.remedy,
        advice=_advice(shop),
        is_acceptable=shop.is_acceptable,
        is_late=shop.is_late(timedelta(hours=USUAL_HOURS)),
        settings=shop.settings,
        last_run=_summary(shop, shop.last_run),
    )


def report_of(workspace: Workspace, shop: Shop, run: Run) -> RunReport:
    account = run.account
    return RunReport(
        shop=status_of(shop),
        run=_summary(shop, run),
        seconds=round((run.ended_at - run.started_at).total_seconds(), 1) if run.ended_at else None,
        expected=account.expected if account else None,
        missing={shortfall.topic: shortfall.count for shortfall in account.shortfalls} if account else {},
        changes=count_changes(workspace.database, [run.id]),
        filled=run_figures(workspace.database, run.id).fill,
    )


def _advice(shop: Shop) -> str | None:
    if shop.remedy is None:
        return None
    if shop.is_acceptable and shop.remedy in (Remedy.RETRY, Remedy.REPAIR):
        return f"{_ADVICE[shop.remedy]} {_ACCEPTING}"
    return _ADVICE[shop.remedy]


def _summary(shop: Shop, run: Run) -> RunSummary:
    return RunSummary(
        id=run.id,
        state=shop.state_of(run),
        verdict=run.verdict,
        findings=run.findings,
        message=run.message,
        started_at=run.started_at,
        ended_at=run.ended_at,
        fetches=run.fetches,
        records=run.records,
        waiting=run.waiting,
        has_wrapper_file=run.has_wrapper_file,
    )


def _account_summary(run: Run) -> AccountSummary | None:
    account = run.account
    if account is None:
        return None
    told = {finding.field for finding in run.findings}
    untold = [shortfall for shortfall in account.shortfalls if shortfall.topic not in told]
    notes = [Examples(str(shortfall), tuple(shortfall.urls)) for shortfall in untold if shortfall.urls]
    if account.gone_urls:
        notes.append(Examples(f"{account.gone} gone", tuple(account.gone_urls)))
    return AccountSummary(str(account), tuple(notes))


def _example_page(workspace: Workspace, shop: Shop) -> str | None:
    products = search_products(workspace.database, shop_id=shop.id, is_gone=False).entries
    return products[0].record.get("page_url") if products else None
