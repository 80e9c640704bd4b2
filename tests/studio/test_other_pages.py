"""The annotator in real Chromium: what is taught on one page, or in one entry, holds for the others."""

import json
from pathlib import Path

from playwright.sync_api import expect

from tests.nights import page_of
from tests.studio.accessibility import serious_findings
from tests.support import write_json
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.wrapper.loading import load_wrapper

CART = "<form action=/cart method=post><input name=quantity value=1><button>Add to cart</button></form>"
TILE = "<div class=product><a href=/9>Lamp</a><p class=price><del>€999.00</del> €5.00</p><p class=maker>Lumo</p></div>"
STORES = [
    ("North", "12 High Street, Leeds, LS1 4AB", "0113 496 0000"),
    ("South", "Unit 4, 9 Quay Road, Milton Keynes, MK9 1AA", "01908 496 000"),
    ("East", "3 Mill Lane, York, YO1 7HH", "01904 496 000"),
]


def product(name, details):
    return (
        f"<title>{name}</title><main><div class=product><h1>{name}</h1>{details}{CART}"
        f"<section class=related><h2>Related products</h2>{TILE}</section></div></main>"
    )


def facts(*lines):
    return f"<ul id=facts>{''.join(f'<li>{line}</li>' for line in lines)}</ul>"


def entries(heading, rows):
    listed = "".join(f"<h3>{name}</h3>{address}<br>{phone}<br>" for name, address, phone in rows)
    return f"<h1>{heading}</h1><div class=cards>{listed}</div>"


def with_address(url, html):
    return f"<!-- saved from url=({len(url):04}){url} -->{html}"


def test_suggestions_are_tried_on_other_products_before_they_can_be_accepted(user):
    def page(path, reply):
        """Only the first product counts its stock, and only the odd ones have a code of the usual form."""
        if not path.startswith("/product/"):
            return reply
        number = int(path.rpartition("-")[2])
        stock = "<p class=stock>1 in stock</p>" if number == 1 else ""
        code = f"SKU: AB-10{number}" if number % 2 else f"Item number: AB-10{number}"
        link = f"<a href=/product/item-{number % 4 + 1}>Next</a>"
        details = f"<p class=price>€{number}0.00</p>{stock}{facts(code)}{link}"
        return Reply(product(shop.products[number].name, details))

    with DemoShop(4) as shop:
        shop.intercept = page
        held = []
        user.page.route("**/api/survey", lambda route: held.append(route))
        with user.page.expect_request("**/api/survey"):
            user.begin(shop.url + shop.products[1].path)
        expect(user.field("sku")).to_contain_text("regex")
        expect(user.page.locator(".suggestions")).to_contain_text("Trying them on other pages")
        expect(user.page.get_by_role("button", name="Accept")).to_have_count(0)
        held[0].continue_()
        expect(user.page.locator(".suggestions")).to_contain_text("Tried on 2 other product pages")
        expect(user.field("stock")).to_contain_text("On 0 of 2 other product pages")
        expect(user.field("price").get_by_role("listitem")).to_contain_text(["used here", "found automatically"])
        user.press("Accept all")
        user.page.get_by_label("Wrapper name").fill("tried")
        user.press("Save")
        expect(user.toast).to_contain_text("Saved as")
        wrapper = load_wrapper("tried")
        records = [extract_records(page_of(shop, each.path), wrapper)[0] for each in shop.products.values()]
    assert [record.get("stock") for record in records] == [1, None, None, None]
    assert [record["sku"] for record in records] == ["AB-101", "AB-102", "AB-103", "AB-104"]


def test_clicked_rules_read_no_other_products_value_and_no_other_line(user):
    on_sale = "<p class=price><del>€30.00</del> €25.00</p><p class=maker>Acme</p>"
    first = product("Wool coat", on_sale + facts("Model: W1", "Weight: 2 kg", "7 Units in Stock"))
    user.begin_with_file(first.replace(TILE, ""))
    user.press("Discard")
    user.mark("h1", "Name")
    user.mark("del", "Regular price")
    user.mark(".maker", "Brand")
    user.mark("#facts li >> nth=2", "Availability")
    user.add_file(product("Felt hat", "<p class=price>€10.00</p>" + facts("0 Units in Stock", "Made in Peru")))
    expect(user.value("name")).to_have_text("Felt hat")
    expect(user.value("regular_price")).to_have_text("Nothing found")
    expect(user.value("availability")).to_have_text("OutOfStock")

    expect(user.value("brand")).to_have_text("Lumo")
    user.press("This page has none: Brand")
    expect(user.field("brand")).to_contain_text("You said that this page has none")
    user.add_file(product("Silk tie", "<p class=price>€8.00</p><b class=by>Seta</b>"), "third.html")
    user.mark(".by", "Brand")
    user.press("Compare")
    expect(user.page.get_by_role("row", name="Brand").get_by_role("cell")).to_have_text(["Acme", "–", "Seta"])


def test_a_part_of_a_line_holds_for_every_store_and_a_news_page_is_shut_out(user):
    user.page.get_by_label("Schema").select_option("store")
    user.begin_with_file(entries("Our stores", STORES))
    user.press("Settings")
    user.page.get_by_label("Each page lists several records").check()
    user.press("Apply")
    user.mark("h3 >> nth=0", "Name")
    user.mark("h3 >> nth=1")
    user.drag_over(".cards", "Leeds")
    user.choose("Address", "City")
    expect(user.value("address.city")).to_have_text("Leeds · Milton Keynes · York")

    user.add_file(entries("News", [("We have moved", "Monday, in short, well", "Read on"), ("Sale", "Soon", "More")]))
    verdict = user.page.locator(".verdict")
    expect(verdict).to_contain_text("A crawl keeps 2 records")
    user.page.get_by_label("This is not a store page").check()
    expect(verdict).to_contain_text("A crawl skips this page")
    user.page.get_by_role("button", name="Our stores").click()
    expect(verdict).to_contain_text("A crawl keeps 3 records")


def test_pages_added_to_a_saved_wrapper_are_kept_and_a_box_that_comes_ticked_is_applied(user, shop):
    write_json("wrappers/mine.json", {"note": "Ours.", "children": {"name": "h1", "price": [".deal", ".price"]}})
    first = shop.url + shop.products[1].path
    user.edit("mine")
    user.add_file(with_address(first, shop.reply(shop.products[1].path).body))
    expect(user.field("price").get_by_role("listitem")).to_contain_text([".deal", ".price"])
    user.follow("Wrappers")
    user.press("Edit mine")
    expect(user.page.get_by_role("dialog")).to_contain_text("has changes that are not saved")
    user.press("Cancel")
    user.follow("Continue")

    user.press("Remove rule 1 of Price")
    user.add_file(with_address(f"{shop.url}/about", "<h1>About us</h1><p>We began in a shed.</p>"))
    expect(user.page.get_by_label("This is not a product page")).to_be_checked()
    expect(user.page.locator(".verdict")).to_contain_text("A crawl skips this page")
    user.press("Save")
    expect(user.toast).to_contain_text("Saved as")
    saved = json.loads(Path("wrappers/mine.json").read_text("utf-8"))
    assert saved["note"] == f"Ours. Sample pages: {first} Pages without a record: {shop.url}/about"
    assert saved["children"]["price"] == {"selector": ".price"}


def test_the_annotator_works_on_a_phone_by_keyboard_alone(user, shop):
    page = user.page
    page.set_viewport_size({"width": 390, "height": 780})
    assert serious_findings(page) == []
    user.begin_with_file(shop.reply(shop.products[4].path).body)
    user.add_file(shop.reply(shop.products[2].path).body)
    expect(user.value("name")).to_have_text(shop.products[2].name)
    page.get_by_label("Find text on the page").fill("Colour")
    for key in ("Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    menu = page.get_by_role("dialog").bounding_box()
    assert 0 <= menu["x"] <= 390 - menu["width"]
    assert serious_findings(page) == []
    for key in ("ArrowLeft", *"shade", "Enter"):
        page.keyboard.press(key)
    expect(user.value("shade")).to_have_text(shop.products[2].colour)
    user.button("Remove Shade").press("Enter")
    expect(page.get_by_role("complementary", name="Fields")).to_be_focused()

    for name in ("Options of Price", "Settings", "Compare", "JSON", "Trial crawl"):
        user.button(name).press("Enter")
        assert serious_findings(page) == [], name
        assert page.evaluate("document.querySelector('main').scrollWidth") <= 390, name
        page.keyboard.press("Escape")
