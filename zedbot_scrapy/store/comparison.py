"""Line up shops' prices for the same product."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import null, or_, select

from zedbot_scrapy.identity.codes import worldwide_gtin
from zedbot_scrapy.store.catalogue import IS_LISTED
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.shop_products import products, variants
from zedbot_scrapy.values.money import amount_of

_GROUPS_AT_ONCE = 300
_PRODUCT_COLUMNS = products.c["id", "shop_id", "name", "url", "currency", "last_seen"]

OfferId = tuple[int, int]
"""A product's id, and its variant's or 0."""


class CodedOffer(NamedTuple):
    id: int
    shop_id: int
    name: str
    url: str
    currency: str | None
    last_seen: datetime
    gtin: str | None
    brand_mpn: str | None
    price: str | None
    availability: str | None
    variant: str | None
    variant_id: int | None


def matching_products(database: Database, shop_ids: Sequence[int]) -> list[list[OfferId]]:
    """The products and variants that two or more shops sell. Different GTINs are never the same product."""
    groups: dict[str, list[tuple[OfferId, int]]] = {}
    gtin_of: dict[str, str | None] = {}
    """By brand and MPN; None where they stand for several."""
    without_gtin: list[tuple[str, OfferId, int]] = []
    of_shops = (products.c.shop_id.in_(shop_ids), IS_LISTED)
    coded_variants = select(variants.c.product_id, variants.c.id, products.c.shop_id, variants.c.gtin14).join(products)
    coded_variants = coded_variants.where(*of_shops, variants.c.gone_at.is_(None), variants.c.gtin14.is_not(None))
    coded = select(*products.c["id", "shop_id", "gtin", "brand_mpn"]).where(
        *of_shops, or_(products.c.gtin.is_not(None), products.c.brand_mpn.is_not(None))
    )
    with database.read() as connection:
        for product_id, variant_id, shop_id, code in connection.execute(coded_variants):
            if gtin := worldwide_gtin(code):
                groups.setdefault(gtin, []).append(((product_id, variant_id), shop_id))
        for product_id, shop_id, code, brand_mpn in connection.execute(coded.execution_options(yield_per=1000)):
            if (gtin := worldwide_gtin(code)) is None:
                without_gtin += [(brand_mpn, (product_id, 0), shop_id)] * bool(brand_mpn)
                continue
            group = groups.setdefault(gtin, [])
            if all(offer[0] != product_id for offer, _ in group):  # A page repeats the code of the size that it shows.
                group.append(((product_id, 0), shop_id))
            if brand_mpn is not None and gtin_of.setdefault(brand_mpn, gtin) != gtin:
                gtin_of[brand_mpn] = None
    for brand_mpn, offer, shop_id in without_gtin:
        groups.setdefault(gtin_of.get(brand_mpn) or brand_mpn, []).append((offer, shop_id))
    shared = (group for group in groups.values() if len({shop_id for _, shop_id in group}) > 1)
    return sorted(sorted(offer for offer, _ in group) for group in shared)


def offers_of(database: Database, groups: Sequence[Sequence[OfferId]]) -> Iterator[list[CodedOffer]]:
    """Each group's offers by currency, the cheapest first."""
    whole = select(*_PRODUCT_COLUMNS, *products.c["gtin", "brand_mpn", "price", "availability"], null(), null())
    sized = select(*_PRODUCT_COLUMNS, variants.c.gtin14, null(), *variants.c["price", "availability", "name", "id"])
    for start in range(0, len(groups), _GROUPS_AT_ONCE):
        chosen = groups[start : start + _GROUPS_AT_ONCE]
        product_ids, variant_ids = zip(*(offer for group in chosen for offer in group), strict=True)
        queries = (
            whole.where(products.c.id.in_(product_ids)),
            sized.join(variants).where(variants.c.id.in_(variant_ids)),
        )
        with database.read() as connection:
            found = [CodedOffer._make(row) for query in queries for row in connection.execute(query)]
        offers = {(each.id, each.variant_id or 0): each._replace(gtin=worldwide_gtin(each.gtin)) for each in found}
        for group in chosen:
            yield sorted((offers[offer] for offer in group), key=_cheapest_first)


def _cheapest_first(offer: CodedOffer) -> tuple[bool, str, Decimal]:
    amount = amount_of(offer.price)
    return amount is None, offer.currency or "", amount or Decimal()
