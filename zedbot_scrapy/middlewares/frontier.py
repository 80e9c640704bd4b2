"""Steer the crawl: release the frontier's best links, a few at a time, and report how each fared."""

from http import HTTPStatus
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider
from scrapy.http import Request, Response
from twisted.python.failure import Failure

from zedbot_scrapy.health.fetches import PIPELINE_FAULT
from zedbot_scrapy.items import RawRecord
from zedbot_scrapy.middlewares.held import HeldPages
from zedbot_scrapy.middlewares.robots import is_for_robots
from zedbot_scrapy.run.requests import ANSWER, TASK
from zedbot_scrapy.run.visit import Task, Visit
from zedbot_scrapy.signals import task_read, visit_held
from zedbot_scrapy.sources.sitemaps import named_in_robots
from zedbot_scrapy.spiders.zedbot import ZedBotSpider


class FrontierMiddleware:
    """Scrapy fixes a request's priority when it is queued, so a request is built only once a connection is free."""

    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, ZedBotSpider)
        self._crawler = crawler
        self._spider = crawler.spider
        self._session = crawler.spider.session
        self._window = max(crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), 1)
        self._in_flight: set[Task] = set()
        self._held = HeldPages(self._session)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler)
        crawler.signals.connect(middleware._release, signals.spider_opened)
        crawler.signals.connect(middleware._settle_if_done, task_read)
        crawler.signals.connect(middleware._hold, visit_held)
        crawler.signals.connect(middleware._downloaded, signals.response_downloaded)
        crawler.signals.connect(middleware._item_scraped, signals.item_scraped)
        crawler.signals.connect(middleware._item_dropped, signals.item_dropped)
        crawler.signals.connect(middleware._item_failed, signals.item_error)
        crawler.signals.connect(middleware._idle, signals.spider_idle)
        return middleware

    def process_request(self, request: Request) -> Response | None:
        answer: Response | None = request.meta.pop(ANSWER, None)
        return answer

    def process_response(self, request: Request, response: Response) -> Response:
        if is_for_robots(request) and 200 <= response.status < 300:
            asked = request.meta.get("redirect_urls", [request.url])[0]
            self._session.feedback.note_robots(asked, named_in_robots(response.url, response.body))
        return response

    def _release(self) -> None:
        for visit, request in self._held.due():
            self._send(visit, request)
        while len(self._in_flight) < self._window:
            is_idle = not self._in_flight and not self._held
            task = self._session.next_task(is_idle=is_idle)
            if task is None:
                return
            try:
                request = self._spider.request(task)
            except ValueError:
                task.answer.status = HTTPStatus.BAD_REQUEST.value
                task.answer.fail("not a valid URL")
                self._session.settle(task)
            else:
                self._send(task, request)

    def _send(self, task: Task, request: Request) -> None:
        self._in_flight.add(task)
        self._crawler.engine.crawl(request)

    def _hold(self, visit: Visit, response: Response) -> None:
        self._in_flight.remove(visit)
        self._held.hold(visit, response)
        self._crawler.stats.inc_value("zedbot/held")
        self._release()

    def _downloaded(self, response: Response, request: Request) -> None:
        """A cached answer that the shop has just confirmed is as good as a new one."""
        if response.status == HTTPStatus.NOT_MODIFIED:
            request.meta["zedbot_is_confirmed"] = True

    def _item_scraped(self, item: Any, response: Response) -> None:
        """Keep the record as the last pipeline left it, since the feed exports are written from the database."""
        task = _task_of(response)
        if task is not None:
            record = item if isinstance(item, dict) else ItemAdapter(item).asdict()
            task.items.keep(item, record)
            self._count_off(task)

    def _item_failed(self, item: Any, response: Response, failure: Failure) -> None:
        task = _task_of(response)
        if task is not None:
            task.answer.status = None  # Such a failure is tried again.
            task.answer.fail(f"{PIPELINE_FAULT} {failure.value!r:.100}")
            self._item_dropped(item, response)

    def _item_dropped(self, item: Any, response: Response) -> None:
        task = _task_of(response)
        if task is None:
            return
        record = item.record if isinstance(item, RawRecord) else item
        lost = task.items.under_way.pop(id(record), None)
        if lost is not None and task.answer.outcome:
            self._session.identities.forget(lost.marks)
        self._count_off(task)

    def _count_off(self, task: Task) -> None:
        task.items.pending -= 1
        self._settle_if_done(task)

    def _settle_if_done(self, task: Task) -> None:
        if task.items.pending > 0 or task not in self._in_flight:
            return
        self._in_flight.remove(task)
        try:
            self._session.settle(task)
        except Exception as error:  # Scrapy would log it and go on, without the page.
            what = task.link.url if isinstance(task, Visit) else "records"
            self._session.halt(f"{type(error).__name__} while storing {what}. The log has the details.")
            raise
        if isinstance(task, Visit):
            task.drop_content()
        self._release()

    def _idle(self) -> None:
        for task in list(self._in_flight):  # Another component swallowed its request or its items.
            is_unanswered = task.answer.status is None and task.answer.outcome is None
            if is_unanswered:
                task.answer.fail("dropped by another Scrapy component")
            task.items.pending = 0
            self._settle_if_done(task)
        if not self._in_flight:
            self._session.catch_up()
            self._release()
        if not self._in_flight and self._held and not self._session.stop:
            visit, request = self._held.oldest()
            self._send(visit, request)
        if self._in_flight:
            raise DontCloseSpider
        if self._session.stop:
            raise CloseSpider("stopped")


def _task_of(response: Response | None) -> Task | None:
    return response.meta.get(TASK) if isinstance(response, Response) else None
