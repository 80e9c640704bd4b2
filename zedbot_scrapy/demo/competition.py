"""A second demo shop, and the catalogue of a user who competes with both."""

import random
from dataclasses import replace
from decimal import Decimal

from zedbot_scrapy.demo.products import Product, make_product
from zedbot_scrapy.values.catalogue import CatalogueEntry
from zedbot_scrapy.values.pricing_rule import Aim, Guards, PricingRule
from zedbot_scrapy.values.shop_terms import Terms

MY_TERMS = Terms(tax=Decimal(19))
MY_RULE = PricingRule(Aim.CHEAPEST, percent=Decimal(-1), guards=Guards(min_margin=Decimal(15), ending=Decimal("0.90")))


def rival_products(size: int = 12) -> dict[int, Product]:
    """The same goods at other prices. It words its names in its own way, and shows a barcode on half of them."""
    return {number: _rival(make_product(number)) for number in range(1, size + 1)}


def my_catalogue(size: int = 8) -> list[CatalogueEntry]:
    return [_mine(make_product(number)) for number in range(1, size + 1)]


def _rival(product: Product) -> Product:
    return replace(
        product,
        name=f"{product.brand} {product.name}",
        price=_near(product, "rival"),
        regular_price=None,
        stock=0 if product.number % 5 == 0 else 12,
        shows_gtin=product.number % 2 == 1,
    )


def _mine(product: Product) -> CatalogueEntry:
    return CatalogueEntry(
        id=f"A-{product.number}",
        name=product.name,
        brand=product.brand,
        gtin=product.gtin,
        price=_near(product, "mine"),
        cost=round(product.price * Decimal("0.65"), 2),
        currency="EUR",
    )


def _near(product: Product, seller: str) -> Decimal:
    factor = random.Random(f"{seller} {product.number}").uniform(0.88, 1.1)
    return round(float(product.price) * factor) - Decimal("0.10")
