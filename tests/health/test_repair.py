import re
from decimal import Decimal
from functools import partial

import pytest

from tests.nights import page_of
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.health.loosening import loosened
from zedbot_scrapy.health.proof import Witness
from zedbot_scrapy.health.repair import repair
from zedbot_scrapy.health.wrapper_file import load_draft
from zedbot_scrapy.rules.wrapper import load_wrapper

RULES = {
    "name": {"selector": "h1"},
    "price": [{"selector": ".price ins"}, {"selector": ".price"}],
    "regular_price": {"selector": ".price del", "optional": True},
    "sku": {"selector": ".code", "options": {"regex": "Item code: (.+)"}},
    "brand": {"selector": "tr:contains('Brand') > td"},
}
WRAPPER = {"selector": "main:has(article.product)", "delay": 0, "deny": ["/events"], "children": RULES}


@pytest.fixture
def shop():
    shop = DemoShop(24)
    yield shop
    shop.server_close()


def rewriting(pattern, replacement):
    return lambda path, reply: Reply(re.sub(pattern, replacement, reply.body))


RENAME_ALL = rewriting(r'class="(\w+)"', lambda found: f'class="x-{found[1][::-1]}"')
RENAME_PRICE = rewriting('class="price"', 'class="amount"')


def repaired(shop, intercept, edit=lambda: None, data=WRAPPER, paths=None, others=("/", "/about", "/category/garden")):
    wrapper = load_wrapper(data)
    paths = paths or [product.path for product in shop.products.values()]
    stored = {path: extract_records(page_of(shop, path), wrapper) for path in paths}
    shop.intercept = intercept
    edit()
    witnesses = [Witness(page_of(shop, path), records, wrapper) for path, records in stored.items()]
    return repair(wrapper, witnesses, [page_of(shop, path) for path in others], partial(load_draft, wrapper))


def assert_reads_todays_values(shop, data):
    for product in shop.products.values():
        [found] = extract_records(page_of(shop, product.path), load_wrapper(data))
        assert (found["name"], found["price"], found["sku"]) == (product.name, str(product.price), product.sku)


def test_only_the_broken_rules_change(shop):
    result = repaired(shop, RENAME_PRICE)
    assert_reads_todays_values(shop, result.data)
    assert {name for name, rule in result.data["children"].items() if rule != RULES[name]} == {"price", "regular_price"}
    assert result.data | {"children": RULES} == WRAPPER
    assert (str(result.before["price"]), str(result.after["price"])) == ("0/12", "12/12")


def test_a_whole_redesign_is_mended_though_prices_have_changed(shop):
    def reprice():
        for number in range(1, 24, 3):
            shop.products[number].price -= Decimal("1.13")

    result = repaired(shop, RENAME_ALL, reprice)
    assert_reads_todays_values(shop, result.data)
    assert result.data["children"]["brand"] == RULES["brand"]
    assert not extract_records(page_of(shop, "/category/kitchen"), load_wrapper(result.data))


def test_a_sale_does_not_teach_the_struck_out_price(shop):
    def start_sale():
        for product in list(shop.products.values())[:18]:
            product.regular_price, product.price = product.price, product.price - 3

    assert_reads_todays_values(shop, repaired(shop, RENAME_PRICE, start_sale).data)


def test_a_rule_that_reads_the_wrong_element_is_replaced(shop):
    result = repaired(shop, rewriting("<main>", '<main><p class="price">€4.95</p>'))
    assert_reads_todays_values(shop, result.data)


def test_a_working_wrapper_is_left_alone_whatever_the_prices_do(shop):
    def reprice():
        for product in shop.products.values():
            product.price -= 2

    result = repaired(shop, lambda path, reply: reply, reprice)
    assert (result.data, result.refusal) == (None, None)


def test_no_repair_is_offered_when_the_price_has_left_the_page(shop):
    result = repaired(shop, rewriting(r'<p class="price">.*?</p>', ""))
    assert result.data is None
    assert "price is right on 0" in result.refusal


def test_no_repair_is_offered_when_every_price_has_changed_too(shop):
    def reprice():
        for product in shop.products.values():
            product.price, product.regular_price = product.price + Decimal("0.03"), None

    assert repaired(shop, RENAME_PRICE, reprice).data is None


def test_a_lesser_field_that_cannot_be_mended_is_reported(shop):
    def intercept(path, reply):
        return rewriting(r"<tr><th>Brand.*?</tr>", "")(path, RENAME_PRICE(path, reply))

    result = repaired(shop, intercept)
    assert_reads_todays_values(shop, result.data)
    assert result.unmended == ["brand"]


def test_pages_that_no_longer_show_their_products_prove_nothing(shop):
    result = repaired(shop, lambda path, reply: Reply("<h1>Closed for the holidays</h1>"))
    assert result.data is None
    assert "only 0 known pages" in result.refusal


def test_the_failing_layout_is_mended(shop):
    other = {"selector": ".bundle", "children": {"name": {"selector": "h2"}}}
    result = repaired(shop, RENAME_PRICE, data={"layouts": [other, {"selector": "article", "children": RULES}]})
    assert_reads_todays_values(shop, result.data)
    assert result.data["layouts"][0] == other


def test_a_template_that_no_longer_fits_gives_way_to_selectors(shop):
    template = {"landmarks": ["<div.summary><h1>#1</h1><p.code>Item code:#2</p><p.price>#3</p><p.stock>"]}
    sku = {"slot": "2", "options": RULES["sku"]["options"]}
    data = {"template": template, "children": {"name": {"slot": "1"}, "sku": sku, "price": {"slot": "3"}}}

    def redesign(path, reply):
        return rewriting(r"<(/?)(?:div|h1|p)\b", r"<\1section")(path, RENAME_ALL(path, reply))

    result = repaired(shop, redesign, data=data)
    assert_reads_todays_values(shop, result.data)
    assert "template" not in result.data


def test_a_wrapper_for_lists_is_mended(shop):
    shop.page_size = 3
    rules = {"name": {"selector": ".tile-name"}, "price": {"selector": ".tile-price"}}
    paths = [f"/category/{name}?page={page}" for name in ("garden", "kitchen", "lighting") for page in (1, 2, 3)]
    data = {"selector": ".tile", "multiple": True, "children": rules}
    result = repaired(shop, rewriting('class="tile', 'class="card'), data=data, paths=paths, others=["/about"])
    found = extract_records(page_of(shop, "/"), load_wrapper(result.data))
    assert [each["price"] for each in found] == [str(shop.products[number].price) for number in (1, 2, 3)]


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("#old img[src$='free.png'], #old > b", "#new img[src$='free.png'], #new b"),
        ("table.old th:contains('No. 1') + td.kept", "table th:contains('No. 1') + td.kept"),
        (":is(#old, #older) a", "#new a"),
        (".kept .old", None),
    ],
)
def test_loosening_drops_only_the_names_that_are_gone(selector, expected):
    assert loosened({"selector": selector}, {".kept"}, "#new") == (expected and {"selector": expected})
