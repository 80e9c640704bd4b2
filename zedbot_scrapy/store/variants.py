"""Keep products' variants from night to night, and tell how they changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, insert, select, update

from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.identity.variants import VARIANT_FIELDS, Variant, pair_variants
from zedbot_scrapy.store.history import VARIANT_OFFER_FIELDS, Kind
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.shop_products import variants
from zedbot_scrapy.values.money import amount_of

_UPDATE = update(variants).where(variants.c.id == bindparam("variant"))


@dataclass(frozen=True, slots=True)
class VariantNight:
    """One variant before and after a run. A side is empty where the product did not have it."""

    id: int
    before: Variant
    after: Variant
    is_news: bool = True
    """False where its coming or going may only be a change in how the page is read."""

    def changes(self) -> Iterator[Kind]:
        """A size that comes or goes is a change of stock: a reader must not take it for a new or a gone product."""
        if not self.before or not self.after:
            yield from [Kind.STOCK] * self.is_news
            return
        if self.is_repriced:
            yield Kind.PRICE
        if self.before["availability"] and self.after["availability"] != self.before["availability"]:
            yield Kind.STOCK

    @property
    def is_repriced(self) -> bool:
        old, new = amount_of(self.before.get("price")), amount_of(self.after.get("price"))
        return old is not None and new is not None and old != new

    def to_json(self) -> dict[str, Any]:
        named = self.after or self.before
        offers = {
            f"{prefix}{name}": side.get(name)
            for prefix, side in (("", self.after), ("old_", self.before))
            for name in VARIANT_OFFER_FIELDS
        }
        return {"id": self.id, "name": named["name"], "sku": named["sku"], "gtin": named["gtin"], **offers}


def store_variants(
    connection: Connection, tonight: Mapping[int, Sequence[Variant]], at: datetime
) -> dict[int, list[VariantNight]]:
    """Take each product's variants, by the product's id. Returns every one that it has or has just lost."""
    stored = defaultdict(list)
    for each in connection.execute(select(variants).where(variants.c.product_id.in_(tonight)).order_by(variants.c.id)):
        stored[each.product_id].append(each._asdict())
    nights: dict[int, list[VariantNight]] = defaultdict(list)
    edits, additions = [], []
    for product_id, listed in tonight.items():
        old, new = stored[product_id], [_columns(each, at) for each in listed]
        pairs = pair_variants(old, new)
        # The first release read variants in another way, and gave them no time.
        is_news = any(old[position]["first_seen"] and not old[position]["gone_at"] for position in pairs.values())
        for position, columns in enumerate(new):
            if position not in pairs:
                additions.append((columns | {"product_id": product_id}, is_news))
                continue
            row = old[pairs[position]]
            columns |= {
                "first_seen": row["first_seen"] or at,
                "availability": columns["availability"] or row["availability"],
            }
            nights[product_id].append(VariantNight(row["id"], {} if row["gone_at"] else row, columns, is_news))
            edits += [columns | {"variant": row["id"]}] * (not columns.items() <= row.items())
        for position in set(range(len(old))).difference(pairs.values()):
            if (row := old[position])["gone_at"] is None:
                nights[product_id].append(VariantNight(row["id"], row, {}, is_news))
                edits.append({name: row[name] for name in _columns({}, at)} | {"gone_at": at, "variant": row["id"]})
    if edits:
        connection.execute(_UPDATE, edits)
    if additions:
        numbered = insert(variants).returning(variants.c.id, sort_by_parameter_order=True)
        ids = connection.scalars(numbered, [columns for columns, _ in additions]).all()
        for variant_id, (columns, is_news) in zip(ids, additions, strict=True):
            nights[columns["product_id"]].append(VariantNight(variant_id, {}, columns, is_news))
    return nights


def shows_another_variant(old_price: Any, new_price: Any, nights: Sequence[VariantNight]) -> bool:
    """Whether a page's price moved only because it shows another size, as when the first has sold out."""
    old, new = amount_of(old_price), amount_of(new_price)
    kept = [night for night in nights if not night.is_repriced]
    was_one = any(night.before and amount_of(night.before["price"]) == old for night in kept)
    is_one = any(night.after and amount_of(night.after["price"]) == new for night in nights)
    return old is not None and new is not None and was_one and is_one and any(n.before and n.after for n in nights)


def _columns(variant: Variant, at: datetime) -> dict[str, Any]:
    texts = {name: None if variant.get(name) is None else storable(str(variant[name])) for name in VARIANT_FIELDS}
    return texts | {"gtin14": padded_gtin(variant.get("gtin")), "first_seen": at, "gone_at": None}
