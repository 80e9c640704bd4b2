"""Commands and the night take turns at the work that they share."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import insert

from tests.market import NORTH, crawl, offer, write_catalogue
from tests.support import wait_until
from zedbot_scrapy.operations.catalogue import load_file, reload_catalogue
from zedbot_scrapy.operations.matches import match_catalogue
from zedbot_scrapy.operations.positions import make_report
from zedbot_scrapy.store import locks as locking
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.locks import Lock, holding
from zedbot_scrapy.store.processes import process_name
from zedbot_scrapy.store.tables.locks import locks


def test_one_holder_at_a_time(database, monkeypatch):
    monkeypatch.setattr(locking, "_POLL_SECONDS", 0.005)
    inside = threading.Lock()

    def take_turn(_):
        with holding(database, Lock.MATCHING):
            is_alone = inside.acquire(blocking=False)
            database.is_empty()
            inside.release()
        return is_alone

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(take_turn, range(12)))


def test_a_dead_holder_is_not_waited_for(database):
    with subprocess.Popen([sys.executable, "-c", ""]) as process:
        process.wait()
    with database.write() as connection:
        connection.execute(insert(locks).values(name=Lock.DIGEST, holder=process_name(process.pid), beat_at=now()))
    assert locking._is_free(database, Lock.DIGEST)


@pytest.mark.parametrize(
    ("lock", "work"),
    [
        (Lock.MATCHING, match_catalogue),
        (Lock.MATCHING, make_report),
        (Lock.CATALOGUE, reload_catalogue),
        (Lock.CATALOGUE, lambda workspace: load_file(workspace, Path("mine.csv"))),
    ],
)
def test_work_waits_for_its_turn(workspace, monkeypatch, lock, work):
    load_file(workspace, Path(write_catalogue({1: 100})))
    crawl(NORTH, offer(NORTH, 1, "90.00"))
    answers = []
    is_free = locking._is_free

    def noted(*arguments):
        answers.append(is_free(*arguments))
        return answers[-1]

    monkeypatch.setattr(locking, "_is_free", noted)
    with ThreadPoolExecutor(1) as pool:
        with holding(workspace.database, lock):
            waiting = pool.submit(work, workspace)
            wait_until(lambda: False in answers or waiting.done())
            assert not waiting.done()
        waiting.result()
