import json

import pytest

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.endpoints import platform_endpoint, platform_endpoint_url
from zedbot_scrapy.sources.endpoints.shopify import all_products_url

HOME = "https://shop.example/"


def records_of(sign, *answers):
    endpoint = platform_endpoint(platform_endpoint_url(Page(HOME, sign)))
    for answer in answers:
        endpoint.read(json.dumps(answer).encode())
    return list(endpoint.records.values())


def woo(price, regular, **more):
    prices = {"price": price, "regular_price": regular, "currency_code": "EUR", "currency_minor_unit": 2}
    return {"id": 1, "name": "Frame", "permalink": f"{HOME}frame", "prices": prices, "is_in_stock": True, **more}


@pytest.mark.parametrize(("sku", "own"), [("FR-30&#215;40", "FR-30x40"), ("B&amp;W-1", "B&W-1")])
def test_a_store_apis_sku_is_the_one_that_was_typed(sku, own):
    assert records_of("woocommerce", [woo("900", "900", sku=sku)])[0]["sku"] == own


def test_a_variable_products_two_prices_are_those_of_one_variation():
    parent = woo("1000", "2000", variations=[{"id": 2}, {"id": 3}])
    small = woo("2000", "2000", parent=1, variation="Size: S, Condition: New")
    large = woo("1000", "3000", parent=1, variation="Size: L, Condition: Used")
    assert "regular_price" not in records_of("woocommerce", [parent])[0]
    (record,) = records_of("woocommerce", [parent], [small, large])
    assert (record["price"], record["regular_price"], record["condition"]) == ("10.00", "30.00", "used")
    assert [variant["condition"] for variant in record["variants"]] == ["new", "used"]


def test_a_subscription_says_so():
    assert records_of("woocommerce", [woo("900", "900", type="subscription")])[0]["payment"] == "subscription"


def test_shopifys_variants_keep_their_own_terms():
    variants = [
        {"title": "New", "option1": "New", "price": "90.00", "available": False},
        {"title": "Refurbished", "option1": "Refurbished", "price": "60.00", "available": True},
    ]
    product = {"title": "Phone", "handle": "phone", "options": [{"name": "Condition"}], "variants": variants}
    (record,) = records_of("Shopify.shop", {"products": [product]})
    assert (record["price"], record["condition"]) == ("60.00", "refurbished")
    assert record["variants"][0] == {"name": "New", "price": "90.00", "availability": "OutOfStock", "condition": "new"}


@pytest.mark.parametrize(
    ("root", "rate", "is_read"),
    [("", "1.0", True), ("fr/", "1.0", True), ("en-gb/", "0.85", True), ("de-at/", "1.0", False)],
)
def test_a_markets_endpoint_is_read_only_where_a_sample_can_check_it(root, rate, is_read):
    script = f'Shopify.shop = "a"; Shopify.currency = {{"active":"EUR","rate":"{rate}"}};'
    home = Page(HOME + root, f"<script>{script}</script>")
    assert platform_endpoint_url(home) == (f"{HOME}{root}products.json?limit=250&page=1" if is_read else None)
    assert all_products_url(home) == f"{HOME}{root}collections/all"
