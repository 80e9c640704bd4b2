"""Take tonight's prices from endpoints and listings, and open only the pages that they cannot vouch for."""

from typing import Any

from zedbot_scrapy.frontier.links import Link, Seed
from zedbot_scrapy.health.account import Reason, Shortfall, Subject
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.run.modes.base import Mode, RunParts
from zedbot_scrapy.run.modes.carrying import CarriedRecords
from zedbot_scrapy.run.modes.known_shop import load_known_shop
from zedbot_scrapy.run.modes.quick_steps import QuickSteps
from zedbot_scrapy.run.modes.sighting import SightingReader
from zedbot_scrapy.run.modes.whole import WholeMode
from zedbot_scrapy.run.ready_records import ReadyRecord
from zedbot_scrapy.run.visit import Visit
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.offer import OfferSource
from zedbot_scrapy.wrapper.lists import compile_tiles

_SOURCE_NAMES = {
    OfferSource.LISTING: "listings",
    OfferSource.ENDPOINT: "endpoint",
    OfferSource.SITEMAP: "sitemap's lastmod",
    OfferSource.PAGE: "unchanged pages",
}


class QuickMode(Mode):
    """With nothing learned it holds the shop's links back, and hands over to a whole crawl if no endpoint will do."""

    name = RunMode.QUICK
    reads_sitemaps = True

    def __init__(self, parts: RunParts) -> None:
        super().__init__(parts)
        wrapper = parts.job.wrapper
        self._learned = parts.learned_earlier
        tile_rules = wrapper.tiles or compile_tiles(self._learned.get("tiles", ()), wrapper.schema, "tiles")
        self._frontier.add_seeds(Seed.START, self._job.start_urls)
        self._reader = SightingReader(parts, tile_rules)
        shop = load_known_shop(parts)
        steps = QuickSteps(parts, shop, self._reader.endpoint, has_tile_rules=bool(tile_rules))
        self._steps: QuickSteps | None = steps
        """It is let go once the plan is final, since it holds most of a large run's memory."""
        self.known_pages = steps.known_pages
        self._follows_new_links = steps.follows_new_links
        if steps.follows_new_links:
            self.reads_sitemaps = self._learned.get("has_sitemap", True)
        self._dead_listings = shop.pages.dead_listings
        self._carried: CarriedRecords | None = None
        self._remarks: list[str] = []
        self._pages_read = 0
        self._is_done = False

    def note(self, visit: Visit) -> dict[str, Any] | None:
        sightings = self._reader.read(visit)
        if self._steps is not None:
            self._steps.note(visit, sightings)
        else:
            self._pages_read += len(visit.items.kept) - len(visit.outdated)
        return self._reader.to_json(visit, sightings)

    def advance(self) -> bool:
        steps = self._steps
        if steps is None:
            return False
        has_asked = steps.ask_for_more()
        self.is_selective = not steps.has_doubts
        if steps.has_no_shortcut:
            self._hand_over(steps)
            return True
        return has_asked

    def conditions(self, link: Link) -> dict[str, str]:
        return self._steps.conditions(link) if self._steps else {}

    def next_records(self) -> list[ReadyRecord]:
        steps = self._steps
        if steps is not None:
            self._steps = None
            self._carried = steps.carry()
            self._pages_read = steps.pages_read
            self._remarks = _distrust_sentences(steps)
            if steps.other_prices:
                self._remarks.append(f"Pages read because their tiles show another price: {steps.other_prices}.")
        batch = self._carried.next_batch() if self._carried else []
        self._is_done = not batch
        return batch

    @property
    def is_done(self) -> bool:
        return self._is_done

    def shortfalls(self) -> list[Shortfall]:
        unasked = [url for url in self._dead_listings if not self._frontier.has_asked(parse_address(url))]
        shortfalls = list(Shortfall.of(Subject.LISTINGS, [(Reason.FAILED, url, "HTTP 404") for url in unasked]))
        if self._carried is not None and self._carried.stale:
            shortfalls.append(Shortfall(Subject.STALE, None, self._carried.stale))
        return shortfalls

    def sentences(self) -> list[str]:
        carried = self._carried.counts.items() if self._carried else ()
        counts = [f"{count} from {_SOURCE_NAMES[source]}" for source, count in carried]
        counts.append(f"{self._pages_read} from their pages")
        return [f"Quick run: {', '.join(counts)}.", *self._remarks]

    def learned(self, coverage: Coverage) -> dict[str, Any]:
        layouts = [*self._learned.get("tiles", ()), *self._reader.learn_tile_rules(coverage)]
        newest = {layout["selector"]: layout for layout in layouts}
        return {
            "tiles": list(newest.values()),
            "is_explored": self._follows_new_links,
            "has_sitemap": coverage.has_sitemap,
        }

    def _hand_over(self, steps: QuickSteps) -> None:
        was_explored = self._learned.get("is_explored")
        cause = "No listing has shown its pages' prices" if was_explored else "Nothing was learned yet"
        remarks = [*_distrust_sentences(steps), f"{cause}, so the quick run was a whole crawl."]
        self._steps = None
        self.successor = WholeMode.taking_over(self._parts, self._reader, remarks)


def _distrust_sentences(steps: QuickSteps) -> list[str]:
    return [
        f"The shop's {_SOURCE_NAMES[source]} disagreed with {evidence.misses} of {evidence.checked} pages, "
        f"such as {evidence.example_url}, so pages were read."
        for source, evidence in steps.distrusted.items()
    ]
