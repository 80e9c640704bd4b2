"""The crawled shops' offers as articles, which is how the matcher sees them."""

from collections.abc import Collection, Mapping
from typing import Any

from zedbot_scrapy.identity.variants import OfferKey as OfferKey
from zedbot_scrapy.identity.variants import offer_name as offer_name
from zedbot_scrapy.identity.variants import variants_of
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.listed_offers import OfferRecord, listed_offers, offer_records
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.values.money import amount_of

_DESCRIPTION_START = 300
"""Matching reads no more of a description."""


def read_offers(database: Database, keys: Collection[OfferKey], *, whole: bool = True) -> dict[OfferKey, Article]:
    """Return those that their products still have. Unless `whole`, they lack the links, which take memory."""
    found = offer_records(database, {key.product_id for key in keys})
    return {offer.listed.key: _article(offer, whole=whole) for offer in found if offer.listed.key in keys}


def skus_of(database: Database, shop_id: int) -> dict[OfferKey, str | None]:
    product_ids = {offer.key.product_id for offer in listed_offers(database, shop_id)}
    return {offer.listed.key: _sku(offer) for offer in offer_records(database, product_ids)}


def _article(offer: OfferRecord, *, whole: bool) -> Article:
    listed = offer.listed
    record = offer.record
    variants = variants_of(record)
    is_variant = bool(listed.key.variant_id)
    options = () if is_variant else tuple(filter(None, (_text(variant.get("name")) for variant in variants)))
    description = record.get("description")
    return Article(
        id=str(listed.key),
        name=listed.name,
        brand=_text(record.get("brand")),
        gtin=listed.gtin and listed.gtin.removeprefix("0"),
        mpn=None if is_variant and len(variants) != 1 else _text(record.get("mpn")),
        price=amount_of(offer.price),
        currency=offer.currency,
        url=offer.url if whole else None,
        image=_image(record) if whole else None,
        description=_text(description[:_DESCRIPTION_START]) if isinstance(description, str) else None,
        shop=str(listed.shop_id),
        sku=_sku(offer),
        options=options,
    )


def _image(record: Mapping[str, Any]) -> str | None:
    images = record.get("images")
    first = images[0] if isinstance(images, list) and images else None
    return _text(record.get("main_image") or first)


def _sku(offer: OfferRecord) -> str | None:
    return offer.variant_sku if offer.listed.key.variant_id else _text(offer.record.get("sku"))


def _text(value: object) -> str | None:
    """A project's pipeline may have put anything in a record."""
    return storable(value) if value and isinstance(value, str) else None
