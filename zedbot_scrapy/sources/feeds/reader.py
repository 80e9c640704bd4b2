"""Tell a feed's format, and read it in one pass."""

import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import IO, Any
from urllib.parse import quote

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.feeds import table, xml
from zedbot_scrapy.sources.feeds.dates import in_utc, read_moment
from zedbot_scrapy.sources.feeds.entries import Entry
from zedbot_scrapy.sources.feeds.formats import FeedFormat
from zedbot_scrapy.sources.feeds.groups import grouped, product_record
from zedbot_scrapy.sources.feeds.offers import FeedOffer, OfferReader
from zedbot_scrapy.sources.feeds.shops import shop_name
from zedbot_scrapy.sources.sheets import Row
from zedbot_scrapy.sources.unpacking import GZIP_MAGIC, HEAD_BYTES, unpacked
from zedbot_scrapy.values import Unreadable

_KNOWN_FORMATS = "Google Merchant, Heureka, YML, Ceneo, Idealo or Awin"


def feed_format(head: bytes) -> FeedFormat | None:
    """Tell the format from a body's first HEAD_BYTES. None if it is no feed."""
    head = _unzipped(head[:HEAD_BYTES])
    if xml.is_xml(head):
        return xml.format_of(head)
    return FeedFormat.TABLE if table.has_header(head) else None


def is_xml_feed(head: bytes) -> bool:
    head = _unzipped(head[:HEAD_BYTES])
    return xml.is_xml(head) and xml.format_of(head) is not None


class MerchantFeed:
    """One pass over a feed. A feed that is cut, damaged or past a limit raises ZedBotError before any product.

    `stream` must be seekable. `currency` serves prices that name none, as Heureka's. `encoding` is a table's, since
    XML states its own. `decimal_mark` settles amounts such as `1.299`. `now` decides which sales are on.
    """

    def __init__(
        self,
        stream: IO[bytes],
        name: str,
        *,
        base_url: str = "",
        currency: str | None = None,
        encoding: str = "utf-8",
        decimal_mark: str | None = None,
        now: datetime | None = None,
    ) -> None:
        self._stream = stream
        self._name = name
        self._encoding = encoding
        self._reader = OfferReader(base_url, currency, decimal_mark, in_utc(now or datetime.now(UTC)))
        self.entries = 0
        """The entries read so far, those that were left out included."""
        self.skipped = Counter[str]()
        """The entries that were left out, by reason."""
        self.blanks = self._reader.blanks
        """The values that could not be read, by field and reason."""
        self.built_at: datetime | None = None
        """When the feed says that it was built, in UTC. It is final once all is read."""
        self.format = self._read_head()

    def offers(self) -> Iterator[FeedOffer]:
        """Return every named offer on its own, with or without a link."""
        offers = (self._reader.read(entry, self._reader.link(entry)) for entry in self._named_entries())
        return (offer for group in grouped(offers) for offer in group)

    def products(self) -> Iterator[dict[str, Any]]:
        """Return the records in the feed's order. A group's or a page's offers are variants."""
        return (record for _, record in self.products_by_shop())

    def products_by_shop(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Return each record with the name of its shop."""
        return ((group[0].shop, product_record(group)) for group in grouped(self._placed_offers()))

    def _read_head(self) -> FeedFormat:
        head = unpacked(self._stream, self._name).peek()
        self._stream.seek(0)
        if not head.strip():
            raise ZedBotError(f"{self._name}: it is empty.")
        if not xml.is_xml(head):
            return FeedFormat.TABLE
        found = xml.format_of(head)
        if found is None:
            kind = "a web page" if b"<html" in head.lower() else "XML"
            raise ZedBotError(f"{self._name}: this is {kind}, but no {_KNOWN_FORMATS} feed.")
        self._note_date(xml.stated_date(head))
        return found

    def _placed_offers(self) -> Iterator[FeedOffer]:
        for entry in self._named_entries():
            url = self._reader.link(entry)
            if url is None and not shop_name(entry.shop, url):
                self.skipped["no url"] += 1
                continue
            self._note_date(entry.updated_at)
            offer = self._reader.read(entry, url)
            offer.url = url or _stand_in_link(offer)
            yield offer

    def _named_entries(self) -> Iterator[Entry]:
        if self.format is FeedFormat.TABLE:
            entries = table.entries(self._stream, self._name, self._encoding, self._skip_slipped)
        else:
            entries = xml.entries(unpacked(self._stream, self._name), self._name, self.format)
        for entry in entries:
            self.entries += 1
            if entry.name.strip():
                yield entry
            else:
                self.skipped["no name"] += 1

    def _skip_slipped(self, row: Row) -> None:
        self.entries += 1
        self.skipped["more cells than columns"] += 1

    def _note_date(self, text: str) -> None:
        try:
            moment = read_moment(text) if text else None
        except Unreadable as reason:
            self.blanks["date", str(reason)] += 1
            return
        if moment is not None and (self.built_at is None or moment > self.built_at):
            self.built_at = moment


def _stand_in_link(offer: FeedOffer) -> str:
    """A record is known by its address, so an offer that has none gets one that leads nowhere."""
    code = offer.sku or offer.gtin or offer.name
    return f"file:///{quote(offer.shop.casefold(), safe='')}/{quote(code, safe='')}"


def _unzipped(head: bytes) -> bytes:
    if head.startswith(GZIP_MAGIC):
        with suppress(zlib.error):
            return zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
    return head
