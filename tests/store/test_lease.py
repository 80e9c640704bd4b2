import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from zedbot_scrapy.store import lease as leases
from zedbot_scrapy.store.lease import Lease, ShopBusy
from zedbot_scrapy.store.shops import ShopKey, ensure_shop
from zedbot_scrapy.store.tables.crawls import shops


@pytest.fixture
def new_lease(database, monkeypatch):
    monkeypatch.setattr(leases, "BEAT_SECONDS", 0.05)
    made = []

    def make(name="north"):
        made.append(Lease(database, ensure_shop(database, ShopKey(name, "shop.example"))))
        return made[-1]

    yield make
    for lease in made:
        lease.release()


def leave_held_by(database, owner):
    with database.write() as connection:
        connection.execute(update(shops).values(lease_owner=owner))


def test_a_shop_has_one_holder_until_it_is_released(new_lease):
    first = new_lease()
    first.acquire()
    new_lease("south").acquire()

    with pytest.raises(ShopBusy, match="north is already being crawled, by process"):
        new_lease().acquire()
    first.release()
    new_lease().acquire()


def test_of_several_that_ask_at_once_one_wins(new_lease):
    with ThreadPoolExecutor(4) as threads:
        asks = [threads.submit(lease.acquire) for lease in [new_lease() for _ in range(4)]]

    assert sorted(type(ask.exception()).__name__ for ask in asks) == ["NoneType", *["ShopBusy"] * 3]


def test_a_dead_process_on_this_machine_is_not_waited_for(database, new_lease, monkeypatch):
    monkeypatch.setattr(leases.time, "sleep", lambda _: pytest.fail("It waited."))
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as dead:
        lease = new_lease()
    leave_held_by(database, f"{socket.gethostname()} {dead.pid} x")

    lease.acquire()


def test_a_silent_holder_loses_the_shop_and_can_write_no_more(database, new_lease, monkeypatch):
    monkeypatch.setattr(leases, "BEAT_SECONDS", 600)
    silent = new_lease()
    silent.acquire()
    monkeypatch.setattr(leases, "EXPIRY_SECONDS", 0)
    heir = new_lease()
    heir.acquire()

    with pytest.raises(ShopBusy, match="taken this shop over"), database.write() as connection:
        silent.confirm(connection)
    silent.release()
    with database.write() as connection:
        heir.confirm(connection)
