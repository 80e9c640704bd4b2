"""The two things that a plan is made from: what earlier nights have left, and what tonight has shown so far."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Self

from zedbot_scrapy.identity.variants import variants_of
from zedbot_scrapy.planning.provenance import Provenance, name_hash
from zedbot_scrapy.sources.sightings import Sighting, shared
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.values.offer import Offer, OfferSource


@dataclass(frozen=True, slots=True)
class KnownProduct:
    """A product of the shop, as a plan needs it."""

    key: str
    page_url: str
    provenance: Provenance | None = None
    """None for a product that only an endpoint has shown so far."""
    must_be_read: bool = False
    """It is on a watch list, the last run missed it, or another wrapper read it."""
    is_matched: bool = False
    """Its price is ranked against one of the user's."""

    @property
    def read_at(self) -> str:
        return self.provenance.read_at if self.provenance else ""


@dataclass(frozen=True, slots=True)
class Known:
    """The shop's products by their keys, and the terms on which they are checked."""

    products: Mapping[str, KnownProduct]
    rotation_nights: int
    """Every page is read within so many nights."""
    trusts_lastmod: bool = False


@dataclass(frozen=True, slots=True)
class PageReading:
    """What a product's own page has said tonight."""

    name: int
    """A hash of it."""
    offer: Offer
    variant_prices: tuple[Decimal, ...] = ()

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> Self:
        offer = Offer.from_json({name: record.get(name) for name in ("price", "currency", "availability")})
        prices = (amount_of(variant.get("price")) for variant in variants_of(record))
        return cls(name_hash(record), shared(offer), tuple(dict.fromkeys(filter(None, prices))))

    @property
    def prices(self) -> tuple[Decimal, ...]:
        """A page and a tile may show different sizes of one product."""
        return (self.offer.price, *self.variant_prices) if self.offer.price else ()


@dataclass(frozen=True, slots=True)
class Disagreement:
    """The evidence on which a source is no longer believed."""

    misses: int
    checked: int
    example_url: str


@dataclass(frozen=True, slots=True)
class Seen:
    """Tonight so far. Products are named by their keys."""

    sightings: Mapping[str, Sequence[Sighting]] = field(default_factory=dict)
    pages: Mapping[str, PageReading] = field(default_factory=dict)
    asked: Collection[str] = ()
    """The products whose pages were asked for, whatever came of it."""
    distrusted: Mapping[OfferSource, Disagreement] = field(default_factory=dict)
    """As tonight's last plan had it. A source does not win its trust back within a night."""
