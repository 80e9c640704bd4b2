"""Tell a shop's size from a few fetches: its sitemaps, or else the totals that its listings state."""

import math
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from typing import Any

from scrapy import Request, Spider
from scrapy.http import HtmlResponse, Response
from twisted.python.failure import Failure

from zedbot_scrapy import limits
from zedbot_scrapy.errors import PageError
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import links_of
from zedbot_scrapy.planning.costs import ShopSize
from zedbot_scrapy.planning.walk import may_be_listing
from zedbot_scrapy.run.requests import build_request
from zedbot_scrapy.run.responses import redirect_target
from zedbot_scrapy.sources.listings import Listing, read_listing
from zedbot_scrapy.sources.names import names_in_sitemap
from zedbot_scrapy.sources.sitemaps import USUAL_PLACES, named_in_robots, read_sitemap
from zedbot_scrapy.sources.tiles import find_tiles
from zedbot_scrapy.urls.address import words_in
from zedbot_scrapy.urls.paging import is_view
from zedbot_scrapy.urls.resolving import absolute_url, site_of
from zedbot_scrapy.vocabulary import words
from zedbot_scrapy.wrapper.loading import Wrapper, automatic_wrapper

_SITEMAPS_SAMPLED = 3
_LISTINGS_SAMPLED = 8
_MOST_FETCHES = 24

Reader = Callable[[Response, float], Iterator[Request]]


def _is_open_ended(listing: Listing) -> bool:
    """It links to its next page and states no total, so it may have any number of products."""
    return listing.has_next and listing.total <= len(listing.entries) + 1


class SurveySpider(Spider):
    """Each request has a weight: the number of sitemaps that its answer stands for."""

    name = "zedbot-survey"

    def __init__(self, url: str, wrapper: Wrapper, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._url = url
        self._wrapper = wrapper
        self._scope = Scope.of(wrapper, [url])
        self._asked: set[str] = set()
        self._entries = 0.0
        self._named_entries = 0.0
        self._sitemaps = 0.0
        self._listings: dict[int, Listing] = {}

    @property
    def size(self) -> ShopSize | None:
        """None where the shop has told nothing."""
        listings = list(self._listings.values())
        totals = [max(listing.total, len(listing.entries)) for listing in listings]
        # One listing that has as many as all others together is taken for the list of everything.
        listed = max(totals, default=0) if 2 * max(totals, default=0) >= sum(totals) else sum(totals)
        if any(map(_is_open_ended, listings)):
            listed = 0
        products = round(self._entries) if 2 * self._entries >= listed else listed
        if not products:
            return None
        has_names = products == round(self._entries) and 2 * self._named_entries > self._entries
        return ShopSize(
            products=products,
            index_pages=math.ceil(self._sitemaps) if has_names else 0,
            tiles_a_listing=max((len(listing.entries) for listing in listings), default=None),
        )

    async def start(self) -> AsyncIterator[Request]:
        for request in self._ask(self._url, self._read_home):
            yield request

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Request]:
        reader: Reader = response.meta["reader"]
        weight: float = response.meta["weight"]
        target = redirect_target(response)
        if target:
            yield from self._ask(target, reader, weight)
            return
        try:
            yield from reader(response, weight)
        except PageError as error:
            self.logger.info("Left out of the estimate: %s", error)

    def parse_failure(self, failure: Failure) -> None:
        """An estimate does without what cannot be fetched."""

    def _ask(self, url: str | None, reader: Reader, weight: float = 1) -> Iterator[Request]:
        is_sitemap = reader == self._read_sitemap
        if not url or not absolute_url("", url) or url in self._asked or len(self._asked) >= _MOST_FETCHES:
            return
        if self._scope.refusal(url, is_sitemap=is_sitemap):
            return
        self._asked.add(url)
        # The wrapper's headers and cookies are for the shop alone.
        wrapper = self._wrapper if site_of(url) == site_of(self._url) else automatic_wrapper()
        request = build_request(url, wrapper, self.parse, self.parse_failure)
        request.meta.update(reader=reader, weight=weight)
        if reader not in (self._read_home, self._read_listing):
            request.meta.update(download_maxsize=limits.SITEMAP_BYTES, zedbot_render=None)
        yield request

    def _read_home(self, response: Response, weight: float) -> Iterator[Request]:
        if response.status != 200 or not isinstance(response, HtmlResponse):
            return
        yield from self._ask(absolute_url(response.url, "/robots.txt"), self._read_robots)
        for url in self._note_listing(Page(response.url, response.text))[:_LISTINGS_SAMPLED]:
            yield from self._ask(url, self._read_listing)

    def _read_listing(self, response: Response, weight: float) -> Iterator[Request]:
        if response.status == 200 and isinstance(response, HtmlResponse):
            self._note_listing(Page(response.url, response.text))
        return iter(())

    def _read_robots(self, response: Response, weight: float) -> Iterator[Request]:
        named = named_in_robots(response.url, response.body) if response.status == 200 else []
        if named:
            yield from self._ask_sitemaps(named, weight)
        else:
            yield from self._ask(absolute_url(response.url, USUAL_PLACES[0]), self._read_sitemap)

    def _read_sitemap(self, response: Response, weight: float) -> Iterator[Request]:
        if response.status != 200:
            return
        sitemap = read_sitemap(response.url, response.body)
        self._sitemaps += weight
        self._entries += weight * len(sitemap.pages)
        self._named_entries += weight * sum(page.is_telling for page in names_in_sitemap(sitemap))
        yield from self._ask_sitemaps(sitemap.sitemaps, weight)

    def _ask_sitemaps(self, urls: Sequence[str], weight: float) -> Iterator[Request]:
        of_products = [url for url in urls if not words("url_product").isdisjoint(words_in([url.rpartition("/")[2]]))]
        urls = of_products or urls
        sample = urls[:: max(math.ceil(len(urls) / _SITEMAPS_SAMPLED), 1)]
        for url in sample:
            yield from self._ask(url, self._read_sitemap, weight * len(urls) / len(sample))

    def _note_listing(self, page: Page) -> list[str]:
        """Returns the page's links that may lead to listings."""
        links = {}
        for href, node in links_of(page):
            address = self._scope.resolve(page.base_url, href)
            if address is not None and not is_view(address) and not self._scope.refuses_link(address, node):
                links[node.mem_id] = address
        tiles = find_tiles(page, links)
        entries = list(dict.fromkeys(tile.address.key for tile in tiles))
        if entries:
            listing = read_listing(page, tiles, entries, links.values())
            self._listings[listing.series] = listing
        others = (address for address in links.values() if address.key not in entries and may_be_listing(address))
        return list(dict.fromkeys(address.url for address in others))
