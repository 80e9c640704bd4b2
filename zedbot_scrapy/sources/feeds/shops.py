"""Which shop an offer of a feed belongs to."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.feeds.links import has_own_host
from zedbot_scrapy.urls.resolving import site_of

NO_HOST = "file"
"""The host of a shop whose offers link nowhere."""
_UNFIT_FOR_A_FILE_NAME = re.compile(r"[\\/@%*?\"<>|\x00-\x1f]|\.\.+")
_LONGEST_NAME = 100
_ONE_SELLERS_SHARE = 0.9
"""A seller's own feed may have a few links to a second host, such as that of its outlet."""


@dataclass(frozen=True, slots=True)
class FeedShop:
    """One shop that has offers in a feed."""

    name: str
    host: str


def shop_name(stated: str, url: str | None) -> str:
    """Return the name that the feed gives an offer's shop, or else the host that the offer links to."""
    name = " ".join(_UNFIT_FOR_A_FILE_NAME.sub(" ", stated).split()).strip(" .")[:_LONGEST_NAME]
    if "://" in stated:
        return site_of(stated.lower())
    return name or site_of(url or "")


class ShopTally:
    """Counts a feed's products by shop. Letter case makes no second shop."""

    def __init__(self, feed_name: str) -> None:
        self._feed_name = feed_name
        self._names: dict[str, str] = {}
        self._products = Counter[str]()
        self._hosts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, name: str, url: str) -> None:
        key = name.casefold()
        self._names.setdefault(key, name)
        self._products[key] += 1
        if has_own_host(url):
            self._hosts[key][site_of(url)] += 1
        if len(self._names) > limits.FEED_SHOPS:
            limit = limits.FEED_SHOPS
            raise ZedBotError(f"{self._feed_name}: it has offers of more shops than the limit of {limit}. Split it.")

    def shops(self, *, is_sheet: bool) -> list[FeedShop]:
        """Return the shops, the largest first. Where there is only one, every product is that shop's."""
        counts = self._products.most_common()
        shops = [FeedShop(self._names[key], _commonest(self._hosts[key])) for key, _ in counts]
        if is_sheet or not shops or any(shop.name != shop.host for shop in shops):
            return shops
        _, most = counts[0]
        return shops[:1] if most >= _ONE_SELLERS_SHARE * self._products.total() else shops


def _commonest(hosts: Counter[str]) -> str:
    return max(sorted(hosts), key=hosts.__getitem__, default=NO_HOST)
