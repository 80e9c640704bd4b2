"""The generic spider: it loads a wrapper, and locates raw values on each page."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from inspect import get_annotations, signature
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread
from twisted.python.failure import Failure

from zedbot_scrapy import limits
from zedbot_scrapy.errors import PageError, ZedBotError, suggestion
from zedbot_scrapy.extraction.locate import locate
from zedbot_scrapy.extraction.located import observation_of
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.frontier.links import INDEXES, NOT_FOUND, Link, Outcome, Seed
from zedbot_scrapy.health.challenge import CHALLENGE, is_challenge
from zedbot_scrapy.items import RawRecord
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run import feed
from zedbot_scrapy.run.feed import SpooledFeed, is_feed
from zedbot_scrapy.run.job import Job, make_job
from zedbot_scrapy.run.rendering.shell import ADVICE, ShellWatch
from zedbot_scrapy.run.requests import TASK, apply_wrapper_settings, build_request, local_request
from zedbot_scrapy.run.responses import (
    ROBOTS_REFUSAL,
    cached_at,
    cause_of,
    is_past_limit,
    read_page,
)
from zedbot_scrapy.run.secret_start import SecretStart
from zedbot_scrapy.run.session import Session
from zedbot_scrapy.run.summary import Ending
from zedbot_scrapy.run.visit import Answer, Probe, RecordBatch, Task, Visit
from zedbot_scrapy.signals import run_ended, task_read, visit_held
from zedbot_scrapy.sources.sitemaps import read_sitemap
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.progress import progress_of
from zedbot_scrapy.store.shops import settings_of
from zedbot_scrapy.urls.resolving import site_of
from zedbot_scrapy.wrapper.loading import Wrapper, automatic_wrapper


class ZedBotSpider(Spider):
    """A subclass may override `prepare_request`, and declare arguments as class attributes or in `__init__`."""

    name = "zedbot"
    session: Session
    site: str
    run_id: int
    _shells: ShellWatch
    _secret_start: SecretStart

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        known = list(signature(make_job).parameters)[1:]
        public = [name for name in (*known, *_own_arguments(cls)) if not name.startswith("_")]
        for name in kwargs.keys() - set(public):
            if not name.startswith("_"):  # Scrapyd adds its own, such as _job.
                raise ZedBotError(f"The spider has no argument {name!r}. {suggestion(name, public)}")
        spider = super().from_crawler(crawler, *args, **kwargs)
        given = {name: getattr(spider, name) for name in known if hasattr(spider, name)} | kwargs
        job = make_job(crawler.settings, **{name: given[name] for name in known if name in given})
        spider._secret_start = SecretStart(job, crawler.settings.get("ZEDBOT_DATABASE"))
        apply_wrapper_settings(crawler.settings, job.wrapper)
        _refuse_repeat(job, crawler.settings.get("ZEDBOT_DATABASE"))
        spider.session = Session(job, crawler.settings.get("ZEDBOT_DATABASE"))
        delay = settings_of(spider.session.database, spider.session.shop_id).delay
        if delay is not None:
            crawler.settings.set("DOWNLOAD_DELAY", delay, "spider")
        spider._name_run()
        spider._shells = ShellWatch()
        crawler.signals.connect(spider._conclude, signals.spider_closed)
        crawler.signals.connect(spider._close_session, signals.engine_stopped)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Every request comes from the frontier middleware."""
        return
        yield

    def prepare_request(self, request: Request) -> None:
        """Change a request to the shop in place, before it is sent."""

    def request(self, task: Task) -> Request:
        if isinstance(task, RecordBatch):
            request = local_request(self._yield_batch, self.parse_failure)
        else:
            assert isinstance(task, Visit | Probe)
            request = self._request_link(task.link)
        request.meta[TASK] = task
        if isinstance(task, Visit) and task.conditions:
            request.headers.update(task.conditions)
            request.meta.update(dont_cache=True)
        return request

    def parse(self, response: Response, **kwargs: Any) -> Any:
        task: Visit | Probe = response.meta[TASK]
        task.answer.status = response.status
        task.answer.cached_at = cached_at(response)
        if isinstance(task, Visit):
            self.session.receive(task)
        if task.link.group == Seed.START and is_feed(response, is_expected=self.session.job.expects_feed):
            return self._read_feed(task, partial(feed.read_body, response))
        if isinstance(task, Probe):
            with self._failing_softly(task, response):
                self._read_probe(task, response)
            self._hide_redirect(task)
            return self._hand_over(task, [])
        was_held = bool(task.open_votes)
        candidates = []
        with self._failing_softly(task, response):
            candidates = self._read_visit(task, response)
        self._hide_redirect(task)
        if task.open_votes and not was_held:
            task.drop_content()
            self.crawler.signals.send_catch_log(visit_held, visit=task, response=response)
            return []
        return self._hand_over(task, candidates)

    def parse_failure(self, failure: Failure) -> Any:
        request: Request = failure.request  # type: ignore[attr-defined]
        task: Task = request.meta[TASK]
        assert failure.value is not None
        task.answer.fail(cause_of(failure.value))
        if task.answer.detail == ROBOTS_REFUSAL:
            task.answer.outcome = Outcome.ROBOTS
        elif is_past_limit(failure.value):
            task.answer.status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE.value
            if isinstance(task, Visit | Probe) and task.link.group == Seed.START:
                return self._read_feed(task, partial(feed.download, request, self.settings))
        return self._hand_over(task, [])

    def _name_run(self) -> None:
        """Set what the name of a feed export may hold, as in %(site)s."""
        self.site = self.session.job.wrapper.name
        self.run_id = self.session.journal.run_id

    def _hide_redirect(self, task: Visit | Probe) -> None:
        """A feed's address often redirects to one with the same token, or with a signature."""
        job = self.session.job
        is_from_start = task.link.group == Seed.START and task.answer.outcome is Outcome.REDIRECT
        if is_from_start and (job.given_url or job.expects_feed):
            task.answer.detail = self._secret_start.hide(task.answer.detail or "")

    def _request_link(self, link: Link) -> Request:
        job = self.session.job
        if link.url.startswith("file:"):
            request = local_request(self._read_feed_file, self.parse_failure)
        elif site_of(link.url) in job.own_sites:
            url, login = self._secret_start.reveal(link.url)
            request = build_request(url, job.wrapper, self.parse, self.parse_failure)
            request.headers.update(login)
            self.prepare_request(request)
        else:  # The wrapper's headers and cookies are for the shop alone.
            request = build_request(link.url, automatic_wrapper(), self.parse, self.parse_failure)
        request.meta.update(depth=link.depth)
        if link.group in INDEXES:
            request.meta.update(download_maxsize=limits.SITEMAP_BYTES, zedbot_render=None)
        return request

    def _hand_over(self, task: Task, items: list[Any]) -> list[Any]:
        task.items.pending = len(items)
        self.crawler.signals.send_catch_log(task_read, task=task)
        return items

    def _yield_batch(self, response: Response) -> list[Any]:
        batch: RecordBatch = response.meta[TASK]
        return self._hand_over(batch, [entry.record for entry in batch.entries])

    async def _read_feed_file(self, response: Response) -> None:
        task: Visit | Probe = response.meta[TASK]
        await self._read_feed(task, partial(feed.read_file, task.link.url))

    async def _read_feed(self, task: Visit | Probe, read: Callable[[Wrapper], SpooledFeed | None]) -> None:
        try:
            found = await run_in_thread(read, self.session.job.wrapper)
        except ZedBotError as error:
            task.answer.fail(str(error).rstrip("."))
            if isinstance(task, Visit) and error.code != "no-download":
                task.content.feed_fault = str(error)
            found = None
        if found is not None:
            task.answer = Answer(HTTPStatus.OK.value, Outcome.FEED, cached_at=task.answer.cached_at)
            if isinstance(task, Visit):
                task.content.feed = found
        self._hand_over(task, [])

    @contextmanager
    def _failing_softly(self, task: Task, response: Response) -> Iterator[None]:
        """One odd page must not hang the run."""
        try:
            yield
        except PageError as error:
            self.logger.warning("Refused: %s", error)
            task.answer.fail(str(error).removeprefix(f"{response.url}: ").rstrip("."))
        except Exception as error:
            self.logger.exception("Reading %s failed.", response.url)
            task.answer.fail(f"{type(error).__name__} while reading the page")

    def _read_probe(self, probe: Probe, response: Response) -> None:
        job = self.session.job
        probe.page = read_page(probe.answer, response)
        if probe.page is not None:
            probe.records = extract_records(probe.page, job.wrapper, job.threshold)
        if probe.page is not None and not probe.records and is_challenge(probe.page):
            probe.page = None
            probe.answer.refuse(CHALLENGE)

    def _read_visit(self, visit: Visit, response: Response) -> list[RawRecord]:
        is_success = 200 <= response.status < 300
        if visit.link.group == Seed.SITEMAP and response.status in NOT_FOUND:
            return []
        if visit.link.group == Seed.SITEMAP and is_success:
            visit.content.sitemap = read_sitemap(response.url, response.body)
        elif visit.link.group == Seed.ENDPOINT and is_success:
            visit.content.body = response.body
        elif visit.conditions and response.status == HTTPStatus.NOT_MODIFIED:
            visit.answer.outcome = Outcome.UNCHANGED
        else:
            page = read_page(visit.answer, response)
            if page is not None and not self.session.frontier.addresses.is_language_copy(visit.link, page):
                return self._locate(visit, page)
        return []

    def _locate(self, visit: Visit, page: Page) -> list[RawRecord]:
        memory = self.session.memory
        visit.content.page = page
        self._shells.note(page)
        records = locate(page, self.session.job.wrapper, memory)
        if memory and not visit.open_votes:
            visit.open_votes = memory.learn(observation_of(records))
        return [RawRecord(located, visit) for located in records]

    def _conclude(self, reason: str) -> None:
        self._name_run()  # A feed may have told of another shop.
        if self._shells.suggests_rendering and not self.session.job.wrapper.spec.render:
            self.session.advice.append(ADVICE)
        cut = self.crawler.stats.get_value("zedbot/render/cut_short")
        if cut:
            self.session.advice.append(f'Pages that still had more to load: {cut}. Raise "limit" under "render".')
        self.crawler.stats.set_stats(self.crawler.stats.get_stats() | _stats(self.session.conclude(reason)))

    async def _close_session(self) -> None:
        ending = self.session.close()
        self.crawler.stats.set_stats(self.crawler.stats.get_stats() | _stats(ending))
        (self.logger.info if ending.is_sound else self.logger.error)("%s: %s", self.site, ending.message)
        told = {
            "state": str(ending.state),
            "verdict": ending.verdict and str(ending.verdict),
            "message": ending.message,
        }
        account = ending.account and ending.account.to_json()
        await self.crawler.signals.send_catch_log_async(
            run_ended, spider=self, is_sound=ending.is_sound, account=account, **told
        )


def _own_arguments(spider: type[ZedBotSpider]) -> set[str]:
    names: set[str] = set()
    for subclass in (each for each in spider.__mro__ if each not in ZedBotSpider.__mro__):
        names |= {*vars(subclass), *get_annotations(subclass), *signature(subclass).parameters}
    return {name for name in names - {"args", "kwargs"} if not hasattr(ZedBotSpider, name)}


def _stats(ending: Ending) -> dict[str, Any]:
    stats: dict[str, Any] = {"state": str(ending.state), "verdict": str(ending.verdict or "none")}
    account = ending.account
    if account is not None:
        stats |= {f"products/{name}": getattr(account, name) for name in ("found", "expected", "gone")}
        stats |= {f"missing/{each.topic.replace(' ', '_')}": each.count for each in account.shortfalls}
    return {f"zedbot/{name}": value for name, value in stats.items()}


def _refuse_repeat(job: Job, database_url: str | None) -> None:
    """A node that comes back from the dead still has its queue, whose jobs other nodes have done."""
    if job.ticket:
        with Database(database_url) as database:
            run = progress_of(database, job.ticket)
        if run and run.has_ended:
            raise ZedBotError(f"Another node has already done this crawl of {job.wrapper.name}.")
