"""The shops that the manager is asked to crawl, and how far each has come."""

import os
import re
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from scrapy.settings import BaseSettings

from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.run.job import Job, make_job
from zedbot_scrapy.store.progress import Progress
from zedbot_scrapy.store.shops import ShopKey
from zedbot_scrapy.urls.resolving import site_of
from zedbot_scrapy.urls.tokens import masked
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.secrets import revealed


class Stage(StrEnum):
    WAITING = "waiting"
    CRAWLING = "crawling"
    SOUND = "ok"
    UNFINISHED = "unfinished"
    """Nothing is amiss, but it was paused with nothing to show, or another process is crawling the shop."""
    TROUBLED = "trouble"

    @property
    def has_ended(self) -> bool:
        return self not in (Stage.WAITING, Stage.CRAWLING)


@dataclass(eq=False, slots=True)
class ShopCrawl:
    """One shop's crawl, which the manager changes as it goes on."""

    name: str
    arguments: dict[str, str] = field(default_factory=dict)
    """The spider's arguments."""
    host: str = ""
    fingerprint: str = ""
    ticket: str = field(default_factory=lambda: uuid.uuid4().hex)
    stage: Stage = Stage.WAITING
    attempts: int = 0
    place: str = ""
    log: str = ""
    progress: Progress | None = None
    message: str = ""
    problem: Problem | None = None
    start: str = ""
    """The address that it starts at, masked."""
    is_feed: bool = False
    """It is known or expected to read a feed with no wrapper, so that its offers decide which shop it is."""
    is_further: bool = False
    """Another shop's crawl has found it in the same feed."""
    alias: str = ""
    """Its label in the database, where the wrapper may serve other shops too."""
    key: ShopKey | None = None
    """What the database needs to add the shop, should its first crawl not start."""

    wrapper: Wrapper | None = None

    @property
    def label(self) -> str:
        return self.alias or self.name

    @property
    def hosts(self) -> set[str]:
        """Its own host and that of its feed."""
        return {self.host, site_of(self.start) or self.start or self.host}

    @property
    def has_feed_elsewhere(self) -> bool:
        return self.is_feed and site_of(self.start) != self.host

    @property
    def file_name(self) -> str:
        return re.sub(r"[^\w.-]", "_", self.label)[:100]

    def end(self, message: str, *, is_sound: bool = False) -> None:
        self.stage = Stage.SOUND if is_sound else Stage.TROUBLED
        self.message = message

    def leave_unfinished(self, message: str) -> None:
        self.stage = Stage.UNFINISHED
        self.message = message

    def fail(self, problem: Problem) -> None:
        self.problem = problem
        self.end(str(problem))


def check_secrets(shops: Iterable[ShopCrawl]) -> None:
    """Fail each shop whose wrapper needs a secret that this machine lacks."""
    for shop in shops:
        if shop.wrapper is None or shop.stage is not Stage.WAITING:
            continue
        spec = shop.wrapper.spec
        try:
            for values in (spec.headers, spec.cookies, spec.settings.given):
                revealed(values, shop.wrapper)
        except ZedBotError as error:
            shop.fail(error.problem)


def named_shops(references: Iterable[str], arguments: Mapping[str, str], settings: BaseSettings) -> list[ShopCrawl]:
    """Return a shop for each wrapper or address. One that cannot be crawled is in trouble from the start."""
    shops: dict[tuple[str, str], ShopCrawl] = {}
    for reference in dict.fromkeys(references):
        own = {**arguments, "url" if _is_start(reference) else "site": reference}
        try:
            shop = _shop(make_job(settings, **own), own)
        except ZedBotError as error:
            shop = ShopCrawl(masked(reference) if "://" in reference else Path(reference).name.removesuffix(".json"))
            shop.fail(error.problem)
        place = shop.start if shop.is_feed else shop.host
        if shops.setdefault((shop.name, place), shop).fingerprint != shop.fingerprint:
            raise ZedBotError(
                f"{masked(reference)} is a second way to crawl the shop {shop.name}. Give each shop once."
            )
    return list(shops.values())


def _is_start(reference: str) -> bool:
    """Whether it is an address or a feed's file, and not a wrapper."""
    if "://" in reference:
        return True
    if active_configuration().guarded:
        return False  # A server's user could name a wrapper after one of its files.
    return Path(reference).suffix.lower() not in ("", ".json") and os.path.isfile(reference)  # noqa: PTH113


def _shop(job: Job, arguments: dict[str, str]) -> ShopCrawl:
    return ShopCrawl(
        job.wrapper.name,
        arguments,
        job.host,
        job.plan.fingerprint,
        key=job.shop,
        wrapper=job.wrapper,
        start=job.start_urls[0],
        is_feed=job.expects_feed and not job.has_wrapper,
    )
