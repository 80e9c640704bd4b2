import gzip
import re
import time
from dataclasses import replace
from pathlib import Path

import pytest

from tests.manager.shops import skus_of
from tests.run.shops import arguments, crawl, serve, skus
from tests.support import json_lines, scrapy_crawl, write_json
from zedbot_scrapy import limits
from zedbot_scrapy.demo import pages
from zedbot_scrapy.demo.products import make_product
from zedbot_scrapy.demo.server import DemoShop, Reply


def redirect(location):
    return Reply(status=302, headers={"Location": location})


def product_page(number):
    return pages.frame("", pages.product_content(make_product(number), []))


def home_with(shop, paths):
    return Reply(shop.reply("/").body.replace("<main>", "<main>" + pages.links("more", [(p, "x") for p in paths])))


def test_a_crawl_delivers_each_product_once_and_acts_on_nothing():
    with DemoShop(40, traps=True) as shop:
        done, records = crawl(shop, "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=8")
    assert done.returncode == 0
    assert skus(records) == skus_of(shop)
    product, record = shop.products[4], next(record for record in records if record["sku"] == shop.products[4].sku)
    assert record["url"] == shop.url + product.path
    assert (record["price"], record["regular_price"]) == (str(product.price), str(product.regular_price))
    assert record.keys() >= {"page_url", "site", "score", "fetched_at"}
    assert shop.asked[0] == "/robots.txt"
    assert not [path for path in shop.asked if re.match("/cart|/logout", path)]
    assert shop.request_headers["User-Agent"].startswith("ZedBot/")
    assert "Links left" in done.stderr
    assert "WARNING" not in done.stderr


def test_a_wrapper_sets_its_scope_headers_and_cookies(shop):
    options = {"deny": ["item-1$"], "headers": {"Accept-Language": "et"}, "cookies": {"country": "EE"}}
    write_json("wrappers/mine.json", {"extends": "demo", "start_urls": [shop.url], **options})
    done = scrapy_crawl("-a", "site=mine", "-o", "-:jsonl")
    assert len(json_lines(done.stdout)) == len(shop.products) - 1
    assert "/product/item-1" not in shop.asked
    assert (shop.request_headers["Accept-Language"], shop.request_headers["Cookie"]) == ("et", "country=EE")


def test_every_kind_of_response_ends_in_one_outcome(shop):
    legacy = product_page(101).replace('charset="utf-8"', 'charset="windows-1257"').replace("<h1>", "<h1>Šokolaad ")
    bomb = gzip.compress(b" " * (limits.PAGE_BYTES + 1))
    with DemoShop() as elsewhere:
        odd = {
            "/legacy": Reply(legacy.encode("cp1257"), content_type="text/html"),
            "/error-page": Reply(product_page(102), 404),
            "/not-html": Reply(product_page(103), content_type="application/pdf"),
            "/moved": redirect("/moved-here"),
            "/circle": redirect("/circle"),
            "/away": redirect(elsewhere.url),
            "/to-cart": redirect("/cart/add?item=1"),
            "/private/stock": Reply(product_page(105)),
            "/deep": Reply("<div>" * (limits.TREE_DEPTH + 1)),
            "/bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}),
            "/fault": Reply(status=500),
        }
        home = home_with(shop, [*odd, elsewhere.url])
        robots = Reply("User-agent: *\nDisallow: /private", content_type="text/plain")
        serve(shop, odd | {"/": home, "/robots.txt": robots, "/moved-here": Reply(product_page(104))})
        done, records = crawl(shop, "-a", "strategy=breadth")
    assert skus(records) == sorted([*skus_of(shop), make_product(101).sku, make_product(104).sku])
    assert any(record["name"].startswith("Šokolaad") for record in records)
    assert elsewhere.asked == []
    assert not {"/private/stock", "/cart/add?item=1"} & set(shop.asked)
    summary = done.stderr.splitlines()[-1]
    for words in ("HTTP 404", "HTTP 500", "nest deeper", "larger than the limit", "robots.txt: 1"):
        assert words in summary


def test_a_fault_that_passes_and_a_time_out_are_retried(shop):
    def intercept(path, reply):
        is_first_try = shop.asked.count(path) == 1
        if path == "/product/item-2" and is_first_try:
            time.sleep(3)
        return Reply(status=503) if path == "/product/item-1" and is_first_try else reply

    shop.intercept = intercept
    assert skus(crawl(shop, "-s", "DOWNLOAD_TIMEOUT=2")[1]) == skus_of(shop)


@pytest.mark.parametrize("is_announced", [True, False])
def test_sitemaps_lead_to_products_that_no_page_links_to(night, shop, is_announced):
    def sitemap(root, entry, paths):
        entries = "".join(f"<{entry}><loc>{shop.url}{path}</loc></{entry}>" for path in paths)
        return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'

    index = "/maps/index.xml" if is_announced else "/sitemap.xml"
    goods = gzip.compress(sitemap("urlset", "url", ["/product/unlisted", "/cart/add?item=1"]).encode())
    replies = {
        "/robots.txt": Reply(f"Sitemap: {shop.url}{index}" * is_announced, content_type="text/plain"),
        index: Reply(sitemap("sitemapindex", "sitemap", ["/goods.xml.gz", index]), content_type="text/xml"),
        "/goods.xml.gz": Reply(goods, content_type="application/gzip"),
        "/product/unlisted": Reply(product_page(99)),
    }
    serve(shop, replies)
    assert skus(night(shop).records) == sorted([*skus_of(shop), make_product(99).sku])
    assert "/cart/add?item=1" not in shop.asked


def test_a_listing_wrapper_delivers_each_tile_once(night, shop):
    children = {"url": "a", "name": ".tile-name", "price": ".tile-price"}
    write_json("wrappers/tiles.json", {"selector": ".tile", "multiple": True, "children": children})
    found = sorted((record["url"], record["price"]) for record in night(shop, "tiles").records)
    assert found == sorted((shop.url + product.path, str(product.price)) for product in shop.products.values())


def test_a_blank_value_is_counted_with_its_reason(shop):
    def intercept(path, reply):
        return replace(reply, body=reply.body.replace(shop.products[1].gtin, "123")) if "item-1" in path else reply

    shop.intercept = intercept
    done, records = crawl(shop)
    assert sum("gtin" not in record for record in records) == 1
    assert re.search(r"'zedbot/blank/gtin/[^']+': 1\b", done.stderr)


def test_the_summary_says_when_an_automatic_alternative_stood_in(night, shop):
    children = {"price": [".price ins", {"automatic": True}], "brand": {"automatic": True}}
    write_json("wrappers/backed.json", {"extends": "demo", "children": children})
    summary = night(shop, "backed").message
    undiscounted = sum(product.regular_price is None for product in shop.products.values())
    assert f"The rules for price failed on {undiscounted} pages" in summary
    assert "brand" not in summary


def test_a_run_with_no_records_fails_and_keeps_the_old_feed(shop):
    write_json("wrappers/stale.json", {"children": {"name": ".gone"}})
    Path("old.jsonl").write_text("yesterday\n")
    done = scrapy_crawl(*arguments(shop, "-O", "old.jsonl", site="stale"))
    assert done.returncode == 1
    assert "how one of the product pages is read" in done.stderr
    assert Path("old.jsonl").read_text() == "yesterday\n"


def test_an_unreachable_shop_fails_with_the_cause():
    with DemoShop() as shop:
        pass
    done, _ = crawl(shop)
    assert done.returncode == 1
    assert "connection refused" in done.stderr.splitlines()[-1]


def test_https_to_a_plain_shop_fails_with_the_cause(shop):
    done = scrapy_crawl("-a", "site=demo", "-a", f"url={shop.url.replace('http', 'https')}")
    assert "no TLS connection" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (["-a", "site=dmeo"], "Did you mean 'demo'?"),
        (["-a", "stratgy=breadth"], "Did you mean 'strategy'?"),
        (["-O", "feed.xlsx"], "xlsx"),
        (["-O", "wrappers/mine.json/feed.csv"], "wrappers/mine.json"),
    ],
)
def test_a_bad_argument_is_refused_before_any_request(shop, more, words):
    write_json("wrappers/mine.json", {"extends": "demo"})
    done = scrapy_crawl(*arguments(shop, *more))
    assert done.returncode != 0
    assert words in done.stderr + done.stdout
    assert "Traceback" not in done.stderr
    assert shop.asked == []
