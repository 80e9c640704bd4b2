"""Decide which shop a feed is. That is the one that its offers link to, so it is known only once it has been read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.sources.feeds import FeedShop
from zedbot_scrapy.sources.feeds.shops import NO_HOST
from zedbot_scrapy.store import feed_shops
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.feed_shops import ShopOfFeed
from zedbot_scrapy.store.shops import ShopKey, ensure_shop
from zedbot_scrapy.urls.resolving import site_of
from zedbot_scrapy.urls.tokens import looks_like_feed

_LONGEST_STEM = 40


class Placement(NamedTuple):
    job: Job
    seller: str | None
    """The one whose offers the run takes, where it does not take all."""


def before_reading(job: Job, database: Database) -> Job:
    """Return the job for the shop that its feed was last time. A new feed starts as its host's, if that is free."""
    if job.has_wrapper:
        return job
    url = job.start_urls[0]
    known = feed_shops.shops_of_feed(database, url)
    if known:
        return _for_shop(job, _named(known, job.asked_seller) or known[0])
    if not looks_like_feed(url):
        return job
    taken = {shop.name for shop in feed_shops.list_feed_shops(database) if shop.host == job.host}
    name = next(name for name in _names(job.wrapper.name, url) if name not in taken)
    return replace(job, wrapper=replace(job.wrapper, name=name, origin=name))


def after_reading(job: Job, database: Database, sellers: Sequence[FeedShop]) -> Placement:
    """Give each seller of the feed a shop, and choose the one that this run reads. Raises ZedBotError."""
    if job.has_wrapper:
        return Placement(job, _wrappers_seller(job, sellers))
    if not sellers:
        return Placement(job, None)
    url = job.start_urls[0]
    known = feed_shops.shops_of_feed(database, url)
    if len(known) == 1 and (len(sellers) == 1 or not known[0].seller):
        # A shop that moves to another domain stays the same shop.
        seller = sellers[0].name if len(sellers) == 1 else ""
        feed_shops.set_feed(database, known[0].shop_id, url, seller)
    else:
        for each in sellers:
            shop = _named(known, each.name)
            shop_id = shop.shop_id if shop else _add_shop(database, url, each, is_alone=len(sellers) == 1)
            feed_shops.set_feed(database, shop_id, url, each.name)
    present = {"", *(each.name for each in sellers)}
    shops = [shop for shop in feed_shops.shops_of_feed(database, url) if shop.seller in present]
    chosen = _chosen(job, shops, sellers)
    return Placement(_for_shop(job, chosen), chosen.seller if len(shops) > 1 else None)


def _chosen(job: Job, shops: Sequence[ShopOfFeed], sellers: Sequence[FeedShop]) -> ShopOfFeed:
    if job.asked_seller is None:
        current = (shop for shop in shops if (shop.name, shop.host) == (job.wrapper.name, job.host))
        return next(current, None) or _named(shops, sellers[0].name) or shops[0]
    shop = _named(shops, job.asked_seller)
    if shop is None:
        raise _no_such_seller(job.asked_seller, sellers)
    return shop


def _wrappers_seller(job: Job, sellers: Sequence[FeedShop]) -> str | None:
    """A wrapper is one shop. Of a feed with several, it takes the one on its own host, or else all."""
    if job.asked_seller is not None:
        if all(each.name.casefold() != job.asked_seller.casefold() for each in sellers):
            raise _no_such_seller(job.asked_seller, sellers)
        return job.asked_seller
    own = [each.name for each in sellers if each.host == job.host]
    return own[0] if len(own) == 1 and len(sellers) > 1 else None


def _no_such_seller(name: str, sellers: Sequence[FeedShop]) -> ZedBotError:
    return ZedBotError(f"The feed has no offer of {name!r}. {suggestion(name, [each.name for each in sellers])}")


def _named(shops: Sequence[ShopOfFeed], seller: str | None) -> ShopOfFeed | None:
    if seller is None:
        return None
    return next((shop for shop in shops if shop.seller.casefold() == seller.casefold()), None)


def _for_shop(job: Job, shop: ShopOfFeed) -> Job:
    return replace(job, wrapper=replace(job.wrapper, name=shop.name, origin=shop.name), feed_shop_host=shop.host)


def _add_shop(database: Database, url: str, seller: FeedShop, *, is_alone: bool) -> int:
    """A feed never takes the place of another. It takes that of a shop's pages only if it lies on the shop's host."""
    is_file = url.startswith("file:")
    is_named_by_file = is_file and is_alone and seller.name == seller.host
    others = [shop for shop in feed_shops.list_feed_shops(database) if shop.host == seller.host]
    # A file that has moved to another folder is still the same feed.
    moved = {shop.name for shop in others if is_file and _file_name(shop.url) == _file_name(url)}
    taken = {shop.name for shop in others if shop.name not in moved or shop.url == url}
    if (site_of(url) or NO_HOST) != seller.host:
        taken |= feed_shops.shop_names_on(database, seller.host) - moved
    names = _names(_stem(url) if is_named_by_file else seller.name, url)
    name = next(name for name in names if name not in taken)
    return ensure_shop(database, ShopKey(name, seller.host))


def _names(best: str, url: str) -> Iterator[str]:
    yield best
    stem = re.sub(r"\W+", "-", _stem(url))[:_LONGEST_STEM]
    longer = best if stem == best else f"{best}-{stem}"
    yield longer
    for number in count(2):
        yield f"{longer}-{number}"


def _file_name(url: str) -> str:
    return PurePosixPath(unquote(urlsplit(url).path)).name


def _stem(url: str) -> str:
    return _file_name(url).partition(".")[0] or "feed"
