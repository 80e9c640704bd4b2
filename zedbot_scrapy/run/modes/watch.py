"""Read the pages of a watch list, and no others."""

from zedbot_scrapy.frontier.links import Reach, Seed
from zedbot_scrapy.run.modes.base import Mode, RunParts
from zedbot_scrapy.store.provenance import listed_products
from zedbot_scrapy.store.runs import RunMode
from zedbot_scrapy.urls.address import parse_address


class WatchMode(Mode):
    """Reads the job's watched pages. The shop's other products stay as they were."""

    name = RunMode.WATCH

    def __init__(self, parts: RunParts) -> None:
        super().__init__(parts)
        self._frontier.limit_to(Reach.NONE)
        watched = {parse_address(url).key: url for url in self._job.watched}
        known_keys: set[int] = set()
        for product in listed_products(parts.database, parts.run.shop_id):
            parts.identities.recall(product.key, product.provenance.identity)
            keys = {parse_address(product.page_url).key, parse_address(product.url).key}
            asked_for = (keys & watched.keys()) - known_keys
            if asked_for:
                known_keys |= asked_for
                self.known_pages[product.page_url] = (product.name, product.price)
        self._frontier.add_seeds(Seed.KNOWN_PRODUCT, self.known_pages)
        self._frontier.add_seeds(Seed.NEW_PRODUCT, [url for key, url in watched.items() if key not in known_keys])

    def sentences(self) -> list[str]:
        return ["Only the watch list was read."]
