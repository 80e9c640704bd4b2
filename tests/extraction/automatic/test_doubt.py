import json
from pathlib import Path

import pytest

from zedbot_scrapy.extraction.automatic import ShopMemory
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import load_wrapper

CLUB = '<p class="tier">Ballraíocht €54.00</p><p class="price">€60.00</p>'


def rows(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.split(" | ", 1) for line in lines[1:]]


def page(body, name="Oak Stool", head=""):
    return f'<html lang="en"><title>{name}</title>{head}<h1>{name}</h1>{body}<button>Add to cart</button>'


def markup(**offer):
    data = {"@type": "Product", "name": "Oak Stool", "offers": offer}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


@pytest.mark.parametrize(("price", "body"), rows("second_amounts.txt"))
def test_a_page_that_is_not_understood_gives_no_wrong_price(read, price, body):
    assert read(page(body)).get("price") in (price, None)


@pytest.mark.parametrize(("price", "body"), rows("outright.txt"))
def test_what_a_page_says_outright_is_read(read, price, body):
    assert read(page(body)).get("price") == price


def test_a_doubt_has_the_rivals_and_the_reason_and_keeps_the_record(read):
    record = read(page(f"{CLUB}<p><s>€70.00</s></p>"))
    assert (record["name"], record["currency"]) == ("Oak Stool", "EUR")
    assert record.keys().isdisjoint(("price", "regular_price"))
    assert sorted(record["price_doubt"]["amounts"]) == ["54.00", "60.00"]
    assert record["price_doubt"]["reason"] == "the words beside the amount are not understood"


@pytest.mark.parametrize(
    "body",
    [
        '<p class="price"><b class="a1">$100.00</b><b class="a2">$15.00</b></p>',
        '<p>Oru Circle: <span class="price">$54.00</span></p><p class="price">$60.00</p>',
        '<p>Superdeal <b class="price">$20.00</b></p><p class="price a1">$60.00</p>',
        "<p>38,15 €</p><p><span>44,95 €</span><span>sis. 24% alv</span></p>",
    ],
)
def test_looks_alone_do_not_decide_between_two_amounts(read, body):
    assert len(read(page(body))["price_doubt"]["amounts"]) == 2


def test_markup_settles_it(read):
    assert read(page(CLUB, head=markup(price="60.00")))["price"] == "60.00"


def test_a_unit_price_that_fits_the_size_in_the_name_is_no_rival(read):
    body = '<p class="price">€6.00</p><p>Kílóverð €8.00</p>'
    assert read(page(body, "Oat Flakes 750 g"))["price"] == "6.00"
    assert "price_doubt" in read(page(body, "Oat Flakes 500 g"))


def test_a_guess_that_repeats_settles_nothing_but_pages_with_one_amount_do(read):
    memory = ShopMemory()
    deposit = '<p class="price">€60.00</p><p class="note">Tryggingargjald €25.00</p>'
    for number in range(12):
        assert "price_doubt" in read(page(deposit, f"Stool {number}"), f"https://shop.example/p/{number}", memory)
    for number in range(20, 25):
        read(page(f'<p class="price">€{number}.00</p>', f"Stool {number}"), f"https://shop.example/p/{number}", memory)
    assert read(page(deposit), memory=memory)["price"] == "60.00"


@pytest.mark.parametrize(
    ("on_tile", "price"), [("€60.00", "60.00"), ("€61.00", None), ("Ballraíocht €54.00", None), ("€54.00 €60.00", None)]
)
def test_tonights_tile_with_one_bare_amount_settles_it(read, on_tile, price):
    tile = '<li><a href="/{0}"><img src="{0}.jpg">Stool {0}</a><p class="price">{1}</p></li>'
    tiles = tile.format("oak-stool", on_tile) + "".join(tile.format(number, "€20.00") for number in range(4))
    memory = ShopMemory()
    read(f"<h1>Stools</h1><ul>{tiles}</ul>", "https://shop.example/stools", memory)
    assert read(page(CLUB), memory=memory).get("price") == price
    assert "price" not in read(page(CLUB), memory=ShopMemory.from_json(memory.to_json()))


def test_a_wrappers_automatic_price_is_in_doubt_too_and_its_own_rule_is_not():
    def record(price_rule):
        wrapper = load_wrapper({"children": {"name": "h1", "price": price_rule}})
        return extract_records(Page("https://shop.example/stool", page(CLUB)), wrapper)[0]

    assert record({"automatic": True})["score"] == 1
    assert "price_doubt" in record({"automatic": True})
    assert "price_doubt" not in record([{"automatic": True}, {"selector": ".price"}])


@pytest.mark.parametrize(
    "data",
    [
        '{"name": "Oak Stool", "price": 45, "compareAtPrice": 60}',
        '{"name": "Oak Stool", "price": 4500, "compare_at_price": 6000}',
        '{"name": "Oak Stool", "price": 60, "salePrice": 45}',
        '{"name": "Oak Stool", "price": {"current": 45, "previous": 60}}',
        '{"name": "Oak Stool", "prices": {"sale": {"value": 45}, "list": {"value": 60}}}',
        '{"name": "Oak Stool", "price": "45.00", "strikePrice": "60.00"}',
    ],
)
def test_a_former_price_that_only_the_data_holds(read, data):
    record = read(page(f'<p class="price">€45.00</p><script>product = {data}</script>'))
    assert (record["price"], record.get("regular_price")) == ("45.00", "60.00")


@pytest.mark.parametrize(
    "accessory",
    [
        '<label><input type="checkbox" disabled> Sitzkissen <b class="stock">Ausverkauft</b></label>',
        '<div><h3>Passendes Zubehör</h3><p>Sitzkissen <b class="stock">Ausverkauft</b></p></div>',
        '<ul><li><a href="/p/coussin">Coussin en laine</a> <b class="stock">Rupture de stock</b></li></ul>',
    ],
)
def test_an_accessorys_stock_notice_is_not_the_products(read, accessory):
    assert read(page(f'<p class="price">€45.00</p>{accessory}'))["availability"] == "InStock"


@pytest.mark.parametrize(
    "tile",
    [
        '<div onclick="go({0})"><img src="{0}.jpg"><p>Tamburet {0}</p><b class="cmimi">{0}9,00 €</b></div>',
        '<tr><td><a href="/t{0}">Tamburet {0}</a></td><td>{0}9,00 €</td></tr>',
        '<li><span>Tamburet {0}</span> <span class="price">{0}9,00 €</span><button>Add to cart</button></li>',
    ],
)
def test_a_category_that_is_marked_up_as_a_product_gives_no_price(read, tile):
    tiles = "".join(map(tile.format, range(1, 6)))
    offers = markup(**{"@type": "AggregateOffer", "lowPrice": 19, "highPrice": 59, "offerCount": 5})
    grid = f"<table>{tiles}</table>" if tile.startswith("<tr") else f"<div>{tiles}</div>"
    assert "price" not in read(f"{offers}<h1>Oak Stool</h1>{grid}")


@pytest.mark.parametrize(
    "body",
    [
        '<p class="price">$80.00</p><table><tr><td>2<br>$78.20</td><td>3<br>$77.60</td></tr></table>',
        '<div>Stools :: Stool for $120 budgets</div><p class="price">$80.00</p>',
    ],
)
def test_a_table_of_quantities_and_a_copy_of_the_name_hold_no_rival(read, body):
    assert read(page(body, "Stool for $120 budgets"))["price"] == "80.00"
