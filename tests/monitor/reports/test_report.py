import csv
from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from tests.market import NORTH, SOUTH, crawl, offer, write_catalogue
from tests.nights import night, record
from tests.support import json_lines
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.rates import ecb_rates, fetch_ecb_rates, typed_rate
from zedbot_scrapy.values.exchange import Rates

ECB = """<?xml version="1.0"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01"
 xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref"><Cube>
<Cube time='2024-03-05'><Cube currency='USD' rate='1.25'/><Cube currency='GBP' rate='0.5'/></Cube>
<Cube time='2024-03-01'><Cube currency='USD' rate='2'/></Cube></Cube></gesmes:Envelope>"""


def report(run, *names):
    lines = run("report", "--json")[1].splitlines()
    rows = json_lines("\n".join(line for line in lines if line.startswith("{")))
    return [tuple(row[name] for name in names) for row in rows]


def test_the_cheapest_in_stock_sets_the_rank_the_gap_and_the_margin(run):
    run("load", write_catalogue({1: 100, 2: 5, 3: 70}))
    crawl(NORTH, offer(NORTH, 1, "80.00"), offer(NORTH, 2, "6.00"))
    crawl(SOUTH, offer(SOUTH, 1, "70.00", availability="OutOfStock"), offer(SOUTH, 2, "5.00"))
    assert report(run, "id", "shop", "ranked", "rank", "shops_ranked", "gap_percent") == [
        ("A1", "north.test", "yes", 2, 2, "20.0"),
        ("A1", "south.test", "no", 2, 2, "20.0"),
        ("A2", "south.test", "yes", 1, 3, "0.0"),
        ("A2", "north.test", "yes", 1, 3, "0.0"),
        ("A3", None, None, None, None, None),
    ]
    assert report(run, "margin_percent", "margin_percent_at_cheapest")[0] == ("40.0", "25.0")
    text = run("report", "--undercut", "--brand", "sony")[1]
    assert all(part in text for part in ("+20.0%", "2 of 2", f"{NORTH}/p/1", "out of stock", "Of 1 products"))
    assert "0 undercut" in run("report", "south")[1]


def test_a_confirmed_offer_in_another_pack_is_marked(run):
    run("load", write_catalogue({2: 5}))
    crawl(NORTH, offer(NORTH, 2, "4.00", name="Nivea Soft cream 100 ml", gtin=None))
    run("review", "--confirm", "A2", f"{NORTH}/p/2")
    assert all(part in run("report")[1] for part in ("25.00/l", "40.00/l", "another pack size"))


def test_tax_and_delivery_make_like_rank_against_like(run):
    run("load", write_catalogue({1: 120}))
    crawl(NORTH, offer(NORTH, 1, "95.00"))
    crawl(SOUTH, offer(SOUTH, 1, "114.00"))
    run("terms", "north", "--without-tax", "20%", "--delivery", "7,50", "--free-from", "100")
    run("terms", "south", "--delivery", "9", "--free-from", "100")
    run("terms", "mine", "--with-tax", "20", "--delivery", "6")
    assert report(run, "shop", "their_price", "their_total", "my_total", "margin_percent_at_cheapest") == [
        ("south.test", "114.00", "114.00", "126.00", "33.3"),
        ("north.test", "95.00", "123.00", "126.00", "33.3"),
    ]
    run("terms", "south", "--ignore")
    assert report(run, "shop") == [("north.test",)]


def test_another_currency_is_ranked_only_by_a_dated_rate(run):
    run("load", write_catalogue({1: 100}))
    crawl(NORTH, offer(NORTH, 1, "110.00", currency="USD"))
    assert report(run, "rank", "warnings") == [(None, "no rate from USD to EUR")]
    Path("ecb.xml").write_text(ECB)
    run("rates", "--file", "ecb.xml")
    assert report(run, "their_price", "their_currency", "their_total", "rate", "warnings") == [
        ("110.00", "USD", "88.00", "1 USD = 0.8 EUR on 2024-03-05", "the rate is of 2024-03-05")
    ]
    run("rates", "1 usd = 0,90 eur")
    assert report(run, "their_total", "warnings") == [("99.00", None)]


def test_a_price_without_a_currency_is_compared_only_while_all_shops_have_one_and_the_same(run):
    Path("mine.csv").write_text(Path(write_catalogue({1: 100})).read_text().replace("EUR", ""))
    assert "name no currency" in run("load", "mine.csv")[1]
    crawl(NORTH, offer(NORTH, 1, "90.00"))
    assert report(run, "rank") == [(2,)]
    crawl(SOUTH, offer(SOUTH, 1, "900.00", currency="SEK"))
    assert set(report(run, "rank", "warnings")) == {(None, "my currency is not known")}


def test_rates_cross_and_go_by_the_day():
    with DemoShop(0) as bank:
        bank.intercept = lambda path, reply: Reply(ECB) if path == "/daily.xml" else reply
        rates = Rates(fetch_ecb_rates(f"{bank.url}/daily.xml"))
        with pytest.raises(ZedBotError, match=r"could not be fetched.*404"):
            fetch_ecb_rates(f"{bank.url}/other.xml")
    assert rates.find("GBP", "USD").rate == Decimal("2.5")
    assert rates.find("EUR", "USD", date(2024, 3, 4)).rate == 2
    assert rates.find("EUR", "USD", date(2024, 2, 1)) is None


@pytest.mark.parametrize("text", ["USD 1.08", "1 EUR = 0 USD", "1 EUR = 1,080 USD", "1 EUR = 2 EUR", "1 EUR = 2 QQQ"])
def test_what_is_no_rate_is_refused(text):
    with pytest.raises(ZedBotError):
        typed_rate(text, date(2024, 1, 1))


@pytest.mark.parametrize("text", ["", "<html/>", ECB.replace("1.25", "-1"), ECB.replace("03-05", "3")], ids=range(4))
def test_what_is_not_the_ecbs_file_is_refused(text):
    with pytest.raises(ZedBotError, match="not the ECB's XML file"):
        ecb_rates(text.encode(), "rates.xml")


def test_stale_offers_and_a_broken_shops_are_marked(run, let_days_pass):
    run("load", write_catalogue({1: 100}))
    crawl(NORTH, offer(NORTH, 1, "80.00"))
    let_days_pass(5)
    crawl(SOUTH, offer(SOUTH, 1, "90.00"))
    night([record(number, SOUTH, price=None) for number in range(100, 120)], shop=SOUTH, wrapper="south")
    assert report(run, "shop", "ranked", "warnings") == [
        ("north.test", "no", "stale: seen 5 days ago"),
        ("south.test", "no", "the shop is broken"),
    ]


@pytest.mark.parametrize("name", ['=HYPERLINK("http://north.test")', "<r><t>&</t></r>"])
def test_the_workbook_can_be_used_as_it_is(run, name):
    run("load", write_catalogue({1: 100, 2: 5}))
    crawl(NORTH, offer(NORTH, 1, "95.00", name=name), offer(NORTH, 2, "6.00"))
    crawl(NORTH, offer(NORTH, 1, "76.00", name=name), offer(NORTH, 2, "6.00"))
    run("report", "-O", "position.xlsx")
    book = openpyxl.load_workbook("position.xlsx")
    position, offers, changes = (
        [dict(zip((cell.value for cell in book[title][1]), row, strict=True)) for row in book[title].iter_rows(2)]
        for title in ("Position", "Offers", "Changes")
    )
    assert [(row["Gap %"].value, row["north.test"].value) for row in position] == [(24, 76), (-20, 6)]
    assert [row["north.test"].fill.fgColor.rgb == "FFFDE5E7" for row in position] == [True, False]
    assert position[0]["north.test"].hyperlink.target == f"{NORTH}/p/1"
    assert (book["Position"].freeze_panes, book["Position"].auto_filter.ref) == ("C2", "A1:U3")
    assert (offers[0]["Their product"].value.strip(), offers[0]["Their product"].data_type) == (name, "s")
    assert [[row[key].value for key in ("Change", "Before", "After", "Change %")] for row in changes] == [
        ["drop", 95, 76, -20]
    ]


def test_the_csv_guards_texts_and_leaves_numbers(run):
    run("load", write_catalogue({2: 5}))
    crawl(NORTH, offer(NORTH, 2, "6.00", name="=1+1"))
    run("report", "-o", "position.csv")
    [row] = csv.DictReader(Path("position.csv").read_text("utf-8-sig").splitlines())
    assert (row["their_product"], row["gap_percent"], row["my_unit_price"]) == ("'=1+1", "-20.0", "25.00")
    with pytest.raises(ZedBotError, match="exists already"):
        run("report", "-o", "position.csv")


def test_changes_are_written_from_a_minimum_percentage(run):
    crawl(NORTH, offer(NORTH, 1, "100.00"), offer(NORTH, 2, "6.00"))
    crawl(NORTH, offer(NORTH, 1, "90.00"), offer(NORTH, 2, "6.10"), offer(NORTH, 3, "1.00"))
    assert "north.test: 1 price." in run("changes", "--min-percent", "10")[1]
    run("changes", "--min-percent", "10", "-O", "changes.xlsx")
    [_, row] = openpyxl.load_workbook("changes.xlsx").active.values
    assert row[6:9] == (100, 90, -10)
    assert "Wrote 3 changes" in run("changes", "-O", "changes.csv")[1]
