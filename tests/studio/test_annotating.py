"""Clicks into rules, through the studio's requests."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.studio.driver import Refused
from tests.support import write_json
from zedbot_scrapy.extraction.structure import textify, unflatten
from zedbot_scrapy.page.css import compile_css
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import descendants
from zedbot_scrapy.studio.open_pages import OpenPage

PAIRS = [("Size", "L"), ("Colour", "Red"), ("Fit", "Slim"), ("Cloth", "Wool")]


def each(template, pairs=PAIRS):
    return "".join(template.format(*pair) for pair in pairs)


CARD = '<div class="card"><b>{}</b><i>{}</i></div>'
LISTS = {
    "table": f"<table>{each('<tr><td>{}</td><td>{}</td></tr>')}</table>",
    "two tables": each(
        "<h2>{}</h2><table class=facts>{}</table>",
        [(n, each("<tr><th>{}</th><td>{}</td></tr>", PAIRS[n : n + 2])) for n in (0, 2)],
    ),
    "definitions": f"<dl>{each('<dt>{}</dt><dd>{}</dd>')}</dl>",
    "flat divs": f"<section>{each('<div class=key>{}</div><div class=val>{}</div>')}</section>",
    "flat after an introduction": f"<div><p>All about it</p>{each('<h4>{}</h4><p>{}</p>')}</div>",
    "loose values": f"<div>{each('<b>{}</b> {}<br>')}</div>",
    "loose values in items": f"<ul>{each('<li><b>{}</b> {}</li>')}</ul>",
    "grid": f"<div class=row>{each(CARD, PAIRS[:2])}</div><div class=row>{each(CARD, PAIRS[2:])}</div>",
}


@pytest.mark.parametrize("first", [0, 1], ids=["names first", "values first"])
def test_two_clicks_make_a_list_of_any_build(api, first):
    parts = ["name", "value"]
    for build, html in LISTS.items():
        api.draft = {"wrapper": {}}
        api.upload(f"<h1>Coat</h1>{html}<nav><ul><li><b>Home</b> <i>page</i></li></ul></nav>")
        api.click(f"attributes.{parts[first]}", PAIRS[0][first], PAIRS[2][first])
        api.click(f"attributes.{parts[1 - first]}", PAIRS[1][1 - first])
        assert [(entry["name"], entry["value"]) for entry in api.record()["attributes"]] == PAIRS, build
        assert api.marked("attributes.value") == [value for _, value in PAIRS], build


def test_one_click_guesses_the_list_and_asks_for_a_second(api):
    api.upload(f"<h1>Coat</h1>{LISTS['definitions']}")
    assert api.click("attributes.value", "Red")["new_list"] == "attributes"
    assert api.click("attributes.name", "Fit")["new_list"] is None
    assert len(api.record()["attributes"]) == 4
    with pytest.raises(Refused, match="outside the outlined attributes"):
        api.click("attributes.group", "Coat")


def test_a_table_with_one_row_is_still_the_list(api):
    tabs = "<div class=tab><h2>About</h2><p>Warm</p></div><div class=tab><table>{}</table></div>"
    api.upload(tabs.format(each("<tr><td>{}</td><td>{}</td></tr>", PAIRS[:1])))
    api.click("attributes.name", "Size")
    api.click("attributes.value", "L")
    api.upload(tabs.format(each("<tr><td>{}</td><td>{}</td></tr>")))
    assert api.record()["attributes"] == [{"name": name, "value": value} for name, value in PAIRS]


def test_a_nested_record_and_several_records_a_page(api):
    api.draft["wrapper"] |= {"schema": "store", "multiple": True}
    api.upload(each("<article><h2>{}</h2><p class=city>{}</p></article>", [("North", "Oulu"), ("South", "Turku")]))
    api.click("name", "North", "South")
    api.click("address.city", "Turku")
    assert [(r["name"], r["address"]) for r in api.shown["records"]] == [
        ("North", {"city": "Oulu"}),
        ("South", {"city": "Turku"}),
    ]


def test_a_correction_on_a_second_page_keeps_the_first_right(api):
    first = api.upload("<h1>Coat</h1><p class=price>€10.00</p>")
    api.click("price", "€10.00")
    api.upload("<h1>Hat</h1><p class=price>€30.00</p><p class=deal>€25.00</p>")
    assert api.record()["price"] == "30.00"
    api.click("price", "€25.00")
    assert (api.record(first)["price"], api.record()["price"]) == ("10.00", "25.00")


def product_page(name, price):
    return (
        f"<title>{name}</title><script>scroll({{top:0}})</script><main><h1>{name}</h1><p class=price>{price}</p>"
        "<form action=/cart method=post><input name=quantity value=1><button>Add to cart</button></form></main>"
    )


@pytest.mark.parametrize("is_clicked", [True, False], ids=["clicked", "suggested"])
def test_a_price_taught_off_sale_is_not_the_old_one_on_sale(api, is_clicked):
    api.upload(product_page("Wool coat", "€10.00"), keep_suggestions=not is_clicked)
    if is_clicked:
        api.click("price", "€10.00")
    api.upload(product_page("Felt hat", "<span class=old-price>€30.00</span> Free"), keep_suggestions=True)
    assert not any(record.get("price") == "30.00" for record in api.shown["records"])
    api.upload(product_page("Silk tie", "<span class=old-price>€30.00</span> <b>€25.00</b>"), keep_suggestions=True)
    assert api.record()["price"] == "25.00"


def test_a_free_product_does_not_suggest_some_other_zero_as_the_price(api):
    api.upload(product_page("Paper bag", "<del>€5.00</del> Free"), keep_suggestions=True)
    assert float(api.record()["price"]) == 0
    api.upload(product_page("Wool coat", "€10.00"), keep_suggestions=True)
    assert api.record()["price"] == "10.00"


def test_a_price_can_be_added_to_a_product_schema_that_has_none(api):
    write_json("schemas/named.json", {"format": 1, "itemtype": "Product", "children": {"name": {"role": "label"}}})
    api.draft["wrapper"]["schema"] = "named"
    api.upload(product_page("Wool coat", "€10.00"))
    api.click("price", "€10.00")
    assert api.record()["price"] == "€10.00"


def test_a_second_click_on_the_same_page_overrules_the_first(api):
    api.upload("<h1>Coat</h1><h2>Woollen coat</h2>")
    api.click("name", "Coat")
    api.click("name", "Woollen coat")
    assert api.draft["wrapper"]["children"]["name"]["selector"].endswith("h2")


def test_markup_is_suggested_and_survives_a_correction_elsewhere(api):
    product = {"@type": "Product", "name": "Coat", "sku": "C-1", "offers": {"price": "9.50", "priceCurrency": "EUR"}}
    html = f'<script type="application/ld+json">{json.dumps(product)}</script><h1>Coat</h1><p>€9.50</p>'
    first = api.upload(html, keep_suggestions=True)
    assert {"name", "price", "sku"} <= set(api.draft["suggested"])
    assert api.marked("name") == ["Coat"]
    api.upload("<h1>Hat</h1><p class=ref>Ref. H-2</p>", keep_suggestions=True)
    api.click("sku", "Ref. H-2", part="H-2")
    assert (api.record(first)["sku"], api.record()["sku"]) == ("C-1", "H-2")
    assert "sku" not in api.draft["suggested"]


def test_where_markup_breaks_the_suggested_price_is_not_a_scripts_cents_and_the_layout_may_differ(api):
    def page(name, price, layout):
        markup = f'{{"@type": "Product", "name": "{name}", "offers": {{"price": "{price}", "priceCurrency": "EUR"}}}}'
        data = json.dumps({"title": name, "price": int(price.replace(".", ""))})
        scripts = f"<script type=application/ld+json>{markup}</script><script type=application/json>{data}</script>"
        return product_page(name, f"€{price}").replace("<main>", f"{scripts}<main class={layout}>")

    api.upload(page("Hand towel", "10.99", "product"), keep_suggestions=True)
    api.upload(page('Bath sheet 40x80"', "40.99", "wholesale"), keep_suggestions=True)
    assert (api.shown["kept"], api.record()["name"], api.record()["price"]) == (1, 'Bath sheet 40x80"', "40.99")


def test_a_page_marked_as_no_product_is_shut_out(api):
    product = api.upload("<main class=single><h1>Coat</h1><p class=price>€10.00</p></main>")
    api.click("name", "Coat")
    api.click("price", "€10.00")
    api.upload("<main class=grid><h1>Coats</h1><p class=price>€12.00</p></main>")
    api.draft["pages"][1]["has_record"] = False
    api.ask("sort_pages")
    assert (api.preview["pages"][product]["kept"], api.shown["kept"]) == (1, 0)


def test_a_page_cannot_lack_what_stands_just_where_another_has_it(api):
    first = api.upload("<h1>Coat</h1><p class=maker>Acme</p>")
    api.click("brand", "Acme")
    with pytest.raises(Refused, match="No other sample page shows this field"):
        api.ask("mark_blank", name="brand", page=first)
    second = api.upload("<h1>Hat</h1><p class=maker>Lumo</p>")
    with pytest.raises(Refused, match="no rule tells them apart"):
        api.ask("mark_blank", name="brand", page=second)


def test_a_click_that_is_no_value_of_the_field_says_why(api):
    api.upload("<h1>Coat</h1>")
    with pytest.raises(Refused, match="'Coat' cannot be read as money"):
        api.click("price", "Coat")


def test_more_pages_are_found_and_sorted(api, shop):
    api.ask("open", url=shop.url.removeprefix("http://") + shop.products[1].path)
    api.ask("find_pages")
    kept = [(sample["has_record"], api.preview["pages"][sample["id"]]["kept"]) for sample in api.draft["pages"]]
    assert kept == [(True, 1)] * 4 + [(False, 0)] * 2


def test_a_served_page_from_the_bookmarklet_needs_no_rendering(api, shop):
    path = shop.products[1].path
    api.ask("open", url=shop.url + path, html=shop.reply(path).body.replace("<body>", '<body class="js">'))
    assert api.record()["price"] == str(shop.products[1].price)
    assert "render" not in api.draft["wrapper"]


def test_a_wrapper_that_extends_another_keeps_only_its_own_rules(api, shop):
    write_json("wrappers/mine.json", {"extends": "demo", "note": "Ours."})
    api.ask("reopen", name="mine")
    api.upload(shop.reply(shop.products[1].path).body)
    api.click("mpn", shop.products[1].colour)
    api.ask("set_rules", layout=0, addresses=[["brand"]], rules=[])
    api.ask("save", replace=True)
    saved = json.loads(Path("wrappers/mine.json").read_text("utf-8"))
    assert (saved["extends"], saved["note"], list(saved["children"])) == ("demo", "Ours.", ["mpn", "brand"])
    assert "brand" not in api.record()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_page_keeps_its_letters_and_its_address(api, encoding):
    html = "<!-- saved from url=(0021)http://127.0.0.1/tee --><meta charset=windows-1252><h1>Rooibos à 5 €</h1>"
    api.upload(html.encode(encoding))
    assert api.shown["title"] == "Rooibos à 5 €"
    assert api.draft["wrapper"]["start_urls"] == ["http://127.0.0.1/"]


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7 <<>>", b"name,price\nCoat,10"])
def test_a_file_that_is_no_page_is_refused(api, content):
    with pytest.raises(Refused, match="not an HTML page"):
        api.upload(content)


@given(st.lists(st.sampled_from(["<h3>{}</h3>", "{} ", "<p>{}<b>{}b</b></p>", "<!--{}-->", "<br>", " "]), max_size=12))
def test_every_copied_text_leads_back_to_its_original(pieces):
    sheet = OpenPage(Page("", "<div>" + "".join(piece.format(n, n) for n, piece in enumerate(pieces))))
    for group in unflatten(sheet.twin.root.css_first("div"), compile_css("h3")):
        for copy in (group, textify(group)):
            for node in list(descendants(copy))[1:]:
                if (node.is_text_node and node.parent.tag != "span") or node.tag == "span":
                    assert sheet.nodes[sheet.number_of(node)].text_content == node.text()
