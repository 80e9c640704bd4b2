"""The manager's judgement in cases that real processes cannot be made to show on time."""

from types import SimpleNamespace

import pytest
from sqlalchemy import update

from tests.manager.shops import add_wrapper
from tests.support import scrapy_crawl
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.errors import Problem
from zedbot_scrapy.manager import supervision
from zedbot_scrapy.manager.runner import Life
from zedbot_scrapy.manager.shops import ShopCrawl, Stage
from zedbot_scrapy.manager.supervision import Manager
from zedbot_scrapy.store.crawl_problems import leave_problem
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.runs import Plan, start_run
from zedbot_scrapy.store.shops import ShopKey, ensure_shop
from zedbot_scrapy.store.tables.crawls import runs, shops


class ScriptedRunner:
    """It is also the process that it starts, which is always in the same state."""

    place = log = "somewhere"

    def __init__(self, life, problem=None):
        self._life = life
        self._problem = problem
        self.started = []

    def start(self, shop, arguments):
        self.started.append(arguments)
        if self._problem:
            with Database() as database:
                leave_problem(database, shop.ticket, self._problem)
        return self

    def life(self):
        return self._life


@pytest.fixture
def database(monkeypatch):
    monkeypatch.setattr(supervision, "_ROUND_SECONDS", 0)
    monkeypatch.setattr(supervision, "_SILENCE_SECONDS", 0)
    with Database() as database:
        yield database


def open_run(database, shop):
    start_run(database, ensure_shop(database, ShopKey(shop.name, shop.host)), Plan("", "focused", [], "", {}))
    change(database, runs, ticket=shop.ticket)


def change(database, table, **values):
    with database.write() as connection:
        connection.execute(update(table).values(**values))


def test_a_crawl_that_keeps_dying_is_given_up(database):
    shop, runner = ShopCrawl("north", {"fresh": "1"}), ScriptedRunner(Life.EXITED, Problem("MemoryError"))
    open_run(database, shop)

    Manager([shop], runner, database, print).run(lambda: None)

    assert shop.stage is Stage.TROUBLED
    assert shop.message == "It died 3 times; the same command resumes the run. MemoryError"
    assert ["fresh" in arguments for arguments in runner.started] == [True, False, False]


def test_a_crawl_that_goes_on_out_of_reach_is_not_started_again(database, monkeypatch):
    monkeypatch.setattr(supervision, "_SILENCE_SECONDS", 2)
    monkeypatch.setattr(supervision, "time", SimpleNamespace(monotonic=lambda: seconds, sleep=lambda _: None))
    shop, runner, seconds = ShopCrawl("north"), ScriptedRunner(Life.LOST), 0
    open_run(database, shop)

    def beat_then_finish():
        nonlocal seconds
        seconds += 1
        change(database, shops, lease_beats=seconds)
        if seconds == 10:
            change(database, runs, state="finished", is_sound=True, message="Done.")

    Manager([shop], runner, database, pytest.fail).run(beat_then_finish)

    assert (shop.stage, shop.message, len(runner.started)) == (Stage.SOUND, "Done.", 1)


def test_a_database_that_comes_back_is_waited_for(database):
    shop, warnings = ShopCrawl("north"), []
    open_run(database, shop)
    change(database, runs, state="finished", is_sound=True)

    def rename(old, new):
        with database.write() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    rename("runs", "away")
    rounds = iter([lambda: None] * 3 + [lambda: rename("away", "runs"), lambda: None])
    Manager([shop], ScriptedRunner(Life.EXITED), database, warnings.append).run(lambda: next(rounds)())

    assert shop.stage is Stage.SOUND
    assert len(warnings) == 1


def test_two_wrappers_for_one_host_take_turns(database):
    order, rounds = [ShopCrawl("a", host="one"), ShopCrawl("b", host="one"), ShopCrawl("c", host="two")], []

    def note_round():
        rounds.append([shop.name for shop in order if shop.stage is Stage.CRAWLING])

    Manager(order, ScriptedRunner(Life.EXITED), database, pytest.fail).run(note_round)

    assert rounds == [["a", "c"], ["b"], []]


def test_a_job_that_another_node_has_done_is_not_done_again(database):
    with DemoShop() as server:
        add_wrapper("north", server)
        shop = ShopCrawl("north", host=server.url.removeprefix("http://"))
        open_run(database, shop)
        change(database, runs, state="finished")

        done = scrapy_crawl("-a", "site=north", "-a", f"_ticket={shop.ticket}")

    assert "already done this crawl" in done.stderr
    assert server.asked == []
