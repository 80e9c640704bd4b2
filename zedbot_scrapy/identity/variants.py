"""A product's variants, and which of tonight's are the ones that it had before."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.identity.sameness import Description, is_same_thing
from zedbot_scrapy.values.offer import Offer
from zedbot_scrapy.values.quantities import find_quantities
from zedbot_scrapy.vocabulary.folding import fold

_TRAITS = (("name", "sku"), ("gtin",), ("sku",), ("name",))
"""The surest first. Sizes may share a code, and a shop may rename a size or give it a new code."""
_SHARED_TERMS = ("condition", "pack", "payment", "valid_until", "delivery_days")
"""A product's value of these holds for all its variants, unless one of them states its own."""


class OfferKey(NamedTuple):
    """A shop's product, and its variant or 0."""

    product_id: int
    variant_id: int = 0

    def __str__(self) -> str:
        """In a form that no spreadsheet takes for a number or a date."""
        return f"p{self.product_id}" + (f"v{self.variant_id}" if self.variant_id else "")

    @classmethod
    def parse(cls, text: str) -> "OfferKey | None":
        found = re.fullmatch(r"p([0-9]{1,9})(?:v([0-9]{1,9}))?", text.strip().lower())
        return cls(int(found[1]), int(found[2] or 0)) if found else None


@dataclass(frozen=True, slots=True)
class Variant:
    name: str | None
    sku: str | None
    gtin: str | None
    offer: Offer


def variants_of(record: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The entries that have a name or a code to be known by. A project's pipeline may have put anything there."""
    listed = record.get("variants")
    if not isinstance(listed, list):
        return []
    entries = [entry for entry in listed if isinstance(entry, Mapping)]
    return [entry for entry in entries if entry.get("name") or entry.get("sku") or entry.get("gtin")]


def read_variants(record: Mapping[str, Any], product: Offer, fetched_at: datetime) -> list[Variant]:
    """Give each of a record's variants a whole offer, with the terms that the product states for all of them."""
    entries = variants_of(record)
    if not entries:
        return []
    offers = [Offer.from_json(entry) for entry in entries]
    shared = _shared_terms(product, offers)
    return [
        Variant(
            name=_text(entry.get("name")),
            sku=_text(entry.get("sku")),
            gtin=_text(entry.get("gtin")),
            offer=_whole_offer(offer, shared, product, fetched_at),
        )
        for entry, offer in zip(entries, offers, strict=True)
    ]


def pair_variants(old: Sequence[Variant], new: Sequence[Variant], product_name: str = "") -> dict[int, int]:
    """For each position in `new` that has one, its position in `old`."""
    pairs: dict[int, int] = {}
    if not old or not new:
        return pairs
    for traits in _TRAITS:
        earlier = _positions(old, pairs.values(), partial(_mark, traits))
        for mark, positions in _positions(new, pairs.keys(), partial(_mark, traits)).items():
            partners = earlier.get(mark, [])
            if len(positions) != 1 or len(partners) != 1:
                continue
            if _is_same_variant(old[partners[0]], new[positions[0]], product_name):
                pairs[positions[0]] = partners[0]
        if len(pairs) == len(new):
            return pairs
    # Twins that nothing tells apart are known only for as long as they stay as they are.
    twins = _positions(old, pairs.values(), _whole_mark)
    for mark, positions in _positions(new, pairs.keys(), _whole_mark).items():
        pairs.update(zip(positions, twins.get(mark, ()), strict=False))
    return pairs


def is_same_product(
    before: Description, old_variants: Sequence[Variant], after: Description, new_variants: Sequence[Variant]
) -> bool:
    """A page's title and codes may be those of whichever variant it shows, so these tell nothing."""
    if not old_variants and not new_variants:
        return is_same_thing(before, after)
    names = [variant.name for variant in (*old_variants, *new_variants) if variant.name]
    earlier: list[Description | Variant] = [before, *old_variants]
    later: list[Description | Variant] = [after, *new_variants]
    old_gtin, new_gtin = _telling_codes(
        [padded_gtin(each.gtin) for each in earlier],
        [padded_gtin(each.gtin) for each in later],
    )
    old_sku, new_sku = _telling_codes(
        [each.sku for each in earlier],
        [each.sku for each in later],
    )
    old = Description(_without_variants(before.name, names), old_gtin, old_sku, brand=before.brand)
    new = Description(_without_variants(after.name, names), new_gtin, new_sku, brand=after.brand)
    return is_same_thing(old, new)


def offer_name(product: str, variant: str | None, siblings: Sequence[str | None] = ()) -> str:
    """A page's title may name the variant that it shows, which must not become a part of the others' names."""
    if not variant or variant.casefold() == product.casefold():
        return product
    if product.casefold() in variant.casefold():
        return variant
    for sibling in sorted(filter(None, siblings), key=len, reverse=True):
        if sibling.casefold() == product.casefold():
            return variant
        if len(sibling) > 1 and sibling.casefold() in product.casefold():
            rest = re.sub(rf"[\s,/–-]+\(?{re.escape(sibling)}\)?(?![^\s,])", "", product, count=1, flags=re.IGNORECASE)
            if rest != product:
                return f"{rest} - {variant}"
    return f"{product} - {variant}"


def _shared_terms(product: Offer, variants: Sequence[Offer]) -> dict[str, Any]:
    """Collect the fields of a product's offer that hold for each variant which does not state its own."""
    names = ["currency", "tax_included"]
    for name in _SHARED_TERMS:
        if getattr(product, name) is not None and all(getattr(variant, name) is None for variant in variants):
            names.append(name)
    # A product that is sold out is so in every size. One that is in stock need not be.
    if product.is_sold_out and not any(variant.states_stock for variant in variants):
        names += ["availability", "stock", "stock_seen_at", "stock_source"]
    return {name: getattr(product, name) for name in names}


def _whole_offer(own: Offer, shared: Mapping[str, Any], product: Offer, fetched_at: datetime) -> Offer:
    added = {name: value for name, value in shared.items() if getattr(own, name) is None}
    if own.price_seen_at is None:
        added["price_seen_at"] = product.price_seen_at or fetched_at
        added["price_source"] = product.price_source
    if own.states_stock and own.stock_seen_at is None:
        added["stock_seen_at"] = product.stock_seen_at or fetched_at
        added["stock_source"] = product.stock_source
    return replace(own, **added)


def _is_same_variant(old: Variant, new: Variant, product_name: str) -> bool:
    if old.name == new.name and old.offer.pack == new.offer.pack:
        return True
    title = _without_variants(product_name, [old.name or "", new.name or ""])
    before = Description(f"{title} - {old.name or ''}", old.gtin, old.sku, pack=old.offer.pack)
    after = Description(f"{title} - {new.name or ''}", new.gtin, new.sku, pack=new.offer.pack)
    return is_same_thing(before, after)


def _telling_codes(old: Sequence[str | None], new: Sequence[str | None]) -> tuple[str | None, str | None]:
    """A code that both nights have, or else any one of each."""
    for code in old:
        if code and code in new:
            return code, code
    return next(filter(None, old), None), next(filter(None, new), None)


def _without_variants(title: str, variant_names: Sequence[str]) -> str:
    text = fold(title)
    names = [fold(name) for name in variant_names]
    dimensions = {quantity.dimension for name in names for quantity in find_quantities(name)}
    for quantity in find_quantities(text):
        if quantity.dimension in dimensions and quantity.dimension != "size":
            text = text.replace(quantity.text, " ", 1)
    words = [set(re.findall(r"\w+", name)) for name in names]
    # Words that all the variants have are the product's own.
    varying = set[str]().union(*words) - (set.intersection(*words) if words else set())
    return re.sub(r"\w+", lambda word: "" if word[0] in varying else word[0], text)


def _positions(
    variants: Sequence[Variant], taken: Iterable[int], mark_of: Callable[[Variant], Hashable]
) -> dict[Hashable, list[int]]:
    """Group the positions that are not taken by their variants' marks. Those with no mark are left out."""
    skipped = set(taken)
    positions = defaultdict(list)
    for position, variant in enumerate(variants):
        mark = None if position in skipped else mark_of(variant)
        if mark is not None:
            positions[mark].append(position)
    return positions


def _mark(traits: Sequence[str], variant: Variant) -> tuple[str, ...] | None:
    values = [getattr(variant, name) or "" for name in traits]
    mark = tuple("".join(value.casefold().split()) for value in values)
    return mark if any(mark) else None


def _whole_mark(variant: Variant) -> Hashable:
    return _mark(("name", "sku", "gtin"), variant), variant.offer.price, variant.offer.availability


def _text(value: object) -> str | None:
    return None if value is None else str(value)
