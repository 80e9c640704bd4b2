"""Take a feed at its word. Only the products that it no longer has are looked up on their pages."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from zedbot_scrapy.frontier.links import Reach, Seed
from zedbot_scrapy.health.account import Reason, Shortfall, Subject
from zedbot_scrapy.run.feed import SpooledFeed
from zedbot_scrapy.run.modes.base import Mode, RunParts
from zedbot_scrapy.run.supply import BATCH, Supplied, published_record, timestamp
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.endpoints import DescribedEndpoint
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.provenance import listed_products
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.urls.resolving import is_public, site_of
from zedbot_scrapy.values.offer import OfferSource


class FeedMode(Mode):
    """A wrapper that has an endpoint and no rules for pages is read in the same way."""

    name = RunMode.FEED

    def __init__(self, parts: RunParts) -> None:
        super().__init__(parts)
        self._frontier.limit_to(Reach.NONE)
        self._feeds: list[SpooledFeed] = []
        self._supplies: list[Iterator[Supplied]] = []
        self._has_supplied = self._has_looked_up = False
        if self._job.wrapper.endpoint is None:
            self._frontier.add_seeds(Seed.START, self._job.start_urls)
        else:
            self._endpoint = DescribedEndpoint(self._job.wrapper, self._job.start_urls[0])
            self._ask_endpoint()

    def note(self, visit: Visit) -> None:
        super().note(visit)
        if visit.content.feed is not None:
            self._feeds.append(visit.content.feed)
            self._supplies.append(self._supplied(iter(visit.content.feed), OfferSource.FEED, visit))
        elif visit.content.body is not None and self._endpoint is not None and self._endpoint.next_url is None:
            self._supplies.append(self._supplied(iter(self._endpoint.records.values()), OfferSource.ENDPOINT, visit))

    def supply(self) -> list[Supplied]:
        while self._supplies:
            if batch := list(islice(self._supplies[0], BATCH)):
                self._has_supplied = True
                return batch
            del self._supplies[0]
        return []

    def advance(self) -> bool:
        if self._supplies or self._has_looked_up or not self._has_supplied:
            return False
        self._has_looked_up, parts = True, self._parts
        for row in listed_products(parts.database, parts.run.shop_id):
            if not parts.identities.has_page(row.page_url):
                self.known_pages[row.page_url] = (row.name, row.price)
        # A feed often lies on another host than its shop. One from the internet must not lead into the user's network.
        is_own_feed = not is_public(self._job.start_urls[0])
        self._frontier.scope.sites.update(site_of(url) for url in self.known_pages if is_own_feed or is_public(url))
        self._frontier.add_seeds(Seed.KNOWN_PRODUCT, self.known_pages)
        return bool(self.known_pages)

    @property
    def is_done(self) -> bool:
        return self._has_looked_up

    def shortfalls(self) -> list[Shortfall]:
        skipped = [feed.skipped for feed in self._feeds if feed.skipped]
        causes = tuple({cause: None for counts in skipped for cause in counts})
        count = sum(counts.total() for counts in skipped)
        return [Shortfall(Subject.FEED_ENTRIES, Reason.NO_RECORD, count, (), causes)] * bool(count)

    def sentences(self) -> list[str]:
        return [note for feed in self._feeds for note in feed.notes]

    def _supplied(self, entries: Iterator[dict[str, Any]], source: OfferSource, visit: Visit) -> Iterator[Supplied]:
        seen_at = timestamp(visit.answer.cached_at or now())
        for entry in entries:
            record = published_record(entry, self._job.wrapper.name, source, seen_at)
            if (identity := self._parts.identities.of_published(record)).is_new:
                yield Supplied(identity, record["url"], source, record)
