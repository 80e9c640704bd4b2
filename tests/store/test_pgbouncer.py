"""Behind a real PgBouncer in transaction mode."""

from contextlib import ExitStack

import psycopg
import pytest
from sqlalchemy import text

from tests.manager.shops import add_wrapper, skus_of, stored_runs
from tests.market import NORTH, crawl, offer, write_catalogue
from tests.nights import Receiver, run_command
from tests.support import json_lines, zedbot
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.store.database import Database

NAMES = ("north", "south", "east")


@pytest.fixture
def pool(postgres, monkeypatch):
    """With one session, whatever a transaction leaves behind meets the next, and two at once would wait for ever."""
    postgres.new_database()
    with postgres.pgbouncer(pool_size=1) as url:
        monkeypatch.setenv("ZEDBOT_DATABASE", url)
        yield url


def test_crawls_share_one_session_from_an_empty_database_to_delivery(pool, capfd):
    with ExitStack() as stack:
        shops = {name: stack.enter_context(DemoShop(25)) for name in NAMES}
        receiver = stack.enter_context(Receiver())
        for name, shop in shops.items():
            add_wrapper(name, shop)
        run_command(capfd, "datasets", "product", "--endpoint", receiver.url)
        done = zedbot("crawl", "--all")
        assert done.returncode == 0, done.stderr
        assert run_command(capfd, "deliver")[0] == 0
    for name, shop in shops.items():
        assert stored_runs(name) == [("finished", skus_of(shop))]
    assert len(receiver.names) == len(json_lines(run_command(capfd, "export")[1])) == 75
    for command in (["status"], ["changes"], ["metrics"], ["prune", "--keep", "0d"], ["forget", "east", "--yes"]):
        assert run_command(capfd, *command)[0] == 0


def test_a_report_matches_what_is_new_with_one_session(pool, capfd):
    crawl(NORTH, offer(NORTH, 1, "90.00"), offer(NORTH, 4, "30.00", name="Oru Birch desk lamp, set of 2 pcs"))
    run_command(capfd, "load", write_catalogue({1: 100, 4: 35}))
    assert "north.test" in run_command(capfd, "report")[1]
    assert "1 confirmed" in run_command(capfd, "review", "--confirm", "A4", f"{NORTH}/p/4")[1]
    assert "1 sure, 1 confirmed" in run_command(capfd, "match")[1]


def test_a_transaction_has_its_time_limits_and_leaves_the_session_as_it_was(pool):
    with Database() as database:
        for _ in range(10):  # psycopg would prepare a statement by now.
            with database.write() as connection:
                assert connection.scalar(text("SHOW lock_timeout")) == "30s"
    with psycopg.connect(pool) as neighbour:
        assert neighbour.execute("SHOW lock_timeout").fetchone() == ("0",)
        assert neighbour.execute("SELECT count(*) FROM pg_prepared_statements").fetchone() == (0,)
