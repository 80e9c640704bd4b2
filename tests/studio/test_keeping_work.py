"""The annotator in real Chromium: it makes no wrong wrapper in silence, and loses nobody's work."""

import json
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import expect

from tests.nights import page_of, run_command
from tests.studio.accessibility import serious_findings
from tests.support import write_json
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.wrapper.loading import load_wrapper

BY_HAND = """{ "note": "Ours.", "threshold":0.555,
\t"start_urls": "http://127.0.0.1/",
\t"children": {
\t\t"name":  "h1",
\t\t"sku":   "h1",
\t\t"price": {"selector": ".price"}
\t}
}
"""
COAT = '<main class="product"><h1>Coat</h1><p class="price">€10.00</p><p class="code">C-1</p></main>'


def specification(*groups):
    """A table whose rows stand in groups, each under its own heading."""
    rows = ("".join(f"<tr><td>{name}</td><td>{value}</td></tr>" for name, value in group.items()) for group in groups)
    parts = (f"<thead><tr><td><b>Group {n}</b></td></tr></thead><tbody>{body}</tbody>" for n, body in enumerate(rows))
    return f"<h1>Laptop</h1><table>{''.join(parts)}</table><footer><p>About us</p></footer>"


def saved(name):
    return json.loads(Path(f"wrappers/{name}.json").read_text("utf-8"))


def save(user, name):
    user.page.get_by_label("Wrapper name").fill(name)
    user.press("Save")


def test_a_list_takes_every_row_of_every_group_and_nothing_unrelated(user):
    several = specification({"Cores": "4", "Clock": "3 GHz"}, {"Size": "8 GB", "Kind": "DDR"})
    user.begin_with_file(specification({"Cores": "1"}, {"Size": "2 GB"}))
    user.mark("tbody td >> nth=0", "Attributes", "Name")
    user.mark("footer p")
    expect(user.toast).to_contain_text("not the same part of two entries")
    user.mark("tbody td >> nth=2")
    user.mark("tbody td >> nth=1", "Value")
    user.add_file(several)
    expect(user.boxes("attributes.value")).to_have_count(4)

    parts = {"name": "td:first-child", "value": "td:last-child"}
    write_json("wrappers/wide.json", {"children": {"attributes": {"selector": "tbody", "children": parts}}})
    user.edit("wide")
    user.press("Discard and go on")
    user.add_file(several)
    expect(user.boxes("attributes.value")).to_have_count(2)
    user.mark("tbody td >> nth=2", "Name")
    user.press("Compare")
    expect(user.page.locator(".lines div")).to_have_text(["Cores, 4", "Clock, 3 GHz", "Size, 8 GB", "Kind, DDR"])


def test_suggested_rules_outlast_broken_markup_and_shut_out_pages_that_nobody_opened(user):
    def with_markup(path, reply):
        """Each product has a page of reviews that repeats its markup, which an inch mark in a name breaks."""
        if not path.startswith("/product/"):
            return reply
        product = shop.products[int(path.removesuffix("/reviews").rpartition("-")[2])]
        offer = json.dumps({"price": str(product.price), "priceCurrency": "EUR"})
        markup = f'<script type="application/ld+json">{{"@type": "Product", "name": "{product.name}", "offers": {offer}'
        link = f'<a href="{product.path}/reviews">Reviews</a>'
        if not path.endswith("/reviews"):
            return replace(reply, body=reply.body.replace("</article>", f"{link}</article>{markup}}}</script>"))
        return Reply(
            f'<title>Reviews</title><main><article class="product"><div class="summary"><h1>{product.name}</h1>'
            f'<p class="price">€{product.price}</p></div></article><form id="review"><h2>Leave a review</h2>'
            "<textarea></textarea><button>Send</button></form></main>"
        )

    with DemoShop(6) as shop:
        shop.intercept, shop.products[2].name = with_markup, 'Towel 30" x 54"'
        user.begin(shop.url + shop.products[1].path)
        save(user, "suggested")
        expect(user.toast).to_contain_text("zedbot crawl suggested")
        expect(user.page.locator(".survey")).to_contain_text("only products give a record")
        wrapper = load_wrapper("suggested")
        for product in shop.products.values():
            (record,) = extract_records(page_of(shop, product.path), wrapper)
            assert (record["name"], record["price"]) == (product.name, str(product.price))
            assert not extract_records(page_of(shop, f"{product.path}/reviews"), wrapper)


def test_a_saved_wrappers_mistakes_on_other_pages_are_shown_and_a_trial_lists_what_it_drops(user):
    with DemoShop(9) as shop:
        shop.intercept = lambda path, reply: (
            replace(reply, body=reply.body.replace("h1>", "h2>")) if path.endswith("item-5") else reply
        )
        head = {"start_urls": [shop.url], "note": f"Sample pages: {shop.url}{shop.products[1].path}"}
        write_json("wrappers/loose.json", head | {"children": {"name": "h1"}})
        user.edit("loose")
        expect(user.page.locator(".notice.warn")).to_contain_text("pages of another kind")
        user.press("Trial crawl")
        user.press("Start trial crawl")
        expect(user.page.locator(".dropped")).to_contain_text("No record from 1 likely product page")
        user.press(shop.url + shop.products[5].path)
        expect(user.field("name")).to_contain_text("Nothing found")
        user.press("About")
        expect(user.page.get_by_text("pages of another kind")).to_have_count(0)


def test_an_edit_changes_only_its_field_and_never_replaces_a_newer_file_unasked(user):
    path = Path("wrappers/ours.json")
    path.parent.mkdir()
    path.write_text(BY_HAND)
    user.edit("ours")
    user.add_file(COAT)
    user.mark(".code", "SKU")
    user.press("Settings")
    user.press("Apply")
    user.press("Save")
    expect(user.toast).to_contain_text("Saved as")
    ours = path.read_text()
    assert [line.split()[0] for line in set(ours.splitlines()) - set(BY_HAND.splitlines())] == ['"sku":']

    path.write_text(theirs := ours.replace("Ours.", "Theirs."))
    user.press("Save")
    expect(user.page.get_by_role("dialog")).to_contain_text("has been changed since you opened it")
    expect(user.page.locator("dialog del")).to_contain_text("Theirs.")
    expect(user.page.locator("dialog ins")).to_contain_text("Ours.")
    assert serious_findings(user.page) == []
    user.page.keyboard.press("Enter")
    expect(user.page.get_by_role("dialog")).to_have_count(0)
    expect(user.value("sku")).to_have_text("C-1")
    assert path.read_text() == theirs

    user.press("Save")
    user.press("Open the newer file")
    expect(user.page.get_by_text("No page is open")).to_be_visible()
    user.press("Undo")
    expect(user.value("sku")).to_have_text("C-1")
    user.press("Save")
    user.press("Replace")
    expect(user.page.get_by_role("dialog")).to_have_count(0)
    assert path.read_text() == ours


def test_sample_pages_that_cannot_be_fetched_are_named_and_kept(user, shop):
    note = f"Sample pages: {shop.url}/product/item-99 Pages without a record: {shop.url}/gone"
    write_json("wrappers/lost.json", {"note": note, "children": {"name": "h1", "sku": ".code"}})
    user.edit("lost")
    expect(user.page.get_by_role("alert")).to_contain_text("item-99 could not be fetched: HTTP 404")
    user.add_file(COAT)
    user.press("Remove SKU")
    user.press("Save")
    expect(user.toast).to_contain_text("Saved as")
    assert saved("lost") == {"note": note, "children": {"name": "h1"}}


def test_a_wrapper_from_a_file_gets_a_command_that_works_and_its_page_as_a_test(user, capfd):
    user.begin_with_file(COAT)
    user.mark("h1", "Name")
    user.mark(".price", "Price")
    save(user, "filed")
    user.page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(user.toast).to_contain_text("zedbot extract --site filed FILE")
    user.press("Keep 1 page for tests")
    expect(user.toast).to_contain_text("zedbot test filed")
    assert run_command(capfd, "test", "filed") == (0, "1 passed.\n")
    status, printed = run_command(capfd, "extract", "--site", "filed", "wrappers/filed.tests/first.html")
    assert (status, "10.00" in printed) == (0, True)

    user.mark(".code", "Name")
    user.press("Save")
    expect(user.toast).to_contain_text("It fails on 1 kept page")

    user.go("wrappers")
    user.begin_with_file(COAT)
    user.mark("h1", "Name")
    save(user, "addressed")
    user.page.get_by_label("Address of the shop").fill("http://127.0.0.1:8700/")
    user.page.keyboard.press("Enter")
    expect(user.toast).to_contain_text("zedbot crawl addressed")
    assert saved("addressed")["start_urls"] == ["http://127.0.0.1:8700/"]
