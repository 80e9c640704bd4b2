import pytest

from tests.market import NORTH, SOUTH, crawl, offer, write_catalogue
from zedbot_scrapy.monitor.alerts.events import find_events
from zedbot_scrapy.store.alerts import read_rules


@pytest.fixture
def news(run, workspace):
    run("load", write_catalogue({1: 60}))

    def find():
        events = find_events(workspace.database, read_rules(workspace.database))
        return [event.text.partition(": ")[2].partition(";")[0] for event in events]

    return find


def ask(price, shop=NORTH, **changes):
    crawl(shop, offer(shop, 1, price, **changes))


def test_a_drop_is_told_across_a_blank_night(run, news):
    run("alert", "--add", "drop")
    told = []
    for price in ("58.90", None, "45.00", "45.00"):
        ask(price)
        told.append(news())
    assert told == [[], [], ["north.test went from 58.90 to 45.00 EUR (-23.6%)"], []]


def test_a_slip_is_not_told_and_mutes_nothing(run, news):
    for kind in ("undercut", "rise"):
        run("alert", "--add", kind)
    told = []
    for price in ("55.90", "0.56", "55.90", "20.00", "55.90", "30.00"):
        ask(price)
        told.append([text.split()[2] for text in news() if "asks" in text or "0.56" in text])
    assert told == [["55.90"], [], [], ["20.00"], [], ["30.00"]]


def test_all_that_happens_before_the_first_digest_is_in_it(run, news):
    for price in ("70.00", "65.00", "65.00"):
        ask(price)
    ask("64.00")
    run("alert", "--add", "drop")
    for price in ("60.00", "64.00", "60.00"):
        ask(price)
    for price in ("50.00", "40.00", "40.00"):
        ask(price, SOUTH)
    assert [text.split()[3] for text in news()] == ["50.00", "64.00", "64.00", "65.00"]
    assert news() == []


@pytest.mark.parametrize("is_accepted", [True, False])
def test_a_doubtful_drop_is_told_when_it_is_accepted_or_has_lasted(run, news, let_days_pass, is_accepted):
    run("alert", "--add", "drop")
    ask("55.90")
    run("match")
    ask("5.59")
    assert news() + news() == []
    if is_accepted:
        run("doubts", "--accept", "p1")
    else:
        let_days_pass(3)
        ask("5.59")
    assert news() + news() == ["north.test went from 55.90 to 5.59 EUR (-90.0%)"]


def test_a_rule_compares_unrounded_figures(run, news):
    run("alert", "--add", "undercut", "--percent", "5")
    ask("57.00")
    assert news() == []
    ask("56.98", delivery_days=2)
    assert news() == ["north.test asks 56.98 EUR, 5.0% below my 60.00 EUR. [ships in 2 days]"]


def test_a_move_is_told_once_its_match_is_confirmed(run, news):
    run("alert", "--add", "drop")
    for price in ("58.00", "50.00", "50.00"):
        ask(price, name="Sony headphones", gtin=None)
        assert news() == []
    run("review", "--confirm", "A1", f"{NORTH}/p/1")
    assert news() + news() == ["north.test went from 58.00 to 50.00 EUR (-13.8%)"]
