import random
from datetime import date
from decimal import Decimal

import pytest

from tests.nights import SHOP, lamps, night, record, run_command
from zedbot_scrapy.operations import history
from zedbot_scrapy.operations.history import ChangeQuery
from zedbot_scrapy.operations.shops import find_shop
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.history import Kind

pytestmark = pytest.mark.usefixtures("workspace")
OTHERS = [record(number) for number in range(2, 8)]


def sized(price="40.00", **prices):
    variants = [
        {"name": name, "price": each, "sku": f"AB-{name}", "availability": "InStock"} for name, each in prices.items()
    ]
    return record(1, price=price, variants=variants or None)


def lines(workspace: Workspace):
    product = history.product_history(workspace, 1)
    return {each.name: [step.price and str(step.price) for step in each.steps] for each in product.variants}


def test_a_variants_line_starts_on_its_first_night_and_ends_when_it_goes(workspace):
    night([sized(S="40.00", M="44.00")])
    first_night_end = now()
    night([sized(S="40.00", L="47.00")])

    small, medium, large = history.product_history(workspace, 1).variants

    assert small.steps[0].at < first_night_end < large.steps[0].at
    assert (medium.is_gone, large.is_gone) == (True, False)
    assert lines(workspace) == {"S": ["40.00"], "M": ["44.00", None], "L": ["47.00"]}
    shown = history.page_of_changes(workspace, ChangeQuery(last_run_only=True)).changes.entries
    assert {change.variant: change.kind for change in shown} == {"M": Kind.GONE, "L": Kind.NEW}


def test_sizes_keep_their_earlier_prices_over_a_night_on_which_their_product_is_gone(workspace):
    night([sized(S="40.00", M="44.00"), *OTHERS])
    night(OTHERS, {f"{SHOP}/p/1": (404, None)})
    night([sized(S="40.00", M="39.00"), *OTHERS])
    assert lines(workspace) == {"S": ["40.00", None, "40.00"], "M": ["44.00", None, "39.00"]}


def test_sizes_keep_their_earlier_prices_over_a_night_on_which_the_page_lists_none(workspace):
    night([sized(S="40.00", M="44.00")])
    night([sized()])
    night([sized(S="40.00", M="39.00")])
    assert lines(workspace) == {"S": ["40.00"], "M": ["44.00", "39.00"]}


def test_a_page_that_becomes_another_product_starts_a_new_history_but_a_reworded_one_does_not(workspace):
    for name, price in (("Steel Toaster 900 W", "55.00"), ("Toaster, steel, 900 W", "50.00")):
        night([record(1, name=name, price=price, sku=None), *OTHERS])
    assert [step.price for step in history.product_history(workspace, 1).own.steps] == [55, 50]

    night([record(1, name="Linen Tea Towel", price="12.00", sku=None), *OTHERS])

    product = history.product_history(workspace, 1)
    assert [step.price for step in product.own.steps] == [12]
    assert [(change.kind, change.is_former) for change in product.changes[-2:]] == [("gone", True), ("new", False)]
    assert product.highest.price == 12


def test_a_product_whose_price_went_blank_has_its_lowest_and_highest_with_its_variants(workspace):
    many = list(lamps(30).values())[1:]
    night([sized(S="40.00", M="44.00"), *many])
    night([sized(S="40.00", M="38.50"), *many])
    night([record(1, price=None, currency=None), *many])

    product = history.product_history(workspace, 1)

    assert product.own.offer.price is None
    assert (product.lowest.price, product.highest.price) == (Decimal("38.50"), 44)


def test_a_shop_that_was_unreachable_is_said_not_to_have_been_read(workspace, capfd):
    night(lamps(6).values())
    assert history.page_of_changes(workspace, ChangeQuery()).unread == []
    night([], {f"{SHOP}/p/{number}": (503, None) for number in range(1, 7)})

    [unread] = history.page_of_changes(workspace, ChangeQuery()).unread
    [on_another_night] = history.unread_shops(workspace, ChangeQuery(night=date(2020, 1, 1)))

    assert unread.reason == "its last run was unreachable"
    assert on_another_night.reason == "it was not crawled"
    assert "was not read: its last run was unreachable. Before that: 6 new." in run_command(capfd, "changes")[1]


def test_the_table_of_changes_has_the_counts_of_a_change_of_stock(workspace):
    night([record(1, stock=12)])
    night([record(1, stock=3)])

    table = history.table_of_changes(workspace, ChangeQuery(kinds=(Kind.STOCK,)))

    [row] = [dict(zip([column.key for column in table.columns], row, strict=True)) for row in table.rows]
    assert (row["old_quantity"], row["quantity"]) == (12, 3)


@pytest.mark.parametrize("typed", ["AB-M", "abm", "childrens", "children's", "Children’s lamp"])
def test_a_search_finds_a_gone_variants_code_and_a_word_without_its_apostrophe(workspace, typed):
    for sizes in ({"S": "40.00", "M": "44.00"}, {"S": "40.00"}, {"S": "40.00"}):
        night([sized(**sizes) | {"name": "Children’s Lamp"}, record(2)])
    assert [product.id for product in history.search_products(workspace, typed).entries] == [1]


def test_a_paused_run_is_not_called_healthy(workspace):
    night(lamps(3).values(), reason="shutdown")
    shop = find_shop(workspace, SHOP)
    assert (shop.activity, shop.health, shop.last_run.verdict) == ("paused", None, None)


@pytest.mark.parametrize("seed", range(3))
def test_each_variants_line_has_its_true_price_on_every_night(workspace, seed):
    chance = random.Random(seed)
    truth = []
    for _ in range(7):
        prices = {name: f"{chance.choice((40, 44, 47))}.00" for name in ("M", "L", "XL") if chance.random() < 0.7}
        prices["S"] = "30.00"
        if truth and chance.random() < 0.25:
            prices = {}
            night(OTHERS, {f"{SHOP}/p/1": (404, None)})
        else:
            night([sized("30.00", **prices), *OTHERS])
        truth.append((now(), prices))

    for variant in history.product_history(workspace, 1).variants:
        for at, prices in truth:
            drawn = [step.price for step in variant.steps if step.at <= at]
            true_price = prices.get(variant.name)
            assert (drawn[-1] if drawn else None) == (true_price and Decimal(true_price))
