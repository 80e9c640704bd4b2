"""What a crawl is asked to do, checked before any request."""

import hashlib
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from zedbot_scrapy import limits
from zedbot_scrapy.errors import WrapperError, ZedBotError
from zedbot_scrapy.health.shops import is_wrapper_file
from zedbot_scrapy.planning.listings import ROTATION_NIGHTS
from zedbot_scrapy.run.rendering.setup import with_rendering
from zedbot_scrapy.run.strategies import policy_named
from zedbot_scrapy.sources.watch_list import read_watch_list
from zedbot_scrapy.store.runs import Plan, RunMode
from zedbot_scrapy.store.shops import ShopKey
from zedbot_scrapy.urls.address import digest
from zedbot_scrapy.urls.resolving import absolute_url, site_of
from zedbot_scrapy.urls.tokens import looks_like_feed, mark_of, masked
from zedbot_scrapy.wrapper.files import available
from zedbot_scrapy.wrapper.loading import Wrapper, automatic_wrapper, load_wrapper
from zedbot_scrapy.wrapper.sharing import check_use_of_secrets
from zedbot_scrapy.wrapper.specs import PRIVATE_KEYS

_MAX_AGE_HOURS = 12
_LARGEST_NUMBER = 1_000_000
_BARE_ADDRESS = re.compile(r"(localhost|[\w-]+(\.[\w-]+)+)(:\d+)?([/?].*)?")


@dataclass(frozen=True, slots=True)
class Job:
    wrapper: Wrapper
    start_urls: list[str]
    strategy: str
    threshold: float
    fresh: bool
    ticket: str | None = None
    """The mark by which `zedbot crawl` finds this job's run in the database."""
    max_age: timedelta = timedelta(hours=_MAX_AGE_HOURS)
    """A resumed run reads again what it read longer ago than this."""
    depth_limit: int = 0
    url_length: int = limits.URL_LENGTH
    quick: bool = False
    mine: bool = False
    """It reads only what may match the user's catalogue."""
    watched: Sequence[str] = ()
    rotation_nights: int = ROTATION_NIGHTS
    home: str | None = None
    """The shop's address, where the crawl starts at its feed."""
    has_own_pipelines: bool = False
    has_wrapper: bool = True
    """The user has named a wrapper, and with it the shop."""
    given_url: str | None = field(default=None, repr=False)
    """The start as it was given, where it has a token. `start_urls` has it masked."""
    keeps_to_watch_list: bool = False
    """It reads the pages that the database has as watched, and no others."""
    asked_seller: str | None = None
    """The one shop to take from a feed that has several."""
    feed_shop_host: str | None = None
    """The host that the feed's offers link to, once the start is known to be a feed."""
    samples_feed: bool = True

    @property
    def host(self) -> str:
        return self.feed_shop_host or site_of(self.own_urls[0]) or "file"

    @property
    def shop(self) -> ShopKey:
        origin = self.wrapper.origin
        is_bare_feed = self.expects_feed and not is_wrapper_file(origin)
        reads_products = "price" in self.wrapper.schema.children and not is_bare_feed
        return ShopKey(self.wrapper.name, self.host, origin, tuple(self.start_urls), reads_products)

    @property
    def expects_feed(self) -> bool:
        return self.mode is RunMode.FEED or looks_like_feed(self.start_urls[0])

    @property
    def own_urls(self) -> list[str]:
        return [self.home, *self.start_urls] if self.home else self.start_urls

    @property
    def own_sites(self) -> set[str]:
        return set(map(site_of, self.own_urls))

    @property
    def can_be_quick(self) -> bool:
        """Whether each product has a page of its own, with a price."""
        has_lists = any(layout.field.multiple for layout in self.wrapper.layouts)
        return (
            not has_lists and {"url", "price", "regular_price", "availability"} <= self.wrapper.schema.children.keys()
        )

    @property
    def mode(self) -> RunMode:
        spec = self.wrapper.spec
        if self.watched and not self.quick and not self.mine:
            return RunMode.WATCH
        if spec.feed or self.feed_shop_host or self.start_urls[0].startswith("file:"):
            return RunMode.FEED
        if spec.endpoint and not spec.has_page_rules:
            return RunMode.FEED
        if self.mine and self.can_be_quick:
            return RunMode.MINE
        if self.fresh or self.strategy != "focused":
            return RunMode.WHOLE
        return RunMode.QUICK if self.quick and self.can_be_quick else RunMode.WHOLE

    @property
    def plan(self) -> Plan:
        asked = repr((self.wrapper.fingerprint, self.start_urls, self.strategy, self.threshold))
        fingerprint = hashlib.sha256(asked.encode()).hexdigest()
        stored = {key: value for key, value in self.wrapper.data.items() if key not in PRIVATE_KEYS}
        if self.given_url and self.wrapper.spec.feed:
            stored["feed"] = self.start_urls[0]
        watch_list = digest(self.watched) if self.mode is RunMode.WATCH else None
        return Plan(fingerprint, self.strategy, self.start_urls, self.wrapper.origin, stored, self.mode, watch_list)


def make_job(
    settings: BaseSettings,
    site: str | None = None,
    url: str | None = None,
    strategy: str = "focused",
    fresh: Any = False,
    render: Any = None,
    quick: Any = False,
    mine: Any = False,
    urls: str | None = None,
    watched: Any = False,
    seller: str | None = None,
    _ticket: str | None = None,
) -> Job:
    """Read the spider's arguments."""
    if not site and not url:
        raise ZedBotError("Name a wrapper or a shop.", code="no-shop-named")
    url = _address(url.strip(), Path()) if url else ""
    policy_named(strategy)
    wrapper = wrapper_named(site, settings) if site else automatic_wrapper(site_of(url) or _file_name(url))
    settings = BaseSettings(settings)
    settings.setdict(wrapper.spec.settings.given, "spider")
    if render is not None:
        wrapper = with_rendering(wrapper, is_on("render", render))
    start_urls = [url] if url else wrapper.spec.start_urls
    check_use_of_secrets(wrapper, start_urls)
    home = None
    if wrapper.spec.feed:
        home = next(iter(start_urls), None)
        start_urls = [_address(wrapper.spec.feed, Path(wrapper.origin).parent, home or "")]
    if not start_urls:
        raise ZedBotError(f'{wrapper.origin} has no "start_urls".', code="no-start-urls")
    given_url = None
    if (url or wrapper.spec.feed) and mark_of(masked(start_urls[0])):
        given_url = start_urls[0]
        start_urls = [masked(given_url)]
    sites = {site_of(each) for each in (*start_urls, home or "")}
    pages = [each for each in read_watch_list(urls) if site_of(each) in sites] if urls else []
    reads_only_the_list = not is_on("quick", quick) and not is_on("mine", mine)
    if urls and not pages and reads_only_the_list:
        raise ZedBotError(f"The watch list has no address on {site_of(home or start_urls[0])}.")
    return Job(
        wrapper=wrapper,
        start_urls=start_urls,
        strategy=strategy,
        threshold=_threshold(settings, wrapper),
        fresh=is_on("fresh", fresh),
        ticket=_ticket,
        max_age=timedelta(hours=_number(settings, "ZEDBOT_MAX_AGE", _MAX_AGE_HOURS, "hours")),
        depth_limit=int(_number(settings, "DEPTH_LIMIT", 0, "links")),
        url_length=int(_number(settings, "URLLENGTH_LIMIT", limits.URL_LENGTH, "characters")) or sys.maxsize,
        quick=is_on("quick", quick),
        mine=is_on("mine", mine),
        watched=pages,
        keeps_to_watch_list=is_on("watched", watched),
        asked_seller=seller or None,
        has_wrapper=bool(site),
        given_url=given_url,
        samples_feed=is_on("ZEDBOT_FEED_SAMPLE", settings.get("ZEDBOT_FEED_SAMPLE", True)),
        rotation_nights=max(int(_number(settings, "ZEDBOT_ROTATION_NIGHTS", ROTATION_NIGHTS, "nights")), 1),
        home=home,
        has_own_pipelines=any("zedbot_scrapy." not in str(name) for name in settings.getdict("ITEM_PIPELINES")),
    )


def wrapper_named(site: str, settings: BaseSettings) -> Wrapper:
    folders = settings.getlist("ZEDBOT_WRAPPERS")
    schema_folders = settings.getlist("ZEDBOT_SCHEMAS")
    try:
        return load_wrapper(site, folders=folders, schema_folders=schema_folders)
    except WrapperError as error:
        name = site.strip().lower()
        if _BARE_ADDRESS.fullmatch(name) and not name.endswith(".json") and name not in available("wrappers", folders):
            raise WrapperError(f"{error} If it is a shop's address, begin it with https://.") from None
        raise


def is_on(name: str, value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("1", "true", "yes", "on", "0", "false", "no", "off", ""):
        raise ZedBotError(f"The argument {name} takes 1 or 0, not {value!r}.")
    return word in ("1", "true", "yes", "on")


def _address(reference: str, folder: Path, base_url: str = "") -> str:
    """A web address, or that of a feed's file."""
    if absolute_url("", reference) is not None:
        return reference
    path = folder / (file_uri_to_path(reference) if reference.startswith("file:") else reference)
    if os.path.isfile(path):  # noqa: PTH113
        return path.resolve().as_uri()
    address = absolute_url(base_url, reference)
    if address and reference.startswith("/"):
        return address
    raise ZedBotError(f"{masked(reference)!r} is not a web address, nor a feed's file. Begin an address with https://.")


def _file_name(url: str) -> str:
    return Path(file_uri_to_path(url)).name.partition(".")[0] or "feed"


def _threshold(settings: BaseSettings, wrapper: Wrapper) -> float:
    given = settings.get("ZEDBOT_THRESHOLD")
    try:
        threshold = wrapper.threshold(None if given is None else float(given))
    except ValueError:
        threshold = -1
    if not 0 <= threshold <= 1:
        raise ZedBotError(f"ZEDBOT_THRESHOLD takes a number from 0 to 1, not {given!r}.")
    return threshold


def _number(settings: BaseSettings, name: str, default: float, unit: str) -> float:
    try:
        number = settings.getfloat(name, default)
    except (TypeError, ValueError):
        number = -1
    if not 0 <= number <= _LARGEST_NUMBER:
        raise ZedBotError(f"{name} takes a number of {unit}, not {settings.get(name)!r}.")
    return number
