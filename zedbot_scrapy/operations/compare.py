"""Line up shops' prices for the same products. It needs no catalogue of the user's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import chain

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.identity.codes import brand_mpn, worldwide_gtin
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.matching.across_shops import shared_products
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.offers import StoredOffer, stored_offers
from zedbot_scrapy.store.overview import Shop, find_shops
from zedbot_scrapy.store.rows import batches


@dataclass(frozen=True, slots=True)
class ShopPrice:
    """One shop's offer of a product."""

    shop: str
    host: str
    shop_label: str
    product_id: int
    name: str
    variant: str | None
    price: Decimal | None
    currency: str | None
    availability: str | None
    url: str
    seen_at: datetime


@dataclass(frozen=True, slots=True)
class SharedProduct:
    """A product that several shops sell."""

    name: str
    gtin: str | None
    part_number: str | None
    """The brand and the MPN, where some of the offers are matched by those."""
    offers: list[ShopPrice]
    """They are ordered by currency, the cheapest first."""


@dataclass(frozen=True, slots=True)
class ShopComparison:
    shops: int
    total: int
    products: Iterator[SharedProduct]


def compare_shops(
    workspace: Workspace, names: Sequence[str] = (), dataset: str | None = None, limit: int | None = None
) -> ShopComparison:
    database = workspace.database
    shops = {shop.id: shop for shop in find_shops(database, names, dataset)}
    if len(shops) < 2:
        raise ZedBotError("A comparison needs at least two shops.", code="too-few-shops")
    groups = shared_products(database, shops)
    return ShopComparison(len(shops), len(groups), _products(database, groups[:limit], shops))


def _products(
    database: Database, groups: Sequence[Sequence[OfferKey]], shops: Mapping[int, Shop]
) -> Iterator[SharedProduct]:
    for batch in batches(groups):
        stored = stored_offers(database, list(chain.from_iterable(batch)))
        for group in batch:
            offers = sorted((stored[key] for key in group if key in stored), key=_cheapest_first)
            if offers:
                yield _product(offers, shops)


def _product(offers: Sequence[StoredOffer], shops: Mapping[int, Shop]) -> SharedProduct:
    barcodes = [worldwide_gtin(offer.gtin) for offer in offers]
    # A barcode is stored with 14 digits so that every length matches, and is shown with the usual 13.
    gtin = next((code.removeprefix("0") for code in barcodes if code), None)
    uncoded = next((offer for offer in offers if worldwide_gtin(offer.gtin) is None), None)
    return SharedProduct(
        name=offers[0].product_name,
        gtin=gtin,
        part_number=brand_mpn(uncoded.brand, uncoded.mpn) if uncoded else None,
        offers=[_price(offer, shops[offer.shop_id]) for offer in offers],
    )


def _price(stored: StoredOffer, shop: Shop) -> ShopPrice:
    return ShopPrice(
        shop=shop.name,
        host=shop.host,
        shop_label=shop.label,
        product_id=stored.key.product_id,
        name=stored.product_name,
        variant=stored.variant_name,
        price=stored.offer.price,
        currency=stored.offer.currency,
        availability=stored.offer.availability,
        url=stored.url,
        seen_at=stored.offer.price_seen_at or stored.last_seen,
    )


def _cheapest_first(stored: StoredOffer) -> tuple[bool, str, Decimal]:
    offer = stored.offer
    return offer.price is None, offer.currency or "", offer.price or Decimal()
