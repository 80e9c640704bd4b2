"""The monitor's queries, on both databases."""

import pytest
from sqlalchemy import create_engine, delete, insert, select

from tests.market import NORTH, crawl, gtin, offer, write_catalogue
from tests.nights import Receiver, run_command
from tests.store.first_release import restore
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.standings import is_up_to_date
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.gaps import Selection, count_standings, page_of_products, selected_products
from zedbot_scrapy.store.history import ChangeFilter, changes_of
from zedbot_scrapy.store.migrations.upgrade import upgrade
from zedbot_scrapy.store.tables.shop_products import changes
from zedbot_scrapy.store.watching import watched_products


def test_a_database_of_the_first_release_takes_a_catalogue_and_its_matches(database_url, capfd, tmp_path):
    with DemoShop(0) as shop:
        restore(database_url, shop)
    (tmp_path / "mine.csv").write_text("id,name,price\nC,Coat - M,50\n")
    run_command(capfd, "load", "mine.csv")
    run_command(capfd, "review", "--confirm", "C", "p3v8")
    assert run_command(capfd, "report")[0] == 0
    with Database() as database:
        [position] = Market(database).positions()
        [rival] = position.rivals  # It is not ranked: the stored crawl has long been stale.
        assert str(rival.quote.price) == "44.00"
        assert 3 in watched_products(database, rival.shop_id)


def test_changes_from_before_their_size_was_stored_are_measured(database_url):
    prices = map(str.split, ("10 EUR", "9 EUR", "ask EUR", "9 USD"))
    first, *later = ({"price": price, "currency": code} for price, code in prices)
    stored = [(after, None) for after in later] + [(first, {"id": 1, "old_price": "4", "price": "5"})]
    with DemoShop(0) as shop:
        restore(database_url, shop)
    engine = create_engine(database_url)
    with engine.begin() as connection:
        upgrade(connection, "0006")
        connection.execute(delete(changes))
        for after, variant in stored:
            row = {"shop_id": 1, "run_id": 1, "product_id": 1, "at": now(), "kind": "price", "variant": variant}
            connection.execute(insert(changes), row | {"before": first, "after": after, "variant_id": variant and 1})
    engine.dispose()
    with Database() as database, database.read() as connection:
        found = connection.scalars(select(changes.c.percent).order_by(changes.c.id)).all()
    assert found == pytest.approx([-10, None, None, 25])


def test_the_pages_of_the_position_follow_on_from_each_other(database, capfd):
    crawl(NORTH, offer(NORTH, 2, "90.00"), offer(NORTH, 3, "80.00"), offer(NORTH, 4, "70.00"))
    run_command(capfd, "load", write_catalogue(dict.fromkeys((1, 2, 3, 4), 100)))
    run_command(capfd, "match")
    run_command(capfd, "load", write_catalogue(dict.fromkeys((1, 2, 3), 100)))
    for order, expected in (("gap", [3, 2, 1]), ("room", [2, 3, 1])):
        pages = [page_of_products(database, Selection(order=order), page, 1, 3) for page in range(3)]
        assert [(*page.entries, page.total) for page in pages] == [(number, 3) for number in expected]
    assert count_standings(database, Selection(), 3) == {"undercut": 2, "level": 0, "cheapest": 0, "alone": 1}


def test_a_morning(database, capfd, monkeypatch):
    def run(*arguments):
        status, text = run_command(capfd, *arguments)
        assert status == 0
        return text

    def size(price):
        return [{"name": "200 ml", "price": price, "gtin": gtin(2)}]

    unsure = offer(NORTH, 4, "ask", name="Oru Birch desk lamp\x00, 2 pcs")
    crawl(NORTH, offer(NORTH, 1, "100.00"), offer(NORTH, 2, "5.00", variants=size("5.00")), unsure)
    crawl(NORTH, offer(NORTH, 1, "90.00"), offer(NORTH, 2, "5.00", variants=size("6.00")), unsure | {"price": "30"})
    run("load", write_catalogue({1: 100, 2: 5, 4: 35}))
    run("rates", "1 EUR = 1.1 USD", "1 USD = 0.9 EUR")
    run("terms", "north", "--delivery", "1")
    run("alert", "--add", "drop", "--shop", "north")
    with Receiver() as hook:
        monkeypatch.setenv("ZEDBOT_ALERT_URLS", f"json://127.0.0.1:{hook.server_port}")
        run("alert")
    assert [posted["title"] for posted in hook.taken] == ["ZedBot: 1 cheaper"]
    assert is_up_to_date(database)
    assert watched_products(database, 1) == {1, 2}
    assert count_standings(database, Selection(), 3) == {"undercut": 1, "level": 0, "cheapest": 1, "alone": 1}
    assert page_of_products(database, Selection(order="room"), 0, 10, 3).entries == [2, 1, 3]
    assert selected_products(database, Selection("sony", shop_id=1, standing="undercut")) == [1]
    for percent, direction, expected in ((10, None, [-10, 20]), (11, None, [20]), (0, "down", [-10])):
        found = changes_of(database, [2], ChangeFilter(min_percent=percent, direction=direction))
        assert [change.percent for change in found] == expected

    run("review", "--confirm", "A4", f"{NORTH}/p/4")
    assert not is_up_to_date(database)
    run("load", write_catalogue({2: 5, 4: 35}))
    assert watched_products(database, 1) == {2, 3}
    run("forget", "north", "--yes")
    assert [position.rivals for position in Market(database).positions()] == [[], []]
