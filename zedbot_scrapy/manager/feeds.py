"""Crawl the shops that come from a feed, of which one file may have many."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scrapy.settings import BaseSettings

from zedbot_scrapy.manager.shops import ShopCrawl, named_shops
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.feed_shops import ShopOfFeed, list_feed_shops, shops_of_feed
from zedbot_scrapy.store.shops import ShopKey


def feed_crawl(
    database: Database, known: ShopOfFeed, arguments: Mapping[str, str], settings: BaseSettings
) -> ShopCrawl:
    """Return the crawl of one shop of a feed."""
    if len(shops_of_feed(database, known.url)) > 1:
        arguments = {**arguments, "seller": known.seller}
    [shop] = named_shops([known.url], arguments, settings)
    return _as_shop(shop, known, list_feed_shops(database))


def further_shops(database: Database, ended: ShopCrawl, planned: Sequence[ShopCrawl]) -> list[ShopCrawl]:
    """Return the other shops that a crawl has found in its feed. A crawl of one seller brings only new ones."""
    if "url" not in ended.arguments or "site" in ended.arguments or "urls" in ended.arguments:
        return []
    taken = {(shop.name, shop.host) for shop in planned}
    further = []
    for known in shops_of_feed(database, ended.start):
        is_wanted = "seller" not in ended.arguments or not known.has_run
        if is_wanted and (known.name, known.host) not in taken:
            arguments = ended.arguments | {"seller": known.seller}
            shop = ShopCrawl(known.name, arguments, fingerprint=ended.fingerprint, start=ended.start, is_further=True)
            further.append(_as_shop(shop, known, list_feed_shops(database)))
    return further


def _as_shop(shop: ShopCrawl, known: ShopOfFeed, every: Sequence[ShopOfFeed]) -> ShopCrawl:
    has_namesake = any(other.name == known.name and other.host != known.host for other in every)
    alias = f"{known.name}@{known.host}" if has_namesake else ""
    key = ShopKey(known.name, known.host, known.name, (shop.start,))
    return replace(shop, name=known.name, host=known.host, alias=alias, is_feed=True, key=key)
