"""One browser for a crawl, started when first needed and again when it dies."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, Self

from playwright.async_api import Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from zedbot_scrapy.run.rendering.traffic import Traffic

_CLOSING_SECONDS = 10


class Browser(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """scrapy-playwright's own restart misses a dead driver or a crashed tab, so a failed one is replaced whole."""

    @classmethod
    async def launch(cls, crawler: Crawler) -> Self:
        browser = cls(crawler)
        browser.config.restart_disconnected_browser = False
        browser.config.target_closed_max_retries = 0
        await browser._launch()
        return browser

    @asynccontextmanager
    async def open(self, url: str, context: dict[str, Any], traffic: Traffic) -> AsyncIterator[Page]:
        """A tab that has begun to load the page."""
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_context_kwargs": context,
            "playwright_page_init_callback": traffic.attach,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        request = Request(url, meta=meta)
        try:
            await self.download_request(request)
            yield request.meta["playwright_page"]
        finally:
            page = request.meta.pop("playwright_page", None)
            if page:
                with suppress(Exception):
                    await asyncio.wait_for(page.close(), _CLOSING_SECONDS)

    async def quit(self) -> None:
        with suppress(Exception):  # It may be dead in any of many ways.
            await asyncio.wait_for(self.close(), _CLOSING_SECONDS)
