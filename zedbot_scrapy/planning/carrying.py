"""Bring a stored record up to date from a sighting, for a product whose page is not read tonight.

A source updates only the fields that it has. Every price and every stock, a variant's too, says when and where it
was last really seen. `fetched_at` stays, as the time of everything that only the page tells.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from zedbot_scrapy.identity.variants import variants_of
from zedbot_scrapy.planning.comparison import Change, Comparison
from zedbot_scrapy.planning.provenance import pair_entries
from zedbot_scrapy.sources.sightings import Sighting
from zedbot_scrapy.values.offer import Offer, OfferSource

Record = dict[str, Any]
_WHOLE_PAGE = (OfferSource.PAGE, OfferSource.SITEMAP)
"""These say that the page is as it was read, and so speak for all of it."""


def carried_record(stored: Mapping[str, Any], comparison: Comparison) -> Record:
    """Return tonight's record of a product: the stored one, with what its sighting says put over it."""
    sighting = comparison.sighting
    is_changed = comparison.change is Change.OFFER
    origin = _origin_of(stored)
    record = _stamped(stored, origin)
    record = _updated(record, _said_of_product(record, sighting, is_changed=is_changed), sighting, is_changed)
    if isinstance(stored.get("variants"), list):
        record["variants"] = _updated_variants(stored, origin, sighting, is_changed=is_changed)
    return record


def _origin_of(stored: Mapping[str, Any]) -> Offer:
    """When and where all of a record was read at once."""
    read = Offer.from_json({"price_seen_at": stored.get("fetched_at"), "price_source": stored.get("price_source")})
    source = OfferSource.ENDPOINT if read.price_source is OfferSource.ENDPOINT else OfferSource.PAGE
    return Offer(
        price_seen_at=read.price_seen_at, price_source=source, stock_seen_at=read.price_seen_at, stock_source=source
    )


def _stamped(entry: Mapping[str, Any], origin: Offer) -> Record:
    """A part with no time of its own dates from the record's reading, and must not pass for tonight's."""
    stamps = Offer()
    if "price" in entry:
        stamps = replace(stamps, price_seen_at=origin.price_seen_at, price_source=origin.price_source)
    if "availability" in entry or "stock" in entry:
        stamps = replace(stamps, stock_seen_at=origin.stock_seen_at, stock_source=origin.stock_source)
    return {**entry, **{name: value for name, value in stamps.to_json().items() if name not in entry}}


def _said_of_product(record: Record, sighting: Sighting, *, is_changed: bool) -> Offer:
    own = Offer.from_json(record)
    if sighting.source in _WHOLE_PAGE:
        return own
    if is_changed and (sighting.source is OfferSource.ENDPOINT or sighting.offer.price != own.price):
        return sighting.offer
    # "From €20" confirms no price of a product whose page opens on a dearer size.
    price = own.price if sighting.shows(own.price) else None
    return Offer(price=price, regular_price=own.regular_price, availability=sighting.offer.availability)


def _updated_variants(stored: Mapping[str, Any], origin: Offer, sighting: Sighting, *, is_changed: bool) -> list[Any]:
    said = _said_of_variants(stored, sighting)
    variants = []
    for variant in stored["variants"]:
        if isinstance(variant, Mapping):
            offer = said.get(id(variant), Offer())
            variants.append(_updated(_stamped(variant, origin), offer, sighting, is_changed))
        else:
            variants.append(variant)
    return variants


def _said_of_variants(stored: Mapping[str, Any], sighting: Sighting) -> dict[int, Offer]:
    """By each stored variant's `id`. A tile speaks for none, since it does not say whose price it shows."""
    own = variants_of(stored)
    if sighting.source in _WHOLE_PAGE:
        return {id(variant): Offer.from_json(variant) for variant in own}
    if sighting.source is not OfferSource.ENDPOINT:
        return {}
    listed = sighting.variants
    if len(own) == 1 and not listed:
        return {id(own[0]): sighting.offer}
    return {id(own[old]): Offer.from_json(listed[new]) for new, old in pair_entries(own, listed).items()}


def _updated(entry: Record, said: Offer, sighting: Sighting, is_changed: bool) -> Record:
    """An unchanged source only confirms the values on which it agrees with the page."""
    own = Offer.from_json(entry)
    updated = dict(entry)
    if said.price is not None and (is_changed or said.price == own.price):
        if is_changed:
            # A former price belongs to the price beside it, and goes with it.
            updated.pop("regular_price", None)
            updated |= replace(said, availability=None, stock=None).to_json()
        if own.price_source is not None or "price_source" not in entry:  # A wrapper's own field of this name wins.
            updated |= Offer(price_seen_at=sighting.seen_at, price_source=sighting.source).to_json()
    if said.availability is not None and (is_changed or said.availability == own.availability):
        if said.availability != own.availability:
            updated.pop("stock", None)  # The count was of the earlier state.
        stock = Offer(availability=said.availability, stock_seen_at=sighting.seen_at, stock_source=sighting.source)
        updated |= replace(stock, stock=said.stock).to_json()
    return updated
