"""A wrapper's own settings and secrets."""

import json
import re
from base64 import b64encode
from pathlib import Path

import pytest
from scrapy.crawler import Crawler

from tests.nights import night as stored_night
from tests.nights import run_command
from tests.run.shops import prices
from tests.support import ROOT, blocks, write_json, zedbot
from zedbot_scrapy import ZedBotError, load_wrapper
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.run.fetching import fetch, sample_shop
from zedbot_scrapy.spiders.zedbot import ZedBotSpider
from zedbot_scrapy.wrapper.secrets import revealed
from zedbot_scrapy.wrapper.specs import SettingsSpec


def north(**keys):
    return str(write_json("wrappers/north.json", {"extends": "demo", **keys}))


def test_the_manuals_wrapper_crawls_through_its_proxy_and_leaves_no_secret_behind(shop, monkeypatch):
    """The demo shop answers as a proxy too, since it takes a whole address for a path."""
    (example,) = (json.loads(text) for kind, text in blocks("docs/settings.md") if kind == "json")
    north(**example | {"extends": "demo", "delay": 0, "start_urls": [shop.url]})
    with DemoShop(6) as proxy:
        monkeypatch.setenv("ZEDBOT_SECRET_NORTH_KEY", "s3cret")
        monkeypatch.setenv("ZEDBOT_SECRET_NORTH_PROXY", proxy.url.replace("//", "//me:s3cret@"))
        done = zedbot("crawl", "north", "-s", "LOG_LEVEL=DEBUG")
    assert (done.returncode, shop.asked, proxy.asked[0]) == (0, [], f"{shop.url}/robots.txt")
    sent = proxy.request_headers
    assert (sent["X-Partner-Key"], sent["Cookie"]) == ("s3cret", "currency=EUR")
    assert sent["Proxy-Authorization"] == f"Basic {b64encode(b'me:s3cret').decode()}"
    assert [path for path in Path().rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()] == []


def test_the_manual_lists_what_a_wrapper_may_set():
    table = (ROOT / "docs/settings.md").read_text().partition("## What a wrapper may set")[2].partition("\n## ")[0]
    listed = {name for row in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for name in re.findall(r"\w+", row)}
    assert listed == SettingsSpec.model_fields.keys()


def test_the_command_line_wins_and_new_settings_resume_the_run(night, shop):
    settings = {"closespider_pagecount": 12, "USER_AGENT": "North/1"}
    assert night(shop, north(settings=settings)).state == "paused"
    assert shop.request_headers["User-Agent"] == "North/1"
    last = night(shop, north(settings={"USER_AGENT": "North/2"}), settings={"USER_AGENT": "Typed/1"})
    assert (last.prices, shop.request_headers["User-Agent"], "/" in shop.asked) == (prices(shop), "Typed/1", False)


def test_a_wrappers_depth_limit_reaches_the_frontier(night, shop):
    assert len(night(shop, north(settings={"DEPTH_LIMIT": 1})).records) == 3


def test_other_commands_fetch_with_the_same_secrets_and_no_limit(shop, monkeypatch):
    monkeypatch.setenv("ZEDBOT_SECRET_NORTH_VISIT", "v1\n")
    limits = {"CLOSESPIDER_PAGECOUNT": 1, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    wrapper = load_wrapper(north(cookies={"visit": {"secret": "visit"}}, headers={"X-Home": "$HOME"}, settings=limits))
    assert [each.status for each in fetch([f"{shop.url}/product/item-{n}" for n in range(1, 21)], wrapper)] == [
        200
    ] * 20
    assert (shop.request_headers["Cookie"], shop.request_headers["X-Home"]) == (
        "visit=v1",
        "$HOME",
    )
    shop.request_headers.clear()
    assert len(sample_shop(shop.url, 3, wrapper)) > 3
    assert shop.request_headers["Cookie"] == "visit=v1"


def test_a_missing_secret_or_a_bad_proxy_stops_the_shop_before_any_request(night, shop):
    with pytest.raises(AssertionError, match="Set ZEDBOT_SECRET_NORTH_KEY"):
        night(shop, north(headers={"X-Key": {"secret": "key"}}))
    with pytest.raises(AssertionError, match="ZEDBOT_PROXY takes an address") as refusal:
        night(shop, north(settings={"ZEDBOT_PROXY": "me:s3cret@127.0.0.1"}))
    assert (shop.asked, "s3cret" in str(refusal.value)) == ([], False)


def test_a_wrapper_that_extends_another_gets_its_settings_but_not_its_secrets(monkeypatch):
    monkeypatch.setenv("ZEDBOT_SECRET_NORTH_KEY", "s3cret")
    north(headers={"X-Key": {"secret": "key"}}, settings={"RETRY_TIMES": 5, "DEPTH_LIMIT": 2})
    other = load_wrapper(
        write_json("wrappers/other-shop.json", {"extends": "north", "settings": {"DEPTH_LIMIT": None}})
    )
    assert other.spec.settings.given == {"RETRY_TIMES": 5}
    with pytest.raises(ZedBotError, match="ZEDBOT_SECRET_OTHER_SHOP_KEY"):
        revealed(other.spec.headers, other)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"settings": {"ITEM_PIPELINES": {"mine.Part": 1}}}, "may not set ITEM_PIPELINES"),
        ({"settings": {"LOG_FILE": "notes.txt"}}, "may not set LOG_FILE"),
        ({"settings": {"ROBOTSTXT_OBEY": False}}, "may not set ROBOTSTXT_OBEY"),
        ({"settings": {"DOWNLOAD_DELAY": 2}}, 'as "delay"'),
        ({"settings": {"RETRY_TIMES": "often"}}, "settings.RETRY_TIMES: Input should be a valid integer"),
        ({"settings": {"USER_AGENT": {"secret": "key"}}}, "settings.USER_AGENT"),
        ({"settings": ["RETRY_TIMES"]}, "expected an object"),
        ({"headers": {"X-Key": {"secret": "east_key"}}}, "letters and digits"),
        ({"cookies": {"key": {"env": "HOME"}}}, "cookies.key: expected a text"),
    ],
)
def test_what_a_wrapper_may_not_carry_is_refused(keys, said):
    with pytest.raises(ZedBotError, match=said):
        load_wrapper(north(**keys))


def test_a_delay_that_is_set_for_the_shop_wins_over_its_wrappers(shop, capfd):
    north(delay=0, start_urls=[shop.url])
    stored_night([], shop=shop.url, wrapper="north")
    run_command(capfd, "shops", "north", "--delay", "7")
    crawler = Crawler(ZedBotSpider)

    spider = ZedBotSpider.from_crawler(crawler, site="north")

    spider.session.close()
    assert crawler.settings.getfloat("DOWNLOAD_DELAY") == 7
