from datetime import date, timedelta

import pytest
from scrapy.settings import BaseSettings
from sqlalchemy import select, update

from tests.nights import SHOP, lamps, night, run_command
from tests.support import write_json
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.health.shop_settings import WEEK
from zedbot_scrapy.manager.selection import every_shop, shops_by_name
from zedbot_scrapy.operations.shops import (
    ShopEdit,
    edit_shop,
    find_shop,
    list_shops,
    read_days,
    remove_shop,
)
from zedbot_scrapy.store.scopes import PageOrigin, ShopScope, watch_pages
from zedbot_scrapy.store.tables.crawls import runs

OTHER = "http://other.test"
MONDAY = date(2026, 3, 2)
TUESDAY = date(2026, 3, 3)


@pytest.fixture(autouse=True)
def _two_shops(workspace):
    night(lamps(3).values())
    night(lamps(2, OTHER).values(), shop=OTHER)


def edit(workspace, reference, **changes):
    return edit_shop(workspace, find_shop(workspace, reference).id, ShopEdit(**changes))


def let_days_pass(workspace, days):
    with workspace.database.write() as connection:
        for run in connection.execute(select(runs)).all():
            times = {"started_at": run.started_at - timedelta(days), "ended_at": run.ended_at - timedelta(days)}
            connection.execute(update(runs).where(runs.c.id == run.id).values(times))


def test_a_named_shop_is_shown_and_taken_by_that_name(workspace, capfd):
    run_command(capfd, "shops", "demo@shop.test", "--name", "Nørth  Lamps", "--delay", "2,5", "--days", "Thu, mon")

    assert "mon,thu" in run_command(capfd, "shops")[1]
    for command in ("status", "runs", "changes", "shops"):
        assert "Nørth Lamps" in run_command(capfd, command, "nørth lamps")[1]
    assert find_shop(workspace, "shop.test").settings.delay == 2.5
    [crawl] = shops_by_name(workspace.database, ["Nørth Lamps"], {}, BaseSettings())
    assert crawl.arguments == {"site": "demo", "url": SHOP}

    run_command(capfd, "shops", "Nørth Lamps", "--name", "", "--delay", "default", "--days", "all")
    assert {shop.settings for shop in list_shops(workspace)} == {find_shop(workspace, OTHER).settings}


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"name": "other.test"}, "already names"),
        ({"name": "Mine"}, "your own shop"),
        ({"name": "x" * 61}, "at most 60"),
        ({"delay": float("nan")}, "number of seconds"),
        ({"delay": -1}, "number of seconds"),
        ({"days": ()}, "at least one day"),
        ({"scope": ShopScope.WATCH_LIST}, "nothing would be read"),
    ],
)
def test_a_faulty_edit_changes_nothing(workspace, changes, complaint):
    before = list_shops(workspace)
    with pytest.raises(ZedBotError, match=complaint):
        edit(workspace, SHOP, is_paused=True, **changes)
    assert list_shops(workspace) == before


def test_days_are_read_as_people_write_them():
    assert read_days("Mon - Fri") == read_days("weekdays") == WEEK[:5]
    assert read_days("saturday-mon") == ("mon", "sat", "sun")
    assert read_days("Tues thurs") == ("tue", "thu")
    with pytest.raises(ZedBotError, match="'month' is no day"):
        read_days("month")


def test_a_crawl_of_every_shop_leaves_out_the_paused_and_those_of_other_days(workspace):
    def taken(day):
        notes = []
        crawls = every_shop(workspace.database, {}, BaseSettings(), notes.append, day)
        return [crawl.host for crawl in crawls], len(notes)

    edit(workspace, SHOP, days=("mon",))
    assert taken(MONDAY) == (["other.test", "shop.test"], 0)
    assert taken(TUESDAY) == (["other.test"], 1)
    edit(workspace, OTHER, is_paused=True)
    assert taken(TUESDAY) == ([], 2)
    edit(workspace, OTHER, is_paused=False)
    assert taken(TUESDAY) == (["other.test"], 1)


def test_a_pause_also_holds_for_a_wrapper_that_would_take_the_shop_over(workspace):
    night(lamps(2, "http://bare.test").values(), shop="http://bare.test", wrapper=None)
    edit(workspace, "bare.test", is_paused=True)
    write_json("wrappers/bare.json", {"extends": "demo", "start_urls": ["http://bare.test/"]})

    crawls = every_shop(workspace.database, {}, BaseSettings(), lambda _: None, MONDAY)

    assert "bare.test" not in [crawl.host for crawl in crawls]


def test_a_shop_is_not_overdue_on_its_days_off_or_while_it_is_paused(workspace):
    let_days_pass(workspace, 6)
    assert find_shop(workspace, SHOP).health == "degraded"
    edit(workspace, SHOP, days=("mon",))
    assert find_shop(workspace, SHOP).health == "healthy"
    let_days_pass(workspace, 6)
    assert find_shop(workspace, SHOP).health == "degraded"
    edit(workspace, SHOP, is_paused=True)
    assert find_shop(workspace, SHOP).health == "healthy"


def test_the_scope_is_set_without_a_wrapper_of_ones_own(workspace, capfd):
    watch_pages(workspace.database, [f"{SHOP}/p/1"], PageOrigin.WATCH_LIST)
    run_command(capfd, "shops", "shop.test", "--scope", "Watch list")
    assert [shop.scope for shop in list_shops(workspace)] == [ShopScope.WHOLE, ShopScope.WATCH_LIST]


def test_a_shop_is_removed(workspace):
    remove_shop(workspace, find_shop(workspace, OTHER).id)
    assert [shop.host for shop in list_shops(workspace)] == ["shop.test"]
