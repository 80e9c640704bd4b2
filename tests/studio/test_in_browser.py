"""The annotator in real Chromium, on the demo shop."""

import json
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import expect

from tests.studio.driver import User
from tests.support import json_lines, scrapy_crawl
from zedbot_scrapy.demo.products import STORES
from zedbot_scrapy.demo.server import DemoShop, Reply


def crawl(name):
    done = scrapy_crawl("-a", f"site={name}", "-O", "out.jsonl")
    assert done.returncode == 0, done.stderr
    return {record["name"]: record for record in json_lines(Path("out.jsonl"))}


def save_as(user, name):
    user.page.get_by_label("Wrapper name").fill(name)
    user.press("Save")
    expect(user.page.locator(".toast")).to_contain_text(f"zedbot crawl {name}")
    return json.loads(Path(f"wrappers/{name}.json").read_text("utf-8"))


def test_a_wrapper_made_by_clicks_alone_crawls_the_shop(user, shop):
    first, on_sale = shop.products[1], shop.products[4]
    user.page.get_by_label("Dataset").fill("homeware")
    user.begin(shop.url + first.path)
    expect(user.value("price")).to_have_text(str(first.price))
    expect(user.shop.locator(".price")).to_have_css("font-size", "24px")
    expect(user.shop.locator(".gallery img").first).to_have_js_property("naturalWidth", 150)
    user.press("Discard")

    user.shop.locator("h1").hover()
    expect(user.page.locator(".box.cursor")).to_be_visible()
    user.mark("h1", "Name")
    user.mark(".price", "Price", button="right")
    user.drag_over(".code", first.sku)
    user.choose("SKU")
    expect(user.field("sku")).to_contain_text("regex")
    user.mark(".gallery img >> nth=0", "Images")
    user.mark(".gallery img >> nth=1")
    user.mark(".specs th >> nth=0", "Attributes", "Name")
    user.mark(".specs th >> nth=2")
    user.mark(".specs td >> nth=1", "Value")
    expect(user.boxes("attributes.value")).to_have_count(4)
    user.mark("#stores h3 >> nth=0", "Stores", "Name")
    user.mark("#stores h3 >> nth=1")
    user.mark("#stores", "Address", text="Quay 4")
    user.mark("#stores p >> nth=1", "Stock")
    user.add_page(shop.url + on_sale.path)
    user.mark(".price del", "Regular price")
    user.press("Compare")
    expect(user.page.get_by_role("row", name="Price").first).to_have_text(f"Price{first.price}{on_sale.price}")
    assert save_as(user, "clicked")["dataset"] == "homeware"

    user.press("Trial crawl")
    user.press("Start trial crawl")
    expect(user.button("Run again")).to_be_visible()
    expect(user.page.get_by_role("button", name="Open", exact=True)).to_have_count(len(shop.products))
    assert not Path("state.db").exists()

    records = crawl("clicked")
    assert len(records) == len(shop.products)
    for product in shop.products.values():
        record = records[product.name]
        assert (record["price"], record["currency"], record["sku"]) == (str(product.price), "EUR", product.sku)
        assert record.get("regular_price") == (product.regular_price and str(product.regular_price))
        assert record["images"] == [f"{shop.url}/images/{product.number}-{n}.svg" for n in (1, 2)]
        assert record["attributes"][2:] == [
            {"name": "Colour", "value": product.colour},
            {"name": "Weight", "value": f"{product.grams} g"},
        ]
        assert [(store["name"], store["address"], store["stock"]) for store in record["stores"]] == [
            (name, address, product.stock * n % 9) for n, (name, address) in enumerate(STORES, 1)
        ]
    assert not [path for path in shop.asked if path.startswith("/cart")]


def test_editing_by_keyboard_form_and_json_loses_no_work(user, shop):
    page, product = user.page, shop.products[2]
    user.begin(shop.url + product.path)
    user.press("Discard")
    page.get_by_label("Find text on the page").fill("Colour")
    for key in ("Enter", "ArrowDown", "Enter", *"shade", "Enter"):
        page.keyboard.press(key)
    expect(user.value("shade")).to_have_text(product.colour)

    user.press("Options of Shade")
    page.get_by_label("Keep only this pattern").fill("(")
    user.press("Apply")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("not a valid pattern")
    page.get_by_label("Keep only this pattern").fill("^..")
    page.get_by_label("Add text around it").fill("[value]!")
    user.press("Apply")
    expect(user.value("shade")).to_have_text(product.colour[:2] + "!")
    user.press("Undo")
    expect(user.value("shade")).to_have_text(product.colour)
    page.keyboard.press("Control+Shift+Z")
    expect(user.value("shade")).to_have_text(product.colour[:2] + "!")

    user.press("JSON")
    text = page.get_by_label("The wrapper as JSON")
    good = text.input_value().replace('"children": {', '"children": {"name": "h1",')
    text.fill(good.replace('"h1",', '"h1"'))
    user.press("Apply")
    expect(page.get_by_role("alert")).to_contain_text("missing comma")
    text.fill(good)
    user.press("Apply")
    user.press("Annotate")

    page.route("**/api/set_rules", lambda route: route.abort(), times=1)
    user.press("Remove Name")
    expect(page.locator(".toast")).to_contain_text("The studio does not answer")
    user.add_page(f"{shop.url}/product/item-999")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("could not be fetched: HTTP 404")
    page.reload()
    expect(user.value("name")).to_have_text(product.name)

    save_as(user, "edited")
    product.name = "Renamed since"
    page.get_by_role("link", name="Wrappers").click()
    user.press("Edit edited")
    expect(user.value("name")).to_have_text("Renamed since")


def test_the_bookmarklet_brings_a_scripted_page_past_a_strict_policy(user):
    policy = "default-src 'none'; script-src 'nonce-x'; form-action 'none'"
    headers = {"Content-Security-Policy": policy, "Cross-Origin-Opener-Policy": "same-origin"}
    with DemoShop(3, scripted=True) as shop:
        shop.intercept = lambda _, reply: (
            replace(reply, body=reply.body.replace("<script>", '<script nonce="x">'), headers=headers)
            if isinstance(reply.body, str)
            else reply
        )
        product = shop.products[1]
        bookmark = user.page.get_by_role("link", name="Send to ZedBot").get_attribute("href")
        tab = user.page
        tab.goto(shop.url + product.path)
        expect(tab.locator("h1")).to_have_text(product.name)
        with tab.context.expect_page() as opened:
            # The browser's own navigation to a javascript: address is what a click on a bookmark is.
            tab.context.new_cdp_session(tab).send("Page.navigate", {"url": bookmark})
        user = User(opened.value)
        expect(user.page.get_by_text(shop.url + product.path)).to_be_visible()
        assert shop.asked.count(product.path) == 1
        user.press("Start a new wrapper")
        user.press("Discard")
        user.mark("h1", "Name")
        user.mark(".price", "Price")
        expect(user.page.locator(".notice.warn")).to_contain_text("only after JavaScript has run: Name, Price")
        assert save_as(user, "scripted")["render"] is True
        prices = {name: record["price"] for name, record in crawl("scripted").items()}
        assert prices == {product.name: str(product.price) for product in shop.products.values()}


def test_a_shops_page_cannot_act(user, shop):
    name = "<img src=/ran onerror=alert(1)> & co"
    with DemoShop(1) as neighbour:
        # The studio tries its rules on linked pages, but never on a cart's.
        hostile = f"""<meta http-equiv="refresh" content="0;url=/cart/ran"><link rel="prefetch" href="/ran">
            <script>fetch("/ran")</script><script src="/ran"></script><body onload="fetch('/ran')">
            <img name="createElement" src="{neighbour.url}/images/1-1.svg" onerror="fetch('/ran')">
            <iframe src="/ran"></iframe><object data="/ran"></object><svg><script>fetch("/ran")</script></svg>
            <h1>{name.replace("<", "&lt;")}</h1><a href="/cart/ran" ping="/ran" target="_top">Link</a>
            <form action="/ran"><input id="appendChild"><button>Send</button></form><odd"tag @odd>Odd</odd"tag>
            <div hidden><b>Behind a tab</b></div>"""
        shop.intercept = lambda path, reply: Reply(hostile) if path == "/hostile" else reply
        user.begin(f"{shop.url}/hostile")
        user.mark("a", "Brand")
        user.mark("button", "SKU")
        user.mark("h1", "Name")
        user.page.get_by_label("Show hidden parts").check()
        user.mark("b", "Description")
        expect(user.value("description")).to_have_text("Behind a tab")
        expect(user.value("name")).to_have_text(name)
        assert user.page.locator("main img").count() == 0
        assert not [path for path in shop.asked if path.endswith("/ran")]
        assert not neighbour.asked
