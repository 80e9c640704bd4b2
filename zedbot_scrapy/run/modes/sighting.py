"""Take in what a run's listings, sitemaps and endpoint say of products."""

import json
import logging
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from zedbot_scrapy.errors import PageError
from zedbot_scrapy.frontier.links import Outcome, Role, Seed
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.learning.tiles import TileSampler, learn_tiles
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.endpoints import DescribedEndpoint, Endpoint, platform_endpoint, platform_endpoint_url
from zedbot_scrapy.sources.sightings import Sighting, sight_lastmod, sight_record, sight_tiles
from zedbot_scrapy.sources.sitemaps import Sitemap
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.journal import first_endpoint_url
from zedbot_scrapy.store.provenance import unprocessed_records
from zedbot_scrapy.store.sightings import run_tile_samples, sightings_to_json
from zedbot_scrapy.wrapper.rule import Rule

logger = logging.getLogger(__name__)


class ShopEndpoint:
    """The wrapper's endpoint or the platform's, if the shop has one. Each answer queues the next page."""

    def __init__(self, parts: RunParts) -> None:
        self._frontier = parts.frontier
        self._job = parts.job
        self._reader = _known_endpoint(parts)
        self._ask()

    @property
    def records(self) -> dict[str, dict[str, Any]]:
        """Those of the pages so far, by their addresses."""
        return self._reader.records if self._reader else {}

    @property
    def is_read(self) -> bool:
        """Whether it was read to its end."""
        return self._reader is not None and self._reader.next_url is None

    def note(self, visit: Visit) -> bool:
        """Returns whether the visit gave a page of the endpoint."""
        if visit.link.group == Seed.START and visit.answer.outcome is not Outcome.REDIRECT:
            self._look_for_platform(visit)
        if visit.link.group != Seed.ENDPOINT or visit.content.body is None or self._reader is None:
            return False
        try:
            self._reader.read(visit.content.body)
        except PageError as error:
            visit.answer.fail(str(error))
            return False
        self._ask()
        return not visit.answer.outcome

    def _look_for_platform(self, start: Visit) -> None:
        if self._reader is not None or not self._job.can_be_quick or start.content.page is None:
            return
        url = platform_endpoint_url(start.content.page)
        if url:
            self._reader = platform_endpoint(url)
            self._ask()

    def _ask(self) -> None:
        reader = self._reader
        if reader is not None and reader.next_url:
            self._frontier.add_seeds(Seed.ENDPOINT, [reader.next_url], Role.GUESS if reader.is_guess else None)


class SightingReader:
    """Turns fetches into sightings, and keeps samples of tiles to learn their rules from."""

    def __init__(self, parts: RunParts, tile_rules: Sequence[Rule] = ()) -> None:
        self._parts = parts
        self._frontier = parts.frontier
        self._tile_rules = tile_rules
        self._sampler = TileSampler()
        self.endpoint = ShopEndpoint(parts)

    def read(self, visit: Visit) -> list[Sighting]:
        is_endpoint_page = self.endpoint.note(visit)
        content = visit.content
        at = visit.answer.cached_at or now()
        if content.page is not None and not visit.products.identities:
            locale = self._parts.job.wrapper.spec.locale
            return sight_tiles(content.page, content.tiles, self._tile_rules, locale, self._frontier.addresses.key, at)
        if content.sitemap is not None:
            return self._of_sitemap(content.sitemap, at)
        # Until the last page, a later one may have a product's variants.
        return self._of_endpoint(at) if is_endpoint_page and self.endpoint.is_read else []

    def to_json(self, visit: Visit, sightings: Sequence[Sighting]) -> dict[str, Any] | None:
        """What to store with the visit's link."""
        if not sightings or not self._parts.job.can_be_quick:
            return None
        page = visit.content.page
        tiles = visit.content.tiles
        keys = [self._frontier.addresses.key(tile.address) for tile in tiles]
        return sightings_to_json(sightings, self._sampler.take(page, tiles, keys) if page else [])

    def learn_tile_rules(self, coverage: Coverage) -> list[dict[str, Any]]:
        """Set the run's samples of tiles against the records of their products."""
        database = self._parts.database
        run_id = self._parts.run.id
        wrapper = self._parts.job.wrapper
        samples = list(run_tile_samples(database, run_id))
        keys = [coverage.product_at(sample.key) or "" for sample in samples]
        records = dict(unprocessed_records(database, run_id, set(keys))) if samples else {}
        examples = [(sample, records[key]) for sample, key in zip(samples, keys, strict=True) if key in records]
        layouts = learn_tiles(examples, wrapper.schema, wrapper.spec.locale)
        if layouts:
            logger.info('Learned "tiles": %s', json.dumps(layouts))
        return layouts

    def _of_sitemap(self, sitemap: Sitemap, at: datetime) -> list[Sighting]:
        sightings = []
        for url, lastmod in sitemap.pages.items():
            address = self._frontier.discovery.resolve(url) if lastmod else None
            if address and lastmod:
                sightings.append(sight_lastmod(self._frontier.addresses.key(address), lastmod, at))
        return sightings

    def _of_endpoint(self, at: datetime) -> list[Sighting]:
        sightings = []
        for url, record in self.endpoint.records.items():
            address = self._frontier.discovery.resolve(url)
            if address:
                sightings.append(sight_record(record, self._frontier.addresses.key(address), at))
        return sightings


def _known_endpoint(parts: RunParts) -> Endpoint | None:
    """The wrapper's, or the one that a resumed run had found."""
    if parts.job.wrapper.endpoint is not None:
        return DescribedEndpoint(parts.job.wrapper, parts.job.start_urls[0])
    url = first_endpoint_url(parts.database, parts.run.id) if parts.run.fetches else None
    return platform_endpoint(url) if url else None
