"""Take a shop's products from its feed, check a few on their pages, and look up those that it no longer has."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from http import HTTPStatus
from itertools import islice
from typing import Any

from zedbot_scrapy.frontier.links import Outcome, Reach, Seed
from zedbot_scrapy.health.account import Reason, Shortfall, Subject
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.health.verdict import Finding
from zedbot_scrapy.run.feed import SpooledFeed
from zedbot_scrapy.run.feed_age import FeedAge
from zedbot_scrapy.run.feed_sample import FeedSample, in_doubt
from zedbot_scrapy.run.modes.base import Mode, RunParts
from zedbot_scrapy.run.modes.endpoint import ShopEndpoint
from zedbot_scrapy.run.ready_records import BATCH, ReadyRecord, published_record, timestamp
from zedbot_scrapy.run.visit import PageSample, Visit
from zedbot_scrapy.sources.feeds.links import has_own_page
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.provenance import ListedProduct, listed_products
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.urls.resolving import is_public, site_of
from zedbot_scrapy.values.offer import OfferSource

_NO_LONGER_LISTED = "the feed no longer has it"


class FeedMode(Mode):
    """A wrapper that has an endpoint and no rules for pages is read in the same way."""

    name = RunMode.FEED

    def __init__(self, parts: RunParts) -> None:
        super().__init__(parts)
        self._frontier.limit_to(Reach.NONE)
        self._feeds: list[SpooledFeed] = []
        self._age: FeedAge | None = None
        self._sample = FeedSample([], self._frontier.scope)
        self._unread: list[Iterator[ReadyRecord]] = []
        self._keys_without_page: set[str] = set()
        """The keys of tonight's products that have no page to themselves."""
        self._has_records = False
        self._has_looked_up = False
        self._endpoint = ShopEndpoint(parts) if self._job.wrapper.endpoint is not None else None
        if self._endpoint is None:
            self._frontier.add_seeds(Seed.START, self._job.start_urls)

    def note(self, visit: Visit) -> None:
        read_at = visit.answer.cached_at or now()
        if visit.content.feed is not None:
            self._take_feed(visit.content.feed, read_at)
        elif self._endpoint is not None and self._endpoint.note(visit) and self._endpoint.is_read:
            self._unread.append(self._endpoint_records(self._endpoint.records.values(), read_at))

    def next_sample(self) -> PageSample | None:
        return self._sample.next_page()

    def note_sample(self, page: PageSample) -> None:
        self._sample.note(page)

    def next_records(self) -> list[ReadyRecord]:
        while self._unread:
            batch = list(islice(self._unread[0], BATCH))
            if batch:
                self._has_records = True
                return batch
            del self._unread[0]
        return []

    def advance(self) -> bool:
        if self._unread or self._has_looked_up or not self._has_records:
            return False
        self._has_looked_up = True
        for product in listed_products(self._parts.database, self._parts.run.shop_id):
            if product.key not in self._keys_without_page:
                self._look_for(product)
        self._allow(self.known_pages)
        self._frontier.add_seeds(Seed.KNOWN_PRODUCT, self.known_pages)
        return bool(self.known_pages)

    @property
    def is_done(self) -> bool:
        return self._has_looked_up

    def shortfalls(self) -> list[Shortfall]:
        skipped = sum((feed.skipped for feed in self._feeds), Counter[str]())
        if not skipped:
            return []
        return [Shortfall(Subject.FEED_ENTRIES, Reason.NO_RECORD, skipped.total(), (), tuple(skipped))]

    def findings(self) -> list[Finding]:
        return self._sample.findings() + (self._age.findings() if self._age else [])

    def sentences(self) -> list[str]:
        return self._sample.sentences() + [note for feed in self._feeds for note in feed.notes]

    def learned(self, coverage: Coverage) -> dict[str, Any]:
        return {"feed_age": self._age.to_json()} if self._age else {}

    def _take_feed(self, feed: SpooledFeed, read_at: datetime) -> None:
        self._feeds.append(feed)
        self._age = FeedAge.of(feed, read_at, self._parts.learned_earlier.get("feed_age", {}))
        is_on_disk = feed.origin.digest is not None
        if self._job.samples_feed and not is_on_disk:
            records = feed.sample()
            self._allow(record["url"] for record in records)
            self._sample = FeedSample(records, self._frontier.scope)
        self._unread.append(self._feed_records(feed, self._age))

    def _allow(self, urls: Iterable[str]) -> None:
        """A feed often lies on another host than its shop. One from the internet must not lead into our network."""
        is_own_feed = not is_public(self._job.start_urls[0])
        self._frontier.scope.sites.update(site_of(url) for url in urls if is_own_feed or is_public(url))

    def _look_for(self, product: ListedProduct) -> None:
        """If the feed has dropped it, its page tells whether it is gone. With no page, the feed has the last word."""
        url = product.page_url
        if not has_own_page(url) or self._is_one_of_a_page(url):
            link = self._frontier.unfetched_link(url)
            self._parts.journal.settle(link, Outcome.FAILURE, HTTPStatus.GONE.value, _NO_LONGER_LISTED)
        elif not self._parts.identities.has_page(url):
            self.known_pages[url] = (product.name, product.price)

    def _is_one_of_a_page(self, url: str) -> bool:
        return any(feed.shares_its_page(url) for feed in self._feeds)

    def _feed_records(self, feed: SpooledFeed, age: FeedAge) -> Iterator[ReadyRecord]:
        for entry in feed.records():
            url = entry["url"]
            doubt = self._sample.doubt_of(url)
            stated = entry if doubt is None else in_doubt(entry, doubt)
            record = published_record(stated, self._job.wrapper.name, OfferSource.FEED, timestamp(age.seen_at))
            record["fetched_at"] = timestamp(age.read_at)
            has_no_page = not has_own_page(url) or feed.shares_its_page(url)
            identity = self._parts.identities.of_published(record, by_fragment=has_no_page and "#" in url)
            if has_no_page:
                self._keys_without_page.add(identity.key)
            if identity.is_new:
                yield ReadyRecord(identity, url, OfferSource.FEED, record)

    def _endpoint_records(self, entries: Iterable[dict[str, Any]], read_at: datetime) -> Iterator[ReadyRecord]:
        for entry in entries:
            record = published_record(entry, self._job.wrapper.name, OfferSource.ENDPOINT, timestamp(read_at))
            identity = self._parts.identities.of_published(record)
            if not has_own_page(record["url"]):
                self._keys_without_page.add(identity.key)
            if identity.is_new:
                yield ReadyRecord(identity, record["url"], OfferSource.ENDPOINT, record)
