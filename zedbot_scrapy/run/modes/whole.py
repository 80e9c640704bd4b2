"""Read every product's page, and learn on the way what a quick run needs."""

from itertools import islice
from typing import Any, Self

from zedbot_scrapy.frontier.links import Link, Outcome, Reach, Role, Seed
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.run.modes.base import Mode, RunParts
from zedbot_scrapy.run.modes.sighting import SightingReader
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.listings import Listing
from zedbot_scrapy.store.products import known_pages
from zedbot_scrapy.store.runs import RunMode


class WholeMode(Mode):
    name = RunMode.WHOLE
    reads_sitemaps = True
    is_selective = False

    def __init__(self, parts: RunParts, reader: SightingReader | None = None) -> None:
        super().__init__(parts)
        self.known_pages = known_pages(parts.database, parts.run.shop_id)
        self._unqueued = list(self.known_pages)
        self._frontier.add_seeds(Seed.START, self._job.start_urls)
        self._reader = reader or SightingReader(parts)
        self._queued_entries = 0
        self._remarks: list[str] = []
        # A start URL that is new may turn out to be a feed.
        if parts.earlier is not None and parts.earlier.start_urls == self._job.start_urls:
            self._start_with_known_products()

    @classmethod
    def taking_over(cls, parts: RunParts, reader: SightingReader, remarks: list[str]) -> Self:
        """Go on with a run that another mode began. `remarks` tell the user why."""
        parts.frontier.limit_to(Reach.ALL)
        mode = cls(parts, reader)
        mode._remarks = remarks
        mode.advance()
        mode._queue_endpoint_entries(Link(0, "", Seed.ENDPOINT, Seed.ENDPOINT))
        return mode

    def note(self, visit: Visit) -> dict[str, Any] | None:
        if visit.link.group == Seed.START and visit.answer.outcome is not Outcome.REDIRECT:
            self._start_with_known_products()
        sightings = self._reader.read(visit)
        if visit.link.group == Seed.ENDPOINT and visit.content.body is not None and not visit.answer.outcome:
            visit.listing = self._queue_endpoint_entries(visit.link)
        return self._reader.to_json(visit, sightings)

    def advance(self) -> bool:
        urls = self._unqueued
        self._unqueued = []
        self._frontier.add_seeds(Seed.KNOWN_PRODUCT, urls)
        return bool(urls)

    def sentences(self) -> list[str]:
        return self._remarks

    def learned(self, coverage: Coverage) -> dict[str, Any]:
        tiles = self._reader.learn_tile_rules(coverage)
        return {"tiles": tiles, "is_explored": True, "has_sitemap": coverage.has_sitemap}

    def _start_with_known_products(self) -> None:
        if not self._job.fresh:
            self.advance()

    def _queue_endpoint_entries(self, link: Link) -> Listing:
        urls = list(islice(self._reader.endpoint.records, self._queued_entries, None))
        self._queued_entries += len(urls)
        return self._frontier.discovery.add_listed(link, urls, Role.TILE)
