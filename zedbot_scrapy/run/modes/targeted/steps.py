"""The order in which a targeted run looks for the user's products: the cheapest source that names them first."""

import heapq
from collections.abc import Iterable, Iterator

from zedbot_scrapy.frontier.links import Role, Seed
from zedbot_scrapy.planning.candidates import LEAST_WORTH, LIKELY, Openings, pages_to_open
from zedbot_scrapy.planning.listings import share_of_a_night
from zedbot_scrapy.planning.walk import Rank, listings_to_read_again
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.modes.endpoint import ShopEndpoint
from zedbot_scrapy.run.modes.targeted.finds import Errand
from zedbot_scrapy.run.modes.targeted.known import KnownRange
from zedbot_scrapy.run.modes.targeted.my_range import MyRange
from zedbot_scrapy.run.modes.targeted.search import Search
from zedbot_scrapy.sources.search_form import search_url
from zedbot_scrapy.urls.address import parse_address

Steps = Iterator[bool]
"""Each step has queued some pages, and the next is taken when all are answered."""

SITEMAP_NAMES_PRODUCTS = "sitemap_names_products"
"""The key of what a run tells the next."""
_PAGES_A_STEP = 8
_MOST_SAMPLES = 10
_FIRST_SEARCHES = 20
"""A search that has shown no product after so many queries is given up."""


class TargetedSteps:
    """They go by the search's facts alone, so a resumed run takes them again and passes over what is done."""

    def __init__(
        self, parts: RunParts, my_range: MyRange, known: KnownRange, search: Search, endpoint: ShopEndpoint
    ) -> None:
        self._parts = parts
        self._frontier = parts.frontier
        self._my_range = my_range
        self._known = known
        self._search = search
        self._endpoint = endpoint
        self._opened_before = known.keys | search.opened_before
        self._opened = {finds.key for finds in search.answers_to(Errand.CANDIDATE)}

    @property
    def found(self) -> set[int]:
        """The numbers of the user's products that are matched in the shop, or likely to be."""
        tonight = {number for finds in self._search.answers.values() for number in finds.found}
        return tonight | self._known.mine_matched

    @property
    def sitemap_names_products(self) -> bool:
        """Most of its entries must have names, and some must have proved to be products."""
        sitemaps = self._search.answers_to(Errand.SITEMAP)
        did_before = bool(self._parts.learned_earlier.get(SITEMAP_NAMES_PRODUCTS))
        if any(finds.failure for finds in sitemaps) and did_before:
            return True
        if 2 * sum(finds.named_entries for finds in sitemaps) <= sum(finds.entries for finds in sitemaps):
            return False
        with_records = {finds.key for finds in self._search.answers.values() if finds.has_record}
        return did_before or not self._search.sitemap_keys.isdisjoint(with_records | self._known.keys)

    def run(self) -> Steps:
        if self._search.samples[Errand.ENDPOINT] or self._search.samples[Errand.SITEMAP]:
            yield from self._open_candidates()
            yield from self._open_samples(Errand.ENDPOINT, Errand.SITEMAP)
        has_endpoint = self._endpoint.is_read and bool(self._endpoint.records)
        if not has_endpoint and not self.sitemap_names_products:
            yield from self._look_in_listings()
            yield from self._open_candidates()
            yield from self._open_samples(Errand.LISTING, Errand.SEARCH)
        if not self._has_record() and self._known.spare:
            self._frontier.add_seeds(Seed.KNOWN_PRODUCT, self._known.spare)
            yield True

    def _look_in_listings(self) -> Steps:
        search = self._search
        nights = self._parts.job.rotation_nights
        self._ask_listings(listings_to_read_again(search.listings_before, nights))
        yield True
        yield from self._walk(Rank.MINE)
        yield from self._open_candidates(least=LIKELY)
        while not self._is_search_cheaper() and self._walk_a_step(Rank.OTHER):
            yield True
        if self._is_search_cheaper() or not search.tiles:
            yield from self._use_search()
        if not search.has_working_search:
            yield from self._walk(Rank.OTHER)
            return
        # A search misses what the shop words otherwise, so the listings are still read, a share a night.
        for _ in range(share_of_a_night(search.listing_pages, nights)):
            if self._walk_a_step(Rank.OTHER, most=1):
                yield True

    def _walk(self, lowest: Rank) -> Steps:
        while self._walk_a_step(lowest):
            yield True

    def _walk_a_step(self, lowest: Rank, most: int = _PAGES_A_STEP) -> bool:
        leads = self._search.walk.take(most, lowest)
        self._ask_listings(lead.url for lead in leads)
        return bool(leads)

    def _is_search_cheaper(self) -> bool:
        search = self._search
        if search.search_prefix is None:
            return False
        return bool(search.searches_before) or search.listing_pages_left > len(self._unfound())

    def _use_search(self) -> Steps:
        """One query first, since robots.txt may forbid them all."""
        urls = self._queries_due()
        asked = 0
        for count in (1, _FIRST_SEARCHES, len(urls)):
            self._frontier.add_seeds(Seed.SEARCH, urls[asked:count], Role.GUESS)
            asked = count
            yield True
            answers = self._search.answers_to(Errand.SEARCH)
            if any(finds.is_forbidden for finds in answers):
                return
            if count == _FIRST_SEARCHES and not self._search.has_working_search:
                return

    def _queries_due(self) -> list[str]:
        """Those that were never asked, and tonight's share of the others."""
        prefix = self._search.search_prefix
        if prefix is None:
            return []
        new = {}
        earlier = set()
        for number in self._unfound():
            url = search_url(prefix, self._my_range.query_for(number))
            key = self._search.key_of(url)
            if key in self._search.searches_before:
                earlier.add(self._search.searches_before[key])
            elif key is not None:
                new[key] = url
        oldest = heapq.nsmallest(share_of_a_night(len(earlier), self._parts.job.rotation_nights), earlier)
        return [*new.values(), *(turn.url for turn in oldest)]

    def _unfound(self) -> list[int]:
        found = self.found | self._search.shortlist.likely_products()
        return [number for number in self._my_range.numbers if number not in found]

    def _open_candidates(self, least: float = LEAST_WORTH) -> Steps:
        answers = self._search.answers
        while True:
            pay = {key: answers[key].pay if key in answers else 0.0 for key in self._opened}
            chosen = pages_to_open(self._search.shortlist.ranked(), Openings(pay, self._opened_before), least)
            if not chosen:
                return
            for candidate in chosen:
                if self._frontier.addresses.aliases.product_at(parse_address(candidate.url)):
                    self._opened_before.add(candidate.key)
                else:
                    self._opened.add(candidate.key)
                    self._frontier.add_seeds(Seed.CANDIDATE, [candidate.url])
            yield True

    def _open_samples(self, *errands: Errand) -> Steps:
        """Only a record tells a shop that sells none of the user's products from one that cannot be read."""
        urls = [url for errand in errands for url in self._search.samples[errand]]
        for url in urls[:: max(len(urls) // _MOST_SAMPLES, 1)][:_MOST_SAMPLES]:
            if not self._has_record() and self._search.key_of(url) is not None:
                self._frontier.add_seeds(Seed.CANDIDATE, [url], Role.GUESS)
                yield True

    def _has_record(self) -> bool:
        return any(finds.has_record for finds in self._search.answers.values())

    def _ask_listings(self, urls: Iterable[str]) -> None:
        self._frontier.add_seeds(Seed.KNOWN_LISTING, urls)
