"""Shopify's `products.json`. It names no currency, ends with an empty page, and fails past 25,000 products."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from zedbot_scrapy import limits
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.endpoints.paged import Endpoint, Record, next_page
from zedbot_scrapy.sources.endpoints.values import Variant, condition_among, priced_offer, product_record, read_text
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values.availability import IN_STOCK, OUT_OF_STOCK
from zedbot_scrapy.values.offer import Payment

_SIGNS = ("cdn.shopify.com", "/cdn/shop/", "Shopify.shop", "Shopify.theme")
_STATED_ROOT = re.compile(r"""Shopify\.routes\.root\s*=\s*["'](/(?:[\w-]+/)?)["']""")
_EXCHANGE_RATE = re.compile(r'Shopify\.currency\s*=\s*\{[^}]{0,100}"rate"\s*:\s*"?(\d+(?:\.\d+)?)')
_AVAILABILITY = {True: IN_STOCK, False: OUT_OF_STOCK}


class ShopifyEndpoint(Endpoint):
    PATH = "products.json?limit=250&page=1"

    @classmethod
    def url_for(cls, home: Page) -> str | None:
        """Shopify's docs do not say whose prices the file has under a market's path, such as `/en-gb/`.

        Where the market has another currency, any sampled page shows it. Where it has the shop's own, only a few
        products may have a price of their own, which a sample would miss, so the file is not read.
        """
        root = _root(home)
        if root is None:
            return None
        is_market = "-" in root
        if is_market and not _converts_prices(home):
            return None
        return urljoin(home.url, f"{root}{cls.PATH}")

    def _take(self, url: str, document: Any) -> str | None:
        has_news = self._keep([_record(url, product) for product in document["products"]])
        return next_page(url) if has_news else None


def all_products_url(home: Page) -> str | None:
    """Return the listing that every Shopify shop has, or None for a shop on another platform."""
    root = _root(home)
    return urljoin(home.url, f"{root}collections/all") if root else None


def _root(home: Page) -> str | None:
    """Return the path under which the page's language and market lie, or None if the shop is not Shopify's."""
    if not any(sign in home.html for sign in _SIGNS):
        return None
    stated = _STATED_ROOT.search(home.html)
    if stated:
        return stated[1]
    first_step = urlsplit(home.url).path.strip("/").partition("/")[0]
    is_locale = first_step.lower() == parse_address(home.url).language
    return f"/{first_step}/" if first_step and is_locale else "/"


def _converts_prices(home: Page) -> bool:
    rate = _EXCHANGE_RATE.search(home.html)
    return rate is not None and float(rate[1]) != 1


def _record(url: str, product: Any) -> Record:
    record = product_record(
        url,
        url=f"products/{quote(product['handle'])}",
        name=product["title"],
        brand=product.get("vendor"),
        description=product.get("body_html"),
        images=[image["src"] for image in product.get("images") or ()],
    )
    variants = [_variant(product, variant) for variant in product["variants"][: limits.VARIANTS]]
    if variants:
        # The product's page shows the first that is in stock.
        in_stock = (variant for variant in variants if variant.offer.availability == IN_STOCK)
        record |= next(in_stock, variants[0]).product_fields()
    if len(variants) > 1:
        record["variants"] = [variant.to_json() for variant in variants]
    return record


def _variant(product: Any, variant: Any) -> Variant:
    needs_plan = product.get("requires_selling_plan") or variant.get("requires_selling_plan")
    offer = replace(
        priced_offer(variant["price"], variant.get("compare_at_price")),
        availability=_AVAILABILITY.get(variant.get("available")),
        condition=condition_among(_options(product, variant)),
        payment=Payment.SUBSCRIPTION if needs_plan else None,
    )
    return Variant(
        name=read_text(variant.get("title")),
        offer=offer,
        sku=read_text(variant.get("sku")),
        gtin=read_text(variant.get("barcode"), "gtin"),
    )


def _options(product: Any, variant: Any) -> dict[str, str]:
    options = {}
    for position, option in enumerate(product.get("options") or (), 1):
        name = option["name"] if isinstance(option, dict) else option
        options[name] = variant.get(f"option{position}") or ""
    return options
