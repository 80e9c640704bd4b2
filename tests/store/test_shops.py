"""A shop stays one shop, and only runs that speak for it say how it is."""

from datetime import datetime, timedelta

import pytest
from sqlalchemy import MetaData, create_engine, insert, select, update

from tests.nights import SHOP, lamps, night, record, run_command
from tests.support import write_json
from zedbot_scrapy.operations.acceptance import accept_run
from zedbot_scrapy.store import tables
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.history import changes_of_products
from zedbot_scrapy.store.migrations.upgrade import upgrade
from zedbot_scrapy.store.offers import OfferKey, offer_histories
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.runs import get_run
from zedbot_scrapy.store.shops import ShopKey, ensure_shop, note_fault
from zedbot_scrapy.store.tables.crawls import links, runs
from zedbot_scrapy.urls.address import parse_address

REFUSALS = {f"{SHOP}/p/{number}": (403, None) for number in range(2, 9)}


def test_a_shop_keeps_its_products_and_history_when_it_gets_a_wrapper(database):
    night(lamps(3).values(), wrapper=None)
    [before] = list_shops(database)
    night([record(1, price="9.00"), record(2), record(3)])
    night([record(1, price="8.00"), record(2), record(3)], wrapper=None)

    [shop] = list_shops(database)

    assert (shop.id, shop.label, shop.products) == (before.id, "demo@shop.test", 3)
    assert [change.kind for change in changes_of_products(database, [1])] == ["new", "price", "price"]


def test_a_second_wrapper_and_a_wrapper_of_branches_are_shops_of_their_own(database):
    night(lamps(3).values(), wrapper=None)
    branches = ensure_shop(database, ShopKey("branches", "shop.test", "branches.json"))
    first = ensure_shop(database, ShopKey("demo", "shop.test", "demo.json", reads_products=True))
    second = ensure_shop(database, ShopKey("outlet", "shop.test", "outlet.json", reads_products=True))
    assert (first, branches, second) == (1, 2, 3)


def test_a_run_of_watched_pages_says_nothing_of_the_shops_health_or_pace(database):
    night(lamps(8).values())
    night([record(1)], REFUSALS)
    [blocked] = list_shops(database)
    night([record(1)], watched=[f"{SHOP}/p/1"])

    [shop] = list_shops(database)

    assert (shop.health, shop.findings, shop.usual_interval) == ("blocked", blocked.findings, blocked.usual_interval)
    assert shop.last_run.verdict == "healthy"


def test_a_run_of_watched_pages_does_not_hide_that_the_shop_is_overdue(database):
    night(lamps(3).values())
    with database.write() as connection:
        connection.execute(update(runs).values(started_at=datetime(2020, 1, 1), ended_at=datetime(2020, 1, 1)))
    night([record(1)], watched=[f"{SHOP}/p/1"])
    assert [finding.check for finding in list_shops(database)[0].findings] == ["overdue"]


def test_a_shop_of_watched_pages_alone_is_judged_by_them(database):
    night([record(1)], watched=[f"{SHOP}/p/1"])
    assert list_shops(database)[0].health == "healthy"


def test_a_flagged_run_can_still_be_accepted_after_a_run_of_watched_pages(database, workspace):
    night(lamps(8).values())
    night([record(number, currency="USD") for number in range(1, 9)])
    night([record(1)], watched=[f"{SHOP}/p/1"])

    accept_run(workspace, 1)

    assert list_shops(database)[0].health == "healthy"
    assert changes_of_products(database, [8])[-1].new.currency == "USD"


def test_prices_that_turn_from_gross_to_net_are_no_sale(database):
    night([record(number, tax_included=True) for number in range(1, 9)])
    ending = night(
        [record(number, price=f"{(10.9 + number) / 1.19:.2f}", tax_included=False) for number in range(1, 9)]
    )

    assert (ending.verdict, ending.findings[0].field) == ("broken", "tax_included")
    assert [change.kind for change in changes_of_products(database, [1])] == ["new"]


def test_a_new_shop_that_cannot_start_is_known_until_it_can(database, capfd):
    write_json("wrappers/north.json", {"extends": "demo", "start_urls": [SHOP]})
    note_fault(database, ShopKey("nortth", ""), "There is no such wrapper.")
    note_fault(database, ShopKey("north", "", "north.json"), "It is not JSON.")

    assert "north is interrupted: Its crawl could not start: It is not JSON." in run_command(capfd, "status")[1]
    assert 'shop="north",verdict="interrupted"} 1.0' in run_command(capfd, "metrics")[1]
    run_command(capfd, "alert", "--add", "broken")
    assert "north is interrupted" in run_command(capfd, "alert", "--dry-run")[1]

    night(lamps(2).values(), wrapper="north")
    assert [(shop.label, shop.health) for shop in list_shops(database)] == [("north@shop.test", "healthy")]


def day(number):
    return datetime(2026, 1, 1) + timedelta(number)


def released_pair():
    """The rows of a shop that was read by its address on two nights, and by a wrapper on the third."""

    def run(number, shop_id, origin):
        plan = {
            "fingerprint": "f",
            "strategy": "focused",
            "start_urls": [SHOP],
            "wrapper_origin": origin,
            "wrapper": {},
        }
        counts = {"fetches": 2, "records": 2, "waiting": 0, "published": 2, "appended": {"out.csv": 2}}
        return {"id": number, "shop_id": shop_id, "state": "finished", "started_at": day(number)} | plan | counts

    def product(number, shop_id, key, first, last, price):
        texts = {"key": key, "url": f"{SHOP}/{key}", "page_url": f"{SHOP}/{key}", "name": key, "words": "kid's lamp"}
        times = {"first_seen": day(first), "last_seen": day(last)}
        return {"id": number, "shop_id": shop_id, "offer": {"price": price}, "data": {}} | texts | times

    def change(number, shop_id, run_id, product_id, before, after):
        sides = {"before": {"price": before} if before else {}, "after": {"price": after}, "at": day(run_id)}
        kind = "price" if before else "new"
        return {"id": number, "shop_id": shop_id, "run_id": run_id, "product_id": product_id, "kind": kind} | sides

    def match(product_id, variant_id, shop_id, decision, status):
        key = {"product_id": product_id, "variant_id": variant_id, "my_product_id": 1, "shop_id": shop_id}
        return key | {"confidence": 0.9, "is_sure": True, "reason": "", "decision": decision, "status": status}

    shop = {"host": "shop.test", "lease_beats": 0, "products": 2, "field_names": ["price"], "dataset": "product"}
    link = {"run_id": 3, "number": 1, "url": f"{SHOP}/a", "queue": 1, "group_key": 1, "place": 0, "via": 0}
    return {
        "shops": [
            shop | {"id": 1, "name": "shop.test", "baseline_id": 2},
            shop | {"id": 2, "name": "north", "baseline_id": 3},
        ],
        "runs": [run(1, 1, "automatic"), run(2, 1, "automatic"), run(3, 2, "wrappers/north.json")],
        "links": [link],
        "products": [
            product(1, 1, "a", 1, 2, "9.00"),
            product(2, 1, "b", 1, 2, "5.00"),
            product(3, 1, "c", 1, 2, "7.00"),
            product(4, 2, "a", 3, 3, "8.00"),
            product(5, 2, "b", 3, 3, "5.00"),
        ],
        "variants": [
            {"id": 1, "product_id": 2, "name": "S", "sku": None, "price": "5.00", "gone_at": None},
            {"id": 2, "product_id": 2, "name": "M", "sku": "B.7-M", "price": "6.00", "gone_at": day(2)},
            {"id": 3, "product_id": 5, "name": "S", "sku": None, "price": "5.00", "gone_at": None},
        ],
        "changes": [
            change(1, 1, 1, 1, None, "10.00"),
            change(2, 1, 1, 2, None, "5.00"),
            change(3, 1, 2, 1, "10.00", "9.00"),
            change(4, 2, 3, 4, None, "8.00"),
            change(5, 2, 3, 5, None, "5.00"),
        ],
        "my_products": [{"id": 1, "code": "1", "name": "Lamp", "words": "lamp", "is_matched": True}],
        "matches": [match(1, 0, 1, False, "rejected"), match(2, 1, 1, True, "confirmed"), match(4, 0, 2, None, "sure")],
        "shop_terms": [{"shop_id": 1, "delivery": "5", "is_net": False, "is_ignored": False}],
        "alert_rules": [{"id": 1, "kind": "drop", "shop_id": 1, "brand": "Oru", "memory": {"1": 3}}],
    }


@pytest.fixture
def upgraded(database_url):
    engine = create_engine(database_url)
    with engine.begin() as connection:
        upgrade(connection, "0007")
        released = MetaData()
        released.reflect(connection)
        for name, rows in released_pair().items():
            connection.execute(insert(released.tables[name]), rows)
    engine.dispose()
    with Database(database_url) as database:
        yield database


def test_a_released_database_has_its_pairs_merged_and_its_old_rows_completed(upgraded):
    def column(table, *names):
        with upgraded.read() as connection:
            return sorted(connection.execute(select(*tables.metadata.tables[table].c[names])).all())

    [shop] = list_shops(upgraded)
    histories = offer_histories(upgraded, [OfferKey(4), OfferKey(5)])

    assert (shop.id, shop.label, shop.products, shop.baseline_id) == (2, "north@shop.test", 3, 3)
    assert [step.offer.price for step in histories[OfferKey(4)]] == [10, 9, 8]
    assert [change.kind for change in changes_of_products(upgraded, [4, 5])] == ["new", "new", "price", "price"]
    assert column("matches", "product_id", "variant_id", "shop_id", "status") == [
        (4, 0, 2, "rejected"),
        (5, 3, 2, "confirmed"),
    ]
    assert column("shop_terms", "shop_id", "delivery") == [(2, "5")]
    assert column("alert_rules", "shop_id", "catalogue_filter") == [(2, {"brands": ["Oru"]})]
    assert column("products", "id", "words")[-1] == (5, "kids lamp b.7m b7m")
    assert (get_run(upgraded, 3).mode, get_run(upgraded, 3).appended) == ("whole", {"out.csv": (2, 2, "")})
    assert column(links.name, "key", "depth") == [(parse_address(f"{SHOP}/a").unordered_key, 0)]
