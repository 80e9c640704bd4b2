import os
import pty
import re
import signal
import subprocess
import threading
import time
from contextlib import suppress

import pytest
from sqlalchemy import select

from tests.manager.shops import add_wrapper, held, skus_of, stored_runs
from tests.support import command_line, json_lines, wait_until, write_json, zedbot
from zedbot_scrapy.cli.commands.crawl import command
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.accounts.users import add_user
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.lease import crawls_kept_out
from zedbot_scrapy.store.shops import ShopKey, ensure_shop
from zedbot_scrapy.store.tables.crawls import shops
from zedbot_scrapy.urls.resolving import site_of
from zedbot_scrapy.values.roles import Role


def crawling_process(name):
    with Database() as database, database.read() as connection:
        return int(connection.scalar(select(shops.c.lease_owner).where(shops.c.name == name)).split()[1])


def test_progress_is_live_and_ctrl_c_pauses_a_run_that_then_resumes(tmp_path):
    screen, terminal = pty.openpty()
    shown = bytearray()

    def watch():
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown.extend(chunk)

    watcher = threading.Thread(target=watch)
    watcher.start()
    with DemoShop(60) as shop:
        add_wrapper("north", shop)
        arguments = command_line("zedbot", "crawl", "north", "-O", "out.jsonl")
        with subprocess.Popen(arguments, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}) as run:
            with held(shop, after=40):
                wait_until(lambda: re.search(rb"north\s+crawling\s+[1-9]\d*\s+[1-9]", shown))
                run.send_signal(signal.SIGINT)
                wait_until(lambda: "shutting down" in (tmp_path / ".zedbot/logs/north.log").read_text())
            assert run.wait(120) == 130
        os.close(terminal)
        watcher.join()
        os.close(screen)
        assert b"the same command resumes" in shown

        done = zedbot("crawl", "north", "-O", "out.jsonl")

    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("north: 60 records")
    assert sorted(record["sku"] for record in json_lines(tmp_path / "out.jsonl")) == skus_of(shop)
    # One may be asked again at the end, to show that the shop still works.
    assert sum(path.startswith("/product/") for path in shop.asked) in (60, 61)


def test_an_address_is_crawled_with_no_wrapper_to_standard_output_and_again_by_all(tmp_path, monkeypatch):
    monkeypatch.delenv("ZEDBOT_DATABASE")
    (feed := tmp_path / "Y.JSONL").write_text('{"name": "earlier"}\n')
    with DemoShop(5) as shop:
        done = zedbot("crawl", shop.url, "-O", "-:jsonl")
        again = zedbot("crawl", "--all", "-o", feed)

    assert done.returncode == 0, done.stderr
    assert f"Starting a new database, {tmp_path / '.zedbot/zedbot.db'}." in done.stderr
    assert (again.returncode, again.stderr, len(json_lines(feed))) == (0, "", 6)
    assert sorted(record["name"] for record in json_lines(done.stdout)) == sorted(
        p.name for p in shop.products.values()
    )


def test_every_shop_has_its_turn_whatever_befalls_the_others(tmp_path):
    with DemoShop() as closed:
        add_wrapper("closed", closed)
    (tmp_path / "wrappers/broken.json").write_text("{")
    write_json("wrappers/base.json", {"extends": "demo"})
    with DemoShop(60) as crashing, DemoShop(5) as fine:
        add_wrapper("a-crashing", crashing)
        add_wrapper("fine", fine)
        arguments = command_line("zedbot", "crawl", "--all", "--fresh", "--jobs", "1", "-O", "feeds/%(site)s.jsonl")
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
            with held(crashing, after=45) as reached:
                assert reached.wait(120)
                time.sleep(0.5)
                assert fine.asked == []
                os.kill(crawling_process("a-crashing"), signal.SIGKILL)
            table, complaints = run.communicate(timeout=200)

    assert run.returncode == 1
    assert "2 of 4 shops are in trouble: broken, closed." in complaints
    assert re.search(r"broken: .*broken.json: line 1.*not valid JSON", complaints)
    assert re.search(r"closed: .*connection refused.* Log: .zedbot/logs/closed.log", complaints)
    assert re.search(r"a-crashing\s+healthy\s+\d+\s+60", table)
    assert stored_runs("a-crashing") == [("finished", skus_of(crashing))]
    feeds = {feed.stem: len(json_lines(feed)) for feed in (tmp_path / "feeds").iterdir()}
    assert feeds == {"a-crashing": 60, "fine": 5}


def test_a_paused_run_and_an_overlapping_one_are_not_in_trouble():
    with DemoShop(5) as north, DemoShop(5) as south, Database() as database:
        add_wrapper("north", north)
        add_wrapper("south", south)
        shop_id = ensure_shop(database, ShopKey("north", site_of(north.url)))
        with crawls_kept_out(database, shop_id):
            done = zedbot("crawl", "north", "south", "-s", "CLOSESPIDER_PAGECOUNT=1")

    assert (done.returncode, done.stderr) == (1, "")
    assert re.search(r"north\s+unfinished\s+north is already", done.stdout)
    assert re.search(r"south\s+paused", done.stdout)


def test_all_the_shops_of_a_teams_database_are_crawled_under_the_guard(workspace):
    add_user(workspace, "kim", Role.EDITOR, "a long enough password")
    with DemoShop(5) as shop:
        add_wrapper("north", shop)
        done = zedbot("crawl", "--all")

    assert (done.returncode, shop.asked) == (1, [])
    assert "the server's own network" in done.stderr


def test_two_shops_cannot_write_one_file():
    with DemoShop(1) as north, DemoShop(1) as south, pytest.raises(ZedBotError, match="a file of its own"):
        command(shops=[north.url, south.url], output=["all.jsonl"])
    assert north.asked == south.asked == []


def test_a_crawl_that_cannot_start_gives_its_reason():
    with DemoShop() as shop:
        done = zedbot("crawl", "demo", "--url", shop.url, "--render", "-s", "ZEDBOT_BROWSER=no-such-browser")

    assert done.returncode == 1
    assert "no-such-browser, which is no program" in done.stderr
    assert shop.asked == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name the shops"),
        ({"shops": ["a"], "every": True}, "Name the shops"),
        ({"every": True}, "no shop to crawl"),
        ({"every": True, "url": "http://127.0.0.1/"}, "address goes with one wrapper"),
        ({"shops": ["a"], "overwrite": ["x.XLSX"]}, "no feed format 'XLSX'"),
        ({"shops": ["a"], "output": ["x"]}, "does not tell its format"),
        ({"shops": ["a"], "output": ["x.csv"], "overwrite": ["y.csv"]}, "not both"),
        ({"shops": ["a", "b"], "url": "http://127.0.0.1/"}, "address goes with one wrapper"),
        ({"shops": ["a"], "setting": ["LOG_LEVEL"]}, "NAME=VALUE"),
        ({"shops": ["a"], "scrapyd": ["node1:6800"]}, "http://node1:6800"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, message):
    with pytest.raises(ZedBotError, match=message):
        command(**options)
