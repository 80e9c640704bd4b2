"""What `zedbot crawl --all` takes. Nothing here crawls."""

import shutil

import pytest
from scrapy.settings import BaseSettings

from tests.support import ROOT, write_json
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.manager.selection import every_shop
from zedbot_scrapy.manager.shops import named_shops
from zedbot_scrapy.run.job import make_job
from zedbot_scrapy.store import runs
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.shops import ensure_shop


def crawled(**arguments):
    job = make_job(BaseSettings(), **arguments)
    with Database() as database:
        runs.start_run(database, ensure_shop(database, job.shop), job.plan)


def taken():
    warnings = []
    with Database() as database:
        shops = every_shop(database, {}, BaseSettings(), warnings.append)
    return {shop.label: shop.arguments for shop in shops}, [warning.cause.removesuffix(".") for warning in warnings]


def test_shops_of_the_database_are_taken_as_last_crawled_or_named_as_skipped():
    write_json("wrappers/north.json", {"extends": "demo", "start_urls": ["http://north.test/"]})
    crawled(site="north")
    crawled(site="north", url="http://staging.test/")
    crawled(url="http://north.test/")
    crawled(url="http://bare.test/en/", render="1")
    crawled(site="opencart", url="http://cart.test/")
    crawled(site=str(write_json("elsewhere/far.json", {"extends": "demo", "start_urls": ["http://far.test/"]})))

    shops, warnings = taken()

    assert shops == {
        "north": {"site": "north"},
        "bare.test": {"url": "http://bare.test/en/", "render": "1"},
        "opencart@cart.test": {"site": "opencart", "url": "http://cart.test/"},
    }
    assert warnings == [
        "far@far.test is skipped: its wrapper is not in your wrappers folders",
        "north@staging.test is skipped: its wrapper starts at north.test",
    ]


def test_a_shipped_shop_is_left_out_until_it_has_been_crawled(tmp_path):
    (tmp_path / "wrappers").mkdir()
    shutil.copy(ROOT / "wrappers/euronics.json", "wrappers")
    crawled(site="euronics", url="http://stand-in.test/")
    with pytest.raises(ZedBotError, match="no shop to crawl"):
        taken()
    crawled(site="euronics")
    assert taken()[0] == {"euronics": {"site": "euronics"}}


def test_an_address_without_its_scheme_gets_a_hint():
    write_json("wrappers/broken.test.json", {})
    addresses = ["127.0.0.1:9414", "shop.test", "shop.test/en/", "localhost:8700"]
    for reference in [*addresses, "nort", "north.json", "broken.test"]:
        [shop] = named_shops([reference], {}, BaseSettings())
        assert shop.message.endswith("begin it with https://.") == (reference in addresses), shop.message
