"""Each way of reading markup must find the same offer."""

import json

import pytest

from zedbot_scrapy import extract

URL = "https://shop.example/p/tea"
OWN_PATH = {"children": {"name": {}, "price": {"itemprop": "offers.price"}}}
READERS = pytest.mark.parametrize("wrapper", [None, "schemaorg", OWN_PATH], ids=["automatic", "schemaorg", "own path"])
NOT_ORDINARY = {
    "delivery": {"@type": "DeliveryChargeSpecification"},
    "card fee": {"@type": "PaymentChargeSpecification"},
    "instalment": {"priceComponentType": "https://schema.org/Installment"},
    "subscription": {"billingDuration": "P1Y"},
    "monthly": {"unitCode": "MON"},
    "lease": {"businessFunction": {"@id": "http://purl.org/goodrelations/v1#LeaseOut"}},
    "per litre": {"referenceQuantity": {"value": 1, "unitCode": "LTR"}},
    "per 100 g": {"unitText": "100 g"},
    "net": {"valueAddedTaxIncluded": False},
    "bulk": {"eligibleQuantity": {"minValue": 12}},
    "large orders": {"eligibleTransactionVolume": {"minPrice": 500}},
    "members": {"validForMemberTier": {"name": "Gold"}},
    "trade": {"eligibleCustomerType": "http://purl.org/goodrelations/v1#Business"},
    "ended": {"validThrough": "2020-01-31"},
    "expired": {"priceValidUntil": "2020-01-31T10:00:00Z"},
    "not begun": {"validFrom": "2999-01-01"},
    "refurbished": {"itemCondition": "https://schema.org/RefurbishedCondition"},
}


def page(body="", **product):
    data = json.dumps({"@type": "Product", "name": "Tea"} | product)
    return f'<h1>Tea</h1>{body}<script type="application/ld+json">{data}</script>'


def offer(price, **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": "InStock"} | more


def price_of(html, wrapper, url=URL):
    return next((record.get("price") for record in extract(html, url, wrapper)), None)


@READERS
@pytest.mark.parametrize("kind", NOT_ORDINARY)
def test_the_ordinary_price_wins_in_every_shape(kind, wrapper):
    odd = {"price": 7} | NOT_ORDINARY[kind]
    shapes = [
        offer(None, priceSpecification=[odd, {"price": 20}]),
        [offer(7) | odd, offer(20)],
        {"@type": "AggregateOffer", "lowPrice": 7, "offers": [offer(7) | odd, offer(20)]},
    ]
    assert [price_of(page(offers=offers), wrapper) for offers in shapes] == ["20.00"] * 3


@READERS
@pytest.mark.parametrize(
    ("offers", "price"),
    [
        (offer(7, itemCondition="UsedCondition"), "7.00"),
        (offer(7, priceValidUntil="2020-01-31"), "7.00"),
        (offer(7, priceSpecification={"price": 7, "valueAddedTaxIncluded": False}), "7.00"),
        (offer(7, priceSpecification=[{"price": 7, "valueAddedTaxIncluded": False}, {"price": 8.4}]), "8.40"),
        (offer(7, priceSpecification={"price": 28, "unitCode": "KGM"}), "7.00"),
        (offer(7, priceSpecification={"price": 5, "priceType": "SalePrice"}), "5.00"),
        (offer(7, priceSpecification={"price": 5, "priceType": "SalePrice", "validThrough": "2020-01-31"}), "7.00"),
        (offer(None, priceSpecification=NOT_ORDINARY["delivery"] | {"price": 4}), None),
        (offer(None, priceSpecification=NOT_ORDINARY["instalment"] | {"price": 4}), None),
        ([offer(7, itemCondition="UsedCondition", url=URL), offer(20)], "20.00"),
        (offer(7.004001), "7.00"),
    ],
)
def test_a_lesser_price_stands_only_where_it_is_the_products_own(offers, price, wrapper):
    assert price_of(page(offers=offers), wrapper) == price


def test_all_of_a_records_values_come_from_one_offer():
    used = offer(7, itemCondition="UsedCondition", sku="USED", availability="InStock")
    [record] = extract(page(offers=[used, offer(20, availability="OutOfStock")]), URL, "schemaorg")
    assert (record["price"], record["availability"], record.get("sku")) == ("20.00", "OutOfStock", None)


def test_a_list_or_a_filter_still_sees_every_offer():
    html = page(offers=[offer(7, itemCondition="UsedCondition"), offer(20)])
    rules = {
        "used": {"type": "money", "itemprop": "offers[itemCondition=UsedCondition].price"},
        "all": {"type": "offer", "itemprop": "offers", "multiple": True},
    }
    [record] = extract(html, URL, {"children": rules})
    assert (record["used"], [each["price"] for each in record["all"]]) == ("7.00", ["7.00", "20.00"])


@pytest.mark.parametrize(
    ("query", "body", "with_urls", "sku"),
    [
        ("", "", True, "T-100"),
        ("?g=250&utm_source=mail&ref=a", "", True, "T-250"),
        ("?size=250", "", False, "T-250"),
        ("?sku=T-250", "", False, "T-250"),
        ("", "<select><option>100 g<option selected>250 g</select>", False, "T-250"),
    ],
)
def test_the_variant_that_the_page_chooses_gives_the_record(query, body, with_urls, sku):
    variants = [
        {"sku": f"T-{g}", "size": f"{g} g", "offers": offer(g / 10, url=f"{URL}?g={g}" if with_urls else None)}
        for g in (100, 250)
    ]
    [record] = extract(page(body, hasVariant=variants), URL + query, "schemaorg")
    assert (record["sku"], float(record["price"]) * 10) == (sku, int(sku[2:]))


@pytest.mark.parametrize("scope", ['itemscope itemtype="https://schema.org/Product"', ""], ids=["item", "no itemscope"])
@pytest.mark.parametrize("root", [{}, {"selector": "div", "multiple": True}], ids=["page", "inside the item"])
def test_a_related_product_lends_nothing(scope, root):
    priced = '<p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><b itemprop="price">{}</b></p>'
    html = f"""<main itemscope itemtype="https://schema.org/Product"><div>
        <aside itemprop="isSimilarTo" {scope}><b itemprop="name">Cup</b><b itemprop="sku">C</b>
        {priced.format(3)}</aside>
        <h1 itemprop="name">Tea</h1>{priced.format(20)}</div></main>"""
    [record] = extract(html, URL, root | {"children": {"name": {}, "price": {}, "sku": {}}})
    assert (record["name"], record["price"], record.get("sku")) == ("Tea", "20.00", None)


@pytest.mark.parametrize("wrapper", [None, "schemaorg"])
@pytest.mark.parametrize("tile", ['<a href="/{0}"><h3>{0}</h3></a>', '<div onclick="go()"><h3>{0}</h3></div>'])
@pytest.mark.parametrize(
    "product",
    [
        {"offers": {"@type": "AggregateOffer", "lowPrice": 5, "priceCurrency": "EUR"}},
        {"name": "Assam", "offers": offer(5)},
    ],
    ids=["range", "first tile"],
)
def test_a_category_is_no_product(product, tile, wrapper):
    tiles = (
        f"<li>{tile.format(name)}<b>€5.00</b><button>Add to cart</button></li>" for name in ("Assam", "Mate", "Chai")
    )
    assert extract(page(f"<ul>{''.join(tiles)}</ul>", **product), "https://shop.example/tea", wrapper) == []


@READERS
def test_a_product_with_a_range_is_still_one(wrapper):
    offers = {"@type": "AggregateOffer", "lowPrice": 5, "priceCurrency": "EUR", "offers": [offer(9), offer(5)]}
    assert price_of(page('<p class="price">€5 – €9</p><button>Add to cart</button>', offers=offers), wrapper) == "5.00"
