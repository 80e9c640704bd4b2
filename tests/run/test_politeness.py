"""Only lower bounds on time stand here, which a slow machine cannot break."""

import time
from itertools import pairwise

import pytest

from tests.manager.shops import skus_of
from tests.run.shops import crawl, serve, skus
from tests.support import write_json
from zedbot_scrapy.demo.server import Reply


def note_times(shop, change=lambda path, reply: reply):
    times = []

    def intercept(path, reply):
        times.append((path, time.monotonic()))
        return change(path, reply)

    shop.intercept = intercept
    return times


def mean_gap(times):
    gaps = [later - earlier for (_, earlier), (_, later) in pairwise(times[1:])]
    return sum(gaps) / len(gaps)


def test_crawl_delay_is_honoured(shop):
    robots = Reply("User-agent: ZedBot\nCrawl-delay: 0.4\n", content_type="text/plain")
    times = note_times(shop, lambda path, reply: robots if path == "/robots.txt" else reply)
    crawl(shop, "-s", "CLOSESPIDER_PAGECOUNT=6")
    assert mean_gap(times) > 0.3


def test_a_wrappers_delay_is_honoured(shop):
    write_json("wrappers/slow.json", {"extends": "demo", "delay": 0.4})
    times = note_times(shop)
    crawl(shop, "-s", "CLOSESPIDER_PAGECOUNT=6", site="slow")
    assert mean_gap(times) > 0.18  # Scrapy varies each delay by up to a half.


def test_retry_after_is_waited_out(shop):
    busy = Reply(status=429, headers={"Retry-After": "2"})
    times = note_times(shop, lambda path, reply: busy if path == "/" and shop.asked.count("/") == 1 else reply)
    assert skus(crawl(shop)[1]) == skus_of(shop)
    refused, retried = (moment for path, moment in times if path == "/")
    assert retried - refused > 1.9


def test_a_very_long_retry_after_ends_the_run(shop):
    serve(shop, {"/": Reply(status=429, headers={"Retry-After": "86400"})})
    done, _ = crawl(shop)
    assert done.returncode == 1
    assert shop.asked == ["/robots.txt", "/"]


def test_a_robots_file_that_fails_forbids_everything(shop):
    serve(shop, {"/robots.txt": Reply(status=500)})
    done, _ = crawl(shop)
    assert done.returncode == 1
    assert "HTTP 500 for robots.txt" in done.stderr
    assert set(shop.asked) == {"/robots.txt"}


def test_a_robots_file_that_is_missing_forbids_nothing(night, shop):
    serve(shop, {"/robots.txt": Reply("User-agent: *\nDisallow: /\n", 404)})
    assert skus(night(shop).records) == skus_of(shop)


@pytest.mark.parametrize(
    ("rules", "status"),
    [
        ("User-agent: crawler\nAllow: /\n\nUser-agent: ZedBot\nDisallow: /", 200),
        ("User-agent: Zed\nAllow: /\n\nUser-agent: *\nDisallow: /", 200),
        ("\ufeffUser-agent: zedbot/1.0\rDisallow: /", 203),
    ],
    ids=["a word of the User-Agent", "a part of the name", "a BOM, a version and 203"],
)
def test_a_robots_group_is_chosen_by_the_product_token_alone(night, shop, rules, status):
    serve(shop, {"/robots.txt": Reply(rules, status)})
    assert (night(shop).verdict, shop.asked) == ("blocked", ["/robots.txt"])


def test_links_that_only_look_like_actions_are_counted_and_can_be_allowed(night, shop):
    serve(shop, {"/about": Reply('<a href="/bag/clear">A clear bag</a>')})
    assert ("(actions on a cart or an account)" in night(shop).message, "/bag/clear" in shop.asked) == (True, False)
    write_json("wrappers/bags.json", {"extends": "demo", "not_actions": "/bag/"})
    night(shop, "bags")
    assert [path for path in shop.asked if path.startswith(("/bag", "/cart"))][:1] == ["/bag/clear"]
