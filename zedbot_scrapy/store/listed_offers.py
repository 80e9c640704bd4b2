"""Read the shops' products as the offers that are matched: one for each variant, or one for the product."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, select

from zedbot_scrapy.identity.variants import OfferKey, offer_name
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import batches, in_batches
from zedbot_scrapy.store.tables.shop_products import products, variants
from zedbot_scrapy.urls.address import digest

_PRODUCTS = select(*products.c["id", "shop_id", "name", "gtin", "brand_mpn"])
_VARIANTS = select(*variants.c["id", "product_id", "name", "price", "sku", "gtin14"])


class ListedOffer(NamedTuple):
    """What can be read of an offer without parsing its record."""

    key: OfferKey
    shop_id: int
    name: str
    gtin: str | None
    brand_mpn: str | None

    @property
    def fingerprint(self) -> int:
        return digest(self.name, self.gtin, self.brand_mpn)


class OfferRecord(NamedTuple):
    """An offer with its product's record."""

    listed: ListedOffer
    url: str
    price: str | None
    currency: str | None
    variant_sku: str | None
    record: dict[str, Any]


def listed_offers(database: Database, shop_id: int) -> Iterator[ListedOffer]:
    query = _PRODUCTS.where(products.c.shop_id == shop_id, products.c.gone_at.is_(None))
    for batch in in_batches(database, query, products.c.id):
        of_product = _priced_variants(database, batch)
        for product in batch:
            yield from _offers(product, of_product.get(product.id, ()))


def offer_records(database: Database, product_ids: Collection[int]) -> Iterator[OfferRecord]:
    """Yield the offers that these products have, or had when they were last seen."""
    query = _PRODUCTS.add_columns(*products.c["url", "price", "currency", "data"]).order_by(products.c.id)
    for ids in batches(sorted(product_ids)):
        with database.read() as connection:
            batch = connection.execute(query.where(products.c.id.in_(ids))).all()
        of_product = _priced_variants(database, batch)
        for product in batch:
            own = of_product.get(product.id, ())
            offers = _offers(product, own)
            if not own:
                yield OfferRecord(offers[0], product.url, product.price, product.currency, None, product.data)
            for offer, variant in zip(offers, own, strict=False):
                yield OfferRecord(offer, product.url, variant.price, product.currency, variant.sku, product.data)


def _priced_variants(database: Database, batch: Sequence[Row[Any]]) -> dict[int, list[Row[Any]]]:
    """Variants of which none has a price or a barcode add nothing to what their product says."""
    query = _VARIANTS.where(variants.c.product_id.in_([row.id for row in batch]), variants.c.gone_at.is_(None))
    of_product = defaultdict(list)
    with database.read() as connection:
        for variant in connection.execute(query.order_by(variants.c.id)):
            of_product[variant.product_id].append(variant)
    return {number: own for number, own in of_product.items() if any(each.price or each.gtin14 for each in own)}


def _offers(product: Row[Any], own: Sequence[Row[Any]]) -> list[ListedOffer]:
    if not own:
        return [ListedOffer(OfferKey(product.id), product.shop_id, product.name, product.gtin, product.brand_mpn)]
    # The page's codes are those of whichever variant it shows.
    is_only_one = len(own) == 1
    siblings = [variant.name for variant in own]
    return [
        ListedOffer(
            key=OfferKey(product.id, variant.id),
            shop_id=product.shop_id,
            name=offer_name(product.name, variant.name, siblings),
            gtin=variant.gtin14 or (product.gtin if is_only_one else None),
            brand_mpn=product.brand_mpn if is_only_one else None,
        )
        for variant in own
    ]
