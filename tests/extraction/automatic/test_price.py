import json

import pytest


def page(body, head="", lang="en"):
    return f'<html lang="{lang}"><title>Oak Stool</title>{head}<h1>Oak Stool</h1>{body}<button>Add to cart</button>'


def markup(offers, **more):
    data = {"@type": "Product", "name": "Oak Stool", "offers": offers, **more}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("body", "price"),
    [
        ('<p class="price">12<sup>99</sup> €</p>', "12.99"),
        ('<p class="price"><span>$</span><span>1,299</span><sup>00</sup></p>', "1299.00"),
        ('<p class="price"><b>12</b><i>€</i><b>99</b></p>', "12.99"),
        ('<p class="price"><span>24<span>.</span></span><span>95</span></p>', "24.95"),
        ('<p class="price"><span>1</span><span>.</span><span>299</span><span>,</span><span>90</span> €</p>', "1299.90"),
        ('<p class="price">249,-</p>', "249.00"),
        ('<p class="price">1 299:-</p>', "1299.00"),
        ("<p>CHF 2'349.50</p>", "2349.50"),
        ("<p>₹1,29,999</p>", "129999.00"),
        ("<p>1,980円（税込）</p>", "1980.00"),
        ("<p>１，９８０円</p>", "1980.00"),
        ("<p>Rp 1.250.000</p>", "1250000.00"),
        ("<p>R649.00</p>", "649.00"),
        ("<p>205/55 R16</p><p>€60.00</p>", "60.00"),
        ('<p class="price">60<sup>-</sup></p>', "60.00"),
        ('<p class="price">KD 12.500</p>', "12.50"),
        ('<p class="price">129,000 DT</p>', "129.00"),
        ('<p class="price">129,00 KM</p>', "129.00"),
        ('<div><div class="price">€60</div><div>42</div></div>', "60.00"),
        ('<div class="price-list"><span class="price">$60.00</span></div>', "60.00"),
        ('<div class="product-footer"><p class="price">$60.00</p></div>', "60.00"),
        ('<div><h2><a href="/acme">Acme</a></h2><p class="price">$60.00</p></div>', "60.00"),
        ('<p>Price incl. delivery: <span class="price">$60.00</span></p>', "60.00"),
        ('<p><span>Free shipping</span> <span class="price">$60.00</span></p>', "60.00"),
        ('<p>Discount price: <span class="price">$60.00</span> <s>$75.00</s></p>', "60.00"),
        ("<button>Add to cart - $60.00</button>", "60.00"),
        ("<p>RRP: $60.00</p><p>Log in to see our price</p><p>SKU: 123</p>", None),
        ("<p>129.00 ر.س</p>", "129.00"),
        ("<p>1.299,00 RSD</p>", "1299.00"),
        ("<p>5 Paar für 12,90 €</p>", "12.90"),
        ("<p>Price: 45.00</p>", "45.00"),
        ('<p class="price">From $45.00</p>', "45.00"),
        ('<p class="price">$45.00 – $60.00</p>', "45.00"),
        ('<p class="price">$5.00 – $60.00</p>', "5.00"),
        ('<p class="price">Free</p>', "0.00"),
        ('<p class="price"><s>$9.00</s><img alt="(picture) Free!" title="Free!"></p>', "0.00"),
        ('<p class="price">€4.50 / kg</p>', "4.50"),
        ('<p class="price">£45.00 ex VAT</p>', "45.00"),
        ('<p class="price">$29.00 / month</p>', None),
        ('<p class="price">$0.00</p>', None),
        ('<p class="price">Call for price</p><p>Free shipping over $50.00</p>', None),
    ],
)
def test_forms_of_a_price(read, body, price):
    assert read(page(body)).get("price") == price


@pytest.mark.parametrize(
    "body",
    [
        '<p class="price">£50.00 ex VAT</p><p class="price">£60.00 inc VAT</p>',
        '<p class="price">£50.00 <small>(£60.00 inc. VAT)</small></p>',
        '<p class="price">£60.00</p><p>Ex Tax: £50.00</p>',
        '<p class="price">50,00 € HT <span>60,00 € TTC</span></p>',
        '<div class="price"><div>netto: 50,00 zł</div><div>brutto: 60,00 zł</div></div>',
        "<div><b>€ 50,00</b><p>excl. btw</p></div><div><b>€ 60,00</b><p>incl. btw</p></div>",
        '<p class="price">60,00 € <small>inkl. 19% MwSt., zzgl. 4,95 € Versand</small></p>',
        '<p class="price">50,00 € zzgl. 20% MwSt.</p><p class="price">60,00 € inkl. 20% MwSt.</p>',
        '<p class="price">60,00 €</p><p class="price">50,00 € (alv 0 %)</p>',
        '<p class="price">50 Kč bez DPH</p><p class="price">60 Kč s DPH</p>',
        '<p><span class="price">5,00 €</span> /kuu</p><p class="price">60,00 €</p>',
        '<p class="price">$5.00/mo. for 12 months</p><p class="price">$60.00</p>',
        '<p class="price">3 x 20,00 €</p><p class="price">60,00 €</p>',
        '<p class="price">60,00 €</p><p class="price">20,00 € x 3</p>',
        '<p class="price">$60.00</p><p>Pay in 4 of <span class="price">$15.00</span></p>',
        '<p class="price">$60.00</p><p>As low as <span class="price">$15.00</span>/mo</p>',
        '<p class="price">40,00 € / l</p><p class="price">60,00 €</p>',
        '<p class="price">60,00 € <span>(100 g = 24,00 €)</span></p>',
        '<p class="price">$60.00 <span>($15.00 / item)</span></p>',
        '<p class="price">60,00 € <span>(15,00 €/tk)</span></p>',
        '<p class="price"><span>€60.00</span> <span>€15.00/pc</span></p>',
        '<p class="price">$60.00</p><ul class="sizes"><li class="price">$40.00</li><li class="price">$60.00</li></ul>',
        '<p class="price">Save $15.00</p><p class="price">$60.00</p>',
        '<p class="price"><span>$15 off</span> <span>$60.00</span></p>',
        '<p class="price"><span>-15,00 €</span> <span>60,00 €</span></p>',
        '<p>Delivery: <span class="price">$14.90</span></p><p class="price">$60.00</p>',
        '<p class="price">$60.00</p><p>+ <span class="price">$14.90</span> shipping</p>',
        '<p class="price">Member price $54.00</p><p class="price">$60.00</p>',
        '<p class="price">$60.00</p><p class="price">$54.00 with code SPRING</p>',
        '<p class="price">$60.00</p><p class="price">$54.00 for members</p>',
        '<p class="price">Kliendihind 54,00 €</p><p class="price">Tavahind 60,00 €</p>',
        '<p class="price">60,00 zł</p><p>Najniższa cena z 30 dni przed obniżką: <b class="price">55,00 zł</b></p>',
        '<p class="price">60,00 €</p><p>Lowest price in the 30 days before the discount: <b>55,00 €</b></p>',
        '<p class="price">$60.00</p><p>10 or more <span class="price">$54.00</span></p>',
        '<p class="price">$60.00</p><table><tr><td>10+</td><td class="price">$54.00</td></tr></table>',
        '<p class="price">60,00 €</p><p class="price">ab 10 Stück 54,00 €</p>',
        '<p class="price">60,00 €</p><label><input type="checkbox">Assembly <span class="price">39,00 €</span></label>',
        '<p class="price"><span>60,00 €</span> / <span>117,35 лв.</span></p>',
        '<p class="price" style="display: none">$45.00</p><p class="price">$60.00</p>',
        '<p class="price">$60.00</p><select><option>Oiled (+$15.00)</option></select>',
        "<p>Worth every cent of the $200 that a carpenter would ask for the same stool in solid oak.</p><p>$60.00</p>",
    ],
)
def test_other_amounts_are_not_the_price(read, body):
    record = read(page(body))
    assert (record.get("price"), record.get("regular_price")) == ("60.00", None)


@pytest.mark.parametrize(
    "body",
    [
        "<p><del>€80.00</del> <ins>€64.00</ins></p>",
        '<p><span style="text-decoration: line-through">€80.00</span> €64.00</p>',
        '<p><b class="price">€64.00</b> <span class="price price--compare">€80.00</span></p>',
        "<p>Was €80.00 Now €64.00</p>",
        "<p>Now €64.00, was €80.00, save €16.00</p>",
        "<p>64,00 € statt 80,00 €</p>",
        "<p>De R$ 80,00 por R$ 64,00</p>",
        '<p>Regular price: €80.00</p><p class="price">Sale price: €64.00</p>',
        '<p class="price"><span class="a1">€80.00</span><span class="sale">€64.00</span></p>',
        '<p class="price"><span>€80.00</span> <s>€70.00</s> <span>Sale: €64.00</span></p>',
        "<table><tr><td>List price</td><td>$80.00</td></tr><tr><td>Our price</td><td>$64.00</td></tr></table>",
    ],
)
@pytest.mark.parametrize("head", ["", markup({"price": "80.00"})], ids=["no markup", "stale markup"])
def test_the_sale_price_wins_and_the_old_one_is_kept(read, body, head):
    record = read(page(body, head))
    assert record.get("price") == "64.00"
    assert record.get("regular_price") in (("80.00", "70.00") if "70.00" in body else ("80.00",))


@pytest.mark.parametrize(
    ("body", "stated", "price"),
    [
        ('<p class="price">€64.00</p>', "80.00", "64.00"),
        ("<p>€64.00</p>", "80.00", "64.00"),
        ('<p class="price">€64.00</p>', "6400", "64.00"),
        ('<p class="price">1.299,00 €</p>', "1.299", "1299.00"),
        ('<p class="price">65,00 €</p>', "65.000", "65.00"),
        ('<p class="price">£60.00</p><p class="price">£50.00 ex VAT</p>', "50.00", "60.00"),
        ('<p class="price">£50.00 ex VAT</p><p>£60.00 inc VAT</p>', "50.00", "60.00"),
        ('<p class="price">$60.00</p><p class="price">Member price $54.00</p>', "54.00", "60.00"),
        ("<p>Free delivery over €50.00</p>", "80.00", "80.00"),
        ("<p>Delivery from</p><p>€4.90</p>", "80.00", "80.00"),
        ("<p>Get a <b>€10</b> gift</p>", "80.00", "80.00"),
        ("<p>Nemokamas pristatymas nuo 50 €</p>", "80.00", "80.00"),
        ('<p class="price"><b class="a1">£60.00</b><b class="a2">£50.00</b></p>', "60.00", "60.00"),
        ("<p>MRP: ₹600</p>", "600", "600.00"),
        ("", "80.00", "80.00"),
        ("", "1,299.00", "1299.00"),
        ("", "0", None),
    ],
)
def test_markup_against_the_page(read, body, stated, price):
    assert read(page(body, markup({"price": stated}))).get("price") == price


@pytest.mark.parametrize(
    "offers",
    [
        [{"price": 40, "itemCondition": "https://schema.org/UsedCondition"}, {"price": 60}],
        {"priceSpecification": [{"price": 50, "validForMemberTier": {"@id": "#gold"}}, {"price": 60}]},
    ],
    ids=["used", "members"],
)
def test_markups_price_is_that_of_a_new_item_for_a_guest(read, offers):
    assert read(page("", markup(offers)))["price"] == "60.00"


def test_the_carts_total_is_not_the_price(read):
    html = '<a href="/cart">2 items <b class="price">€12.00</b></a>' + page("<p>Solid</p>" * 7 + "<p>€60.00</p>")
    assert read(html)["price"] == "60.00"


def test_a_price_before_the_title(read):
    html = '<title>Oak Stool</title><p class="price">$60.00</p><h1>Oak Stool</h1><button>Add to cart</button>'
    assert read(html)["price"] == "60.00"


@pytest.mark.parametrize(
    "others",
    [
        '<h2>You may also like</h2><div><p>Pine Stool</p><p class="price">$20.00</p></div>',
        '<div class="upsells"><p>Pine Stool</p><p class="price">$20.00</p></div>',
        '<div><a href="/pine"><img src="p.jpg"></a><h3><a href="/pine">Pine Stool</a></h3><p>$20.00</p></div>',
        '<div><h3><a href="/cart-wheel">Cart Wheel</a></h3><p class="price">$20.00</p></div>',
    ],
)
def test_a_product_with_no_price_does_not_borrow_one(read, others):
    record = read(page(f"<p>SKU: ST-11</p><p>Sold out</p>{others}"))
    assert (record["sku"], record.get("price")) == ("ST-11", None)


@pytest.mark.parametrize(
    ("url", "lang", "head", "shown", "currency"),
    [
        ("https://shop.example/a", "en", "", "$20.00", "USD"),
        ("https://shop.example/a", "en", "", "$20.00 CAD", "CAD"),
        ("https://shop.example.com.au/a", "en-US", "", "$20.00", "AUD"),
        ("https://shop.example/a", "en", markup({"price": 20, "priceCurrency": "NZD"}), "$20.00", "NZD"),
        ("https://shop.example/a", "en", markup({"price": 20, "priceCurrency": "USD"}), "€20.00", "EUR"),
        ("https://shop.example/a", "sv", "", "20 kr", "SEK"),
        ("https://shop.example.no/a", "en", "", "20 kr", "NOK"),
        ("https://shop.example/a", "en", "", "20 kr", None),
    ],
)
def test_currency(read, url, lang, head, shown, currency):
    record = read(page(f'<p class="price">{shown}</p>', head, lang), url)
    assert (record["price"], record.get("currency")) == ("20.00", currency)


@pytest.mark.parametrize(
    ("body", "price"),
    [
        ('<p class="price">R$ 90,00 no Pix</p><p class="price">R$ 100,00</p>', "100.00"),
        ('<p class="price">R$ 90,00 à vista</p>', "90.00"),
        ('<p class="price">$40.00 with Autoship</p><p class="price">$45.00</p>', "45.00"),
        ("<p><b>$5 off</b> your first order of <b>$50</b></p><p>Oak</p><p>Oiled</p><p>$45.00</p>", "45.00"),
        ('<p class="price"><i>$</i><b>15</b><b class="hide">15</b></p>', "15.00"),
        ('<div hidden><div>RRP:</div></div><div><em class="price">$45.00</em></div>', "45.00"),
        ('<div hidden id="S:1"><p>$45.00</p></div>', "45.00"),
        (f"<select>{'<option>Oak' * 200}</select><p>$45.00</p><select>{'<option>1' * 99}</select>", "45.00"),
    ],
)
def test_the_price_is_found_among_conditions_and_unseen_parts(read, body, price):
    assert read(page(body))["price"] == price


@pytest.mark.parametrize(
    "body",
    [
        '<p>Every month <b class="price">$54.00</b></p><p>Just once <b class="price">$60.00</b></p>',
        '<p>Gold tier <b class="price">$54.00</b></p><p>Non-member price <b class="price">$60.00</b></p>',
        '<p class="price">$54.00</p><p>with Oru membership</p><p class="price big">$60.00</p>',
        '<p class="price">$60.00</p><p class="price">$54.00</p><p>Member price</p>',
        '<label><input type="radio">2 years <b class="price">$9.99</b></label><p class="price big">$60.00</p>',
        '<div><label>Add accident cover for <b class="price">$6.00</b></label><p class="price">$60.00</p></div>',
        '<button>2 years <b class="price">$19.99</b></button><p class="price big">$60.00</p>',
        '<p>Casse et vol 2 ans <b class="price">$19.99</b></p><p class="price big">$60.00</p>',
    ],
)
def test_a_neighbour_or_a_caption_gives_away_a_special_price_or_an_extra(read, body):
    record = read(page(body))
    assert (record["price"], record.get("regular_price")) == ("60.00", None)


def test_a_buy_box_that_opens_with_an_offer_of_extras_keeps_its_price(read):
    box = '<strong>Extended warranty</strong><p>Oiled</p><p class="price">$60.00</p><button>Add to cart</button>'
    assert read(f"<h1>Oak Stool</h1><div>{box}</div>")["price"] == "60.00"


def test_a_surcharge_that_equals_the_markups_net_price_is_not_the_price(read):
    option = '<label><input type="radio"><span>Wide</span> <span>+</span> <b class="price">£50.00</b></label>'
    assert read(page(f'<p class="price">£60.00</p>{option}', markup({"price": 50})))["price"] == "60.00"
