import json
import random

import pytest

from zedbot_scrapy.extraction.automatic import ShopMemory
from zedbot_scrapy.extraction.automatic.explanation import explain_reading
from zedbot_scrapy.extraction.locate import locate
from zedbot_scrapy.extraction.located import observation_of
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import automatic_wrapper

BUY = "<button>Add to cart</button>"


def product(number, above="", before="", tag="", model="", buy=BUY):
    tag = tag or f'<span class="price">€{number}.00</span>'
    facts = f'<p class="facts">Model: {model or f"S-{number}"}</p>' if buy else ""
    return f'{above}<main><h2 class="title">Stool {number}</h2>{before}<div class="box">{tag}{buy}</div>{facts}</main>'


def listing(count):
    tile = '<li><a href="/s{0}"><img src="{0}.jpg">Stool {0}</a><b class="price">€{0}1.00</b></li>'
    return f'<h1>Stools</h1><ul class="grid">{"".join(map(tile.format, range(count)))}</ul>'


@pytest.fixture
def memory(read):
    memory = ShopMemory()
    for number in range(20, 25):
        read(product(number), f"https://shop.example/stool-{number}", memory)
        read(listing(4), f"https://shop.example/stools-{number}", memory)
    return ShopMemory.from_json(json.loads(json.dumps(memory.to_json())))


@pytest.mark.parametrize(
    ("odd", "field", "alone", "voted"),
    [
        ({"above": "<h1>Closed for the holidays</h1>"}, "name", "Closed for the holidays", "Stool 45"),
        ({"before": '<p class="price">€3.00</p>'}, "price", None, "45.00"),
        ({"model": "Classic"}, "sku", None, "Classic"),
    ],
)
def test_an_odd_page_loses_to_the_place_that_the_others_agree_on(read, memory, odd, field, alone, voted):
    assert read(product(45, **odd)).get(field) == alone
    assert read(product(45, **odd), memory=memory)[field] == voted


@pytest.mark.parametrize(
    "tag",
    [
        '<span class="price old">€45.00</span><em class="price">€39.00</em>',
        '<span class="price">€45.00</span><em class="price">€39.00</em>',
    ],
)
def test_no_vote_brings_back_a_price_that_the_page_has_cut(read, memory, tag):
    assert read(product(45, tag=tag), memory=memory).get("price") in ("39.00", None)


def test_a_weak_page_in_the_products_layout_is_a_product(read, memory):
    assert read(product(45, buy="")) == {}
    assert read(product(45, buy=""), memory=memory)["price"] == "45.00"


def test_a_listing_with_one_tile_is_told_by_its_layout(read, memory):
    single = listing(1).replace('<a href="/s0">', "<a>").replace("</li>", f"{BUY}</li>")
    assert read(single)
    assert read(single, memory=memory) == {}


def test_only_a_page_that_votes_could_change_waits_for_them(memory):
    def doubts(html, memory):
        return memory.learn(
            observation_of(locate(Page("https://shop.example/p/stool", html), automatic_wrapper(), memory))
        )

    contested = product(45, before='<p class="price">€3.00</p>')
    assert doubts(contested, ShopMemory())
    assert not doubts(contested, memory)
    assert not doubts(product(45, buy=f"<p>In stock</p>{BUY}"), ShopMemory())


@pytest.mark.parametrize("seed", range(5))
def test_the_records_do_not_depend_on_the_order_of_pages(seed):
    pages = {n: product(n, before='<p class="price">€3.00</p>' * (n < 26)) for n in range(20, 60)}
    memory, held, prices = ShopMemory(), {}, {}

    def located(number):
        return locate(Page(f"https://shop.example/p/{number}", pages[number]), automatic_wrapper(), memory)

    for number in random.Random(seed).sample(sorted(pages), len(pages)):
        held[number] = memory.learn(observation_of(located(number)))
        for ready in [each for each, doubts in held.items() if not memory.awaits_votes(doubts)]:
            prices[ready] = located(ready)[0].reading.values["price"]
            del held[ready]
    assert prices == {number: f"{number}.00" for number in pages}


def test_a_listing_in_the_agreed_layout_is_dismissed_unweighed(memory):
    page = Page("https://shop.example/benches", listing(6))
    alone, voted = (locate(page, automatic_wrapper(), each)[0].reading for each in (None, memory))
    assert (alone.is_listing, "price" in alone.decisions) == (True, True)
    assert (voted.is_listing, "price" in voted.decisions) == (True, False)


@pytest.mark.parametrize(("heading", "has_rivals"), [("Oak Stool", False), ("Closed for the holidays", True)])
def test_an_agreed_title_has_no_rivals_if_the_window_title_bears_it_out(read, heading, has_rivals):
    html = f'<title>{{}}</title><h1>{{}}</h1><h2>Oak</h2><p class="price">€45.00</p>{BUY}'
    memory = ShopMemory()
    for name in (f"Stool {number}" for number in range(5)):
        read(html.format(name, name), f"https://shop.example/{name}", memory)
    [found] = locate(Page("https://shop.example/oak", html.format("Oak Stool", heading)), automatic_wrapper(), memory)
    assert (len(explain_reading(found.reading)["name"]) > 1) == has_rivals


def test_no_vote_prefers_a_stale_price_in_the_text_to_the_pages_data(read):
    def stool(number, in_text):
        data = f'<script>product = {{"name": "Stool {number}", "price": "{number}.50"}}</script>'
        options = f"<select><option>Oak - €{number}.50</select>"
        return f"<h1>Stool {number}</h1><p>In oak - €{in_text}.50</p>{options}{BUY}{data}"

    memory = ShopMemory()
    for number in range(20, 25):
        read(stool(number, number), f"https://shop.example/stool-{number}", memory)
    assert read(stool(45, 39), memory=memory)["price"] == "45.50"
