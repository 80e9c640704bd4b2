"""The crawled shops' products as offers: one for each variant, or one for the product."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, select

from zedbot_scrapy.identity.variants import OfferKey as OfferKey
from zedbot_scrapy.identity.variants import offer_name as offer_name
from zedbot_scrapy.identity.variants import variants_of
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.store.catalogue import IS_LISTED
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import BATCH, in_batches, storable
from zedbot_scrapy.store.tables.shop_products import products, variants
from zedbot_scrapy.urls.address import digest
from zedbot_scrapy.values.money import amount_of

_PRODUCTS = select(*products.c["id", "shop_id", "name", "gtin", "brand_mpn"])
_DESCRIPTION_START = 300
"""All that matching reads."""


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


def listed_offers(database: Database, shop_id: int) -> Iterator[ListedOffer]:
    for batch in in_batches(database, _PRODUCTS.where(products.c.shop_id == shop_id, IS_LISTED), products.c.id):
        yield from (offer for offer, _, _ in _offers(database, batch))


def read_offers(database: Database, keys: Collection[OfferKey], *, whole: bool = True) -> dict[OfferKey, Article]:
    """Those that their products still have. Unless `whole`, they lack the links, which matching does not read."""
    ids, found = sorted({key.product_id for key in keys}), {}
    query = _PRODUCTS.add_columns(*products.c["url", "price", "currency", "data"])
    for start in range(0, len(ids), BATCH):
        with database.read() as connection:
            batch = connection.execute(query.where(products.c.id.in_(ids[start : start + BATCH]))).all()
        for offer, product, variant in _offers(database, batch):
            if offer.key in keys:
                found[offer.key] = _article(offer, product, variant, whole)
    return found


def skus_of(database: Database, shop_id: int) -> dict[OfferKey, str | None]:
    query = _PRODUCTS.add_columns(products.c.data).where(products.c.shop_id == shop_id, IS_LISTED)
    return {
        offer.key: _sku(product, variant)
        for batch in in_batches(database, query, products.c.id)
        for offer, product, variant in _offers(database, batch)
    }


def _offers(database: Database, batch: Sequence[Row[Any]]) -> Iterator[tuple[ListedOffer, Row[Any], Row[Any] | None]]:
    """Variants that have neither a price nor a barcode add nothing to what their product says."""
    of_product = defaultdict(list)
    query = select(variants).where(variants.c.product_id.in_([row.id for row in batch]), variants.c.gone_at.is_(None))
    with database.read() as connection:
        for variant in connection.execute(query.order_by(variants.c.id)):
            of_product[variant.product_id].append(variant)
    for product in batch:
        product_id, shop_id, name, gtin, brand_mpn = list(product)[:5]
        own = of_product.get(product_id, ())
        if not any(variant.price or variant.gtin14 for variant in own):
            yield ListedOffer(OfferKey(product_id), shop_id, name, gtin, brand_mpn), product, None
            continue
        if len(own) > 1:  # The page's codes are those of whichever variant it shows.
            gtin = brand_mpn = None
        siblings = [variant.name for variant in own]
        for variant in own:
            key, full_name = OfferKey(product_id, variant.id), offer_name(name, variant.name, siblings)
            yield ListedOffer(key, shop_id, full_name, variant.gtin14 or gtin, brand_mpn), product, variant


def _article(offer: ListedOffer, product: Row[Any], variant: Row[Any] | None, whole: bool) -> Article:
    record = product.data
    images = record.get("images")
    image = record.get("main_image") or (images[0] if isinstance(images, list) and images else None)
    return Article(
        str(offer.key),
        offer.name,
        brand=_text(record.get("brand")),
        gtin=offer.gtin and offer.gtin.removeprefix("0"),
        mpn=_text(record.get("mpn")) if variant is None or len(variants_of(record)) == 1 else None,
        price=amount_of((variant or product).price),
        currency=product.currency,
        url=product.url if whole else None,
        image=_text(image) if whole else None,
        description=(_text(record.get("description")) or "")[:_DESCRIPTION_START] or None,
        shop=str(offer.shop_id),
        sku=_sku(product, variant),
        options=() if variant else tuple(filter(None, (_text(each.get("name")) for each in variants_of(record)))),
    )


def _sku(product: Row[Any], variant: Row[Any] | None) -> str | None:
    return _text(variant.sku if variant else product.data.get("sku"))


def _text(value: object) -> str | None:
    """A project's pipeline may have put anything in a record."""
    return storable(value) if isinstance(value, str) else None
