"""The order of the review, and its groups."""

from pathlib import Path

import pytest

from tests.market import NORTH, crawl, offer
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.matching.queue import Stake, worths
from zedbot_scrapy.operations.matches import match_catalogue, page_of_matches
from zedbot_scrapy.operations.review import decide_group, review_groups
from zedbot_scrapy.store.match_lists import MatchFilter
from zedbot_scrapy.values.match_reasons import Objection

NAMES = [f"Oru {name} lamp" for name in ("Birch desk", "Alder floor", "Maple wall", "Cedar table", "Larch night")]


def night(prices):
    names = [f"{name} refurbished" for name in NAMES[:4]] + [f"{NAMES[4]}, set of 2 pcs"]
    crawl(NORTH, *(offer(NORTH, n, price, name=names[n - 1], gtin=None) for n, price in enumerate(prices, 1)))


@pytest.fixture
def lamps(run, workspace):
    Path("mine.csv").write_text("\n".join(["id,name,price", *(f"A{n},{name},40" for n, name in enumerate(NAMES, 1))]))
    run("load", "mine.csv", "--currency", "EUR")
    night(["42.00", "42.00", "38.00", "42.00", "42.00"])
    match_catalogue(workspace)


def test_the_offer_that_would_undercut_me_tonight_comes_first(lamps, workspace):
    assert page_of_matches(workspace, MatchFilter(), 1).matches[0].mine.id == "A3"
    night(["42.00", "37.00", "42.00", "42.00", "42.00"])
    assert match_catalogue(workspace).judged == 0
    assert page_of_matches(workspace, MatchFilter(), 1).matches[0].mine.id == "A2"


def test_of_the_pairs_that_teach_the_same_only_one_moves_up():
    alone, first, second = worths([Stake("a", 0.8, "", 0), Stake("b", 0.7, "", 0), Stake("b", 0.69, "", 0)])
    assert first > alone > second


def test_a_group_is_decided_and_undone_as_one(lamps, run, workspace):
    [group] = review_groups(workspace)
    assert (group.pairs, group.obstacle, len(group.samples)) == (4, Objection.NOT_NEW, 3)
    assert f"{group.id}: 4 {group.likelihood} pairs with a like name; one is not new" in run("review", "--groups")[1]
    assert "To review: 4." in run("review", "--group", group.id)[1]
    with pytest.raises(ZedBotError, match="grown from 3 to 4"):
        decide_group(workspace, group.id, True, by=None, pairs=3)
    run("review", "--confirm", "A1", f"{NORTH}/p/1")
    assert "0 confirmed, 3 rejected" in run("review", "--reject-group", group.id)[1]
    with pytest.raises(ZedBotError, match="No pair waits"):
        run("review", "--confirm-group", group.id)
    assert "3 undone" in run("review", "--undo-group", group.id)[1]
    summary = match_catalogue(workspace)
    assert (summary.confirmed, summary.to_review) == (1, 4)
