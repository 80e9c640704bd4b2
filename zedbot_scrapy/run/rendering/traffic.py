"""Answer every request that the browser makes for one page."""

import logging
import time
from base64 import b64decode
from contextlib import suppress
from typing import Any
from urllib.parse import urldefrag

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Route
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse

from zedbot_scrapy.frontier.links import is_transient_status
from zedbot_scrapy.run.rendering.resources import Refused, Resources
from zedbot_scrapy.run.requests import SHOP_HEADERS
from zedbot_scrapy.run.responses import cause_of
from zedbot_scrapy.urls.resolving import site_of

logger = logging.getLogger(__name__)

_STATIC = ("script", "stylesheet")
_DATA = ("xhr", "fetch")
# A failed image makes many shops swap in a placeholder, which would become the record's image.
_PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
_HOP_HEADERS = ("accept-encoding", "content-encoding", "content-length", "transfer-encoding", "connection", "host")


class Traffic:
    def __init__(self, request: Request, document: TextResponse, resources: Resources) -> None:
        self._request = request
        self._document = document
        self._resources = resources
        self._shop_headers = request.meta[SHOP_HEADERS]
        self._site = site_of(document.url)
        self._is_served = False
        self.requests = 0
        self.pending: list[str] = []
        """The sites that have yet to answer, one entry a request."""
        self.moved_to: str | None = None
        """Where a script tried to take the browser."""
        self.fault: str | None = None
        """Why the page may be incomplete."""
        self.is_cut_short = False
        self.shop_heard_at = 0.0

    @property
    def awaits_shop(self) -> bool:
        return self._site in self.pending

    async def attach(self, page: Page, _: Request) -> None:
        pairs = (pair.partition("=") for pair in (self._request.headers.get("Cookie") or b"").decode().split("; "))
        root = self._document.urljoin("/")
        cookies: list[Any] = [{"name": name, "value": value, "url": root} for name, _, value in pairs if name]
        try:
            await page.route("**", self._answer)
            await page.context.add_cookies(cookies)
        except BrowserError:  # scrapy-playwright would only log it. A dead browser fails again at the next step.
            self.fault = "the browser refused the shop's cookies"

    async def _answer(self, route: Route) -> None:
        asked = route.request
        with suppress(BrowserError):  # The page may have been closed meanwhile.
            if asked.is_navigation_request() and asked.frame.parent_frame is None:
                await self._navigate(route)
            elif asked.resource_type in (*_STATIC, *_DATA):
                await self._relay(route)
            elif asked.resource_type == "image":
                await route.fulfill(body=_PIXEL, content_type="image/gif")
            else:
                await route.abort()

    async def _navigate(self, route: Route) -> None:
        if not self._is_served:
            self._is_served = True
            cookies = {name: value for name, value in _headers_of(self._document).items() if name == "set-cookie"}
            await route.fulfill(body=self._document.text, headers=cookies, content_type="text/html; charset=utf-8")
            return
        if route.request.method == "GET" and urldefrag(route.request.url).url != urldefrag(self._document.url).url:
            self.moved_to = self.moved_to or route.request.url
        await route.fulfill(status=204)  # The browser stays on the page.

    async def _relay(self, route: Route) -> None:
        site = site_of(route.request.url)
        self.requests += 1
        self.pending.append(site)
        try:
            response = await self._download(route)
            if response:
                await route.fulfill(status=response.status, headers=_headers_of(response), body=response.body)
            else:
                await route.abort()
        finally:
            self.pending.remove(site)
            if site == self._site:
                self.shop_heard_at = time.monotonic()

    async def _download(self, route: Route) -> Response | None:
        asked = route.request
        headers = {name: value for name, value in (await asked.all_headers()).items() if name not in _HOP_HEADERS}
        request = Request(asked.url, method=asked.method, headers=headers, body=asked.post_data_buffer)
        is_static = asked.resource_type in _STATIC
        try:
            response = await self._resources.get(request, self._site, self._shop_headers, is_static=is_static)
        except IgnoreRequest as error:
            reason = str(error) if isinstance(error, Refused) else cause_of(error)
            self._resources.report_refusal(asked.url, reason)
            return None
        except Exception as error:  # Each download handler has errors of its own.
            self._note_failure(route, cause_of(error))
            return None
        if is_transient_status(response.status):
            self._note_failure(route, f"HTTP {response.status}")
        return response

    def _note_failure(self, route: Route, cause: str) -> None:
        asked = route.request
        logger.debug("%s, asked for by %s, failed: %s.", asked.url, self._document.url, cause)
        if asked.resource_type != "stylesheet" and site_of(asked.url) == self._site:
            self.fault = f"a request of the page's scripts failed: {cause}"


def _headers_of(response: Response) -> dict[str, str]:
    """Playwright takes several cookies as the lines of one header."""
    headers = {name.decode("latin-1").lower(): values for name, values in response.headers.items()}
    return {
        name: (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
        for name, values in headers.items()
        if name not in _HOP_HEADERS
    }
