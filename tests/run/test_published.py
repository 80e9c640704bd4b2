"""Shops that publish their catalogue as data: platforms' endpoints, a wrapper's endpoint, and merchant feeds."""

import gzip
import json
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.run.shops import opened, prices, serve, told
from tests.support import json_lines, write_json, zedbot
from zedbot_scrapy.demo.products import make_product
from zedbot_scrapy.demo.server import Reply


def as_json(data):
    return Reply(json.dumps(data), content_type="application/json")


def page_of(shop, query, size):
    start = (int(query.get("page", 1)) - 1) * size
    return list(shop.products.values())[start : start + size]


def shopify(shop, path, query, rate):
    def entry(product):
        variant = {"title": "Default Title", "price": f"{product.price * rate:.2f}", "available": product.stock > 0}
        return {"title": product.name, "handle": f"item-{product.number}", "variants": [variant]}

    if path.startswith("/products/"):
        return shop.reply(path.replace("/products/", "/product/"))
    return path == "/products.json" and as_json({"products": list(map(entry, page_of(shop, query, 10)))})


def woocommerce(shop, path, query, rate):
    def entry(product):
        amount = str(int(product.price * rate * 100))
        stated = {"price": amount, "regular_price": amount, "currency_code": "EUR", "currency_minor_unit": 2}
        return {"id": product.number, "name": product.name, "permalink": shop.url + product.path, "prices": stated} | {
            "is_in_stock": product.stock > 0
        }

    return path == "/wp-json/wc/store/v1/products" and as_json(list(map(entry, page_of(shop, query, 100))))


def run_on(shop, platform, rate=1, robots=""):
    sign = {shopify: "<script>Shopify.shop = 'demo'</script>", woocommerce: '<p class="woocommerce"></p>'}[platform]

    def intercept(target, reply):
        parts = urlsplit(target)
        if target == "/robots.txt":
            return replace(reply, body=reply.body + robots)
        reply = platform(shop, parts.path, dict(parse_qsl(parts.query)), rate) or reply
        body = reply.body.replace('"/product/', '"/products/') if platform is shopify else reply.body
        return replace(reply, body=body.replace("<main>", f"{sign}<main>"))

    shop.intercept = intercept


def product_pages(shop):
    return [path for path in shop.asked if "/item-" in path]


@pytest.mark.parametrize("platform", [shopify, woocommerce])
def test_a_first_catalogue_and_its_changes_come_from_the_platforms_endpoint(night, shop, platform):
    shop.products = {number: make_product(number) for number in range(1, 41)}
    run_on(shop, platform)
    first = night(shop, None, quick=1)
    assert (first.verdict, first.prices) == ("healthy", prices(shop))
    assert {record["currency"] for record in first.records} == {"EUR"}
    assert len(product_pages(shop)) <= 14
    shop.products[2].price += 1
    shop.products[3].stock, gone, shop.products[41] = 0, shop.products.pop(4), make_product(41)

    second = night(shop, None, quick=1)

    assert (second.verdict, second.prices) == ("healthy", prices(shop))
    names = {number: product.name for number, product in shop.products.items()}
    assert told() == [("gone", gone.name), ("new", names[41]), ("price", names[2]), ("stock", names[3])]
    assert len(product_pages(shop)) <= 12
    night(shop, None)
    assert told() == []


def test_an_endpoint_without_tax_is_not_believed(night, shop):
    run_on(shop, woocommerce, Decimal("0.8"))
    run = night(shop, quick=1)
    assert "The shop's endpoint disagreed with" in run.message
    assert run.prices == prices(shop)


def test_an_endpoint_that_robots_txt_forbids_is_left_alone(night, shop):
    run_on(shop, woocommerce, robots="Disallow: /wp-json/\n")
    run = night(shop, quick=1)
    assert (run.verdict, run.prices) == ("healthy", prices(shop))
    assert not [path for path in shop.asked if "wp-json" in path]


def test_an_endpoint_completes_a_whole_crawl(night, shop):
    shop.products[50] = replace(make_product(50), category="unlisted")
    run_on(shop, woocommerce)
    assert night(shop).prices == prices(shop)


@pytest.mark.parametrize("has_page_rules", [True, False])
def test_a_wrapper_describes_the_endpoint_behind_a_button(night, shop, has_page_rules):
    def intercept(target, reply):
        if not target.startswith("/more"):
            return shop.reply("/about") if target.startswith("/category") else reply
        page = int(target.rpartition("=")[2] or 1)
        hits = [{"href": p.path, "title": p.name, "cost": str(p.price)} for p in page_of(shop, {"page": page}, 10)]
        return as_json({"hits": hits, "after": page + 1 if page < 3 else None})

    shop.intercept = intercept
    fields = {"url": {"json": "href"}, "name": {"json": "title"}, "price": {"json": "cost"}}
    endpoint = {"url": "/more?after={cursor}", "records": "hits", "next": "after", "children": fields}
    wrapper = write_json("mine.json", {"endpoint": endpoint} | ({"extends": "demo"} if has_page_rules else {}))
    run = night(shop, str(wrapper))
    assert (run.verdict, run.prices) == ("healthy", prices(shop))
    assert len(opened(shop)) == (24 if has_page_rules else 0)


def feed_of(shop):
    item = "<item><g:id>{0.sku}</g:id><title>{0.name}</title><link>{1}{0.path}</link>"
    item += "<g:price>{0.price} EUR</g:price></item>"
    items = "".join(item.format(product, shop.url) for product in shop.products.values())
    return f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{items}</channel></rss>'.encode()


@pytest.mark.parametrize("most_bytes", [2**20, 2000], ids=["in memory", "streamed"])
def test_a_feed_is_a_start_url_and_only_what_it_drops_is_looked_up(night, shop, most_bytes):
    def crawl():
        serve(shop, {"/feed": Reply(feed_of(shop), content_type="text/html")})
        return night(shop, None, {"DOWNLOAD_MAXSIZE": most_bytes, "ZEDBOT_FEED_SAMPLE": 0}, url=f"{shop.url}/feed")

    first = crawl()
    assert (first.verdict, first.prices, opened(shop)) == ("healthy", prices(shop), set())
    assert {record["price_source"] for record in first.records} == {"feed"}
    assert shop.request_headers["User-Agent" if most_bytes > 2000 else "user-agent"].startswith("ZedBot")
    gone = shop.products.pop(1)
    shop.products[2].price += 1
    assert (crawl().verdict, opened(shop)) == ("healthy", {1})
    assert told() == [("gone", gone.name), ("price", shop.products[2].name)]


def test_a_feed_that_is_cut_short_changes_nothing(night, shop):
    wrapper = str(write_json("mine.json", {"feed": "/feed.xml.gz"}))
    serve(shop, {"/feed.xml.gz": Reply(gzip.compress(feed_of(shop)), content_type="application/gzip")})
    assert night(shop, wrapper).prices == prices(shop)
    serve(shop, {"/feed.xml.gz": Reply(feed_of(shop)[:1500], content_type="text/xml")})
    run = night(shop, wrapper)
    assert (run.is_sound, run.records, opened(shop)) == (False, [], set())
    assert "The feed: it is cut short" in run.message


def test_a_feeds_file_is_crawled_and_all_takes_it_again(shop):
    Path("supplier.xml").write_bytes(feed_of(shop))
    assert zedbot("crawl", "supplier.xml").returncode == 0
    assert zedbot("crawl", "--all", "--quick", "-O", "%(site)s.jsonl").returncode == 0
    assert (len(json_lines(Path("supplier.jsonl"))), shop.asked) == (24, [])
