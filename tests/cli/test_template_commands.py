import json
from pathlib import Path

import pytest

from tests.support import json_lines, scrapy_crawl, write_json, zedbot
from zedbot_scrapy.demo.server import DemoShop


def save(shop, paths):
    rows = (json.dumps({"url": shop.url + path, "html": shop.reply(path).body}) + "\n" for path in paths)
    Path("pages.jsonl").write_text("".join(rows), "utf-8")
    return "pages.jsonl"


def mixed_paths(shop):
    products = [product.path for product in shop.products.values()][:9]
    return [*products, "/category/kitchen", "/category/garden", "/category/lighting", "/about"]


@pytest.mark.parametrize("method", ["roadrunner", "landmarks"])
def test_a_template_is_learned_edited_and_crawled(method):
    with DemoShop(15) as shop:
        done = zedbot("template", "--method", method, save(shop, mixed_paths(shop)), "-o", "shop.json")
        assert done.returncode == 0
        assert any(line.split()[:1] == ["sku"] and shop.products[1].sku in line for line in done.stdout.splitlines())
        assert "/about: no other page is like it" in done.stderr

        wrapper = json.loads(Path("shop.json").read_text("utf-8"))
        del wrapper["layouts"][1]
        fields = wrapper["layouts"][0]["children"]
        fields["grams"] = fields.pop("weight") | {"type": "number"}
        fields["slot_1"]["options"] = {"regex": r"\| (.+)"}
        del fields["colour"]
        write_json("shop.json", wrapper)
        crawl = scrapy_crawl("-a", "site=shop.json", "-O", "out.jsonl")

    assert crawl.returncode == 0, crawl.stderr
    records = json_lines(Path("out.jsonl"))
    assert sorted((each["sku"], each["name"], each["price"], each["grams"]) for each in records) == sorted(
        (product.sku, product.name, str(product.price), product.grams) for product in shop.products.values()
    )
    assert {(each["slot_1"], each.get("colour")) for each in records} == {("Demo Shop", None)}


def test_cluster_prints_every_page_in_order():
    with DemoShop() as shop:
        done = zedbot("cluster", save(shop, paths := mixed_paths(shop)))
    numbers = [1] * 9 + [2] * 3 + [3]
    assert done.returncode == 0
    assert json_lines(done.stdout) == [{"url": shop.url + p, "cluster": n} for p, n in zip(paths, numbers, strict=True)]


def test_one_page_gets_a_message_and_no_file():
    Path("one.html").write_text("<h1>Alone</h1>")
    done = zedbot("template", "one.html", "-o", "shop.json")
    assert (done.returncode, Path("shop.json").exists()) == (1, False)
    assert "only one page" in done.stderr
    assert "only one page" in zedbot("cluster", "one.html").stderr


def test_an_edited_wrapper_is_not_replaced_unasked():
    Path("shop.json").write_text("edited")
    assert "--force" in zedbot("template", "pages.jsonl", "-o", "shop.json").stderr
    assert Path("shop.json").read_text() == "edited"
