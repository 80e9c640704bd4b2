from datetime import timedelta
from functools import partial

import pytest
from sqlalchemy import func, select, update

from tests.nights import SHOP, lamps, night, record, run_command
from tests.support import json_lines
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.shops import ShopKey, note_fault
from zedbot_scrapy.store.tables.crawls import runs
from zedbot_scrapy.store.tables.shop_products import changes, products


@pytest.fixture
def run(capfd, database):
    return partial(run_command, capfd)


def age(database, days):
    """Put all that has happened so far into the past."""
    then = now() - timedelta(days=days)
    with database.write() as connection:
        connection.execute(update(runs).values(started_at=then, ended_at=then))
        connection.execute(update(changes).values(at=then))
        connection.execute(update(products).where(products.c.gone_at.is_not(None)).values(gone_at=then))


def prices_of(run, name):
    return [row["price"] for row in json_lines(run("export", "--history")[1]) if row["name"] == name]


def test_what_is_old_goes_and_every_price_of_the_kept_time_stays_known(run, database):
    goods = lamps(20)
    night(goods.values())
    del goods[20]
    for price in ("11.00", "12.00"):
        night((goods | {1: record(1, price=price)}).values(), {f"{SHOP}/p/20": (404, None)})
    night((goods := goods | {1: record(1, price="12.00", availability="OutOfStock")}).values())
    age(database, 100)
    night((goods := goods | {1: record(1, price="13.00", availability="OutOfStock")}).values())
    today = run("export"), run("changes", "--json"), run("changes", "--json", "--since", "30d")

    assert "runs 3, changes 2, gone products 1" in run("prune", "--keep", "30d")[1]
    assert (prices_of(run, "Lamp 1"), prices_of(run, "Lamp 2")) == (["12.00", "13.00"], ["12.90"])
    assert prices_of(run, "Lamp 20") == []
    assert (run("export"), run("changes", "--json"), run("changes", "--json", "--since", "30d")) == today
    assert "runs 0, changes 0, gone products 0" in run("prune", "--keep", "30d")[1]
    assert night(goods.values()).verdict == "healthy" and run("changes", "--json")[1] == ""


def test_a_shop_that_has_long_been_broken_keeps_its_baseline_and_its_state(run, database):
    for _ in range(3):
        night(lamps(20).values())
    for _ in range(2):
        night([record(number, price=None) for number in range(1, 21)])
    age(database, 100)
    note_fault(database, ShopKey("demo", ""), "no browser")
    before = run("status", "--json")
    run("prune", "--keep", "1d")
    assert run("status", "--json") == before
    with database.read() as connection:
        assert connection.scalar(select(func.count()).select_from(runs)) == 3
    assert night([record(number, price=None) for number in range(1, 21)]).verdict == "broken"


def test_a_shop_that_is_being_crawled_and_a_date_to_come_are_refused(run, database):
    night(lamps(3).values())
    with pytest.raises(ZedBotError, match="future"):
        run("prune", "--keep", "2999-01-01")
    (lease := Lease(database, 1)).acquire()
    status, text = run("prune", "--keep", "0d")
    lease.release()
    assert status == 1 and "already being crawled" in text
