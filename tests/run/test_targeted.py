"""A targeted crawl reads what may match the catalogue, and leaves the rest of the shop alone."""

import json
import os
import random
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from sqlalchemy import select, update

from tests.nights import run_command
from tests.run.shops import opened, told
from zedbot_scrapy.demo import pages
from zedbot_scrapy.demo.products import make_product
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.shop_products import products

MINE = {10, 50, 91}
FORM = '<form action="/find"><input name="q"></form>'


def goods(number):
    """Names that are as unlike each other as those of real goods."""
    chance = random.Random(number)
    words = ["".join(chance.choices("bdfgklmnprstvz", k=3) + chance.choices("aeiou", k=3)) for _ in range(3)]
    return replace(make_product(number), name=" ".join(words).title())


class LargeShop(DemoShop):
    def __init__(self, size=120):
        super().__init__(0)
        self.products = {number: goods(number) for number in range(1, size + 1)}
        self.page_size = 10
        self.source = None
        self.robots = ""

    def reply(self, target):
        if target == "/robots.txt":
            return Reply(f"User-agent: *\n{self.robots}", content_type="text/plain")
        if target == "/sitemap.xml" and self.source == "sitemap":
            entry = '<url><loc>{}</loc><i:image xmlns:i="{}"><i:title>{}</i:title></i:image></url>'
            space = "http://www.google.com/schemas/sitemap-image/1.1"
            entries = (entry.format(self.url + each.path, space, each.name) for each in self.products.values())
            return Reply(f"<urlset>{''.join(entries)}</urlset>", content_type="text/xml")
        if target == "/api":
            entries = [{"href": each.path, "title": each.name} for each in self.products.values()]
            return Reply(json.dumps(entries), content_type="application/json")
        if target.startswith("/find?"):
            [text] = parse_qs(urlsplit(target).query)["q"]
            return self._page("Search", pages.tiles(each for each in self.products.values() if text in each.name))
        reply = super().reply(target)
        if self.source == "search" and not target.startswith("/product/"):
            return replace(reply, body=reply.body.replace("<main>", f"<main>{FORM}<p>400 products</p>"))
        return reply

    def count(self, start):
        return sum(path.startswith(start) for path in self.asked)


@pytest.fixture
def shop():
    with LargeShop() as shop:
        yield shop


@pytest.fixture
def load(capfd):
    def load_catalogue(numbers, category=""):
        rows = "".join(f"A{number},{goods(number).name},{category}\n" for number in numbers)
        Path("mine.csv").write_text(f"id,name,category\n{rows}")
        run_command(capfd, "load", "mine.csv")

    return load_catalogue


def test_a_sitemap_spares_the_listings_and_later_nights_remember_the_scope(night, shop, load, capfd):
    shop.source = "sitemap"
    load([*MINE, 500])
    first = night(shop, mine=1)
    assert (first.verdict, opened(shop), shop.count("/category")) == ("healthy", MINE, 0)
    assert "3 of your 4 products" in first.message
    assert "the sitemap (120 names on 1 page)" in first.message
    run_command(capfd, "match")
    shop.products[50].price += 1
    shop.products[500] = goods(500)
    gone = shop.products.pop(10)

    run = night(shop, quick=1)

    assert (run.verdict, opened(shop)) == ("healthy", MINE | {500})
    assert told() == [("gone", gone.name), ("new", goods(500).name), ("price", goods(50).name)]


def make_readings_old():
    with Database(os.environ["ZEDBOT_DATABASE"]) as database, database.write() as connection:
        for row in connection.execute(select(products)).all():
            provenance = row.provenance | {"read_at": "2020-01-01T00:00:00Z"}
            connection.execute(update(products).where(products.c.id == row.id).values(provenance=provenance))


@pytest.mark.parametrize("is_judged", [True, False])
def test_a_page_that_may_match_is_read_again_after_a_week(night, shop, load, capfd, is_judged):
    shop.source = "sitemap"
    first, second, _ = goods(50).name.split()
    shop.products[50] = replace(goods(50), name=f"{first} {second} Deluxe")
    load([10, 50])
    night(shop, mine=1)
    assert opened(shop) == {10, 50}
    if is_judged:
        run_command(capfd, "match")
    make_readings_old()
    night(shop, quick=1)
    assert opened(shop) == {10, 50}


def test_an_endpoint_names_the_candidates(night, shop, load):
    load(MINE)
    endpoint = {"url": "/api", "children": {"url": {"json": "href"}, "name": {"json": "title"}}}
    Path("own.json").write_text(json.dumps({"extends": "demo", "endpoint": endpoint}))
    assert "the endpoint (120 names" in night(shop, "own.json", mine=1).message
    assert (opened(shop), shop.count("/category")) == (MINE, 0)


def test_listings_are_walked_once_with_my_category_first(night, shop, load, database_url):
    load(MINE, category="Home > Garden")
    assert night(shop, None, mine=1).verdict == "healthy"
    listings = [path for path in shop.asked if path.startswith("/category")]
    assert (opened(shop), len(listings)) == (MINE, 12)
    assert all("garden" in path for path in listings[:4])

    load([*MINE, 77])
    shop.products |= {number: goods(number) for number in (500, 501, 502)}
    run = night(shop, None, quick=1)

    assert (run.verdict, opened(shop)) == ("healthy", MINE | {77})
    assert shop.count("/category") <= 4


def test_every_listing_gets_its_turn_although_some_redirect_or_die(night, shop, load):
    load(MINE)
    replies = {"/category/garden": Reply(status=301, headers={"Location": "/category/garden?page=1"})}
    shop.intercept = lambda path, reply: replies.get(path, reply)
    night(shop, mine=1)
    replies["/category/kitchen?page=2"] = Reply(status=404)
    read = set()
    for _ in range(3):
        night(shop, settings={"ZEDBOT_ROTATION_NIGHTS": 3}, quick=1)
        read |= {path for path in shop.asked if path.startswith("/category")}
    assert len(read) == 13


@pytest.mark.parametrize("is_allowed", [True, False])
def test_the_shops_search_is_used_only_where_robots_allow_it(night, shop, load, is_allowed):
    shop.source = "search"
    shop.robots = "" if is_allowed else "Disallow: /find"
    load(MINE)
    run = night(shop, mine=1)
    assert (run.verdict, opened(shop)) == ("healthy", MINE)
    assert shop.count("/find") == (3 if is_allowed else 0)
    assert (shop.count("/category") < 12) == is_allowed


def test_a_shop_that_sells_nothing_of_mine_is_healthy(night, shop, load):
    shop.source = "sitemap"
    load([500])
    for _ in range(2):
        run = night(shop, mine=1)
        assert (run.verdict, len(opened(shop)), shop.count("/category")) == ("healthy", 1, 0)
        assert "0 of your 1 products" in run.message


def test_a_candidate_that_fails_is_missing_and_is_opened_the_next_night(night, shop, load):
    shop.source = "sitemap"
    load(MINE)
    shop.intercept = lambda path, reply: Reply(status=500) if path.endswith("-50") else reply
    assert night(shop, mine=1).verdict == "degraded"
    shop.intercept = lambda path, reply: reply
    assert (night(shop, quick=1).verdict, opened(shop)) == ("healthy", MINE)


def test_a_paused_run_resumes_without_reading_its_listings_again(night, shop, load):
    load(MINE)
    assert night(shop, settings={"CLOSESPIDER_PAGECOUNT": 9}, mine=1).state == "paused"
    before = {path for path in shop.asked if path.startswith("/category")}
    run = night(shop, mine=1)
    assert (run.verdict, len(run.records)) == ("healthy", 3)
    assert before
    assert before.isdisjoint(shop.asked)


def test_a_whole_crawl_widens_the_scope_and_narrowing_it_loses_nothing(night, load):
    with LargeShop(24) as shop:
        load([10])
        night(shop, mine=1)
        assert len(night(shop).records) == 24
        assert len(night(shop, quick=1).records) == 24
        run = night(shop, mine=1)
        assert (run.verdict, opened(shop), told()) == ("healthy", {10}, [])
        assert run.account["expected"] == 1


def test_it_needs_a_catalogue(shop, capfd):
    status, printed = run_command(capfd, "crawl", shop.url, "--mine")
    assert (status, shop.asked) == (1, [])
    assert "catalogue" in printed


def test_the_command_line_says_what_each_way_would_cost(shop, load, capfd):
    shop.source = "sitemap"
    load(MINE)
    status, printed = run_command(capfd, "crawl", shop.url, "--estimate")
    assert (status, opened(shop)) == (0, set())
    assert "has about 120 products, and you have 3" in printed
    assert "--mine        10 pages" in printed
