"""Real crawls, night after night."""

from decimal import Decimal
from pathlib import Path

import pytest

from tests.nights import Receiver, accept, night_of
from tests.support import json_lines, scrapy_crawl
from zedbot_scrapy.demo.products import make_product
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.run.delivery import deliver
from zedbot_scrapy.store import outbox
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.history import changes_of
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.products import current_records

SIZE = 60


@pytest.fixture
def shop():
    with DemoShop(SIZE) as shop:
        yield shop


@pytest.fixture
def database():
    with Database() as database:
        yield database


@pytest.fixture
def crawl(shop, database):
    def crawl(*options, wrapper=("-a", "site=demo")):
        shop.asked.clear()
        done = scrapy_crawl(*wrapper, "-a", f"url={shop.url}", "-O", "out.jsonl", "-s", "RETRY_ENABLED=0", *options)
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, list_shops(database)[0].last_run

    return crawl


def on_products(change):
    return lambda path, reply: change(reply) if path.startswith("/product/") else reply


@pytest.mark.parametrize("wrapper", [("-a", "site=demo"), ()], ids=["wrapper", "automatic"])
def test_a_sale_on_half_the_shop_raises_no_alarm_and_edits_are_listed(shop, database, crawl, wrapper):
    shop.products = {number: make_product(number) for number in range(1, 25)}
    assert crawl(wrapper=wrapper)[1].verdict == "healthy"
    on_sale = [shop.products[number] for number in range(1, 24, 2)]
    for product in on_sale:
        product.regular_price, product.price = product.price, round(product.price * Decimal("0.6"), 2)
    gone = shop.products.pop(2)
    shop.products[6].stock, shop.products[61] = 0, make_product(61)

    status, run = crawl(wrapper=wrapper)

    assert (status, run.verdict) == (0, "healthy")
    expected = [("gone", gone), ("new", shop.products[61]), ("stock", shop.products[6])]
    expected += [("price", product) for product in on_sale]
    found = [(change.kind, change.name) for change in changes_of(database, [run.id])]
    assert sorted(found) == sorted((kind, product.name) for kind, product in expected)


@pytest.mark.parametrize(
    ("intercept", "verdict"),
    [
        (on_products(lambda reply: Reply(reply.body.replace('class="product"', 'class="item"'))), "broken"),
        (on_products(lambda reply: Reply(reply.body.replace('"price">', '"price">€5.00</p><p>'))), "broken"),
        (on_products(lambda reply: Reply("", 403)), "blocked"),
        (lambda path, reply: Reply("", 429), "blocked"),
        (lambda path, reply: Reply("<title>Just a moment...</title>"), "blocked"),
        (lambda path, reply: reply if path == "/robots.txt" else Reply("", 503), "unreachable"),
    ],
    ids=["redesign", "one price", "403", "429", "challenge", "down"],
)
def test_a_bad_run_stops_early_and_spoils_nothing(shop, database, crawl, intercept, verdict):
    night_of(shop)
    before, feed = list(current_records(database, 1)), Path("out.jsonl")
    feed.write_text("yesterday")
    shop.intercept = intercept
    with Receiver() as receiver:
        outbox.set_endpoint(database, outbox.DeliveryEndpoint("product", receiver.url))
        status, run = crawl()
    assert (status, run.verdict) == (1, verdict), run.message
    assert run.findings[0].urls[0].startswith(shop.url)
    assert len(shop.asked) < SIZE * 0.75
    assert (list(current_records(database, 1)), feed.read_text()) == (before, "yesterday")
    assert (receiver.requests, outbox.backlogs(database)) == ([], [])


def test_a_lost_field_degrades_a_run_whose_records_are_still_used(shop, crawl):
    shop.products = {number: make_product(number) for number in range(1, 13)}
    night_of(shop)
    shop.intercept = on_products(lambda reply: Reply(reply.body.replace("<th>Brand", "<th>Maker")))
    status, run = crawl()
    assert (status, run.verdict, [finding.field for finding in run.findings]) == (0, "degraded", ["brand"])
    assert len(json_lines(Path("out.jsonl"))) == 12


def test_an_accepted_run_resumes_and_becomes_the_baseline(shop, database, crawl):
    night_of(shop)
    for product in shop.products.values():
        product.price *= 100
    status, stopped = crawl()
    assert (status, stopped.state) == (1, "stopped")
    accept()
    status, paused = crawl("-s", "CLOSESPIDER_PAGECOUNT=10")
    assert (status, paused.state, paused.findings) == (0, "paused", ())
    status, run = crawl()
    assert (status, run.id, run.verdict, list_shops(database)[0].baseline_id) == (0, stopped.id, "healthy", run.id)
    assert {data["price"] for data in current_records(database, 1)} == {str(p.price) for p in shop.products.values()}


def test_a_silent_endpoint_costs_the_crawl_one_try_and_loses_nothing(shop, database, monkeypatch, tmp_path):
    shop.products = {number: make_product(number) for number in range(1, 6)}
    monkeypatch.setenv("ZEDBOT_TOKEN_PRODUCT", "made-up-token")
    with Receiver("hang") as receiver:
        outbox.set_endpoint(database, endpoint := outbox.DeliveryEndpoint("product", receiver.url, 2))
        done = scrapy_crawl("-a", "site=demo", "-a", f"url={shop.url}", "-L", "DEBUG")
        assert (done.returncode, len(receiver.requests)) == (0, 1)
        assert "5 records in 3 batches wait to be delivered" in done.stderr
        assert "made-up-token" not in done.stderr
        assert not any(b"made-up-token" in file.read_bytes() for file in tmp_path.glob("state.db*"))
        deliver(database, endpoint, timeout=60, patience=120)
    assert sorted(receiver.names) == sorted(product.name for product in shop.products.values())
