"""The ways in for Python, with the manual's own examples."""

from decimal import Decimal
from pathlib import Path

import pytest

from tests.run.shops import prices
from tests.support import blocks, json_lines, run_installed, write_json, zedbot
from zedbot_scrapy.demo.server import DemoShop

PARTS = "tests.run.parts"


@pytest.fixture
def shop():
    with DemoShop(9, traps=True) as shop:
        Path("scrapy.cfg").write_text("[settings]\ndefault = myproject\n")
        Path("myproject.py").write_text("".join(text for kind, text in blocks("docs/scrapy.md") if kind == "python"))
        for name in ("north", "south"):
            write_json(f"wrappers/{name}.json", {"extends": "demo", "start_urls": [shop.url]})
        yield shop


def test_a_spider_takes_its_own_arguments_and_refuses_others(shop):
    done = run_installed("scrapy", "crawl", "north", "-a", "postcode=80331", "-O", "north.jsonl")
    assert (done.returncode, shop.request_headers["X-Postcode"]) == (0, "80331")
    assert len(json_lines(Path("north.jsonl"))) == 9
    done = run_installed("scrapy", "crawl", "north", "-a", "postcod=80331")
    assert (done.returncode, "Did you mean 'postcode'?" in done.stderr) == (1, True)


def test_a_strategy_steers_the_crawl_and_a_pipeline_serves_one_shop(shop):
    shop.intercept = lambda path, reply: shop.reply(path.partition("?")[0])  # No facets behind facets.
    done = zedbot("crawl", "north", "south", "--strategy", "myproject.BySection", "-O", "%(site)s.jsonl")
    north, south = json_lines(Path("north.jsonl")), json_lines(Path("south.jsonl"))
    assert (done.returncode, len(north), len(south)) == (0, 9, 9)
    assert {Decimal(each["delivered_price"]) - Decimal(each["price"]) for each in north} == {Decimal("4.90")}
    assert not any("delivered_price" in each for each in south)
    assert 20 <= sum(path.startswith("/events/") for path in shop.asked) <= 24
    assert "left by the strategy" in Path(".zedbot/logs/north.log").read_text()


@pytest.mark.parametrize("method", ["group", "priority", "learn"])
def test_a_strategys_fault_pauses_the_run(night, method):
    with DemoShop(6) as shop:
        first = night(shop, strategy=f"{PARTS}.FailsIn{method.title()}")
    assert (first.state, first.is_sound, "KeyError" in first.message) == ("paused", False, True)


def test_a_resumed_run_gives_a_strategy_its_groups_back(night):
    with DemoShop(12) as shop:
        assert night(shop, strategy=f"{PARTS}.ListingsFirst", settings={"CLOSESPIDER_PAGECOUNT": 6}).state == "paused"
        last = night(shop, strategy=f"{PARTS}.ListingsFirst")
    sections = [path.split("/")[1] for path in shop.asked if path.startswith(("/category/", "/product/"))]
    assert (last.prices, "/about" in shop.asked) == (prices(shop), False)
    assert sections[-8:] == ["product"] * 8


@pytest.mark.parametrize(
    ("name", "said"),
    [("nowhere.Mine", "cannot be imported"), ("pathlib.Path", "not a subclass"), ("bredth", "Did you mean 'breadth'")],
)
def test_a_strategy_that_is_none_is_refused(night, name, said):
    with DemoShop(1) as shop, pytest.raises(AssertionError, match=said):
        night(shop, strategy=name)
