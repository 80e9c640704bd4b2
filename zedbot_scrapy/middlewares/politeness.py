"""What Scrapy leaves out of good manners: Crawl-delay, Retry-After, and RFC 9309's rules for a missing robots.txt."""

import logging
import time
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.extensions.throttle import AutoThrottle
from scrapy.http import Request, Response
from scrapy.robotstxt import RobotParser

from zedbot_scrapy.frontier.links import TOO_MANY_REQUESTS
from zedbot_scrapy.middlewares.robots import is_for_robots
from zedbot_scrapy.run.responses import Unwelcome, cause_of

logger = logging.getLogger(__name__)

LONGEST_PAUSE = 600.0


class PolitenessMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._closed: dict[str, str] = {}
        """The hosts that must be left alone, and why."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler)
        crawler.signals.connect(middleware._apply_crawl_delay, signals.robots_parsed)
        crawler.signals.connect(middleware._apply_retry_after, signals.response_downloaded)
        return middleware

    def process_request(self, request: Request) -> None:
        if not self._closed:
            return
        reason = self._closed.get(self._host(request))
        if reason:
            raise Unwelcome(reason)

    def process_response(self, request: Request, response: Response) -> Response:
        if is_for_robots(request) and (response.status >= 500 or response.status in TOO_MANY_REQUESTS):
            self._closed[self._host(request)] = f"HTTP {response.status} for robots.txt"
        return response

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        if not is_for_robots(request) or isinstance(exception, IgnoreRequest):
            return None
        self._closed[self._host(request)] = f"{cause_of(exception)} when asking for robots.txt"
        return Response(request.url, status=404)

    def _apply_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        settings = self._crawler.settings
        downloader = self._crawler.engine.downloader
        delay = robotparser.crawl_delay(settings["ROBOTSTXT_USER_AGENT"])
        if not delay or delay <= settings.getfloat("DOWNLOAD_DELAY") / 2:
            return
        delay = max(delay, settings.getfloat("DOWNLOAD_DELAY"))
        logger.info("robots.txt asks for %g seconds between requests.", delay)
        key = self._host(request)
        downloader.per_slot_settings[key] = downloader.per_slot_settings.get(key, {}) | {"delay": delay, "jitter": 0}
        slot = downloader.slots.get(key)
        if slot:
            slot.delay = max(slot.delay, delay)
            slot.jitter = 0
        throttle = self._crawler.get_extension(AutoThrottle)
        if throttle:
            throttle.mindelay = delay
            throttle.maxdelay = max(throttle.maxdelay, delay)

    def _apply_retry_after(self, response: Response, request: Request) -> None:
        if response.status not in (*TOO_MANY_REQUESTS, 503):
            return
        pause = _retry_after(response)
        if not pause:
            return
        host = self._host(request)
        slot = self._crawler.engine.downloader.slots.get(host)
        if pause > LONGEST_PAUSE:
            self._closed[host] = f"HTTP {response.status} with Retry-After over {LONGEST_PAUSE:g} s"
        elif slot:
            logger.info("The shop asks for a pause of %.0f seconds.", pause)
            # A slot with a delay sends nothing until that long after `lastseen`, retries included.
            slot.delay = max(slot.delay, 0.001)
            slot.lastseen = max(slot.lastseen, time.monotonic() + pause)

    def _host(self, request: Request) -> str:
        return self._crawler.engine.downloader.get_slot_key(request)


def _retry_after(response: Response) -> float:
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    try:
        if value.isdigit():
            return float(int(value))
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return 0
