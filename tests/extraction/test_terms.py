import json
from datetime import date, timedelta

import pytest

from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.extraction.terms import TERMS
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import automatic_wrapper, load_wrapper

RULES = {"name": "h1", "price": ".price", "availability": {"selector": ".stock", "optional": True}}
WRAPPERS = [automatic_wrapper(), load_wrapper({"children": RULES}, name="shop")]
NEXT_MONTH = (date.today() + timedelta(days=30)).isoformat()


def record_of(wrapper, body, **marked):
    markup = json.dumps({"@type": "Product", "name": "Oak Stool", **marked}) if marked else "{}"
    html = f'<script type="application/ld+json">{markup}</script><h1>Oak Stool</h1>{body}<button>Add to cart</button>'
    (record,) = extract_records(Page("https://shop.example/p/stool", html), wrapper)
    return record


def terms_of(record):
    return {name: record[name] for name in TERMS if name in record}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    ("body", "terms"),
    [
        ("{}", {}),
        ("<p>{} <small>excl. VAT</small></p>", {"tax_included": False}),
        ("{}<p>inkl. 19% MwSt., zzgl. Versand</p>", {"tax_included": True}),
        ("{} zzgl. 19 % MwSt. <p>Versand 4,90 €</p>", {"tax_included": False}),
        ("<p>{} inc VAT</p><p>€37.50 ex VAT</p>", {"tax_included": True}),
        ("{}<span>Ex Tax:</span><span>€37.50</span>", {}),
        ("{}<p>Shipping €5.00 excl. VAT</p>", {}),
        ("{}<p>Peso netto 500 g</p>", {}),
        ("{}<p>Condition: Used</p>", {"condition": "used"}),
        ("{}<p>Can be used outdoors</p>", {}),
        ("{}<p><b>Used</b> from €30.00</p>", {}),
        ("<p>{} per pack of 6</p>", {"pack": 6}),
        ("{}<p>Monthly payments available</p>", {}),
        ("<p>{} upfront</p>", {"payment": "down_payment"}),
        ('{}<p class="stock">In stock, ships in 2-3 days</p>', {"delivery_days": 3}),
    ],
)
def test_the_words_around_a_price_give_its_terms(wrapper, body, terms):
    assert terms_of(record_of(wrapper, body.format('<span class="price">€45.00</span>'))) == terms


def test_a_price_by_the_month_is_a_subscription():
    assert record_of(WRAPPERS[1], '<p class="price">€45.00/month</p>')["payment"] == "subscription"


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    ("stated", "terms"),
    [
        ({"itemCondition": "https://schema.org/RefurbishedCondition"}, {"condition": "refurbished"}),
        ({"itemCondition": "https://schema.org/UsedCondition", "price": "30.00"}, {}),
        ({"priceValidUntil": NEXT_MONTH}, {"valid_until": NEXT_MONTH}),
        ({"priceValidUntil": "2020-11-20"}, {}),
        ({"priceValidUntil": date.today().isoformat()}, {}),
        ({"priceSpecification": {"price": "45.00", "valueAddedTaxIncluded": True}}, {"tax_included": True}),
        ({"priceSpecification": {"price": "45.00", "valueAddedTaxIncluded": False}}, {}),
        ({"includesObject": {"amountOfThisGood": 6}}, {"pack": 6}),
        ({"includesObject": {"amountOfThisGood": "1e99999"}}, {}),
        ({"deliveryLeadTime": {"minValue": 1, "maxValue": 2, "unitCode": "DAY"}}, {"delivery_days": 2}),
    ],
)
def test_markup_gives_the_terms_of_the_shown_price(wrapper, stated, terms):
    offer = {"@type": "Offer", "price": "45.00", "priceCurrency": "EUR", **stated}
    assert terms_of(record_of(wrapper, '<p class="price">€45.00</p>', offers=offer)) == terms


def test_a_variant_has_its_own_terms():
    def variant(sku, price, condition):
        offer = {"price": price, "priceCurrency": "EUR", "itemCondition": f"{condition}Condition"}
        return {"@type": "Product", "sku": sku, "offers": offer}

    variants = [variant("S-1", "45.00", "New"), variant("S-2", "30.00", "Used")]
    record = record_of(WRAPPERS[0], '<p class="price">€45.00</p>', hasVariant=variants)
    assert [each["condition"] for each in (record, *record["variants"])] == ["new", "new", "used"]


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    "note",
    [
        "Free returns within 30 days",
        "Widely used in cafés",
        "Pay monthly with Oru Finance",
        "Also sold as a set of 4",
        "Tax calculated at checkout",
        "Net weight 2 kg",
        "No down payment needed",
        "Delivered every week",
    ],
)
def test_an_ordinary_note_under_the_price_states_no_terms(wrapper, note):
    record = record_of(wrapper, f'<p class="price">€45.00</p><p>{note}</p>')
    assert (record["price"], terms_of(record)) == ("45.00", {})
