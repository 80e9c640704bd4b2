import json
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from tests.market import GOODS, NORTH, SOUTH, crawl, gtin, offer, write_range
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.standings import bring_up_to_date
from zedbot_scrapy.operations.market import index_trend, list_findings, list_indexes
from zedbot_scrapy.operations.today import get_today
from zedbot_scrapy.store.database import now
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.market import Grouping
from zedbot_scrapy.values.market_topics import BREACHES, MISSING, PROMOTIONS, ROOM, SOLE_STOCK, FindingFilter

SOLD_OUT = {"availability": "OutOfStock"}


def found(workspace, topic):
    bring_up_to_date(workspace.database)
    return list_findings(workspace, topic).items


def indexes(workspace, by):
    bring_up_to_date(workspace.database)
    return {each.index.name: (each.index.value, each.index.products) for each in list_indexes(workspace, by).items}


def days_ago(moment):
    return round((now() - moment) / timedelta(days=1))


def test_the_index_rests_on_the_comparable_offers_of_shared_products(database_url, workspace, run):
    run("load", write_range({1: 100, 2: 100, 3: 100, 4: 100}))
    crawl(NORTH, offer(NORTH, 1, "50"), offer(NORTH, 2, "200"), offer(NORTH, 3, "60", **SOLD_OUT))
    crawl(SOUTH, offer(SOUTH, 1, "50"), offer(SOUTH, 3, "80"), offer(SOUTH, 4, "40", condition="used"))
    assert indexes(workspace, Grouping.COMPETITOR) == {"north.test": (100, 2), "south.test": (158.1, 2)}
    assert indexes(workspace, Grouping.BRAND) == {"Sony": (200, 1), "Nivea": (50, 1), "Bosch": (125, 1)}
    assert indexes(workspace, Grouping.CATEGORY) == {
        "Home": (107.7, 3),
        "Home > Odd": (158.1, 2),
        "Home > Even": (50, 1),
    }
    assert indexes(workspace, Grouping.ALL) == {"All products": (107.7, 3)}
    [overall, *_] = map(json.loads, run("market", "index", "--tag", "odd", "--json")[1].splitlines()[:1])
    assert overall == {"view": "index", "by": "all", "name": "All products", "index": 158.1, "products": 2}


@pytest.mark.parametrize("is_updated_daily", [True, False])
def test_the_trend_follows_both_sides_whether_or_not_anybody_looked(workspace, run, let_days_pass, is_updated_daily):
    for mine, theirs in [(100, "100"), (100, "80"), (120, "80"), (120, None), (120, "120")]:
        let_days_pass(1)
        run("load", write_range({1: mine}))
        crawl(NORTH, offer(NORTH, 1, theirs or "80", **{} if theirs else SOLD_OUT))
        if is_updated_daily:
            bring_up_to_date(workspace.database)
    bring_up_to_date(workspace.database)
    for trend in (index_trend(workspace), index_trend(workspace, Grouping.BRAND, "SONY")):
        assert [((now().date() - each.day).days, each.value) for each in trend] == [
            (4, 100),
            (3, 125),
            (2, 150),
            (0, 100),
        ]

    rows = map(json.loads, run("market", "history", "--json")[1].splitlines())
    history = [(row["id"], row["shop"], Decimal(row["price"]), Decimal(row["my_price"])) for row in rows]
    assert history[:4] == [
        ("A1", "Me", 100, 100),
        ("A1", "Me", 120, 120),
        ("A1", "north.test", 100, 100),
        ("A1", "north.test", 80, 100),
    ]
    assert history[-1] == ("A1", "north.test", 120, 120)


def test_a_promotion_and_a_breach_date_from_their_first_night(workspace, run, let_days_pass):
    run("load", write_range({1: 100, 2: 100}, lowest=90))
    sale = {"regular_price": "100"}
    nights = [("85", {}), ("95", {}), ("89", {}), (None, {}), ("89", {}), ("89", sale), ("80", sale)]
    for price, more in nights:
        let_days_pass(1)
        crawl(NORTH, offer(NORTH, 1, price, **more), offer(NORTH, 2, "88", **SOLD_OUT, **sale))
        bring_up_to_date(workspace.database)
    crawl(SOUTH, offer(SOUTH, 1, "90"), offer(SOUTH, 2, "0.88"))
    [promotion] = found(workspace, PROMOTIONS)
    assert (promotion.product.id, promotion.depth, days_ago(promotion.since)) == ("A1", 20, 1)
    deep, sold_out = found(workspace, BREACHES)
    assert (deep.listing.url, days_ago(deep.since), deep.days, deep.is_from_first_sight) == (
        f"{NORTH}/p/1",
        4,
        5,
        False,
    )
    assert (sold_out.listing.stock, sold_out.days, sold_out.is_from_first_sight) == ("out of stock", 7, True)
    assert "regular price: 100" in run("report")[1]

    first = list_findings(workspace, BREACHES, limit=1)
    second = list_findings(workspace, BREACHES, after=first.next, limit=1)
    assert (first.items, first.total, second.items, second.next) == ([deep], 2, [sold_out], None)
    assert list_findings(workspace, BREACHES, FindingFilter(CatalogueFilter(tags=("even",)))).items == [sold_out]


def test_a_net_lowest_price_is_set_against_net_prices(workspace, run):
    run("load", write_range({1: 100, 2: 100}, lowest=90))
    run("terms", "mine", "--without-tax", "19")
    crawl(NORTH, offer(NORTH, 1, "107.10"), offer(NORTH, 2, "105.91"))
    assert [(each.product.id, each.advertised) for each in found(workspace, BREACHES)] == [("A2", 89)]


def test_where_i_could_ask_more_and_what_i_lack(workspace, run):
    run("load", write_range({1: 100, 2: 100, 3: 100}, sold_out=[3]))
    for shop, price in ((NORTH, "130"), (SOUTH, "115")):
        crawl(
            shop, offer(shop, 1, price), offer(shop, 2, "90", **SOLD_OUT), offer(shop, 3, "150"), offer(shop, 4, "20")
        )
    [room] = found(workspace, ROOM)
    assert (room.product.id, room.listing.shop, room.percent, room.level_price) == ("A1", "south.test", 15, 115)
    assert [(each.product.id, len(each.listings)) for each in found(workspace, SOLE_STOCK)] == [("A2", 2)]
    missing = [(each.name, each.gtin) for each in found(workspace, MISSING) if "gnome" not in each.name]
    assert missing == [(GOODS[4], gtin(4))]

    assert "Sole stock" in run("market")[1]
    run("market", "--category", "odd", "--in-stock", "-O", "market.xlsx")
    run("report", "north", "--tag", "odd", "-O", "position.xlsx")
    market = openpyxl.load_workbook("market.xlsx")
    assert (market["Room"].max_row, market["Sole stock"].max_row) == (2, 1)
    assert market["Notes"]["B2"].value == "Limited to the category odd; products that I have in stock."
    assert (
        openpyxl.load_workbook("position.xlsx")["Notes"]["B2"].value
        == "Limited to the tag odd; the offers of north.test."
    )
    for arguments, cause in [(["promos"], "no view"), (["-O", "a.csv"], "one view"), (["--tag", "od"], "the tag 'od'")]:
        with pytest.raises(ZedBotError, match=cause):
            run("market", *arguments)
    assert not Path("a.csv").exists()


def test_today_leads_from_an_empty_folder_to_the_nights_moves(workspace, run, let_days_pass):
    assert get_today(workspace).missing_steps == ["catalogue", "competitors", "schedule", "mail"]
    assert not workspace.has_database
    run("load", write_range({1: 100, 2: 100, 3: 100, 4: 100}, sold_out=[3]))
    crawl(NORTH, *[offer(NORTH, number, "105") for number in GOODS])
    bring_up_to_date(workspace.database)
    let_days_pass(2)
    crawl(NORTH, offer(NORTH, 1, "140"), offer(NORTH, 2, "99"), offer(NORTH, 3, "90"), offer(NORTH, 4, "1.05"))
    bring_up_to_date(workspace.database)
    today = get_today(workspace)
    assert [(move.product.id, move.kind) for move in today.moves] == [("A2", "drop"), ("A1", "rise")]
    assert (today.waiting.doubtful_prices, today.index.index.products) == (1, 3)
    assert today.missing_steps == ["schedule", "mail"]
