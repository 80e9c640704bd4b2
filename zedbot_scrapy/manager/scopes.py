"""Keep each shop to its scope when every shop is crawled."""

from collections.abc import Mapping, Sequence
from urllib.parse import urljoin

from scrapy.settings import BaseSettings

from zedbot_scrapy.manager.shops import ShopCrawl, named_shops
from zedbot_scrapy.store import overview
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.feed_shops import list_feed_shops
from zedbot_scrapy.store.scopes import ShopScope, scope_of, watched_hosts, watched_urls


def keep_to_scopes(database: Database, shops: Sequence[ShopCrawl]) -> None:
    """Let each shop that is a watch list read only its watched pages, and each targeted one stay so."""
    watched = set(watched_hosts(database))
    for shop in shops:
        if _is_watch_list(database, shop, has_pages=shop.host in watched):
            shop.arguments["watched"] = "1"
        elif scope_of(database, shop.host) is ShopScope.MINE:
            shop.arguments["mine"] = "1"


def within_scopes(database: Database, shops: Sequence[ShopCrawl]) -> list[ShopCrawl]:
    """Return the shops kept to their scopes, without the watch lists that have no page left."""
    keep_to_scopes(database, shops)
    watched = set(watched_hosts(database))
    return [shop for shop in shops if shop.host in watched or "watched" not in shop.arguments]


def new_watch_lists(
    database: Database, chosen: Sequence[ShopCrawl], arguments: Mapping[str, str], settings: BaseSettings
) -> list[ShopCrawl]:
    """Return a shop for each host that has watched pages and no shop yet, as one that the catalogue links to."""
    # A sheet or a second feed may have only a few of its host's products.
    partial = {(shop.name, shop.host) for shop in list_feed_shops(database) if shop.name != shop.host}
    shops = {(shop.name, shop.host) for shop in chosen} | {
        (shop.name, shop.host) for shop in overview.list_shops(database)
    }
    covered = {host for _, host in shops - partial}
    homes = [urljoin(watched_urls(database, host)[0], "/") for host in watched_hosts(database) if host not in covered]
    return named_shops(homes, {**arguments, "watched": "1"}, settings)


def _is_watch_list(database: Database, shop: ShopCrawl, *, has_pages: bool) -> bool:
    if shop.is_feed or shop.key is None or not shop.key.reads_products:
        return False
    scope = scope_of(database, shop.host)
    if scope is None:  # Its first crawl could not start.
        return has_pages and "site" not in shop.arguments
    return scope is ShopScope.WATCH_LIST
