"""Positions, doubtful prices, terms and rates."""

from decimal import Decimal

import pytest
from pydantic import TypeAdapter

from tests.market import NORTH, SOUTH, crawl, offer, write_catalogue
from tests.nights import run_command
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.doubtful_prices import list_doubtful_prices, rule_on_price, undo_ruling
from zedbot_scrapy.operations.positions import PositionPage, list_positions, make_report, positions_after
from zedbot_scrapy.operations.rates import add_rates, remove_rate
from zedbot_scrapy.operations.terms import set_terms
from zedbot_scrapy.store.gaps import Selection
from zedbot_scrapy.values.shop_terms import Terms


def cheapest(workspace, *shops):
    return make_report(workspace, shops).views()[0].cheapest


def test_a_doubtful_price_is_accepted_or_dismissed_by_name(workspace, capfd):
    run_command(capfd, "load", write_catalogue({1: 60}))
    crawl(NORTH, offer(NORTH, 1, "55.90"))
    assert cheapest(workspace) == Decimal("55.90")
    crawl(NORTH, offer(NORTH, 1, "5.59"))
    assert cheapest(workspace) is None
    assert "1 doubtful price" in run_command(capfd, "report")[1]
    assert "5.59 EUR" in run_command(capfd, "doubts")[1]
    assert "5.59 EUR" in run_command(capfd, "doubts", NORTH)[1]
    with pytest.raises(ZedBotError, match=r"now asks 5\.59"):
        rule_on_price(workspace, "p1", is_accepted=True, by="ann", price=Decimal("55.90"))

    rule_on_price(workspace, "p1", is_accepted=True, by="ann")
    assert cheapest(workspace) == Decimal("5.59")
    assert list_positions(workspace, Selection()).standings["undercut"] == 1
    rule_on_price(workspace, "P1", is_accepted=False, by="bob")
    assert cheapest(workspace) is None
    assert list_doubtful_prices(workspace) == []
    assert "dismissed by bob on 20" in run_command(capfd, "doubts", "--all")[1]
    undo_ruling(workspace, "p1")
    assert len(list_doubtful_prices(workspace)) == 1
    for key in ("p2", "lamp", "p" + "9" * 30):
        with pytest.raises(ZedBotError, match="offer"):
            rule_on_price(workspace, key, is_accepted=True, by="ann")


def test_a_report_of_one_shop_judges_its_prices_among_all(workspace, capfd):
    run_command(capfd, "load", write_catalogue({1: 60}))
    for shop in (NORTH, SOUTH):
        crawl(shop, offer(shop, 1, "55.90"))
    make_report(workspace)
    run_command(capfd, "load", write_catalogue({1: 1}))
    assert cheapest(workspace, "north") == Decimal("55.90")


def test_pages_are_filtered_by_the_unrounded_gap(workspace, capfd):
    run_command(capfd, "load", write_catalogue({1: 100, 2: 100, 3: 100}))
    crawl(NORTH, offer(NORTH, 1, "94.96"), offer(NORTH, 2, "95.00"), offer(NORTH, 3, "9.00", condition="used"))
    make_report(workspace)
    page = list_positions(workspace, Selection(least_gap=5))
    assert [(view.id, str(view.gap)) for view in page.positions] == [("A1", "5.0")]
    assert TypeAdapter(PositionPage).dump_python(page, mode="json")["positions"][0]["cheapest"] == "94.96"
    assert [view.id for view in positions_after(workspace, Selection(), after=1, limit=1)] == ["A2"]


def test_a_mistyped_rate_is_removed_and_the_one_before_counts_again(workspace, capfd):
    run_command(capfd, "rates", "1 USD = 0.9 EUR", "--date", "2024-03-01")
    assert [rate.rate for rate in add_rates(workspace, ["1 EUR = 108 USD"])] == [108]
    assert "0.9 EUR on 2024-03-01" in run_command(capfd, "rates", "--remove", "usd/eur")[1]
    assert remove_rate(workspace, "EUR USD") == []
    with pytest.raises(ZedBotError, match="No rate between EUR and USD"):
        remove_rate(workspace, "EUR/USD")


@pytest.mark.parametrize(
    "terms",
    [Terms(is_net=True), Terms(tax=Decimal(119)), Terms(free_from=Decimal(5)), Terms(delivery=Decimal(-1))],
)
def test_terms_that_cannot_be_right_are_refused(workspace, terms):
    with pytest.raises(ZedBotError) as raised:
        set_terms(workspace, "mine", terms)
    assert raised.value.parameter
