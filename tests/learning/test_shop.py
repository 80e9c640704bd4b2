import json
import re
from pathlib import Path

import pytest

from tests.support import ROOT, section
from zedbot_scrapy import ZedBotError, extract, load_wrapper
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.learning.examples import read_examples
from zedbot_scrapy.learning.induction import induce
from zedbot_scrapy.learning.sample import label_pages
from zedbot_scrapy.learning.shop import learn_shop
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.schema import load_schema


@pytest.fixture(scope="module")
def shop():
    with DemoShop(40) as shop:
        yield shop


def page_at(shop, path):
    return Page(shop.url + path, shop.reply(path).body)


def test_a_sample_gives_rules_for_the_rest_of_the_shop(shop):
    products = list(shop.products.values())
    paths = ["/", "/category/garden", *(product.path for product in products[:12])]
    learned = learn_shop(label_pages([page_at(shop, path) for path in paths]), shop.url)
    assert (learned.wrapper["start_urls"], learned.wrapper["locale"]) == ([shop.url], "en")
    wrapper = load_wrapper(learned.wrapper)
    for product in products[12:]:
        (record,) = extract(shop.reply(product.path).body, shop.url + product.path, wrapper)
        expected = {
            "name": product.name,
            "price": str(product.price),
            "regular_price": product.regular_price and str(product.regular_price),
            "currency": "EUR",
            "availability": "InStock" if product.stock else "OutOfStock",
            "sku": product.sku,
            "gtin": product.gtin,
            "brand": product.brand,
        }
        assert {name: record.get(name) for name in expected} == expected
    assert not extract(shop.reply("/category/kitchen").body, shop.url, wrapper)


def test_every_field_that_the_extractor_gave_is_given_on_other_pages_too(shop):
    pages = [page_at(shop, product.path) for product in shop.products.values()]
    wrapper = load_wrapper(learn_shop(label_pages(pages[:4]), shop.url).wrapper)
    for page in pages[4:16]:
        (automatic,), (record,) = extract(page.html, page.url), extract(page.html, page.url, wrapper)
        assert automatic.keys() - record.keys() == set()


@pytest.mark.parametrize(
    ("platform", "kept", "added"),
    [
        ("shopify", "teapot", []),
        ("magento", "sizes", ["regular_price"]),  # No sampled page is on sale, so the theme's old price is untried.
        ("woocommerce", "variable", ["regular_price", "availability", "sku"]),
    ],
)
def test_a_shop_that_a_shipped_wrapper_reads_right_extends_it(platform, kept, added):
    html = (ROOT / f"wrappers/platforms/{platform}.tests/{kept}.html").read_text("utf-8-sig")
    names = ("Kettle", "Milk Jug", "Saucepan", "Tea Caddy")
    pages = [Page(f"https://shop.example/products/{name[:3]}", html.replace("Teapot", name)) for name in names]
    wrapper = learn_shop(label_pages(pages), "https://shop.example/").wrapper
    assert list(wrapper.pop("children", ())) == added
    assert wrapper == {"extends": platform, "start_urls": ["https://shop.example/"], "locale": "en"}


def test_a_platform_that_reads_another_price_than_the_shown_one_is_not_extended():
    html = (ROOT / "wrappers/platforms/shopify.tests/teapot.html").read_text("utf-8-sig").replace("€15.00", "€18.45")
    pages = [Page(f"https://shop.example/products/{n}", html.replace("Teapot", f"Teapot {n}")) for n in "ABCD"]
    wrapper = learn_shop(label_pages(pages), "https://shop.example/").wrapper
    assert "extends" not in wrapper and extract(html, "https://shop.example/products/e", wrapper)[0]["price"] == "18.45"


def test_a_sample_with_no_products_is_refused(shop):
    with pytest.raises(ZedBotError, match="Only 0 of 2 sampled pages"):
        learn_shop(label_pages([page_at(shop, path) for path in ("/", "/about")]), shop.url)


def test_the_manuals_examples_run(shop):
    manual = section("docs/learning.md").partition("## From pages alone")[0]
    extended, own, lines, price = re.findall(r"```json\n(.*?)```", manual, re.S)
    assert load_wrapper(json.loads(extended)).spec.children
    page = "<div class=product-view><h1>Saw</h1><div class=buy-box><p class=price>$5.00</p></div></div>"
    wrapper = json.loads(own)
    wrapper["children"]["price"] = json.loads(price)
    assert extract(page, shop.url + "/saw", wrapper)[0]["price"] == "5.00"
    blocks = dict(re.findall(r"```(csv|python)\n(.*?)```", manual, re.S)) | {"json": lines}
    exec(blocks.pop("python"))
    for suffix, text in blocks.items():
        Path(f"examples.{suffix}").write_text(text, "utf-8")
        pages = {"https://shop.example/product/item-1": page_at(shop, "/product/item-1")}
        learned = induce(read_examples(Path(f"examples.{suffix}"), load_schema("product"), lambda _, p=pages: p))
        assert learned.wrapper and not learned.complaints
    assert len(blocks) == 2
