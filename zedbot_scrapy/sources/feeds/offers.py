"""From an entry's texts to a typed offer."""

import html
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from zedbot_scrapy.sources.feeds.entries import Entry
from zedbot_scrapy.sources.feeds.links import read_link
from zedbot_scrapy.sources.feeds.shops import shop_name
from zedbot_scrapy.sources.feeds.terms import TermsReader
from zedbot_scrapy.values import Context, Unreadable, read_value
from zedbot_scrapy.values.catalogue import Sale
from zedbot_scrapy.values.offer import Offer


@dataclass(slots=True, kw_only=True)
class FeedOffer:
    """One entry of a feed: a product or one of its variants, and the terms on which it is sold."""

    line: int
    shop: str
    name: str
    url: str | None
    sku: str | None
    gtin: str | None
    mpn: str | None
    brand: str | None
    description: str | None
    category: str | None
    images: list[str]
    group: str
    options: Mapping[str, str]
    """Colour, size and the like."""
    offer: Offer
    """The terms at the moment of reading."""
    list_price: Decimal | None
    """The price outside `sale`."""
    sale: Sale | None
    """A sale that the feed announces, whether or not it is on."""
    cost: Decimal | None

    def to_record(self) -> dict[str, Any]:
        """Return the fields of the product schema that it states."""
        names = {"url": self.url, "name": self.name}
        details = {
            "sku": self.sku,
            "gtin": self.gtin,
            "mpn": self.mpn,
            "brand": self.brand,
            "description": self.description,
            "main_image": self.images[0] if self.images else None,
            "images": self.images,
        }
        return _stated(names) | self.offer.to_json() | _stated(details)

    def to_variant(self) -> dict[str, Any]:
        codes = {"sku": self.sku, "gtin": self.gtin, "mpn": self.mpn}
        return {"name": self.name} | self.offer.to_json() | _stated(codes)


class OfferReader:
    """Reads the entries of one feed, and counts the values that cannot be read by field and reason."""

    def __init__(self, base_url: str, currency: str | None, decimal_mark: str | None, now: datetime) -> None:
        self.blanks = Counter[tuple[str, str]]()
        self._context = Context(base_url, machine=True)
        self._terms = TermsReader(self.blanks, currency, decimal_mark, now)

    def link(self, entry: Entry) -> str | None:
        try:
            return read_link(entry.url, self._context) if entry.url else None
        except Unreadable as reason:
            self.blanks["url", str(reason)] += 1
            return None

    def read(self, entry: Entry, url: str | None) -> FeedOffer:
        """`url` is what `link` gave for the entry."""
        terms = self._terms.read(entry)
        images = (self._value("images", "url", image) for image in entry.images)
        return FeedOffer(
            line=entry.line,
            shop=shop_name(entry.shop, url),
            # Names are often escaped twice, or once inside CDATA.
            name=self._value("name", "text", html.unescape(entry.name)) or "",
            url=url,
            sku=self._value("sku", "text", entry.sku),
            gtin=self._value("gtin", "gtin", entry.gtin),
            mpn=self._value("mpn", "text", entry.mpn),
            brand=self._value("brand", "text", html.unescape(entry.brand)),
            description=self._value("description", "text", entry.description),
            category=html.unescape(entry.category) or None,
            images=list(dict.fromkeys(filter(None, images))),
            group=entry.group,
            options=entry.options,
            offer=terms.offer,
            list_price=terms.list_price,
            sale=terms.sale,
            cost=terms.cost,
        )

    def _value(self, field: str, leaf_type: str, text: str) -> str | None:
        if not text:
            return None
        try:
            return str(read_value(leaf_type, text, self._context))
        except Unreadable as reason:
            self.blanks[field, str(reason)] += 1
            return None


def _stated(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}
