"""Crawl shops: any number of them for a caller that waits, or one as a job."""

import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from scrapy.settings import BaseSettings

from zedbot_scrapy.configuration import DEFAULT_DATABASE
from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.exporters import FORMATS
from zedbot_scrapy.manager.local import LocalRunner
from zedbot_scrapy.manager.runner import Runner
from zedbot_scrapy.manager.scrapyd import ScrapydRunner
from zedbot_scrapy.manager.selection import crawl_again, every_shop, shops_by_name, watched_shops
from zedbot_scrapy.manager.shops import ShopCrawl, Stage, check_secrets, named_shops
from zedbot_scrapy.manager.supervision import Manager
from zedbot_scrapy.manager.watching import share_out
from zedbot_scrapy.monitor.catalogue.products import catalogue_source
from zedbot_scrapy.operations.jobs import Job, get_job, latest_job, start_job, stop_job, wait_for_job
from zedbot_scrapy.operations.jobs.kinds import JobKind
from zedbot_scrapy.operations.status import require_shop
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.sources.watch_list import read_watch_list
from zedbot_scrapy.store.outbox import Backlog, backlogs
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.progress import Progress, progress_of
from zedbot_scrapy.store.scopes import ShopScope, scope_of

_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlRequest:
    """Which shops to crawl, and how. They are chosen by `shops`, `shop_ids`, `every` or the `watch_list` alone."""

    shops: tuple[str, ...] = ()
    """Wrappers' names or files, shops' addresses, or feeds."""
    shop_ids: tuple[int, ...] = ()
    """Shops of the database, each to be crawled as it last was."""
    every: bool = False
    watch_list: Path | None = None
    url: str | None = None
    """Where the one wrapper starts, in place of its own addresses."""
    quick: bool = False
    mine: bool = False
    """Read only what may match the catalogue, tonight and on later nights."""
    fresh: bool = False
    render: bool = False
    strategy: str | None = None
    outputs: tuple[str, ...] = ()
    """Scrapy's feed exports, as FILE or FILE:FORMAT. In them %(site)s is the shop's name."""
    overwrite: bool = False
    variant_rows: bool = False
    at_once: int = 8
    """The most shops that one machine crawls at a time."""
    scrapyd: tuple[str, ...] = ()
    scrapyd_project: str = "zedbot"
    settings: Mapping[str, str] = field(default_factory=dict)
    ticket: str | None = None
    """For one shop: the mark by which the caller finds its run."""
    day: date | None = None
    """With `every`: the date on which the shops must be due, where it is not this machine's today."""
    series: str | None = None
    """A request that repeats an earlier one's series takes its crawls over, and begins none of them again."""

    def __post_init__(self) -> None:
        _check(self)


@dataclass(frozen=True, slots=True)
class CrawledShop:
    """How far one shop's crawl has come."""

    label: str
    host: str
    stage: Stage
    message: str
    problem: Problem | None
    """Why it could not be crawled. A run that has ended tells its own faults in `message`."""
    run: Progress | None
    place: str
    log: str


@dataclass(frozen=True, slots=True)
class CrawlResult:
    shops: tuple[CrawledShop, ...]
    was_stopped: bool
    backlogs: tuple[Backlog, ...]
    """The records that still wait for their endpoints."""

    @property
    def is_sound(self) -> bool:
        return all(shop.stage is Stage.SOUND for shop in self.shops)


@dataclass(frozen=True, slots=True)
class StartedCrawl:
    shop_id: int
    job_id: int | None
    """None where the shop was there already, and nothing was started."""


class CrawlWatcher(Watcher):
    """A watcher that also sees each shop."""

    def show(self, shops: Sequence[CrawledShop]) -> None:
        """See the shops as they stand, a few times a second."""

    def new_database(self, path: Path) -> None:
        """Hear that the default database is empty. It lies in the current folder, so another may have been meant."""


@configured
def crawl(workspace: Workspace, request: CrawlRequest, watcher: Watcher) -> CrawlResult:
    """Crawl each shop in a process of its own, and return when all have ended. One shop's trouble stops no other."""
    shops = choose_shops(workspace, request, watcher)
    runner = _runner(workspace, request, watcher)
    if isinstance(watcher, CrawlWatcher) and _starts_default_database(workspace, shops):
        watcher.new_database(Path(workspace.database_file or "").resolve())
    manager = Manager(shops, runner, workspace.database, watcher.warn)
    if request.series:
        manager.take_over(None if request.scrapyd else workspace.configuration.logs)

    def report() -> None:
        manager.hear_stops(watcher.stops)
        watcher.progress(_progress_sentence(shops))
        if isinstance(watcher, CrawlWatcher):
            watcher.show([_crawled(shop) for shop in shops])

    manager.hear_stops(watcher.stops)
    manager.run(report)
    return CrawlResult(tuple(map(_crawled, shops)), manager.was_stopped, tuple(backlogs(workspace.database)))


CRAWL = JobKind("crawl", crawl, CrawlRequest, CrawlResult, heeds_stops=True)


@configured
def add_shop(
    workspace: Workspace, reference: str, *, started_by: str, mine: bool = False, keeps_scope: bool = False
) -> StartedCrawl:
    """Start the crawl of an address or a wrapper. A shop that is being crawled or has a wrapper is left alone.

    A crawl sets how much of its shop later nights read. With `keeps_scope`, a known shop stays whole or targeted.
    """
    [shop] = named_shops([reference], {}, BaseSettings())
    if shop.problem is not None:
        raise shop.problem.as_error()
    is_address = "url" in shop.arguments
    for known in list_shops(workspace.database):
        is_covered = is_address and known.last_run.has_wrapper_file
        if known.host == shop.host and (known.is_held or is_covered):
            return StartedCrawl(known.id, None)
    if keeps_scope:
        scope = scope_of(workspace.database, shop.host)
        if mine and scope is ShopScope.WHOLE:
            raise ZedBotError(f"{shop.host} is read whole already, which an admin can change.", code="forbidden")
        mine = mine or scope is ShopScope.MINE
    return _start(workspace, shop, CrawlRequest(shops=(reference,), mine=mine), started_by)


@configured
def start_crawl(workspace: Workspace, shop_id: int, *, started_by: str) -> StartedCrawl:
    """Crawl a shop as it last was, in a job, and return once its run has begun."""
    shop = crawl_again(workspace.database, require_shop(workspace, shop_id), {}, BaseSettings())
    return _start(workspace, shop, CrawlRequest(shop_ids=(shop_id,)), started_by)


def running_crawl(workspace: Workspace, host: str) -> Job[CrawlResult] | None:
    """Return the job that crawls this host alone, if one does."""
    job = latest_job(workspace, CRAWL, host)
    return job if job is not None and job.is_running else None


def pause_crawl(workspace: Workspace, shop_id: int) -> Job[CrawlResult] | None:
    """Pause a shop's job, whichever process has started it, and return it once it has ended."""
    job = running_crawl(workspace, require_shop(workspace, shop_id).host)
    return None if job is None else wait_for_job(workspace, stop_job(workspace, job.id))


def _start(workspace: Workspace, shop: ShopCrawl, request: CrawlRequest, started_by: str) -> StartedCrawl:
    job = start_job(workspace, CRAWL, replace(request, ticket=shop.ticket), started_by=started_by, subject=shop.host)
    while True:
        job = get_job(workspace, job.id, CRAWL)  # Read first, so that a job that has ended has stored its run.
        if progress_of(workspace.database, shop.ticket) is not None:
            ids = {(known.name, known.host): known.id for known in list_shops(workspace.database)}
            return StartedCrawl(ids[shop.name, shop.host], job.id)
        if not job.is_running:
            [ended] = job.outcome().shops
            raise ZedBotError(f"The crawl could not start: {ended.message}", code="crawl-not-started")
        time.sleep(_POLL_SECONDS)


def _check(request: CrawlRequest) -> None:
    is_named = bool(request.shops or request.shop_ids)
    if is_named and request.every:
        raise ZedBotError("Name the shops to crawl, or ask for all, but not both.", code="shops-and-all")
    if not (is_named or request.every or request.watch_list):
        note = " Scrapyd needs wrappers." if request.scrapyd else ""
        raise ZedBotError(f"Name the shops to crawl.{note}", parameter="every", advice="Or take every shop")
    if request.url and (len(request.shops) != 1 or "://" in request.shops[0]):
        raise ZedBotError("A start address goes with one wrapper.", code="url-needs-wrapper")
    if request.outputs and request.scrapyd:
        raise ZedBotError("With Scrapyd the records are in the database.", code="scrapyd-writes-no-file")
    if request.at_once < 1:
        raise ZedBotError("At least one shop must be crawled at a time.", parameter="at_once")
    for output in request.outputs:
        _with_format(output)


def choose_shops(workspace: Workspace, request: CrawlRequest, watcher: Watcher) -> list[ShopCrawl]:
    """Return the shops that a request means, or raise what is wrong with it."""
    _check(request)
    arguments = _spider_arguments(request)
    settings = BaseSettings(dict(request.settings))
    watched = read_watch_list(str(request.watch_list)) if request.watch_list else []
    if request.shops or request.shop_ids:
        known = [require_shop(workspace, shop_id) for shop_id in request.shop_ids]
        shops = shops_by_name(workspace.database, request.shops, arguments, settings)
        shops += [crawl_again(workspace.database, shop, arguments, settings) for shop in known]
    elif request.every:
        shops = every_shop(workspace.database, arguments, settings, watcher.warn, request.day)
    else:
        shops = watched_shops(workspace.database, arguments, settings, watched)
    if request.watch_list:
        shops = share_out(shops, watched, None if request.scrapyd else str(request.watch_list), watcher.warn)
    if not request.scrapyd:  # A node has secrets of its own.
        check_secrets(shops)
    # A shop that cannot start writes no file, and must not keep the others from running.
    startable = [shop for shop in shops if shop.stage is Stage.WAITING]
    if len(startable) > 1 and any("%(site)s" not in output for output in request.outputs):
        raise ZedBotError("Each shop needs a file of its own.", code="output-needs-site")
    if request.ticket and len(shops) == 1:
        shops[0].ticket = request.ticket
    if request.series:
        for shop in shops:
            shop.ticket = uuid.uuid5(uuid.NAMESPACE_OID, f"{request.series} {shop.name} {shop.host}").hex
    return shops


def _spider_arguments(request: CrawlRequest) -> dict[str, str]:
    texts = {"url": request.url, "strategy": request.strategy}
    switches = {"render": request.render, "fresh": request.fresh, "quick": request.quick, "mine": request.mine}
    arguments = {name: text for name, text in texts.items() if text}
    return arguments | {name: "1" for name, is_on in switches.items() if is_on}


def _runner(workspace: Workspace, request: CrawlRequest, watcher: Watcher) -> Runner:
    settings = dict(request.settings)
    if request.variant_rows:
        settings["ZEDBOT_VARIANT_ROWS"] = "1"
    if request.scrapyd:
        if workspace.configuration.guarded:
            settings["ZEDBOT_GUARDED"] = "1"
        return ScrapydRunner(request.scrapyd, request.scrapyd_project, request.at_once, settings, watcher.warn)
    flag = "-O" if request.overwrite else "-o"
    options = [flag + _with_format(output) for output in request.outputs]
    return LocalRunner(request.at_once, settings, options, workspace.configuration.logs)


def _with_format(output: str) -> str:
    """Turn FILE or FILE:FORMAT, in any letter case, into the FILE:format that Scrapy takes."""
    place, colon, name = output.rpartition(":")
    if not colon or not name.isalnum():
        place = output
        name = "jsonl" if output == "-" else Path(output).suffix.removeprefix(".")
    if name.lower() not in FORMATS:
        fault = f"There is no feed format {name!r}." if name else "The file's name does not tell its format."
        raise ZedBotError(
            f"{fault} End the name in .csv, .jsonl, .json or .xml, or add a format, as in FILE:csv.",
            code="unknown-format",
        )
    return f"{place}:{name.lower()}"


def _starts_default_database(workspace: Workspace, shops: Sequence[ShopCrawl]) -> bool:
    if workspace.configuration.database != DEFAULT_DATABASE or list_shops(workspace.database):
        return False
    if catalogue_source(workspace.database) is not None:
        return False
    return any(shop.stage is Stage.WAITING for shop in shops)


def _progress_sentence(shops: Sequence[ShopCrawl]) -> str:
    ended = sum(shop.stage.has_ended for shop in shops)
    records = sum(shop.progress.records for shop in shops if shop.progress)
    return f"Shops done: {ended} of {len(shops)}. Records: {records:,}."


def _crawled(shop: ShopCrawl) -> CrawledShop:
    return CrawledShop(
        label=shop.label,
        host=shop.host,
        stage=shop.stage,
        message=shop.message,
        problem=shop.problem,
        run=shop.progress,
        place=shop.place,
        log=shop.log,
    )
