"""Get a merchant feed's products, in memory that does not grow with the feed."""

import hashlib
import io
import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from random import Random
from typing import IO, Any

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from zedbot_scrapy.run.feed_sample import MOST_PAGES, can_be_sampled
from zedbot_scrapy.run.responses import is_html
from zedbot_scrapy.sources.feeds import MerchantFeed, feed_format
from zedbot_scrapy.sources.feeds.dates import read_moment
from zedbot_scrapy.sources.feeds.formats import FeedFormat
from zedbot_scrapy.sources.feeds.shops import ShopTally
from zedbot_scrapy.sources.unpacking import HEAD_BYTES, open_file
from zedbot_scrapy.store.database import now
from zedbot_scrapy.urls.tokens import masked
from zedbot_scrapy.values import Unreadable
from zedbot_scrapy.wrapper.loading import Wrapper
from zedbot_scrapy.wrapper.rule import Source

Record = dict[str, Any]

_REASONS_TOLD = 3
_SHOPS_TOLD = 5
_REMOTE_NAME = "The feed"


@dataclass(frozen=True, slots=True)
class FeedOrigin:
    """Where a feed came from, and what that tells of its age."""

    name: str
    base_url: str
    modified_at: datetime | None = None
    """The server's Last-Modified."""
    digest: str | None = None
    """The hash of a file on disk, by which a later night knows that it is still the same."""


class SpooledFeed:
    """It reads the whole feed at once, so make it on a thread. A feed that is cut or damaged raises ZedBotError."""

    def __init__(self, stream: IO[bytes], origin: FeedOrigin, wrapper: Wrapper) -> None:
        feed = MerchantFeed(stream, origin.name, base_url=origin.base_url, currency=_stated_currency(wrapper))
        tally = ShopTally(origin.name)
        self.origin = origin
        self._seller: str | None = None
        self._samples: dict[str, _Reservoir] = defaultdict(_Reservoir)
        self._hash_links = Counter[int]()
        self._spool = tempfile.TemporaryFile("w+")  # noqa: SIM115
        try:
            for shop, record in feed.products_by_shop():
                tally.add(shop, record["url"])
                self._add(shop.casefold(), record)
        except BaseException:
            self._spool.close()
            raise
        self.shops = tally.shops(is_sheet=feed.format is FeedFormat.TABLE)
        self.built_at = feed.built_at
        self.skipped = feed.skipped
        self.notes = _notes(feed.blanks)

    def keep_to(self, seller: str | None) -> None:
        """From now on give only this shop's records. None stands for all."""
        if seller is None:
            return
        self._seller = seller.casefold()
        others = [shop.name for shop in self.shops if shop.name.casefold() != self._seller]
        more = ", ..." if len(others) > _SHOPS_TOLD else ""
        if others:
            self.notes.append(
                f"The feed's other shops have runs of their own: {', '.join(others[:_SHOPS_TOLD])}{more}."
            )

    def records(self) -> Iterator[Record]:
        """Return the records. They can be read only once."""
        with self._spool:
            self._spool.seek(0)
            for owner, record in map(json.loads, self._spool):
                if self._seller in (None, owner):
                    yield record

    def sample(self) -> list[Record]:
        """Return a few records whose pages can be compared with them. They are others each day."""
        if not self.shops:
            return []
        return self._samples[self._seller or self.shops[0].name.casefold()].records

    def shares_its_page(self, url: str) -> bool:
        """Whether only what follows `#` tells the link from that of another product."""
        page, _, fragment = url.partition("#")
        return bool(fragment) and self._hash_links[hash(page)] > 1

    def _add(self, shop: str, record: Record) -> None:
        self._spool.write(f"{json.dumps([shop, record])}\n")
        page, _, fragment = record["url"].partition("#")
        if fragment:
            self._hash_links[hash(page)] += 1
        if can_be_sampled(record):
            self._samples[shop].add(record)


class _Reservoir:
    """An even sample of records whose number is not known beforehand."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self._count = 0
        self._random = Random(now().toordinal())

    def add(self, record: Record) -> None:
        self._count += 1
        place = self._random.randrange(self._count)
        if self._count <= MOST_PAGES:
            self.records.insert(place, record)
        elif place < MOST_PAGES:
            self.records[place] = record


def is_feed(response: Response, *, is_expected: bool) -> bool:
    """Tell by the content, since shops serve feeds under any type.

    Where a feed `is_expected`, all but a page counts as one, so that its reader says what is wrong with it.
    """
    if not 200 <= response.status < 300:
        return False
    if is_html(response) and b"<html" in response.body[:HEAD_BYTES].lower():
        return False
    return feed_format(response.body) is not None or (is_expected and not is_html(response))


def read_body(response: Response, wrapper: Wrapper) -> SpooledFeed:
    modified = (response.headers.get("Last-Modified") or b"").decode("latin-1")
    origin = FeedOrigin(_REMOTE_NAME, masked(response.url), _moment(modified))
    return SpooledFeed(io.BytesIO(response.body), origin, wrapper)


def read_file(url: str, wrapper: Wrapper) -> SpooledFeed:
    path = Path(file_uri_to_path(url))
    with open_file(path) as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
        stream.seek(0)
        home = next(iter(wrapper.spec.start_urls), "")
        return SpooledFeed(stream, FeedOrigin(path.name, home, digest=digest), wrapper)


def download(request: Request, settings: BaseSettings, wrapper: Wrapper) -> SpooledFeed | None:
    """Read a body too large for Scrapy, which holds one whole. Return None if it turns out to be no feed.

    The request has been through the middlewares, so robots.txt allows it, and it has their headers and proxy.
    """
    from zedbot_scrapy.run.downloading import streamed  # httpx is slow to import.

    with tempfile.TemporaryFile() as file:
        with streamed(request.url, **_options_like(request, settings)) as chunks:
            head = next(chunks, b"")
            if feed_format(head) is None:
                return None
            file.writelines(chain([head], chunks))
        file.seek(0)
        return SpooledFeed(file, FeedOrigin(_REMOTE_NAME, masked(request.url)), wrapper)


def _options_like(request: Request, settings: BaseSettings) -> dict[str, Any]:
    """Return the options with which httpx asks as Scrapy would."""
    import httpx

    headers = {str(name).lower(): value for name, value in request.headers.to_unicode_dict().items()}
    headers.pop("accept-encoding", None)
    credentials = headers.pop("proxy-authorization", None)
    proxy = None
    if request.meta.get("proxy"):
        proxy = httpx.Proxy(request.meta["proxy"], headers={"proxy-authorization": credentials} if credentials else {})
    return {
        "headers": headers,
        "proxy": proxy,
        "trust_env": False,
        "timeout": settings.getfloat("DOWNLOAD_TIMEOUT"),
        "verify": settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
    }


def _moment(text: str) -> datetime | None:
    with suppress(Unreadable):
        return read_moment(text)
    return None


def _notes(blanks: Counter[tuple[str, str]]) -> list[str]:
    if not blanks:
        return []
    told = [f"{count} ({name}: {why})" for (name, why), count in blanks.most_common(_REASONS_TOLD)]
    return [f"Values in the feed that could not be read: {', '.join(told)}."]


def _stated_currency(wrapper: Wrapper) -> str | None:
    """Return the wrapper's constant currency, which serves a feed that names none, as Heureka's."""
    rules = (rule for layout in wrapper.layouts for rule in layout.children.get("currency", ()))
    return next((rule.argument for rule in rules if rule.source is Source.CONSTANT), None)
