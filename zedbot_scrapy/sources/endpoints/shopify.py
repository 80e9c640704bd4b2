"""Shopify's `products.json`. It names no currency, ends with an empty page, and fails past 25,000 products."""

from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from w3lib.url import add_or_replace_parameter, url_query_parameter

from zedbot_scrapy import limits
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.endpoints.paged import Endpoint, Record, typed
from zedbot_scrapy.urls.address import parse_address

_SIGNS = ("cdn.shopify.com", "/cdn/shop/", "Shopify.shop", "Shopify.theme")


class ShopifyEndpoint(Endpoint):
    PATH = "products.json?limit=250&page=1"

    @classmethod
    def url_for(cls, home: Page) -> str | None:
        first_step = urlsplit(home.url).path.strip("/").partition("/")[0]
        market = f"{first_step}/" if first_step and first_step.lower() == parse_address(home.url).language else ""
        return urljoin(home.url, f"/{market}{cls.PATH}") if any(sign in home.html for sign in _SIGNS) else None

    def _take(self, url: str, document: Any) -> str | None:
        if not self._keep([_record(url, product) for product in document["products"]]):
            return None
        return add_or_replace_parameter(url, "page", str(int(url_query_parameter(url, "page") or 1) + 1))


def all_products_url(home: Page) -> str | None:
    """The listing that every Shopify shop has. None for a shop on another platform."""
    endpoint = ShopifyEndpoint.url_for(home)
    return urljoin(endpoint, "collections/all") if endpoint else None


def _record(url: str, product: Any) -> Record:
    variants = [_variant(url, variant) for variant in product["variants"][: limits.VARIANTS]]
    # As the product's page does.
    shown = next((each for each in variants if each.get("availability") == "InStock"), variants[0] if variants else {})
    own = typed(
        url,
        url=f"products/{quote(product['handle'])}",
        name=product["title"],
        brand=product.get("vendor"),
        description=product.get("body_html"),
        images=[image["src"] for image in product.get("images") or ()],
    )
    offer = {name: value for name, value in shown.items() if name != "name"}
    return own | offer | ({"variants": variants} if variants[1:] else {})


def _variant(url: str, variant: Any) -> Record:
    return typed(
        url,
        name=variant.get("title"),
        price=variant["price"],
        regular_price=variant.get("compare_at_price"),
        availability={True: "InStock", False: "OutOfStock"}.get(variant.get("available")),
        sku=variant.get("sku"),
        gtin=variant.get("barcode"),
    )
