"""What is kept beside each product, so that a later night can vouch for it without reading its page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from zedbot_scrapy.identity.variants import Variant, pair_variants, variants_of
from zedbot_scrapy.sources.sightings import Appearance, Sighting, shared
from zedbot_scrapy.urls.address import digest
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.values.offer import Offer, OfferSource

_WATCHED_FIELDS = ("price", "regular_price", "currency", "availability")
_APPEARANCES_KEPT = 8
_RULES_LENGTH = 12


@dataclass(frozen=True, slots=True)
class Provenance:
    """How a product's record came about, and how the product looked elsewhere in the shop while it was true."""

    rules: str = ""
    """The wrapper that read it. A record stands in for its page only under that one."""
    identity: Sequence[int] = ()
    """The hashes by which the product is recognised."""
    name: int = 0
    """A hash of its name."""
    offer: Offer = Offer()  # noqa: RUF009
    state: int = 0
    """A hash of its prices and stock, and those of its variants."""
    has_variants: bool = False
    """Its variants or its stores have prices of their own, which one tile cannot show."""
    endpoint_has_all: bool = False
    """The endpoint had its price and each of its variants, at their page's prices."""
    appearances: tuple[Appearance, ...] = ()
    """Those that showed one of its prices, the newest first."""
    ignored: tuple[Appearance, ...] = ()
    """Those that showed none of them, as a teaser with "from €20" may. While they stay so, they say nothing."""
    lastmod: int | None = None
    """A hash of the sitemap's date when its page was read."""
    validators: Mapping[str, str] | None = None
    """The headers that ask whether its page has changed."""
    read_at: str = ""

    @classmethod
    def from_json(cls, values: Mapping[str, Any] | None) -> Self:
        values = values or {}
        return cls(
            rules=shared(values.get("rules", "")),
            identity=values.get("identity", ()),
            name=values.get("name", 0),
            offer=shared(Offer.from_json(values.get("offer", {}))),
            state=values.get("state", 0),
            has_variants=values.get("has_variants", False),
            endpoint_has_all=values.get("endpoint_has_all", False),
            appearances=tuple(map(Appearance.from_json, values.get("appearances", ()))),
            ignored=tuple(map(Appearance.from_json, values.get("ignored", ()))),
            lastmod=values.get("lastmod"),
            validators=values.get("validators"),
            read_at=shared(str(values.get("read_at", ""))),
        )

    def to_json(self) -> dict[str, Any]:
        values = {
            "rules": self.rules,
            "identity": self.identity,
            "name": self.name,
            "offer": self.offer.to_json(),
            "state": self.state,
            "has_variants": self.has_variants,
            "endpoint_has_all": self.endpoint_has_all,
            "appearances": [appearance.to_json() for appearance in self.appearances],
            "ignored": [appearance.to_json() for appearance in self.ignored],
            "lastmod": self.lastmod,
            "validators": self.validators,
            "read_at": self.read_at,
        }
        return {name: value for name, value in values.items() if value}


def rules_of(wrapper_fingerprint: str) -> str:
    return wrapper_fingerprint[:_RULES_LENGTH]


def name_hash(record: Mapping[str, Any]) -> int:
    return digest(record.get("name"))


def provenance_of(record: Mapping[str, Any], sightings: Sequence[Sighting], earlier: Provenance) -> Provenance:
    """What a record and tonight's sightings of its product tell. The caller knows its rules, identity and headers."""
    entries = [record, *variants_of(record)]
    state = digest([_watched(entry) for entry in entries])
    name = name_hash(record)
    offer = Offer.from_json(_watched(record))
    prices = [amount_of(entry.get("price")) for entry in entries] if offer.price else []
    priced = [sighting for sighting in sightings if sighting.source is not OfferSource.SITEMAP]
    true = [sighting for sighting in priced if _is_true(sighting, offer, prices)]
    untrue = [sighting for sighting in priced if not _is_true(sighting, offer, prices)]
    still_true = earlier.appearances if state == earlier.state and name == earlier.name else ()
    from_endpoint = [sighting for sighting in true if sighting.source is OfferSource.ENDPOINT]
    lastmods = [sighting.appearance.wording for sighting in sightings if sighting.source is OfferSource.SITEMAP]
    return Provenance(
        name=name,
        offer=offer,
        state=state,
        has_variants=bool(record.get("variants")) or _has_store_prices(record),
        endpoint_has_all=any(_has_all(sighting, record) for sighting in from_endpoint),
        appearances=_newest([sighting.appearance for sighting in true], still_true),
        ignored=_newest([sighting.appearance for sighting in untrue], earlier.ignored if still_true else ()),
        lastmod=lastmods[0] if lastmods else None,
        read_at=str(record.get("fetched_at") or ""),
    )


def pair_entries(own: Sequence[Mapping[str, Any]], listed: Sequence[Mapping[str, Any]]) -> dict[int, int]:
    """For each position among an endpoint's variants that has one, its position among a record's own."""
    return pair_variants(list(map(_as_variant, own)), list(map(_as_variant, listed)))


def _as_variant(entry: Mapping[str, Any]) -> Variant:
    texts = {name: value for name, value in entry.items() if isinstance(value, str)}
    return Variant(texts.get("name"), texts.get("sku"), texts.get("gtin"), Offer())


def _is_true(sighting: Sighting, page: Offer, prices: Sequence[Decimal | None]) -> bool:
    """A source with no price is true to a page with none, or if both say that the product is sold out."""
    if sighting.shown:
        return any(map(sighting.shows, prices))
    return not prices or (sighting.offer.is_sold_out and page.is_sold_out)


def _watched(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {name: entry[name] for name in _WATCHED_FIELDS if name in entry}


def _newest(tonight: Sequence[Appearance], earlier: Sequence[Appearance]) -> tuple[Appearance, ...]:
    """A tile replaces earlier ones of its structure, so that all products' tiles are compared with the same night."""
    replaced = {(appearance.source, appearance.structure) for appearance in tonight}
    kept = [appearance for appearance in earlier if (appearance.source, appearance.structure) not in replaced]
    return tuple(dict.fromkeys([*tonight, *kept]))[:_APPEARANCES_KEPT]


def _has_all(entry: Sighting, record: Mapping[str, Any]) -> bool:
    if not entry.shows(amount_of(record.get("price"))) or _has_store_prices(record):
        return False
    own = variants_of(record)
    if len(own) == 1 and not entry.variants:  # An endpoint gives a product's only variant as the product.
        return amount_of(own[0].get("price")) in (None, entry.offer.price)
    pairs = pair_entries(own, entry.variants)
    return len(pairs) == len(own) and all(
        amount_of(own[old].get("price")) in (None, amount_of(entry.variants[new].get("price")))
        for new, old in pairs.items()
    )


def _has_store_prices(record: Mapping[str, Any]) -> bool:
    stores = record.get("stores")
    return isinstance(stores, list) and any(isinstance(store, dict) and "price" in store for store in stores)
