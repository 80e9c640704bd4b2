"""WooCommerce's Store API. Amounts are in minor units, texts are HTML, and variations are listed apart."""

import html
from dataclasses import replace
from decimal import Decimal
from typing import Any
from urllib.parse import urljoin

from w3lib.url import add_or_replace_parameters, url_query_parameter

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.endpoints.paged import Endpoint, Record, next_page
from zedbot_scrapy.sources.endpoints.values import Variant, condition_among, priced_offer, product_record, read_text
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.values.availability import IN_STOCK, OUT_OF_STOCK
from zedbot_scrapy.values.offer import Offer, Payment

_PAGE_SIZE = 100


class StoreApi(Endpoint):
    PATH = "wc/store/v1/products"

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._parents: dict[int, Record] = {}

    @classmethod
    def url_for(cls, home: Page) -> str | None:
        if "woocommerce" not in home.html:
            return None
        root = _stated_root(home) or urljoin(home.url, "/wp-json/")
        separator = "&" if "?" in root else "?"
        # The default order is by date, in which equal dates may change places between two pages.
        return f"{root}{cls.PATH}{separator}per_page={_PAGE_SIZE}&orderby=id&order=asc&page=1"

    def _take(self, url: str, document: Any) -> str | None:
        if not isinstance(document, list):
            raise TypeError
        are_variations = url_query_parameter(url, "type") == "variation"
        has_news = self._add_variations(document) if are_variations else self._add_products(url, document)
        if has_news and len(document) >= _PAGE_SIZE:
            return next_page(url)
        if self._parents and not are_variations:
            return add_or_replace_parameters(url, {"type": "variation", "page": "1"})
        return None

    def _add_products(self, url: str, products: list[Any]) -> bool:
        records = []
        for product in products:
            record = _record(url, product)
            records.append(record)
            if product.get("variations"):
                self._parents[product["id"]] = record
        return self._keep(records)

    def _add_variations(self, variations: list[Any]) -> bool:
        for variation in variations:
            parent = self._parents.get(variation["parent"])
            if parent is not None:
                _add_variation(parent, variation)
        return bool(variations)


def _stated_root(home: Page) -> str | None:
    link = home.root.css_first('link[rel="https://api.w.org/"][href]')
    return None if link is None else absolute_url(home.base_url, link.attrs.sget("href"))


def _record(url: str, product: Any) -> Record:
    brands = product.get("brands")
    record = product_record(
        url,
        url=product["permalink"],
        name=html.unescape(product["name"]),
        brand=html.unescape(brands[0]["name"]) if brands else None,
        description=product.get("description") or product.get("short_description"),
        images=[image["src"] for image in product.get("images") or ()],
    )
    offer = _offer(product, _fixed_attributes(product))
    offer = replace(offer, currency=read_text(product["prices"]["currency_code"], "currency"))
    if product.get("variations") or product["prices"].get("price_range"):
        # These are the lowest price and the lowest regular price, which may be those of two variations.
        offer = replace(offer, regular_price=None)
    return record | Variant(None, offer, _sku(product)).product_fields()


def _add_variation(parent: Record, variation: Any) -> None:
    # It is written as "Colour: Red, Size: M".
    pairs = [option.rpartition(": ") for option in html.unescape(variation["variation"]).split(", ")]
    options = {name: value for name, _, value in pairs}
    title = " / ".join(value for _, _, value in pairs)
    whole = Offer.from_json(parent)
    offer = Offer(condition=whole.condition, payment=whole.payment).updated_by(_offer(variation, options))
    variants = parent.setdefault("variants", [])
    earlier_prices = (Offer.from_json(other).price for other in variants)
    if offer.price == whole.price and offer.price not in earlier_prices:
        parent |= Offer(regular_price=offer.regular_price, condition=offer.condition).to_json()
    variants.append(Variant(read_text(title), offer, _sku(variation)).to_json())


def _offer(product: Any, options: dict[str, str]) -> Offer:
    prices = product["prices"]
    is_subscription = "subscription" in (product.get("type") or "")
    return replace(
        priced_offer(_amount(prices, "price"), _amount(prices, "regular_price")),
        availability=_availability(product),
        condition=condition_among(options),
        payment=Payment.SUBSCRIPTION if is_subscription else None,
    )


def _amount(prices: Any, name: str) -> str:
    amount = Decimal(prices[name] or 0).scaleb(-prices["currency_minor_unit"])
    return f"{amount:f}"


def _availability(product: Any) -> str:
    if product.get("is_on_backorder"):
        return "BackOrder"
    return IN_STOCK if product["is_in_stock"] else OUT_OF_STOCK


def _fixed_attributes(product: Any) -> dict[str, str]:
    """Return the attributes that have one value for the whole product."""
    attributes = {}
    for attribute in product.get("attributes") or ():
        terms = attribute.get("terms") or []
        if len(terms) == 1:
            attributes[attribute["name"]] = html.unescape(terms[0]["name"])
    return attributes


def _sku(product: Any) -> str | None:
    """WordPress prints the x of `FR-30x40` as a multiplication sign, which the product's own SKU does not have."""
    sku = str(product.get("sku") or "").replace("&#215;", "x").replace("&#8211;", "-")
    return read_text(html.unescape(sku))
