"""Take in what a run's listings, sitemaps and endpoint say of products."""

import json
import logging
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.learning.tiles import TileSampler, learn_tiles
from zedbot_scrapy.run.modes.base import RunParts
from zedbot_scrapy.run.modes.endpoint import ShopEndpoint
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.sightings import Sighting, sight_lastmod, sight_record, sight_tiles
from zedbot_scrapy.sources.sitemaps import Sitemap
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.provenance import unprocessed_records
from zedbot_scrapy.store.sightings import run_tile_samples, sightings_to_json
from zedbot_scrapy.wrapper.rule import Rule

logger = logging.getLogger(__name__)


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
