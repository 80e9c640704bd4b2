from functools import partial

import pytest
from sqlalchemy import func, select

from tests.nights import SHOP, accept, lamps, night, record
from tests.store.first_release import restore
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.compare import compare_shops
from zedbot_scrapy.store import history, outbox, publishing, rows, tables
from zedbot_scrapy.store.browsing import list_changes, search_products
from zedbot_scrapy.store.database import Database, StoreError
from zedbot_scrapy.store.figures import run_figures
from zedbot_scrapy.store.forgetting import forget_shop
from zedbot_scrapy.store.lease import Lease, ShopBusy
from zedbot_scrapy.store.overview import find_shop, list_shops
from zedbot_scrapy.store.products import current_records, get_product


def last_changes(database):
    [shop] = list_shops(database)
    return sorted((change.kind, change.name) for change in history.changes_of(database, [shop.last_run.id]))


def prices(database):
    return {data["name"]: data.get("price") for data in current_records(database, 1)}


def count(database, table):
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_only_changes_are_stored_and_products_keep_their_ids(database):
    goods = lamps(30)
    for _ in range(3):
        night(goods.values())
    assert (count(database, tables.shop_products.changes), count(database, tables.crawls.records)) == (30, 30)
    goods |= {1: record(1, price="9.50"), 2: record(2, availability="OutOfStock"), 31: record(31)}
    goods |= {4: record(4, price="14.900"), 5: record(5, availability=None)}
    gone = goods.pop(3)
    night(goods.values(), {gone["url"]: (404, None)})
    assert last_changes(database) == [("gone", "Lamp 3"), ("new", "Lamp 31"), ("price", "Lamp 1"), ("stock", "Lamp 2")]
    night([*(goods | {5: record(5, availability="SoldOut")}).values(), gone])
    assert last_changes(database) == [("new", "Lamp 3"), ("stock", "Lamp 5")]
    assert [change.kind for change in history.changes_of_products(database, [3])] == ["new", "gone", "new"]
    assert [change.after["price"] for change in history.changes_of_products(database, [1])] == ["11.90", "9.50"]
    assert (
        list_changes(database, range(9), history.ChangeFilter([history.Kind.PRICE])).entries[0].before["price"]
        == "11.90"
    )
    assert list_shops(database)[0].products == 31


def test_gone_needs_evidence(database):
    goods = lamps(100)
    night(goods.values())
    answers = [
        (410, None),
        (301, f"{SHOP}/p/50"),
        (301, f"{SHOP}/all"),
        (301, f"{SHOP}/down"),
        (500, None),
        (403, None),
    ]
    answers = {goods.pop(number)["url"]: answer for number, answer in enumerate([*answers, (200, None)], 1)}
    del goods[8]
    night(goods.values(), answers | {f"{SHOP}/all": (200, None), f"{SHOP}/down": (503, None)})
    assert last_changes(database) == [("gone", "Lamp 1"), ("gone", "Lamp 2")]
    assert len(prices(database)) == 98


def test_a_product_is_followed_to_a_new_address(database):
    def at(number, path, **changes):
        return record(number, url=SHOP + path, page_url=SHOP + path, **changes)

    goods = lamps(30) | {2: record(2, sku=None), 3: record(3, sku="SAME"), 4: record(4, sku="SAME")}
    night(goods.values())
    goods |= {1: at(1, "/a", price="8.00"), 2: at(2, "/b", sku=None), 3: at(33, "/c", sku="SAME")}
    night(goods.values(), {f"{SHOP}/p/1": (404, None), f"{SHOP}/p/2": (301, f"{SHOP}/b"), f"{SHOP}/p/3": (404, None)})
    assert last_changes(database) == [("gone", "Lamp 3"), ("new", "Lamp 33"), ("price", "Lamp 1")]
    assert [get_product(database, number).record["url"] for number in (1, 2)] == [f"{SHOP}/a", f"{SHOP}/b"]


def test_a_broken_run_changes_nothing_until_it_is_accepted(database):
    night(lamps(20).values())
    outbox.set_endpoint(database, outbox.DeliveryEndpoint("product", "http://127.0.0.1/unused"))
    before = prices(database)
    inflated = [record(number, price=f"{number + 10}90.00") for number in range(1, 20)]
    for _ in range(2):
        ending = night(inflated, {f"{SHOP}/p/20": (404, None)})
        assert (ending.verdict, ending.is_sound) == ("broken", False)
    assert (prices(database), outbox.backlogs(database), count(database, tables.crawls.records)) == (before, [], 39)

    run = accept()
    assert (run.state, run.verdict, run.is_accepted) == ("finished", "healthy", True)
    assert (prices(database)["Lamp 1"], len(prices(database)), outbox.backlogs(database)[0].records) == (
        "1190.00",
        19,
        20,
    )
    with pytest.raises(ZedBotError, match="nothing to accept"):
        accept()
    outbox.remove_endpoint(database, "product")
    assert night(inflated).verdict == "healthy"


def test_a_degraded_run_is_used_but_is_no_baseline(database):
    night(lamps(20).values())
    unbranded = [record(number, brand=None, price=f"{number + 10}.00") for number in range(1, 21)]
    assert [night(unbranded).verdict for _ in range(2)] == ["degraded", "degraded"]
    assert prices(database)["Lamp 1"] == "11.00"
    accept()
    assert night(unbranded).verdict == "healthy"


def test_a_paused_run_raises_no_alarm_and_leaves_the_catalogue(database):
    night(lamps(40).values())
    ending = night([record(1, price="5.00"), record(2)], reason="closespider_pagecount")
    assert (ending.state, ending.verdict, ending.is_sound) == ("paused", None, True)
    assert (find_shop(database, "shop.test").health, prices(database)["Lamp 1"]) == ("healthy", "11.90")


def test_publishing_goes_on_where_it_was_cut_off(database, monkeypatch):
    night(lamps(12).values())
    night([record(number, currency="SEK") for number in range(1, 13)])
    outbox.set_endpoint(database, outbox.DeliveryEndpoint("product", "http://127.0.0.1/unused"))
    monkeypatch.setattr(publishing, "in_batches", partial(rows.in_batches, size=5))
    calls, enqueue = [], outbox.enqueue

    def fail_once(*arguments):
        calls.append(enqueue(*arguments))
        if len(calls) == 2:
            raise StoreError("The disk is full.")

    monkeypatch.setattr(publishing.outbox, "enqueue", fail_once)
    with pytest.raises(StoreError):
        accept()
    assert outbox.backlogs(database)[0].records == 5
    accept()
    assert (outbox.backlogs(database)[0].records, len(last_changes(database))) == (12, 12)


def test_search_and_figures(database):
    odd = record(21, name="ÕUN 100%\x00\ud800", brand=None)
    night([*lamps(20).values(), odd])
    found = search_products(database, "oru LAMP", page=7)
    assert (found.total, found.page, found.entries[-1].record["name"]) == (20, 0, "Lamp 20")
    assert [search_products(database, text).total for text in ("õun", "%", "_", "l-20", "\x00")] == [1, 1, 0, 1, 21]
    figures = run_figures(database, 1)
    assert (figures.curve[-1], figures.fill["price"], figures.fill["brand"]) == ((21, 21), 1, round(20 / 21, 4))


def test_products_match_by_gtin_or_by_brand_and_mpn(database, workspace):
    a, b, c = (f"http://{name}.test" for name in "abc")
    night([record(1, a, gtin="036000291452", mpn="XY-100"), record(2, a, gtin="9520000000011", mpn="Q7A")], shop=a)
    night([record(3, b, gtin="0036000291452", price="9.00"), record(4, b, gtin="9520000000028", mpn="Q7A")], shop=b)
    night([record(5, c, brand="ORU", mpn="xy 100", price="100.00"), record(6, c, brand="Other", mpn="XY-100")], shop=c)
    [product] = compare_shops(workspace).products
    assert [str(offer.price) for offer in product.offers] == ["9.00", "11.90", "100.00"]
    with pytest.raises(ZedBotError, match=r"several shops.*demo@b\.test"):
        find_shop(database, "demo")


def test_a_forgotten_shop_leaves_only_its_batches_and_its_ids_are_not_used_again(database):
    other, its_own = (
        "http://other.test",
        [table for table in tables.metadata.sorted_tables if table is not tables.delivery.outbox],
    )
    night(lamps(3).values())
    before = [count(database, table) for table in its_own]
    night(lamps(2, other).values(), shop=other)
    outbox.set_endpoint(database, outbox.DeliveryEndpoint("product", "http://127.0.0.1/records"))
    with database.write() as connection:
        outbox.enqueue(connection, {"dataset": "product", "host": "other.test"}, "records", [record(1, other)])
    outbox.remove_endpoint(database, "product")
    lease = Lease(database, shop_id := find_shop(database, "other.test").id)
    lease.acquire()
    with pytest.raises(ShopBusy):
        forget_shop(database, shop_id)
    lease.release()

    forget_shop(database, shop_id)

    assert [count(database, table) for table in its_own] == before
    assert count(database, tables.delivery.outbox) == 1
    night(lamps(4).values())
    assert max(data["zedbot_id"] for data in current_records(database, 1)) == 6


def test_the_first_releases_products_are_found_by_a_variants_code_without_its_dash(database_url):
    with DemoShop() as shop:
        restore(database_url, shop)
    with Database() as database:
        assert {product.record["name"] for product in search_products(database, "coatm").entries} == {"Coat"}
