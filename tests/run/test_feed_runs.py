"""A feed's shop, its age, the pages that check it, and the tokens in its address."""

import base64
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

import pytest

from tests.run.shops import opened, prices, serve
from tests.support import json_lines, scrapy_crawl, zedbot
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.urls.resolving import site_of

TOKEN = "Zq81hd0Plq92"


def feed_of(shop, head="", products=None):
    item = "<item><title>{0.name}</title><link>{1}{0.path}</link><g:price>{0.price} EUR</g:price></item>"
    items = "".join(item.format(product, shop.url) for product in products or shop.products.values())
    body = f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{head}{items}</channel></rss>'
    return Reply(body, content_type="text/xml")


def shops():
    with Database() as database:
        return sorted((shop.name, shop.host, shop.products) for shop in list_shops(database))


def test_a_feeds_own_date_is_the_age_of_its_prices(night, shop):
    built = datetime.now(UTC).replace(microsecond=0) - timedelta(days=60)
    serve(shop, {"/feed.xml": feed_of(shop, f"<lastBuildDate>{format_datetime(built)}</lastBuildDate>")})
    run = night(shop, None, url=f"{shop.url}/feed.xml")
    assert (run.verdict, run.prices) == ("degraded", prices(shop))
    assert "built 60 days ago" in run.message
    assert {record["price_seen_at"] for record in run.records} == {built.isoformat()}


def test_a_feed_whose_pages_have_moved_on_is_not_published(night, shop):
    serve(shop, {"/feed.xml": feed_of(shop)})
    for product in shop.products.values():
        product.price += 3
    run = night(shop, None, url=f"{shop.url}/feed.xml")
    assert (run.verdict, run.records) == ("broken", [])
    assert "on 12 of 12 sampled pages" in run.message


def test_one_page_that_disagrees_blanks_only_its_own_price(night, shop):
    few = list(shop.products.values())[:5]
    serve(shop, {"/feed.xml": feed_of(shop, products=few)})
    few[0].price += 3
    run = night(shop, None, url=f"{shop.url}/feed.xml")
    assert run.is_sound
    assert [record["name"] for record in run.records if "price" not in record] == [few[0].name]


def test_no_page_is_sampled_against_robots_txt(night, shop):
    serve(shop, {"/feed.xml": feed_of(shop), "/robots.txt": Reply("User-agent: *\nDisallow: /product/")})
    run = night(shop, None, url=f"{shop.url}/feed.xml")
    assert (run.verdict, run.prices, opened(shop)) == ("healthy", prices(shop), set())


def test_feeds_on_one_service_and_of_one_shop_stay_apart(shop):
    with DemoShop() as south, DemoShop() as service:
        few = list(shop.products.values())[:3]
        serve(service, {"/a.xml": feed_of(shop), "/b.xml": feed_of(south), "/c.xml": feed_of(shop, products=few)})
        north_host, south_host = site_of(shop.url), site_of(south.url)
        expected = [(north_host, north_host, 24), (south_host, south_host, 24), (f"{north_host}-c", north_host, 3)]
        for shops_named in ([f"{service.url}/{name}.xml" for name in "abc"], ["--all"]):
            done = zedbot("crawl", *shops_named, "-sZEDBOT_FEED_SAMPLE=0", "-O", "out/%(site)s.jsonl")
            assert done.returncode == 0, done.stdout + done.stderr
            assert shops() == sorted(expected)
            assert sorted(len(json_lines(file)) for file in Path("out").iterdir()) == [3, 24, 24]


def test_a_sheet_of_many_shops_gives_each_its_own_offers():
    rows = ["Shop;Name;Price;Currency", "North;Saw;9,90;EUR", "north;Axe;19,90;EUR", "South;Saw;8,50;EUR"]
    Path("offers.csv").write_text("\n".join(rows) + "\n")
    done = zedbot("crawl", "offers.csv", "-O", "all.jsonl")
    assert done.returncode == 0, done.stdout + done.stderr
    found = [(record["site"], record["price"]) for record in json_lines(Path("all.jsonl"))]
    assert found == [("North", "9.90"), ("North", "19.90"), ("South", "8.50")]
    del rows[2]
    Path("offers.csv").write_text("\n".join([*rows, "West;Saw;7,00;EUR"]) + "\n")
    done = zedbot("crawl", "--all")
    assert done.returncode == 0, done.stdout + done.stderr
    assert shops() == [("North", "file", 1), ("South", "file", 1), ("West", "file", 1)]


def test_products_behind_one_page_keep_their_identity_in_any_order(night, shop):
    def crawl(*numbers):
        rows = "".join(f"Saw {n},{shop.url}/#!/p/{n},{n}.90 EUR\n" for n in numbers)
        Path("saws.csv").write_text(f"title,link,price\n{rows}")
        return night(shop, None, url="saws.csv")

    assert len(crawl(1, 2, 3, 4).records) == 4
    assert "Changes: 1 gone." in crawl(4, 3, 2).message
    assert (shops(), shop.asked) == ([("saws", site_of(shop.url), 3)], [])


def test_a_file_that_cannot_be_read_is_no_outage(night, shop):
    Path("rival.csv").write_text("date,visitors\n2026-05-01,7\n")
    run = night(shop, None, url="rival.csv")
    assert run.verdict == "broken"
    assert "rival.csv: this is no feed of a known format" in run.message


@pytest.mark.parametrize(
    ("login", "path"),
    [("", f"/feed.xml?token={TOKEN}"), ("", f"/{TOKEN}/feed.xml"), (f"anna:{TOKEN}@", "/feed.xml")],
    ids=["query", "path", "login"],
)
def test_a_token_is_neither_stored_nor_printed_and_still_serves_later_nights(shop, login, path):
    def intercept(target, reply):
        is_let_in = not login or shop.request_headers.get("Authorization", "").endswith(
            base64.b64encode(login[:-1].encode()).decode()
        )
        return replace(feed_of(shop), status=status) if target == path and is_let_in else reply

    shop.intercept = intercept
    url = shop.url.replace("//", f"//{login}") + path
    status = 200
    first = zedbot("crawl", url, "-sZEDBOT_FEED_SAMPLE=0")
    later = zedbot("crawl", "--all", "-sZEDBOT_FEED_SAMPLE=0")
    status = 500
    failed = scrapy_crawl("-a", f"url={url}", "-L", "DEBUG", "-sRETRY_TIMES=0")
    assert (first.returncode, later.returncode, failed.returncode) == (0, 0, 1), first.stdout + later.stdout
    assert [products for _, _, products in shops()] == [24]
    assert not [done.args for done in (first, later, failed) if TOKEN in done.stdout + done.stderr]
    holders = [file for file in Path().rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()]
    assert [file.parent.name for file in holders] == ["secrets"]
