"""ZedBot in a user's own Scrapy project."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.run.shops import arguments, prices, serve
from tests.support import ROOT, json_lines, scrapy_crawl, zedbot
from zedbot_scrapy.demo import pages
from zedbot_scrapy.demo.server import Reply

PARTS = "tests.run.parts"
SETTINGS = """
USER_AGENT = "Mine/1.0"
ITEM_PIPELINES = {"mine.Stamp": 300}
DOWNLOADER_MIDDLEWARES = {"mine.Sign": 300}
FEEDS = {"own.jsonl": {"format": "jsonl"}}
ZEDBOT_DATABASE = "sqlite:///mine.db"


class Stamp:
    def process_item(self, item):
        open("piped", "w").close()
        return item | {"margin": "high"}


class Sign:
    def process_request(self, request):
        request.headers["X-Signed"] = "yes"
"""


def test_commands_fetch_as_the_project_does_and_only_a_crawl_delivers(shop):
    Path("scrapy.cfg").write_text("[settings]\ndefault = mine\n")
    Path("mine.py").write_text(SETTINGS)
    assert zedbot("extract", f"{shop.url}/product/item-1").returncode == 0
    assert (shop.request_headers["User-Agent"], shop.request_headers["X-Signed"]) == ("Mine/1.0", "yes")
    assert zedbot("learn", shop.url, "--sample", "6").returncode == 0
    assert not {"piped", "own.jsonl", "mine.db"} & {path.name for path in Path().iterdir()}

    assert zedbot("crawl", "demo", "--url", shop.url, "-O", "a.csv", "-O", "b.jsonl").returncode == 0
    assert [row["margin"] for row in csv.DictReader(Path("a.csv").read_text().splitlines())] == ["high"] * 24
    assert len(json_lines(Path("b.jsonl"))) == len(json_lines(Path("own.jsonl"))) == 24
    assert (json.loads(zedbot("status", "--json").stdout)[0]["products"], Path("mine.db").exists()) == (24, True)


def test_scrapys_limits_and_job_folder_work(night, shop):
    long = "/product/item-24?" + "long" * 20
    serve(shop, {"/about": Reply(pages.links("more", [(long, "More")]))})
    first = night(shop, settings={"JOBDIR": "job", "DEPTH_LIMIT": 2, "URLLENGTH_LIMIT": 80})
    assert long not in shop.asked
    assert "/category/garden?page=2" in shop.asked
    assert 18 <= len(first.records) < 24


def test_an_xml_feed_has_the_element_names_that_it_asks_for(night, shop):
    names = {"root_element": "range", "item_element": "article"}
    for _ in range(2):
        night(shop, settings={"FEEDS": {"a.xml": {"format": "xml", "item_export_kwargs": names}}})
    root = ElementTree.parse("a.xml").getroot()
    assert [f"{root.tag}/{entry.tag}" for entry in root] == ["range/article"] * 48


def test_appended_rows_keep_to_the_columns_that_the_user_has_left(night, shop):
    Path("log.csv").write_text("\ufeffprice,remark,name\n")
    night(shop, settings={"FEEDS": {"log.csv": {"format": "csv"}}})
    rows = csv.DictReader(Path("log.csv").read_text("utf-8-sig").splitlines())
    assert {row["name"]: row["price"] for row in rows} == prices(shop)


@pytest.mark.parametrize("uri", ["nowhere://place/a.jsonl", "%(typo)s.jsonl"])
def test_a_feed_that_cannot_be_set_up_fails_the_run_before_any_fetch(night, shop, uri):
    first = night(shop, settings={"FEEDS": {uri: {"format": "jsonl"}}})
    assert (first.is_sound, "cannot be set up" in first.message, shop.asked) == (False, True, [])


def test_a_pipelines_fault_is_told_as_such_and_its_pages_are_read_again(night, shop):
    first = night(shop, settings={"ITEM_PIPELINES": {f"{PARTS}.Faulty": 300}})
    assert (first.verdict, first.state, "KeyError('supplier')" in first.message) == ("interrupted", "paused", True)
    assert ((last := night(shop)).verdict, last.prices) == ("healthy", prices(shop))
    assert night(shop, settings={"ITEM_PIPELINES": {f"{PARTS}.FaultyOnce": 300}}).gaps == {"known products failed": 1}


def test_a_product_that_a_pipeline_drops_is_neither_missing_nor_gone(night, known):
    second = night(known, settings={"ITEM_PIPELINES": {f"{PARTS}.OnlyInStock": 300}})
    assert (second.verdict, len(second.records), second.account["gone"]) == ("healthy", 21, 0)


def test_a_request_that_lives_on_keeps_no_page_in_memory(night, shop):
    night(shop, settings={"DOWNLOADER_MIDDLEWARES": {f"{PARTS}.Hoarder": 50}})
    assert int(Path("nodes.txt").read_text()) <= 0


def test_a_projects_own_request_is_left_alone(night, shop):
    serve(shop, {"/notice": Reply("No notice today", 500)})
    assert night(shop, settings={"DOWNLOADER_MIDDLEWARES": {f"{PARTS}.Notice": 50}}).verdict == "healthy"
    assert Path("notice.txt").read_text() == "No notice today"


@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_kill_while_a_feed_is_appended_to_repeats_no_row(night, shop, is_renamed, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    feed = {"FEEDS": {"log.jsonl": {"format": "jsonl"}}}
    killer = {"FEED_STORAGES": {"": f"{PARTS}.{'DiesAfter' if is_renamed else 'DiesBefore'}"}}
    settings = [f"--set={name}={json.dumps(value)}" for name, value in (feed | killer).items()]
    assert scrapy_crawl(*arguments(shop, *settings)).returncode < 0
    assert json.loads(zedbot("status", "--json").stdout)[0]["health"] == "interrupted"
    night(shop, settings=feed)
    assert len(json_lines(Path("log.jsonl"))) == 24
    assert not list(Path().glob(".*.tmp"))
