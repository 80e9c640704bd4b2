"""Which pages a quick run reads, for each way in which a shop's tiles and endpoint can change overnight."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import links_of
from zedbot_scrapy.planning.carrying import carried_record
from zedbot_scrapy.planning.facts import Known, KnownProduct, PageReading, Seen
from zedbot_scrapy.planning.provenance import Provenance, provenance_of
from zedbot_scrapy.planning.quick import LEAST_CHECKED, SAMPLE, plan_quick_run
from zedbot_scrapy.sources.sightings import sight_record, sight_tiles
from zedbot_scrapy.sources.tiles import find_tiles
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.wrapper.lists import compile_tiles
from zedbot_scrapy.wrapper.loading import automatic_wrapper

SIZE = 60
FEW = {51, 55, 58}
"""Products that neither the rotation nor a sample reaches."""
TONIGHT = datetime(2026, 3, 2)
YESTERDAY = "2026-03-01T00:00:00+00:00"
SOLD_OUT = "<b>Sold out</b>"
RULES = {"selector": "li", "children": {"url": "a", "price": ".price"}}


def url(number):
    return f"https://shop.example/p/stool-{number}"


@dataclass
class Shop:
    prices: dict = field(default_factory=lambda: {number: Decimal(100 + 7 * number) for number in range(SIZE)})
    names: dict = field(default_factory=lambda: {number: f"Oak stool {number}" for number in range(SIZE)})
    has_sizes: bool = False
    has_endpoint: bool = False
    tags: dict = field(default_factory=dict)
    note: str = ""
    teasers: str = ""

    def reprice(self, numbers, by=-10):
        for number in numbers:
            self.prices[number] += by

    def tag(self, number):
        return self.tags.get(number, '<span class="price">€{}</span>').format(self.prices[number])

    def entry(self, number):
        price = self.prices[number]
        entry = {"url": url(number), "name": self.names[number], "price": str(price), "availability": "InStock"}
        if self.tags.get(number) == SOLD_OUT:
            entry["availability"] = "OutOfStock"
        if self.has_sizes:
            entry["variants"] = [{"name": "Low", "price": str(price)}, {"name": "Tall", "price": str(price + 5)}]
        return entry

    def page(self, number):
        record = self.entry(number) | {"currency": "EUR", "fetched_at": YESTERDAY, "price_source": "page"}
        for variant in record.get("variants", ()):
            variant["gtin"] = f"{number}{variant['name']}"
        return record

    def sightings(self):
        if self.has_endpoint:
            return {f"{n:02}": [sight_record(self.entry(n), n, TONIGHT)] for n in self.prices}
        tiles = (f'<li><a href="{url(n)}">{self.names[n]}</a> {self.tag(n)} {self.note}</li>' for n in self.prices)
        page = Page("https://shop.example/all", f"<ul>{''.join(tiles)}</ul><ul>{self.teasers}</ul>")
        found = find_tiles(page, {node.mem_id: parse_address(href) for href, node in links_of(page)})
        rules = compile_tiles([RULES], automatic_wrapper().schema, "tiles")
        by_product = {}
        for each in sight_tiles(page, found, rules, None, lambda address: int(address.tail[6:]), TONIGHT):
            by_product.setdefault(f"{each.key:02}", []).append(each)
        return by_product

    def known(self, matched=()):
        products = {}
        for key, sightings in self.sightings().items():
            stored = provenance_of(self.page(int(key)), sightings, Provenance()).to_json()
            products[key] = KnownProduct(
                key, url(int(key)), Provenance.from_json(stored), is_matched=int(key) in matched
            )
        return Known(products, rotation_nights=30)


def run_night(known, shop):
    """The numbers of the products whose pages were read, and the comparisons of those that were carried over."""
    seen = Seen(shop.sightings())
    plan = plan_quick_run(known, seen)
    while plan.read:
        pages = {product.key: PageReading.of(shop.page(int(product.key))) for product in plan.read}
        seen = replace(seen, pages={**seen.pages, **pages}, distrusted=plan.distrusted)
        plan = plan_quick_run(known, seen)
    return set(map(int, seen.pages)), {int(each.product.key): each for each in plan.carry}


def nothing(shop):
    pass


def three_prices(shop):
    shop.reprice(FEW)


def next_delivery_day(shop):
    shop.note = "<small>Get it on Tuesday</small>"


def struck_out_prices_on_the_next_delivery_day(shop):
    next_delivery_day(shop)
    shop.tags = {n: f'<span class="price old">€{shop.prices[n]}</span> <span class="price">€{{}}</span>' for n in FEW}
    shop.reprice(FEW)


def sale(shop):
    shop.reprice(shop.prices)


def sale_with(tag):
    def change(shop):
        sale(shop)
        shop.tags = dict.fromkeys(FEW, tag)

    return change


def three_titles(shop):
    for number in FEW:
        shop.names[number] += " 400 g"


def three_titles_in_a_sale(shop):
    sale(shop)
    three_titles(shop)


def three_badges(shop):
    shop.tags = dict.fromkeys(FEW, '<span class="price">€{}</span> <b>Agotado</b>')


def plain_tiles(shop):
    shop.tags = {}


def sale_behind_cached_tiles(shop):
    shop.tags = {number: shop.tag(number) for number in shop.prices}
    sale(shop)


NOTE = {"note": "<small>Get it on Monday</small>"}
ENDPOINT = {"has_endpoint": True, "has_sizes": True}
TEASER = f'<li><a href="{url(51)}">Our best stool</a> <span class="price">from €1</span></li>'
EVERY = set(range(SIZE))
NIGHTS = {
    "nothing changes": ({}, nothing, set(), LEAST_CHECKED),
    "three prices": ({}, three_prices, FEW, LEAST_CHECKED),
    "a day of delivery": (NOTE, next_delivery_day, set(), LEAST_CHECKED),
    "struck-out prices beside a day of delivery": (
        NOTE,
        struck_out_prices_on_the_next_delivery_day,
        FEW,
        LEAST_CHECKED,
    ),
    "a sale": ({}, sale, set(), SAMPLE),
    "members' prices in a sale": ({}, sale_with('<i>Members only</i> <span class="price">€9</span>'), FEW, SAMPLE),
    "monthly prices in a sale": ({}, sale_with('<span class="price">€9 a month</span>'), FEW, SAMPLE),
    "a sale on products with sizes": ({"has_sizes": True}, sale, EVERY, 0),
    "new titles on tiles": ({}, three_titles, FEW, LEAST_CHECKED),
    "new titles in a sale": ({}, three_titles_in_a_sale, FEW, SAMPLE),
    "unknown words on three tiles": ({}, three_badges, FEW, LEAST_CHECKED),
    "cached tiles": ({}, sale_behind_cached_tiles, EVERY, 0),
    "a teaser that never had the price": ({"teasers": TEASER}, nothing, set(), LEAST_CHECKED),
    "sold out, with no price": ({"tags": dict.fromkeys(FEW, SOLD_OUT)}, nothing, set(), LEAST_CHECKED),
    "back in stock": ({"tags": dict.fromkeys(FEW, SOLD_OUT)}, plain_tiles, FEW, LEAST_CHECKED),
    "a sale in an endpoint": (ENDPOINT, sale, set(), SAMPLE),
    "new titles in an endpoint": (ENDPOINT, three_titles, FEW, LEAST_CHECKED),
}


@pytest.mark.parametrize(("traits", "change", "needed", "sample"), NIGHTS.values(), ids=NIGHTS)
def test_the_pages_that_a_night_needs_are_read_beside_a_sample(traits, change, needed, sample):
    shop = Shop(**traits)
    known = shop.known()
    change(shop)
    read, carried = run_night(known, shop)
    assert read == needed | set(range(sample))
    assert set(carried) == EVERY - read


@pytest.mark.parametrize(("traits", "is_read"), [({}, True), ({"note": "In stock"}, True), (ENDPOINT, False)])
def test_only_an_endpoint_spares_a_matched_products_page(traits, is_read):
    shop = Shop(**traits)
    read, _ = run_night(shop.known(matched=FEW), shop)
    assert (read >= FEW) == is_read


def test_an_endpoints_sale_changes_the_prices_of_sizes_and_keeps_their_barcodes():
    shop = Shop(**ENDPOINT)
    known = shop.known()
    stored = shop.page(51)
    sale(shop)
    record = carried_record(stored, run_night(known, shop)[1][51])
    tall = record["variants"][1]
    assert (tall["gtin"], tall["price"], tall["price_source"]) == ("51Tall", "452", "endpoint")
    assert (record["price"], record["currency"], record["fetched_at"]) == ("447", "EUR", YESTERDAY)


def test_a_tile_does_not_renew_the_age_of_a_size():
    shop = Shop(has_sizes=True)
    record = carried_record(shop.page(51), run_night(shop.known(), shop)[1][51])
    assert record["price_seen_at"].startswith("2026-03-02")
    assert record["variants"][1]["price_seen_at"] == YESTERDAY


@settings(max_examples=15)
@given(st.sets(st.sampled_from(sorted(EVERY))), st.booleans(), st.booleans())
def test_every_product_ends_with_its_pages_price(spared, has_endpoint, is_sale):
    shop = Shop(has_endpoint=has_endpoint)
    known = shop.known()
    stored = {number: shop.page(number) for number in EVERY}
    shop.reprice(EVERY - spared if is_sale else spared)
    read, carried = run_night(known, shop)
    assert read | set(carried) == EVERY
    for number, comparison in carried.items():
        assert carried_record(stored[number], comparison)["price"] == str(shop.prices[number])
