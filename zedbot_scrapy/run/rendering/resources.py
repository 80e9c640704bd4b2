"""Download what a page's scripts ask for, through Scrapy."""

import logging
import socket
from collections.abc import Mapping
from urllib.parse import urlsplit
from urllib.request import getproxies

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import ensure_awaitable
from twisted.internet.error import DNSLookupError

from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.run.responses import redirect_target
from zedbot_scrapy.urls.actions import acts
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.hosts import is_private
from zedbot_scrapy.urls.resolving import absolute_url, site_of

logger = logging.getLogger(__name__)

_MAX_REDIRECTS = 5
_CACHE_BYTES = 64 * 2**20
_NOT_CACHED = (b"no-store", b"no-cache", b"private")
_SLOT = {"delay": 0, "concurrency": 4}
"""A page's resources follow it at once, as in any browser. The shop's delay stands between pages."""
_META = {
    "dont_redirect": True,
    "dont_merge_cookies": True,  # The browser has the jar, since scripts write to it.
    "autothrottle_dont_adjust_delay": True,
}


class Refused(IgnoreRequest):
    """A script asked for something that ZedBot does not fetch."""


class Resources:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        listed = crawler.settings.getlist("ZEDBOT_RENDER_HOSTS") or active_configuration().render_hosts
        self._trusted = {host.strip().removeprefix("www.") for host in listed}
        self._cache: dict[str, Response] = {}
        self._cached_bytes = 0
        self._refusals: set[tuple[str, str]] = set()

    async def get(self, request: Request, site: str, shop_headers: Mapping[str, str], *, is_static: bool) -> Response:
        """`site` is the page's, and the only one that is sent `shop_headers`."""
        if is_static and request.url in self._cache:
            return self._cache[request.url]
        response = await self._follow(request, site, shop_headers)
        control = (response.headers.get("Cache-Control") or b"").lower()
        if is_static and response.status == 200 and not any(word in control for word in _NOT_CACHED):
            if self._cached_bytes > _CACHE_BYTES:
                self._cache.clear()
                self._cached_bytes = 0
            self._cache[request.url] = response
            self._cached_bytes += len(response.body)
        return response

    def report_refusal(self, url: str, reason: str) -> None:
        """Once for each host and reason, since every page asks for the same."""
        if (site_of(url), reason) not in self._refusals:
            self._refusals.add((site_of(url), reason))
            logger.warning("A script asked for %s, which is not fetched: %s.", url, reason)

    async def _follow(self, request: Request, site: str, shop_headers: Mapping[str, str]) -> Response:
        for _ in range(_MAX_REDIRECTS + 1):
            await self._check(request.url, site)
            response = await self._download(request, shop_headers if site_of(request.url) == site else {})
            target = redirect_target(response)
            if not target:
                return response
            if absolute_url("", target) is None:
                break
            if site_of(target) != site_of(request.url):
                request.headers.pop("Cookie", None)
                request.headers.pop("Authorization", None)
            request = request.replace(url=target)
            if response.status not in (307, 308):
                request = request.replace(method="GET", body=b"")
        raise Refused("its redirects lead nowhere")

    async def _check(self, url: str, site: str) -> None:
        if acts(parse_address(url)):
            raise Refused("it acts on a cart or an account")
        # Or a shop's script could call the services beside the crawler, such as Scrapyd.
        if site_of(url) != site and site_of(url) not in self._trusted and not await self._is_public(url):
            raise Refused("it is on a private network, and not in ZEDBOT_RENDER_HOSTS")

    async def _download(self, request: Request, headers: Mapping[str, str]) -> Response:
        downloader = self._crawler.engine.downloader
        slot = f"{urlsplit(request.url).hostname} resources"
        downloader.per_slot_settings.setdefault(slot, _SLOT)
        attempt = request.replace(callback=NO_CALLBACK, meta={**_META, "download_slot": slot})
        attempt.headers.update(headers)
        # Past the engine, which would count each resource as a page. A retry comes back as a request.
        result: Request | Response = attempt
        while isinstance(result, Request):
            result = await ensure_awaitable(downloader.fetch(result))
        return result

    async def _is_public(self, url: str) -> bool:
        from twisted.internet import reactor

        host = urlsplit(url).hostname or ""
        try:  # Scrapy's resolver keeps its answer, so the download goes to the address that was checked.
            address = host if ":" in host else await ensure_awaitable(reactor.resolve(host))  # type: ignore[arg-type]
        except (DNSLookupError, socket.gaierror):  # A proxy resolves names itself.
            return bool(self._crawler.settings.get("ZEDBOT_PROXY") or getproxies().keys() & {"http", "https"})
        return not is_private(address)
