"""Which shop an offer of a feed belongs to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.feeds.links import is_click_counter
from zedbot_scrapy.urls.resolving import site_of

NO_HOST = "file"
"""The host of a shop whose offers link nowhere."""
_UNFIT_FOR_A_FILE_NAME = re.compile(r"[\\/@%*?\"<>|\x00-\x1f]|\.\.+")
_LONGEST_NAME = 100


@dataclass(frozen=True, slots=True)
class FeedShop:
    """One shop that has offers in a feed."""

    name: str
    host: str

    @property
    def label(self) -> str:
        return f"{self.name}@{self.host}"


def shop_name(stated: str, url: str | None) -> str:
    """Return the name that the feed gives an offer's shop, or else the host that the offer links to."""
    name = " ".join(_UNFIT_FOR_A_FILE_NAME.sub(" ", stated).split()).strip(" .")[:_LONGEST_NAME]
    if "://" in stated:
        return site_of(stated.lower())
    return name or site_of(url or "")


def shops_among(offers: Iterable[tuple[str, str | None]], feed_name: str) -> list[FeedShop]:
    """Return the shops of offers that are given as their shop's name and their link. Case makes no second shop."""
    names: dict[str, str] = {}
    hosts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, url in offers:
        names.setdefault(name.casefold(), name)
        if url and not is_click_counter(url):
            hosts[name.casefold()][site_of(url)] += 1
        if len(names) > limits.FEED_SHOPS:
            raise ZedBotError(f"{feed_name}: it has offers of more shops than the limit of {limits.FEED_SHOPS}.")
    return [FeedShop(name, _commonest(hosts[key])) for key, name in sorted(names.items())]


def _commonest(hosts: Counter[str]) -> str:
    return max(sorted(hosts), key=hosts.__getitem__, default=NO_HOST)
