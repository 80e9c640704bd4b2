"""Read the pages of a watch list, and no others."""

from zedbot_scrapy.frontier.links import Reach, Seed
from zedbot_scrapy.run.modes.base import Mode, RunParts
from zedbot_scrapy.store.provenance import listed_products
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.urls.address import parse_address


class WatchMode(Mode):
    name = RunMode.WATCH

    def __init__(self, parts: RunParts) -> None:
        super().__init__(parts)
        self._frontier.limit_to(Reach.NONE)
        unknown = {parse_address(url).key: url for url in self._job.watched}
        for row in listed_products(parts.database, parts.run.shop_id):
            parts.identities.recall(row.key, row.provenance.identity)
            if keys := unknown.keys() & {parse_address(url).key for url in (row.page_url, row.url)}:
                for key in keys:
                    del unknown[key]
                self.known_pages[row.page_url] = (row.name, row.price)
        self._frontier.add_seeds(Seed.KNOWN_PRODUCT, self.known_pages)
        self._frontier.add_seeds(Seed.NEW_PRODUCT, unknown.values())

    def sentences(self) -> list[str]:
        return ["Only the watch list was read."]
