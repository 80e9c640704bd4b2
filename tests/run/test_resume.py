import csv
import json
import signal
import threading
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.manager.shops import skus_of
from tests.run.shops import arguments, crawl, serve, skus
from tests.support import json_lines, scrapy_crawl, start_crawl, wait_until, write_json
from zedbot_scrapy.demo import pages
from zedbot_scrapy.demo.products import make_product
from zedbot_scrapy.demo.server import DemoShop, Reply

PAUSE = ("-s", "CLOSESPIDER_PAGECOUNT=15")


@contextmanager
def crawl_held(shop, fetches, *more):
    """A crawl that stands still after so many fetches in all, until the gate opens."""
    gate = threading.Event()

    def hold(path, reply):
        if len(shop.asked) >= fetches:
            gate.wait(120)
        return reply

    shop.intercept = hold
    with start_crawl(*arguments(shop, "-L", "WARNING", *more)) as process:
        try:
            wait_until(lambda: len(shop.asked) >= fetches)
            yield process, gate
        finally:
            process.kill()
            gate.set()


def read_feeds(stem):
    with Path(f"{stem}.csv").open(newline="", encoding="utf-8") as rows:
        return [
            skus(json_lines(Path(f"{stem}.jsonl"))),
            skus(json.loads(Path(f"{stem}.json").read_bytes())),
            skus(csv.DictReader(rows)),
            sorted(item.findtext("sku") for item in ElementTree.parse(f"{stem}.xml").getroot()),
        ]


def feeds(option, stem):
    return [word for kind in ("jsonl", "json", "csv", "xml") for word in (option, f"{stem}.{kind}")]


def test_a_run_survives_kills_and_ctrl_c():
    with DemoShop(130) as shop:
        for fetches in (50, 95):
            with crawl_held(shop, fetches, *feeds("-O", "all")):
                pass
        Path("all.csv").write_text("yesterday")
        with crawl_held(shop, 125, *feeds("-O", "all")) as (process, gate):
            process.send_signal(signal.SIGINT)
            gate.set()
            process.wait(120)
        assert Path("all.csv").read_text() == "yesterday"
        assert json_lines(Path("all.jsonl"))
        assert scrapy_crawl(*arguments(shop, *feeds("-O", "all"))).returncode == 0
    assert read_feeds("all") == [skus_of(shop)] * 4
    assert len(shop.asked) - len(set(shop.asked)) < 2 * 30 + 5


def test_an_appended_feed_gets_each_record_once(shop):
    first = scrapy_crawl(*arguments(shop, *PAUSE, *feeds("-o", "log")))
    assert "the same command resumes" in first.stderr
    assert 0 < len(read_feeds("log")[0]) < len(shop.products)
    scrapy_crawl(*arguments(shop, *feeds("-o", "log")))
    assert read_feeds("log") == [skus_of(shop)] * 4
    assert shop.asked.count("/") == 1


def test_fresh_and_a_changed_wrapper_start_again(night, shop):
    write_json("wrappers/mine.json", {"extends": "demo"})
    for fresh, starts in (0, 1), (1, 1), (0, 0):
        night(shop, "mine", {"CLOSESPIDER_PAGECOUNT": 8}, fresh=fresh)
        assert shop.asked.count("/") == starts
    write_json("wrappers/mine.json", {"extends": "demo", "children": {"mpn": "'new'"}})
    assert [record["mpn"] for record in night(shop, "mine").records] == ["new"] * len(shop.products)


def test_the_next_run_goes_straight_to_known_products_and_finds_new_ones(night):
    with DemoShop(42) as shop:
        night(shop)
        shop.products[200] = make_product(200)  # On the last page of its category.
        assert skus(night(shop).records) == skus_of(shop)
    assert sum("/product/" in path for path in shop.asked[:48]) >= 42


def test_a_shop_that_goes_down_midway_pauses_the_run_and_loses_nothing(night):
    with DemoShop(45) as shop:
        shop.page_size = 15
        shop.intercept = lambda path, reply: reply if len(shop.asked) < 30 else Reply(status=502)
        assert ((first := night(shop)).is_sound, first.records) == (False, [])
        serve(shop, {})
        assert skus(night(shop).records) == skus_of(shop)


def test_a_short_outage_and_many_closed_pages_lose_nothing(night, shop):
    closed = pages.links("members", [(f"/members/{number}", "Members") for number in range(30)])

    def intercept(path, reply):
        if path == "/product/item-5" and shop.asked.count(path) == 1:
            return Reply(status=503)
        return Reply(status=403) if "/members/" in path else Reply(reply.body + closed) if path == "/" else reply

    shop.intercept = intercept
    assert ((first := night(shop)).verdict, skus(first.records)) == ("healthy", skus_of(shop))


@pytest.mark.parametrize("is_same_shop", [True, False])
def test_one_shop_is_crawled_once_at_a_time(shop, is_same_shop):
    with crawl_held(shop, 5), DemoShop() as other:
        done, records = crawl(shop if is_same_shop else other)
    assert ("already being crawled" in done.stderr) == is_same_shop
    assert (done.returncode, len(records)) == ((1, 0) if is_same_shop else (0, len(other.products)))
