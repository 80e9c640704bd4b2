"""Read every product's page, and learn on the way what a quick run needs."""

import json
import logging
from collections.abc import Sequence
from itertools import islice
from typing import Any

from zedbot_scrapy.frontier.links import Outcome, Role, Seed
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.learning.tiles import TileSample, TileSampler, learn_tiles
from zedbot_scrapy.run.modes.base import Mode, RunParts
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.sources.endpoints import DescribedEndpoint, platform_endpoint, platform_endpoint_url
from zedbot_scrapy.sources.sightings import Sighting, sight_lastmod, sight_record, sight_tiles
from zedbot_scrapy.store.catalogue import known_pages
from zedbot_scrapy.store.journal import first_endpoint_url, run_sightings
from zedbot_scrapy.store.provenance import unprocessed_records
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.wrapper.rule import Rule

logger = logging.getLogger(__name__)


class WholeMode(Mode):
    name = RunMode.WHOLE
    reads_sitemaps = True
    is_selective = False

    def __init__(self, parts: RunParts) -> None:
        super().__init__(parts)
        self.known_pages = known_pages(parts.database, parts.run.shop_id)
        self._unseeded = list(self.known_pages)
        self._sampler, self._listed = TileSampler(), 0
        self._tile_rules: Sequence[Rule] = ()
        self._frontier.add_seeds(Seed.START, self._job.start_urls)
        if self._job.wrapper.endpoint is not None:
            self._endpoint = DescribedEndpoint(self._job.wrapper, self._job.start_urls[0])
        elif parts.run.fetches and (url := first_endpoint_url(parts.database, parts.run.id)):
            self._endpoint = platform_endpoint(url)
        self._ask_endpoint()
        # A start URL that is new may turn out to be a feed.
        if parts.earlier is not None and parts.earlier.start_urls == self._job.start_urls:
            self._start_with_known_products()

    def note(self, visit: Visit) -> dict[str, Any] | None:
        super().note(visit)
        if visit.link.group == Seed.START and visit.answer.outcome is not Outcome.REDIRECT:
            self._start_with_known_products()
            self._find_endpoint(visit)
        if not (seen := self._sight(visit)) or not self._job.can_be_quick:
            return None
        keys = [self._frontier.addresses.key(tile.address) for tile in visit.content.tiles]
        samples = self._sampler.take(visit.content.page, visit.content.tiles, keys) if visit.content.page else []
        return {"seen": [sighting.to_json() for sighting in seen], "samples": samples}

    def advance(self) -> bool:
        unseeded, self._unseeded = self._unseeded, []
        self._frontier.add_seeds(Seed.KNOWN_PRODUCT, unseeded)
        return bool(unseeded)

    def learned(self, coverage: Coverage) -> dict[str, Any]:
        database, run_id, wrapper = self._parts.database, self._parts.run.id, self._job.wrapper
        stored = (TileSample(*sample) for row in run_sightings(database, run_id) for sample in row.sightings["samples"])
        samples = [(sample, product) for sample in stored if (product := coverage.product_at(sample.key))]
        records = dict(unprocessed_records(database, run_id, {product for _, product in samples})) if samples else {}
        examples = ((sample, records[product]) for sample, product in samples if product in records)
        if tiles := learn_tiles(examples, wrapper.schema, wrapper.spec.locale):
            logger.info('Learned "tiles": %s', json.dumps(tiles))
        return {"tiles": tiles, "is_explored": True, "has_sitemap": coverage.has_sitemap}

    def _start_with_known_products(self) -> None:
        if not self._job.fresh:
            self.advance()

    def _find_endpoint(self, start: Visit) -> None:
        may_have_one = self._endpoint is None and self._job.can_be_quick
        if may_have_one and start.content.page is not None and (url := platform_endpoint_url(start.content.page)):
            self._endpoint = platform_endpoint(url)
            self._ask_endpoint()

    def _sight(self, visit: Visit) -> list[Sighting]:
        frontier = self._frontier
        if visit.content.page is not None and not visit.products.identities:
            return sight_tiles(
                visit.content.page,
                visit.content.tiles,
                self._tile_rules,
                self._job.wrapper.spec.locale,
                frontier.addresses.key,
            )
        if visit.content.sitemap is not None:
            dated = (
                (frontier.discovery.resolve(url), lastmod)
                for url, lastmod in visit.content.sitemap.pages.items()
                if lastmod
            )
            return [sight_lastmod(frontier.addresses.key(address), lastmod) for address, lastmod in dated if address]
        if visit.content.body is None or self._endpoint is None or visit.answer.outcome:
            return []
        self._list_endpoint(visit)
        if self._endpoint.next_url:  # A later page may have their variants.
            return []
        records = ((frontier.discovery.resolve(url), record) for url, record in self._endpoint.records.items())
        return [sight_record(record, frontier.addresses.key(address)) for address, record in records if address]

    def _list_endpoint(self, visit: Visit) -> None:
        assert self._endpoint is not None
        urls = list(islice(self._endpoint.records, self._listed, None))
        visit.listing, self._listed = (
            self._frontier.discovery.add_listed(visit.link, urls, Role.TILE),
            self._listed + len(urls),
        )
