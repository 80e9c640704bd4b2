import pytest
from sqlalchemy import delete, insert, update

from zedbot_scrapy.frontier.links import Link, Outcome, Role
from zedbot_scrapy.identity.records import Identity
from zedbot_scrapy.store import runs
from zedbot_scrapy.store.database import StoreError
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.lease import Lease, ShopBusy
from zedbot_scrapy.store.shops import ShopKey, ensure_shop
from zedbot_scrapy.store.tables.crawls import records, shops

URL = "https://shop.example/"
LARGE_KEY = 2**62
IDENTITY = Identity("key", URL, (LARGE_KEY,), is_new=True)


@pytest.fixture
def journal(database):
    shop_id = ensure_shop(database, ShopKey("north", "shop.example"))
    lease = Lease(database, shop_id)
    lease.acquire()
    yield Journal(database, lease, runs.start_run(database, shop_id, runs.Plan("f", "focused", [URL], "w.json", {})))
    lease.release()


def link(number, queue=LARGE_KEY):
    return Link(number, f"{URL}{number}", queue, queue, place=-LARGE_KEY, via=7, key=LARGE_KEY, depth=2, role=Role.TILE)


def test_a_page_is_stored_whole_or_not_at_all(database, journal):
    journal.put(link(1))
    journal.settle(link(1), Outcome.RECORDS, 200, None)
    journal.add_record(URL, IDENTITY, {"name": "Kettle"})

    with database.write() as connection:
        connection.execute(
            insert(records),
            {"run_id": journal.run_id, "number": 1, "fetch": 0, "marks": [], "data": {}, "key": "", "page_url": ""},
        )

    with pytest.raises(StoreError):
        journal.commit()
    with database.write() as connection:
        connection.execute(delete(records))
    assert list(journal.reopen()) == list(runs.run_records(database, journal.run_id)) == []

    journal.commit()
    assert list(journal.reopen()) == [(link(1), Outcome.RECORDS, None, None)]
    assert [row.data for row in runs.run_records(database, journal.run_id)] == [{"name": "Kettle"}]


def test_links_wait_in_order_whether_stored_yet_or_not(journal):
    for number in range(1, 5):
        journal.put(link(number))
    journal.put(link(5, queue=1))
    journal.settle(link(3), Outcome.NO_RECORD, 200, None)
    journal.commit()
    journal.put(link(6))
    journal.put(link(7))

    assert journal.get([6, 2, 4]) == [link(6), link(2), link(4)]


def test_only_failures_that_may_pass_wait_again_on_resuming(journal):
    for number, status in enumerate([None, 503, 429, 404], 1):
        journal.put(link(number))
        journal.settle(link(number), Outcome.FAILURE, status, "down" if status != 404 else "gone")
    journal.commit()

    assert journal.outcomes() == {(Outcome.FAILURE, "down"): 3, (Outcome.FAILURE, "gone"): 1}
    assert [outcome for _, outcome, *_ in journal.reopen()] == [None, None, None, Outcome.FAILURE]


def test_any_text_that_a_shop_sends_can_be_stored(database, journal):
    record = {"name": "Kõik \x00 \ud800 🛒 '; --", "price": "19.90"}
    journal.put(Link(1, f"{URL}a\x00b", 1, 1))
    journal.settle(link(1), Outcome.REDIRECT, 302, "to\x00")
    journal.add_record(URL, IDENTITY, record)
    journal.commit()

    assert [row.data for row in runs.run_records(database, journal.run_id)] == [record]
    assert [stored.url for stored, *_ in journal.reopen()] == [f"{URL}a%00b"]


def test_a_job_that_lost_its_shop_stores_nothing(database, journal):
    journal.add_record(URL, IDENTITY, {"name": "Kettle"})
    with database.write() as connection:
        connection.execute(update(shops).values(lease_owner="other 1 x"))

    with pytest.raises(ShopBusy):
        journal.commit()
    assert list(runs.run_records(database, journal.run_id)) == []
