"""Replace a downloaded page with what it shows once its scripts have run."""

import asyncio
import logging
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse

from zedbot_scrapy.run.rendering import steps
from zedbot_scrapy.run.rendering.browser import Browser
from zedbot_scrapy.run.rendering.resources import Resources
from zedbot_scrapy.run.rendering.traffic import Traffic
from zedbot_scrapy.run.responses import Unwelcome, is_html
from zedbot_scrapy.wrapper.specs import WrapperSpec

logger = logging.getLogger(__name__)

_TRIES = 3


class NotRendered(Unwelcome):
    """The page counts as a failed fetch, with this message as its cause."""


class RenderMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._resources = Resources(crawler)
        self._browser: Browser | None = None
        self._launching = asyncio.Lock()
        self._tabs = asyncio.Semaphore(max(crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), 1))
        logging.getLogger("scrapy-playwright").setLevel(logging.WARNING)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(crawler)
        crawler.signals.connect(middleware._quit, signals.spider_closed)
        return middleware

    async def process_response(self, request: Request, response: Response) -> Response:
        spec: WrapperSpec | None = request.meta.get("zedbot_render")
        if spec is None or response.status != 200 or not is_html(response):
            return response
        assert isinstance(response, TextResponse)
        async with self._tabs:
            html, traffic = await self._render_surely(request, response, spec)
        if traffic.moved_to:
            return Response(response.url, status=302, headers={"Location": traffic.moved_to})
        if traffic.fault:
            raise NotRendered(traffic.fault)
        if traffic.is_cut_short:
            self._crawler.stats.inc_value("zedbot/render/cut_short")
            logger.warning('%s was still growing at the wrapper\'s render "limit".', response.url)
        return response.replace(cls=HtmlResponse, body=html, encoding="utf-8", flags=[*response.flags, "rendered"])

    async def _render_surely(self, request: Request, document: TextResponse, spec: WrapperSpec) -> tuple[str, Traffic]:
        """The page is in hand, so a try with a new browser does not ask the shop for it again."""
        tries = 0
        while True:
            async with self._launching:
                if self._browser is None:
                    self._browser = await Browser.launch(self._crawler)
                browser = self._browser
            traffic = Traffic(request, document, self._resources)
            try:
                return await self._render(browser, traffic, request, spec), traffic
            except Exception as error:  # A dead driver raises a bare Exception.
                if browser is not self._browser:
                    continue  # Another page's failure closed it.
                cause = str(error).strip().partition("\n")[0] or "the page's scripts did not end in time"
                logger.warning("Restarting the browser, which failed on %s: %s", document.url, cause)
                self._crawler.stats.inc_value("zedbot/render/restarts")
                await self._quit()
                tries += 1
                if tries == _TRIES or isinstance(error, TimeoutError):
                    raise NotRendered(f"the browser failed: {cause[:200]}") from None

    async def _render(self, browser: Browser, traffic: Traffic, request: Request, spec: WrapperSpec) -> str:
        assert spec.render
        settings = self._crawler.settings
        delay = settings.getfloat("DOWNLOAD_DELAY")
        context: dict[str, Any] = {
            "user_agent": (request.headers.get("User-Agent") or b"").decode(),
            "locale": spec.locale and spec.locale.replace("_", "-"),  # Scripts format prices by it.
            "service_workers": "block",
            "accept_downloads": False,
        }
        seconds = settings.getfloat("DOWNLOAD_TIMEOUT") + steps.longest_time(spec.render, delay)
        async with asyncio.timeout(seconds), browser.open(request.url, context, traffic) as page:
            await steps.prepare(page, traffic, spec.render, delay)
            return await page.content()

    async def _quit(self) -> None:
        browser = self._browser
        self._browser = None
        if browser:
            await browser.quit()
