"""Choose every shop there is to crawl: those of the user's wrappers, and those that the database knows."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from urllib.parse import urljoin

from scrapy.settings import BaseSettings

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.manager.feeds import feed_crawl
from zedbot_scrapy.manager.scopes import keep_to_scopes, new_watch_lists, within_scopes
from zedbot_scrapy.manager.shops import ShopCrawl, named_shops
from zedbot_scrapy.run.job import make_job, wrapper_named
from zedbot_scrapy.store import overview
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.feed_shops import list_feed_shops
from zedbot_scrapy.store.runs import last_run
from zedbot_scrapy.store.shops import ShopKey
from zedbot_scrapy.urls.resolving import site_of
from zedbot_scrapy.wrapper import files


class _Skipped(Exception):
    """Why a shop of the database is left out."""


def every_shop(
    database: Database,
    arguments: Mapping[str, str],
    settings: BaseSettings,
    warn: Callable[[Problem], None],
    day: date | None = None,
) -> list[ShopCrawl]:
    """Return the shops that are due on a day, by default today."""
    crawls = _known_shops(database, arguments, settings, warn)
    chosen = within_scopes(database, crawls) + new_watch_lists(database, crawls, arguments, settings)
    if not chosen:
        raise ZedBotError(
            'There is no shop to crawl: no wrapper of yours in ./wrappers or in ZEDBOT_WRAPPERS has "start_urls", '
            f"and none can be taken from {database.name}.",
            code="no-shops-to-crawl",
        )
    known = overview.list_shops(database)
    due = []
    for crawl in chosen:
        shop = _stored_shop(crawl, known)
        if shop is None or shop.settings.is_due(day or date.today()):
            due.append(crawl)
        else:
            reason = "it is paused" if shop.settings.is_paused else "today is not one of its days"
            warn(Problem(f"{shop.label} is left out: {reason}.", "shop-not-due"))
    return due


def shops_by_name(
    database: Database, references: Sequence[str], arguments: Mapping[str, str], settings: BaseSettings
) -> list[ShopCrawl]:
    """Return a shop for each wrapper, address or feed, and for each other name that a shop of the database has."""
    wrappers = files.available("wrappers", settings.getlist("ZEDBOT_WRAPPERS"))
    known = overview.list_shops(database)
    stored = {}
    others = []
    for reference in references:
        is_direct = "://" in reference or os.path.isfile(reference) or reference.strip().lower() in wrappers  # noqa: PTH113
        if is_direct or "url" in arguments or not overview.shops_called(reference, known):
            others.append(reference)
        else:
            shop = overview.find_shop(database, reference)
            stored[shop.id] = crawl_again(database, shop, arguments, settings)
    crawls = named_shops(others, arguments, settings)
    taken = {(crawl.name, crawl.host) for crawl in crawls}
    return crawls + [crawl for crawl in stored.values() if (crawl.name, crawl.host) not in taken]


def _stored_shop(crawl: ShopCrawl, known: Sequence[overview.Shop]) -> overview.Shop | None:
    """Find the crawl's own shop, or else the one on its host that it will continue."""
    for shop in known:
        if shop.name == crawl.name and crawl.host in (shop.host, ""):
            return shop
    on_host = [shop for shop in known if shop.host == crawl.host and not shop.last_run.has_wrapper_file]
    return on_host[0] if on_host and crawl.key and crawl.key.reads_products else None


def watched_shops(
    database: Database, arguments: Mapping[str, str], settings: BaseSettings, urls: Sequence[str]
) -> list[ShopCrawl]:
    """Return a shop for each host of a watch list. One that is new is read automatically."""
    homes = {site_of(url): urljoin(url, "/") for url in urls}
    known = _known_shops(database, arguments, settings, lambda _: None)
    # A wrapper that cannot be loaded may be the one for any of these hosts, so it is reported.
    chosen = [shop for shop in known if shop.host in homes or not shop.host]
    chosen = [shop for shop in chosen if not shop.has_feed_elsewhere]
    new = [home for host, home in homes.items() if all(shop.host != host for shop in chosen)]
    if "quick" in arguments:  # It would read more than the list.
        keep_to_scopes(database, chosen)
    return chosen + named_shops(new, {**arguments, "watched": "1"}, settings)


def _known_shops(
    database: Database, arguments: Mapping[str, str], settings: BaseSettings, warn: Callable[[Problem], None]
) -> list[ShopCrawl]:
    own = named_shops(_own_wrappers(settings), arguments, settings)
    for shop in own:
        shop.key = shop.key or ShopKey(shop.name, "", f"{shop.name}.json")
    # A wrapper that cannot be loaded has no host. It is reported once, whatever shops it had.
    chosen = list(own)
    for known in overview.list_shops(database):
        is_own = any(_stored_shop(shop, [known]) for shop in own)
        if known.host and not is_own:
            try:
                chosen.append(_as_last_crawled(database, known, own, arguments, settings))
            except _Skipped as reason:
                warn(Problem(f"{known.label} is skipped: {reason}.", "shop-skipped", details={"shop": known.label}))
    return chosen


def crawl_again(
    database: Database, known: overview.Shop, arguments: Mapping[str, str], settings: BaseSettings
) -> ShopCrawl:
    """Return one shop of the database, as `every_shop` would take it."""
    try:
        shop = _as_last_crawled(database, known, (), arguments, settings)
    except _Skipped as reason:
        raise ZedBotError(f"{known.label} cannot be crawled from here: {reason}.") from None
    keep_to_scopes(database, [shop])
    return shop


def _own_wrappers(settings: BaseSettings) -> list[str]:
    folders = files.user_folders("wrappers", settings.getlist("ZEDBOT_WRAPPERS"))
    known = files.available("wrappers", settings.getlist("ZEDBOT_WRAPPERS"))
    own = [name for name, file in known.items() if isinstance(file, Path) and file.parent in folders]
    return [name for name in sorted(own) if _is_added_shop(name, settings)]


def _is_added_shop(name: str, settings: BaseSettings) -> bool:
    """A wrapper that has no address and only serves to be extended is no shop, nor is a shipped example."""
    try:
        wrapper = wrapper_named(name, settings)
    except ZedBotError:
        return True  # A broken wrapper must be reported, not passed over.
    # In a clone the user's folder is the shipped one, so only the note tells an example from their own work.
    is_example = name in files.shipped("wrappers") and str(wrapper.data.get("note")).startswith("Unverified")
    return bool(wrapper.spec.start_urls or wrapper.spec.feed) and not is_example


def _as_last_crawled(
    database: Database,
    known: overview.Shop,
    own: Sequence[ShopCrawl],
    arguments: Mapping[str, str],
    settings: BaseSettings,
) -> ShopCrawl:
    if not known.host:
        return named_shops([known.name], arguments, settings)[0]
    for feed_shop in list_feed_shops(database):
        if feed_shop.shop_id == known.id:
            return feed_crawl(database, feed_shop, arguments, settings)
    run = last_run(database, known.id)
    address = known.last_run.start_urls[0]
    if run and run.wrapper.get("render") is True:
        arguments = {**arguments, "render": "1"}
    if known.last_run.has_wrapper_file:
        if known.name not in files.available("wrappers", settings.getlist("ZEDBOT_WRAPPERS")):
            raise _Skipped("its wrapper is not in your wrappers folders")
        home = _host_of_wrapper(known.name, settings)
        if home == known.host:
            return named_shops([known.name], arguments, settings)[0]
        if home:
            raise _Skipped(f"its wrapper starts at {home}")
    for successor in own:
        if successor.host == known.host:
            raise _Skipped(f"the wrapper {successor.name} crawls that host")
    if not known.last_run.has_wrapper_file:
        return named_shops([address], arguments, settings)[0]
    [shop] = named_shops([known.name], {**arguments, "url": address}, settings)
    shop.alias = known.label
    return shop


def _host_of_wrapper(name: str, settings: BaseSettings) -> str | None:
    try:
        return make_job(settings, name).host
    except ZedBotError:
        return None  # It has no address, or else its shop is in trouble with this error.
