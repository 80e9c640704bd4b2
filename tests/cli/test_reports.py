import csv
import io
import json
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer

from tests.nights import SHOP, Receiver, lamps, night, record, run_command
from tests.support import json_lines, write_json
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store import runs
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.shops import ShopKey, ensure_shop

OTHER = "http://other.test"


@pytest.fixture
def run(capfd):
    return partial(run_command, capfd)


@pytest.fixture
def two_shops():
    goods = lamps(20) | {1: record(1, gtin="4006381333931")}
    night(goods.values())
    del goods[3]
    night((goods | {2: record(2, price="9.00", name="=Lamp\x1b[2J 2")}).values(), {f"{SHOP}/p/3": (404, None)})
    write_json("wrappers/other.json", {"extends": "demo", "dataset": "Lamps"})
    night([record(7, OTHER, gtin="4006381333931", colour="red")], shop=OTHER, wrapper="other")


def test_status_shows_each_shop_and_why_it_is_flagged(run, two_shops):
    night([record(number, price=None) for number in range(1, 21)])
    text = run("status")[1]
    assert "demo@shop.test is broken: price went blank on 19 of 19 products." in text
    assert "zedbot repair demo@shop.test" in text
    demo, other = json.loads(run("status", "--json")[1])
    assert (demo["health"], demo["products"], demo["last_run"]["state"]) == ("broken", 19, "failed")
    assert (demo["findings"][0]["field"], demo["findings"][0]["urls"][0]) == ("price", f"{SHOP}/p/1")
    assert (other["health"], other["dataset"]) == ("healthy", "lamps")
    assert "Accepted: price went blank" in run("accept", "Demo")[1]


def test_status_can_exit_with_1_for_a_shop_that_needs_attention(run, two_shops):
    assert run("status", "--check")[0] == 0
    night([record(number, price=None) for number in range(1, 21)])
    assert run("status")[0] == 0
    status, text = run("status", "--check")
    assert status == 1
    assert "demo@shop.test needs attention: it is broken." in text
    other = json.loads(run("status", "--json")[1])[1]
    assert run("status", other["host"], "--check")[0] == 0


def test_a_run_that_pauses_before_its_first_record_needs_no_attention(run):
    night([], reason="shutdown")
    status, text = run("status", "--check")
    assert (status, "paused" in text, "interrupted" in text) == (0, True, False)


def test_status_tells_a_live_run_from_a_killed_one(run):
    with Database() as database:
        shop_id = ensure_shop(database, ShopKey("demo", "shop.test"))
        runs.start_run(database, shop_id, runs.Plan("", "focused", [SHOP], "demo.json", {}))
        lease = Lease(database, shop_id)
        lease.acquire()
        assert "running" in run("status")[1]
        lease.release()
    assert "interrupted" in run("status")[1]


def test_a_key_in_an_endpoints_address_is_not_printed(run):
    text = run("datasets", "product", "--endpoint", "https://api.test/in?key=Zq81hd0P")[1]
    assert "api.test" in text
    assert "Zq81" not in text


def test_an_empty_database_is_explained(run):
    assert run("status", "--json") == (0, "[]\n")
    with pytest.raises(ZedBotError, match="No shop has been crawled"):
        run("changes")


def test_changes_lists_the_last_run_or_a_period(run, two_shops):
    text = run("changes", "demo")[1]
    assert "1 gone, 1 price" in text
    assert "12.90 EUR" in text
    assert "\x1b" not in text
    [change] = json_lines(run("changes", "--kind", "Price", "--json")[1])
    assert (change["old_price"], change["price"], change["zedbot_id"]) == ("12.90", "9.00", 2)
    assert len(json_lines(run("changes", "shop.test", "--since", "7d", "--json")[1])) == 22
    assert "and 17 more" in run("changes", "demo", "--since", "2001-01-01", "--limit", 5)[1]
    assert run("changes", "--since", "2999-01-01T00:00+02:00", "--json")[1] == ""


def test_export_writes_every_format(run, two_shops):
    for ending in ("jsonl", "json", "csv", "xml"):
        run("export", "-o", f"out/all.{ending}")
    lines = json_lines(Path("out/all.jsonl"))
    assert len(lines) == 20
    assert json.loads(Path("out/all.json").read_text()) == lines
    assert len(ElementTree.parse("out/all.xml").getroot()) == 20
    table = list(csv.DictReader(Path("out/all.csv").read_text().splitlines()))
    assert (table[1]["name"][:2], table[1]["price"], table[-1]["colour"]) == ("'=", "9.00", "red")
    assert [data["name"] for data in json_lines(run("export", "--dataset", "lamps")[1])] == ["Lamp 7"]
    history = csv.DictReader(run("export", "demo", "--history", "--format", "csv")[1].splitlines())
    assert [row["price"] for row in history if row["zedbot_id"] == "2"] == ["12.90", "9.00"]


def test_export_replaces_a_file_only_when_asked_and_writes_for_excel(run):
    night([record(1, name="Šokolaad"), record(2)])
    (file := Path("all.csv")).write_text("mine")
    for arguments, message in [("-o all.csv", "Replace it with -O"), ("-O all.csv --encoding ascii", "has no 'Š'")]:
        with pytest.raises(ZedBotError, match=message):
            run("export", *arguments.split())
        assert file.read_text() == "mine"
    run("export", "-O", file, "--encoding", "UTF-8-sig")
    text = file.read_text("utf-8")
    assert (text[:10], text.count("\ufeff"), text.count("Šokolaad")) == ("\ufeffzedbot_id", 1, 1)


def test_forget_asks_first(run, two_shops, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    with pytest.raises(typer.Abort):
        run("forget", "demo")
    assert "with its 19 products" in run("forget", "demo")[1]
    assert [data["name"] for data in json_lines(run("export")[1])] == ["Lamp 7"]
    run("forget", "other", "--yes")
    assert run("status", "--json")[1] == "[]\n"


def test_compare_says_what_a_match_needs(run):
    night([record(1)])
    night([record(1, OTHER)], shop=OTHER)
    assert "needs a GTIN, or a brand and an MPN" in run("compare")[1]


def test_compare_lines_up_prices(run, two_shops):
    [match] = json_lines(run("compare", "--json")[1])
    assert match["gtin"] == "4006381333931"
    assert [(offer["shop"], offer["price"]) for offer in match["offers"]] == [("demo", "11.90"), ("other", "17.90")]
    assert "17.90" in run("compare")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("status demp", "Did you mean 'demo'"),
        ("changes --since 01/02/2026", "a date such as"),
        ("changes --kind prices", "Did you mean 'price'"),
        ("export -o out.xlsx", "no feed format 'xlsx'"),
        ("export -o state.db/out.csv", "cannot be written"),
        ("export -o a.csv -O b.csv", "not both"),
        ("export -o a.csv --encoding excel", "is unknown"),
        ("export --encoding utf-8-sig", "goes with CSV"),
        ("export --dataset lamp", "No shop fills"),
        ("compare demo", "at least two shops"),
        ("datasets product --endpoint 127.0.0.1/x", "not a web address"),
        ("deliver lamps", "has no endpoint"),
    ],
)
def test_bad_arguments_get_a_plain_message(run, arguments, message):
    night([record(1)])
    with pytest.raises(ZedBotError, match=message):
        run(*arguments.split())


def test_two_shops_fill_one_dataset_and_refusals_are_reported(run):
    with Receiver(200, 400) as receiver:
        assert "ZEDBOT_TOKEN_PRODUCT" in run("datasets", "product", "--endpoint", receiver.url, "--batch-size", 2)[1]
        night(lamps(4).values())
        night([record(9, OTHER)], shop=OTHER)
        assert [batch["host"] for batch in receiver.taken] == ["shop.test", "other.test"]
        status, text = run("deliver")
        assert status == 1
        assert "2 records in 1 batch were refused and set aside (HTTP 400)" in text
        assert "set aside" in run("status")[1]
        assert run("deliver", "--retry") == (0, "product: 2 records delivered.\n")
