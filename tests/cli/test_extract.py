from pathlib import Path

from tests.support import json_lines, write_json, zedbot
from zedbot_scrapy.demo.server import DemoShop


def test_extract_reads_urls_and_files_and_names_what_it_could_not():
    with DemoShop() as shop:
        Path("saved.html").write_text(shop.reply("/product/item-2").body, "utf-8")
        done = zedbot("extract", "--site", "demo", f"{shop.url}/product/item-1", f"{shop.url}/nowhere", "saved.html")
    assert [record["sku"] for record in json_lines(done.stdout)] == [shop.products[1].sku, shop.products[2].sku]
    assert done.returncode == 1
    assert "/nowhere" in done.stderr


def test_explain_shows_rule_raw_text_reason_and_score_as_inert_text():
    write_json("mine.json", {"children": {"name": "h1", "price": "b", "sku": ".code"}})
    Path("page.html").write_text("<h1>[red]Kettle\x1b[2J</h1><b>Call us</b>")
    done = zedbot("extract", "--site", "mine.json", "--explain", "page.html")
    assert (done.returncode, done.stdout) == (1, "")
    for words in ("score 0.333", "dropped", "[red]Kettle", "Call us", ".code", "nothing found"):
        assert words in done.stderr
    assert "\x1b" not in done.stderr


def test_an_address_without_its_scheme_gets_a_hint():
    assert "https://" in zedbot("extract", "--site", "demo", "shop.example/kettle").stderr


def test_a_bad_wrapper_is_refused_in_one_line():
    write_json("mine.json", {"children": {"name": "h1["}})
    done = zedbot("extract", "--site", "mine.json", "page.html")
    assert done.returncode == 1
    assert done.stderr.startswith("zedbot: mine.json: name:")
