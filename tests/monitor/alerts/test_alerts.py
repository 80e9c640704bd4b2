import logging
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import insert, update

from tests.market import NORTH, SOUTH, crawl, offer, write_catalogue
from tests.nights import Receiver, night, record
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts.channels import channels_of
from zedbot_scrapy.monitor.alerts.digest import digest_of
from zedbot_scrapy.monitor.alerts.events import find_events
from zedbot_scrapy.store.alerts import read_rules
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.tables.crawls import runs
from zedbot_scrapy.store.tables.locks import locks
from zedbot_scrapy.values.alerts import Event, RuleKind


def news():
    with Database() as database:
        return [event.text for event in find_events(database, read_rules(database))]


def test_each_channel_gets_each_event_once_though_it_was_down(run, mailbox, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    # After an earlier alert in this process, pytest listens on Apprise's own logger, as no user's handler does.
    logging.getLogger("apprise").removeHandler(caplog.handler)
    Path("mine.csv").write_text(Path(write_catalogue({1: 100, 2: 5})).read_text().replace("Soft", "Soft & Mild"))
    run("load", "mine.csv")
    run("alert", "--add", "undercut")
    crawl(NORTH, offer(NORTH, 1, "90.00"), offer(NORTH, 2, "5.00"))
    with Receiver(503) as hook:
        monkeypatch.setenv("ZEDBOT_ALERT_URLS", f"{mailbox.url} json://me:hush@127.0.0.1:{hook.server_port}/s3cret")
        assert "north.test asks 90.00 EUR, 10.0% below my 100.00 EUR" in run("alert", "--dry-run")[1]
        assert not mailbox.messages
        status, text = run("alert")
        assert (status, "JSON (URL 2) was not reached" in text, "503" in text) == (1, True, True)
        crawl(NORTH, offer(NORTH, 1, "90.00"), offer(NORTH, 2, "4.00"))
        assert (run("alert")[0], run("alert")[0]) == (0, 0)
    first, second = (message.get_body(["plain"]).get_content() for message in mailbox.messages)
    assert ("A1" in first, "A2" in first, "A1" in second, "Soft & Mild" in second) == (True, False, False, True)
    [posted] = hook.taken
    assert (posted["title"], f"{NORTH}/p/1" in posted["message"]) == ("ZedBot: 2 undercut", True)
    written = b"".join(path.read_bytes() for path in Path().glob("state.db*")) + (text + caplog.text).encode()
    assert b"hush" not in written
    assert b"s3cret" not in written.replace(b"POST /s3cret", b"")


def test_a_long_digest_is_one_mail(mailbox):
    events = [Event(RuleKind.DROP, f"Lamp {number} is cheaper.", f"{NORTH}/p/{number}") for number in range(1000)]
    assert channels_of([mailbox.url])[0].send(digest_of(events)) is None
    [message] = mailbox.messages
    assert message.get_content().count("is cheaper") == len(events)


def test_events_wait_for_a_channel_and_for_a_sender_that_died(run, monkeypatch):
    run("load", write_catalogue({1: 100}))
    run("alert", "--add", "undercut")
    crawl(NORTH, offer(NORTH, 1, "90.00"))
    with pytest.raises(ZedBotError, match="No channel is set"):
        run("alert")
    with Receiver(500) as hook:
        monkeypatch.setenv("ZEDBOT_ALERT_URLS", f"json://127.0.0.1:{hook.server_port}")
        run("alert")
        with Database() as database, database.write() as connection:
            silent = {"name": "digest", "holder": "elsewhere 1", "beat_at": now() - timedelta(minutes=3)}
            connection.execute(insert(locks).values(silent))
        assert run("alert")[0] == 0
        assert run("alert", "--test") == (0, "JSON (URL 1): sent.\n")
    assert [posted["title"] for posted in hook.taken] == ["ZedBot: 1 undercut", "ZedBot: a test"]


def test_an_unknown_url_is_refused_without_being_shown(run, monkeypatch):
    monkeypatch.setenv("ZEDBOT_ALERT_URLS", "pigeon://me:hush@127.0.0.1")
    with pytest.raises(ZedBotError, match="URL 1 in ZEDBOT_ALERT_URLS") as raised:
        run("alert", "--test")
    assert "hush" not in str(raised.value)


def test_an_undercut_is_told_again_only_when_it_deepens_or_begins_anew(run):
    run("load", write_catalogue({1: 100}))
    run("alert", "--add", "undercut", "--percent", "5")
    run("alert", "--add", "undercut", "--amount", "5")
    told = []
    for price in ("95.00", "94.00", "94.00", "90.00", "92.00", "99.00", "94.00"):
        crawl(NORTH, offer(NORTH, 1, price))
        told.append(len(news()))
    assert told == [0, 1, 0, 1, 0, 0, 1]


def test_each_kind_of_rule_finds_its_events_once(run):
    def prices(*amounts, sold_out):
        offers = {number: offer(NORTH, number, amount) for number, amount in enumerate(amounts, 1)}
        offers[sold_out]["availability"] = "OutOfStock"
        offers[4]["name"] += ", 2 pcs"  # It waits for review.
        return offers.values()

    run("load", write_catalogue({1: 100, 2: 5, 3: 70, 4: 35}))
    crawl(SOUTH)
    crawl(NORTH, *prices("70", "6", "70", "30", sold_out=2))
    crawl(NORTH, *prices("55", "5.5", "75", "20", sold_out=3))
    expected = {
        "drop --percent 10": ["A1"],
        "drop --amount 0,40": ["A1", "A2"],
        "drop --brand NIVEA": ["A2"],
        "drop --product A1": ["A1"],
        "drop --shop south": [],
        "rise": [],
        "floor --amount 56 --product A1": ["A1"],
        "floor --amount 55 --product A1": [],
        "floor": ["A2", "A1"],
        "out-of-stock": ["A3"],
        "Back_in_stock": ["A2"],
    }
    for rule, products in expected.items():
        run("alert", "--add", *rule.split())
        assert [text.partition("(")[2][:2] for text in news()] == products, rule
    assert news() == []


def test_a_variant_that_sells_out_and_a_product_that_goes_and_returns(run):
    def cream(availability):
        sizes = [{"name": f"{size} ml", "price": "5.00", "availability": availability} for size in (100, 200)]
        return offer(NORTH, 2, "5.00", name="Nivea Soft cream", gtin=None, variants=sizes)

    run("load", write_catalogue({1: 100, 2: 5}))
    crawl(NORTH, offer(NORTH, 1, "90.00"), cream("InStock"))
    run("review", "--confirm", "A2", "p2v2")
    for kind in ("out-of-stock", "back-in-stock"):
        run("alert", "--add", kind)
    assert news() == []
    crawl(NORTH, cream("OutOfStock"), gone=[1])
    assert sorted(text.partition(": ")[2] for text in news()) == [
        "north.test is out of stock; I ask 5.00 EUR.",
        "north.test no longer lists it; I ask 100.00 EUR.",
    ]
    crawl(NORTH, offer(NORTH, 1, "91.00"), cream("OutOfStock"))
    assert [text.partition(": ")[2] for text in news()] == ["north.test has it again, at 91.00 EUR; I ask 100.00 EUR."]


def test_a_shop_that_broke_or_has_not_run_needs_no_catalogue(run):
    crawl(NORTH)
    with Database() as database, database.write() as connection:
        connection.execute(update(runs).values(ended_at=now() - timedelta(hours=40)))
    crawl(SOUTH)
    night([record(number, SOUTH, price=None) for number in range(100, 120)], shop=SOUTH, wrapper="south")
    assert "1. A shop breaks, or has not run for 36 hours." in run("alert", "--add", "broken")[1]
    late, broken = news()
    assert ("north.test has not run since" in late, "is broken: price went blank" in broken) == (True, True)
    assert news() == []
    assert "There are no rules" in run("alert", "--remove", "1")[1]


def test_a_faulty_rule_is_refused(run):
    run("load", write_catalogue({1: 100}))
    faults = {
        "--add undercat": "Did you mean 'undercut'",
        "--add broken --percent 5": "takes no percent",
        "--add drop --percent -5": "is no number",
        "--add drop --brand Sonny": "Sony",
        "--add floor --product B": "None of your products has the id",
        "--percent 5": "Give its kind too",
        "--remove 4": "no alert rule 4",
    }
    for options, message in faults.items():
        with pytest.raises(ZedBotError, match=message):
            run("alert", *options.split())
