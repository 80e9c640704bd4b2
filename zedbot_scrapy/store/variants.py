"""Keep products' variants from night to night."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, func, insert, select, update

from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.identity.variants import Variant, pair_variants
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.shop_products import products, variants
from zedbot_scrapy.values.offer import Offer

_UPDATE = update(variants).where(variants.c.id == bindparam("variant"))


class FoundVariants(NamedTuple):
    """The variants that a run found for one product."""

    product_name: str
    variants: Sequence[Variant]


@dataclass(frozen=True, slots=True)
class VariantNight:
    """One variant before and after a run. A side is None where the product did not have it."""

    id: int
    variant: Variant
    before: Offer | None
    after: Offer | None


@dataclass(frozen=True, slots=True)
class _Stored:
    id: int
    variant: Variant
    is_gone: bool


def store_variants(
    connection: Connection, found: Mapping[int, FoundVariants], at: datetime
) -> dict[int, list[VariantNight]]:
    """Store each product's variants, by the product's id. Returns every one that it has or has just lost."""
    stored = _stored_variants(connection, found.keys())
    nights: dict[int, list[VariantNight]] = defaultdict(list)
    added: list[tuple[int, Variant]] = []
    for product_id, tonight in found.items():
        earlier = stored[product_id]
        if not earlier and not tonight.variants:
            continue
        pairs = _pair(tonight, earlier)
        # A whole list that comes back is noted as no change, so its prices must be set against their last ones.
        is_whole_list_back = all(old.is_gone for old in pairs.values())
        for position, variant in enumerate(tonight.variants):
            if position in pairs:
                nights[product_id].append(_kept(pairs[position], variant, has_past=is_whole_list_back))
            else:
                added.append((product_id, variant))
        kept_ids = {old.id for old in pairs.values()}
        for old in earlier:
            if not old.is_gone and old.id not in kept_ids:
                nights[product_id].append(VariantNight(old.id, old.variant, old.variant.offer, None))
    _update(connection, [night for of_product in nights.values() for night in of_product], at)
    if added:
        for variant_id, (product_id, variant) in zip(_insert(connection, added, at), added, strict=True):
            nights[product_id].append(VariantNight(variant_id, variant, None, variant.offer))
    return nights


def listed_variants(connection: Connection, product_ids: Collection[int]) -> dict[int, list[Variant]]:
    stored = _stored_variants(connection, product_ids)
    return {number: [each.variant for each in stored[number] if not each.is_gone] for number in product_ids}


def variant_codes(connection: Connection, product_ids: Collection[int]) -> dict[int, list[str | None]]:
    """Read the codes of every variant that each product has or has had."""
    codes: dict[int, list[str | None]] = defaultdict(list)
    query = select(*variants.c["product_id", "sku", "gtin"]).where(variants.c.product_id.in_(product_ids))
    for row in connection.execute(query.order_by(variants.c.id)):
        codes[row.product_id] += [row.sku, row.gtin]
    return codes


def retire_variants(connection: Connection, product_ids: Collection[int], at: datetime) -> None:
    """End the variants of pages that have become other products."""
    listed = update(variants).where(variants.c.product_id.in_(product_ids), variants.c.gone_at.is_(None))
    connection.execute(listed.values(gone_at=at))


def _stored_variants(connection: Connection, product_ids: Collection[int]) -> dict[int, list[_Stored]]:
    """Leaves out those that went with a product which the page showed earlier."""
    is_of_this_product = variants.c.gone_at.is_(None) | (variants.c.gone_at > products.c.first_seen)
    query = select(variants).join(products).where(variants.c.product_id.in_(product_ids), is_of_this_product)
    stored = defaultdict(list)
    for row in connection.execute(query.order_by(variants.c.id)):
        stored[row.product_id].append(_Stored(row.id, _variant(row), row.gone_at is not None))
    return stored


def _pair(tonight: FoundVariants, earlier: Sequence[_Stored]) -> dict[int, _Stored]:
    """Find the stored variant for each position in tonight's list. One that is gone comes second."""
    pairs: dict[int, _Stored] = {}
    for is_gone in (False, True):
        candidates = [each for each in earlier if each.is_gone is is_gone]
        unpaired = [position for position in range(len(tonight.variants)) if position not in pairs]
        old = [each.variant for each in candidates]
        new = [tonight.variants[position] for position in unpaired]
        for new_position, old_position in pair_variants(old, new, tonight.product_name).items():
            pairs[unpaired[new_position]] = candidates[old_position]
    return pairs


def _kept(old: _Stored, variant: Variant, *, has_past: bool) -> VariantNight:
    if old.is_gone:
        return VariantNight(old.id, variant, old.variant.offer if has_past else None, variant.offer)
    # Most drop-downs speak of a size's stock only while it is sold out, so their silence ends that.
    if not variant.offer.states_stock and old.variant.offer.states_stock and not old.variant.offer.is_sold_out:
        variant = replace(variant, offer=variant.offer.with_stock_of(old.variant.offer))
    return VariantNight(old.id, variant, old.variant.offer, variant.offer)


def _insert(connection: Connection, added: Sequence[tuple[int, Variant]], at: datetime) -> Sequence[int]:
    """Return the new ids in order. Asking the insert itself for them would make SQLite write one row at a time."""
    rows = [_columns(variant) | {"product_id": product_id, "first_seen": at} for product_id, variant in added]
    last_id = connection.scalar(select(func.max(variants.c.id))) or 0
    connection.execute(insert(variants), rows)
    product_ids = {product_id for product_id, _ in added}
    query = select(variants.c.id).where(variants.c.id > last_id, variants.c.product_id.in_(product_ids))
    return connection.scalars(query.order_by(variants.c.id)).all()


def _update(connection: Connection, nights: Sequence[VariantNight], at: datetime) -> None:
    kept = [_columns(night.variant) | {"variant": night.id} for night in nights if night.after is not None]
    lost = [{"gone_at": at, "variant": night.id} for night in nights if night.after is None]
    for rows in (kept, lost):
        if rows:
            connection.execute(_UPDATE, rows)


def _variant(row: Row[Any]) -> Variant:
    return Variant(row.name, row.sku, row.gtin, Offer.from_json(row.offer))


def _columns(variant: Variant) -> dict[str, Any]:
    offer = variant.offer.to_json()
    return {
        "name": _text(variant.name),
        "sku": _text(variant.sku),
        "gtin": _text(variant.gtin),
        "gtin14": padded_gtin(variant.gtin),
        "price": offer.get("price"),
        "regular_price": offer.get("regular_price"),
        "availability": _text(variant.offer.availability),
        "offer": offer,
        "gone_at": None,
    }


def _text(value: str | None) -> str | None:
    return None if value is None else storable(value)
