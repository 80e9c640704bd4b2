"""A quick run gives what a whole crawl would, in few fetches."""

import json
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from tests.nights import run_command
from tests.run.shops import let_hours_pass, opened, prices, serve, told
from tests.support import json_lines, write_json
from zedbot_scrapy.demo.products import make_product
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.urls.address import digest

TILE_PRICE = re.compile(r'(?<=tile-price">€)[\d.]+')


@pytest.fixture
def shop():
    with DemoShop(48) as shop:
        shop.page_size = 8
        yield shop


@pytest.fixture
def known(after_first_night):
    return after_first_night(48, 8)


def reprice(shop, numbers, by=1):
    for number in numbers:
        shop.products[number].price += by


def rewrite_tiles(shop, change):
    def intercept(path, reply):
        return replace(reply, body=TILE_PRICE.sub(lambda price: str(change(Decimal(price[0]))), reply.body))

    shop.intercept = intercept


def sources(run):
    return Counter(record["price_source"] for record in run.records)


@pytest.mark.parametrize("site", ["demo", None])
def test_it_finds_each_change_and_delivers_the_whole_catalogue(night, shop, site):
    first = night(shop, site, quick=1)
    assert "Nothing was learned yet, so the quick run was a whole crawl." in first.message
    gone, shop.products[49] = shop.products.pop(10), make_product(49)
    reprice(shop, [20, 21])

    run = night(shop, site, quick=1)

    assert (run.verdict, run.prices) == ("healthy", prices(shop))
    repriced = [("price", shop.products[number].name) for number in (20, 21)]
    assert told() == sorted([("gone", gone.name), ("new", shop.products[49].name), *repriced])
    assert {10, 20, 21, 49} <= opened(shop)
    assert len(opened(shop)) <= 10
    assert sources(run) == {"page": len(opened(shop)) - 1, "listing": 49 - len(opened(shop))}
    assert all(record["brand"] and "/product/" in record["page_url"] for record in run.records)


def test_it_follows_the_paging_as_it_is_tonight(night, known):
    known.page_size = 4
    known.products |= {number: make_product(number) for number in range(49, 55)}
    assert night(known, quick=1).prices == prices(known)
    assert len(opened(known)) <= 12


def test_a_product_is_gone_only_by_its_own_page(night, known):
    known.products[4].category = "archive"
    run = night(known, quick=1)
    assert 4 in opened(known)
    assert (run.prices, told()) == (prices(known), [])


def test_a_listing_that_fails_loses_no_product(night, known):
    reprice(known, [47])
    serve(known, {"/category/garden?page=2": Reply(status=500)})
    run = night(known, quick=1)
    assert (run.verdict, run.prices) == ("degraded", prices(known))


def test_a_sample_confirms_a_sale_on_everything(night, known):
    reprice(known, known.products, -2)
    assert night(known, quick=1).prices == prices(known)
    assert len(opened(known)) <= 16


def test_listings_that_drop_the_tax_are_not_believed(night, known):
    rewrite_tiles(known, lambda price: round(price * Decimal("0.8"), 2))
    run = night(known, quick=1)
    assert "The shop's listings disagreed with" in run.message
    assert (run.prices, sources(run), told()) == (prices(known), {"page": 48}, [])


def test_cached_listings_are_not_believed(night, known):
    reprice(known, known.products)
    rewrite_tiles(known, lambda price: price - 1)
    assert night(known, quick=1).prices == prices(known)


def test_every_page_is_read_within_the_rotation(night, known):
    known.products[5].stock, read = 0, []
    for _ in range(3):
        let_hours_pass(24)
        run = night(known, settings={"ZEDBOT_ROTATION_NIGHTS": 3}, quick=1)
        read.append(opened(known))
    assert [len(pages) for pages in read] == [16, 16, 16]
    assert set().union(*read) == set(known.products)
    assert {record["name"]: record["availability"] for record in run.records}[known.products[5].name] == "OutOfStock"


def test_a_matched_products_page_is_read_for_the_stock_and_sizes_that_its_tile_lacks(night, shop, capfd):
    plain, sized = shop.products[5], shop.products[6]
    sized.sizes = {"100 ml": Decimal(0), "200 ml": Decimal(10)}
    night(shop, None)
    Path("mine.csv").write_text(f"id,name,gtin\nA5,{plain.name},{plain.gtin}\nA6,{sized.name} 200 ml,")
    run_command(capfd, "load", "mine.csv")
    offers = {row["their_name"]: row["their_id"] for row in json_lines(run_command(capfd, "match", "--json")[1])}
    run_command(capfd, "review", "--confirm", "A6", next(key for name, key in offers.items() if "200 ml" in name))
    plain.stock, sized.sizes["200 ml"] = 0, Decimal(7)

    night(shop, None, quick=1)

    assert {5, 6} <= opened(shop)
    assert len(opened(shop)) <= 8
    rows = {row["id"]: row for row in json_lines(run_command(capfd, "report", "--json")[1])}
    assert (rows["A5"]["stock"], rows["A6"]["their_price"]) == ("out of stock", str(sized.price + 7))


def test_a_dead_tile_is_not_new_each_night(night, shop):
    serve(shop, {f"/product/item-{number}": Reply(status=404) for number in range(40, 48)})
    night(shop)
    assert night(shop, quick=1).verdict == "healthy"
    assert len(opened(shop) & set(range(40, 48))) <= 2


def test_a_paused_run_resumes_and_gives_each_product_once(night, known):
    reprice(known, [8, 30])
    assert night(known, settings={"CLOSESPIDER_PAGECOUNT": 7}, quick=1).state == "paused"
    run = night(known, quick=1)
    assert (run.verdict, len(run.records), run.prices) == ("healthy", 48, prices(known))
    assert len(opened(known)) <= 8


def test_a_projects_pipelines_see_each_record_as_a_page_gives_it(night, shop):
    settings = {"ITEM_PIPELINES": {"tests.run.parts.AddsTax": 300}}
    first = night(shop, settings=settings)
    for _ in range(2):
        run = night(shop, settings=settings, quick=1)
        assert (run.prices, told()) == (first.prices, [])
        assert sources(run)["listing"] > 40


def test_a_pipeline_that_raises_on_carried_records_is_named(night, known):
    run = night(known, settings={"ITEM_PIPELINES": {"tests.run.parts.FaultyOnce": 300}}, quick=1)
    assert (run.verdict, len(run.records), told()) == ("degraded", 47, [])
    assert "an item pipeline raised" in run.message


def test_a_changed_wrapper_reads_every_page_again(night, shop):
    night(shop, str(write_json("mine.json", {"extends": "demo"})))
    changed = write_json("mine.json", {"extends": "demo", "children": {"mpn": "h1"}})
    assert all("mpn" in record for record in night(shop, str(changed), quick=1).records)


def test_a_wrapper_may_give_the_tiles_itself(night, shop):
    tiles = {"selector": "li.tile", "children": {"url": "a", "price": ".no-such-place"}}
    wrapper = str(write_json("mine.json", {"extends": "demo", "tiles": tiles}))
    night(shop, wrapper)
    reprice(shop, shop.products)
    run = night(shop, wrapper, quick=1)
    assert (run.prices, sources(run)) == (prices(shop), {"page": 48})


@pytest.mark.parametrize(("signal", "is_true"), [("etag", True), ("lastmod", True), ("lastmod", False)])
def test_a_shops_word_that_nothing_changed_counts_once_it_is_proved(night, shop, signal, is_true):
    def version(product):
        return digest(product.price if is_true else 0) % 8000 + 1000

    def intercept(path, reply):
        if path == "/sitemap.xml" and signal == "lastmod":
            entry = "<url><loc>{}</loc><lastmod>{}-01-01</lastmod></url>"
            entries = (entry.format(shop.url + each.path, version(each)) for each in shop.products.values())
            return Reply(f"<urlset>{''.join(entries)}</urlset>", content_type="text/xml")
        if path.startswith("/product/") and signal == "etag":
            tag = json.dumps(str(version(shop.products[int(path.rpartition("-")[2])])))
            is_same = shop.request_headers.get("If-None-Match") == tag
            return Reply(status=304) if is_same else replace(reply, headers={"ETag": tag})
        return replace(reply, body=TILE_PRICE.sub("", reply.body))

    shop.intercept, one_at_a_time = intercept, {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    night(shop, settings=one_at_a_time)
    reprice(shop, range(1, 13))
    assert sources(night(shop, settings=one_at_a_time, quick=1)) == {"page": 48}
    reprice(shop, [40])

    run = night(shop, settings=one_at_a_time, quick=1)

    assert (run.verdict, run.prices, told()) == ("healthy", prices(shop), [("price", shop.products[40].name)])
    assert bool(re.search(r"Quick run: 4\d from", run.message)) == is_true
