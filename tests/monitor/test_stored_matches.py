import csv
from pathlib import Path

import openpyxl
import pytest

from tests.market import GOODS, NORTH, SOUTH, crawl, gtin, offer, write_catalogue
from tests.support import json_lines
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.monitor.offers import offer_name
from zedbot_scrapy.store.database import Database

UNSURE = offer(NORTH, 4, "30.00", name="Oru Birch desk lamp, set of 2 pcs")


def stored():
    with Database() as database:
        return {product.id: product for product in read_my_products(database).values()}


def matches(run):
    return {(row["id"], row["url"]): row["status"] for row in json_lines(run("match", "--json")[1])}


def test_loading_shows_what_it_understood_and_updates_by_id(run):
    Path("a.csv").write_text(
        "Stock list\nArtikelnummer;Bezeichnung;Preis;EK;Regal\n007;Lampe;1.299,50;900;B\n8;Tisch;5;;C"
    )
    text = run("load", "a.csv", "--currency", "eur", "--column", "cost=EK")[1]
    assert all(part in text for part in ("Bezeichnung", "1299.50", "1 of 2", "Not read: Regal", "2 new"))
    Path("b.csv").write_text("id,name,price\n007,Lampe,1200\n")
    assert "Would be loaded: 0 new, 1 changed, 0 unchanged, 1 set aside" in run("load", "b.csv", "--dry-run")[1]
    run("load", "b.csv", "--keep")
    assert [(each.price, each.cost, each.currency) for each in stored().values()] == [
        (1200, 900, "EUR"),
        (5, None, "EUR"),
    ]
    run("load", "b.csv")
    assert list(stored()) == ["007"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name,gtin\nA1,New name,\nA2,Cream,4.00638E+12", "line 3: the spreadsheet has rounded"),
        ("id,name,shop\nA1,Lamp,one\nA1,Lamp,two", "2 products have the id 'A1'"),
        (f"id,name\n{'x' * 501},Lamp", "longer than the limit"),
    ],
    ids=["rounded", "two shops", "long id"],
)
def test_a_bad_file_changes_nothing(run, text, message):
    run("load", write_catalogue({1: 100, 2: 5}))
    before = stored()
    Path("bad.csv").write_text(text)
    with pytest.raises(ZedBotError, match=message):
        run("load", "bad.csv")
    assert stored() == before


def test_a_crawled_shop_is_the_catalogue_and_no_competitor(run):
    crawl(SOUTH, offer(SOUTH, 1, "100.00"))
    crawl(NORTH, offer(NORTH, 1, "90.00"))
    run("load", "--shop", "south")
    crawl(SOUTH, offer(SOUTH, 1, "95.00"))
    rows = [row for row in json_lines(run("report", "--json")[1]) if row["id"] == "L-1"]
    assert [(row["my_price"], row["shop"]) for row in rows] == [("95.00", "north.test")]


def test_the_shop_that_my_links_lead_to_is_no_competitor(run):
    crawl(SOUTH, offer(SOUTH, 1, "100.00"))
    Path("mine.csv").write_text(f"id,name,gtin,url\nA1,Headphones,{gtin(1)},{SOUTH}/p/1")
    run("load", "mine.csv")
    assert matches(run) == {}


def test_a_later_night_matches_only_what_is_new(run):
    run("load", write_catalogue({1: 100, 2: 5}))
    crawl(NORTH, offer(NORTH, 1, "90.00"))
    assert "judged now: 21. Matches: 1 sure" in run("match")[1]
    crawl(NORTH, offer(NORTH, 1, "80.00"), offer(NORTH, 2, "4.00"))
    run("load", write_catalogue({1: 99, 2: 5}))
    assert "judged now: 1. Matches: 2 sure" in run("match")[1]
    crawl(NORTH, offer(NORTH, 1, "80.00"), offer(NORTH, 2, "4.00", name="Nivea Soft cream 50 ml", gtin=gtin(9)))
    assert "judged now: 1. Matches: 1 sure" in run("match")[1]


def test_a_new_product_of_mine_finds_its_offers_among_the_old(run):
    lines = ["id,name", *(f"{number},Saucepan {number} cm" for number in range(20))]
    Path("mine.csv").write_text("\n".join(lines))
    run("load", "mine.csv")
    crawl(NORTH, offer(NORTH, 1, "90.00", name="Sony headphones WH1000XM5", gtin=None))
    assert matches(run) == {}
    Path("mine.csv").write_text("\n".join([*lines, f"new,{GOODS[1]}"]))
    run("load", "mine.csv")
    assert "judged now: 1. Matches: 1 sure" in run("match")[1]


def test_variants_are_matched_one_by_one(run):
    sizes = [{"name": f"{size} ml", "price": f"{size // 40}.00"} for size in (100, 200)]
    crawl(NORTH, offer(NORTH, 2, "2.00", name="Nivea Soft cream 100 ml", gtin=None, variants=sizes))
    run("load", write_catalogue({2: 6}))
    with pytest.raises(ZedBotError, match="has 2 offers"):
        run("review", "--confirm", "A2", f"{NORTH}/p/2")
    [match] = json_lines(run("match", "--json")[1])
    assert match["their_name"] == "Nivea Soft cream - 200 ml"
    run("review", "--confirm", "A2", f"{NORTH}/p/2")
    [row] = json_lines(run("report", "--json")[1])
    assert (row["their_price"], row["their_unit_price"], row["their_unit"]) == ("5.00", "25.00", "l")


def test_a_pages_sku_and_its_unpriced_sizes_are_read(run):
    sizes = [{"name": "100 ml"}, {"name": "200 ml"}]
    cream = offer(NORTH, 2, "2.00", name="Nivea Soft cream", gtin=None, variants=sizes)
    crawl(NORTH, offer(NORTH, 1, "90.00", name="Kopfhörer", gtin=None, sku=gtin(1)), cream)
    run("load", write_catalogue({1: 100, 2: 2}))
    assert [
        (row["id"], row["status"], row["reason"].split(";")[0]) for row in json_lines(run("match", "--json")[1])
    ] == [
        ("A1", "sure", "same barcode, in their SKU"),
        ("A2", "review", "the page has one price for several sizes"),
    ]


@pytest.mark.parametrize(
    ("product", "variant", "name"),
    [
        ("Coat", "M", "Coat - M"),
        ("Coat", "Coat, M", "Coat, M"),
        ("Cream (50 ml)", "150 ml", "Cream - 150 ml"),
        ("Cream 250 ml jar", "150 ml", "Cream 250 ml jar - 150 ml"),
        ("Coat", None, "Coat"),
    ],
)
def test_a_variants_name(product, variant, name):
    assert offer_name(product, variant, ["50 ml", variant]) == name


def test_a_decision_outlasts_nights_loads_and_matching_everything(run):
    run("load", write_catalogue({1: 100, 3: 70, 4: 35}))
    offers = [offer(NORTH, 1, "90.00"), UNSURE, offer(NORTH, 7, "60.00", name="Akkuschrauber")]
    crawl(NORTH, *offers)
    assert "only one is a multipack" in run("review")[1]
    assert {row["url"] for row in json_lines(run("report", "--json")[1])} == {f"{NORTH}/p/1", None}
    run("review", "--confirm", "A4", f"{NORTH}/p/4", "--reject", "A1", f"{NORTH}/p/1")
    run("review", "--confirm", "A3", "www.north.test/p/7?utm_source=mail")
    crawl(NORTH, *offers)
    run("load", write_catalogue({1: 100}))
    assert matches(run) == {}
    run("load", write_catalogue({1: 100, 3: 70, 4: 35}))
    run("match", "--all")
    assert matches(run) == {("A4", f"{NORTH}/p/4"): "sure", ("A3", f"{NORTH}/p/7"): "sure"}
    for code, number in (("A1", 1), ("A4", 4), ("A3", 7)):
        run("review", "--undo", code, f"{NORTH}/p/{number}")
    assert matches(run) == {("A1", f"{NORTH}/p/1"): "sure", ("A4", f"{NORTH}/p/4"): "review"}


def test_decisions_come_back_in_the_exported_workbook(run):
    run("load", write_catalogue({3: 70, 4: 35}))
    crawl(NORTH, UNSURE, offer(NORTH, 7, "60.00", name="Akkuschrauber"))
    run("review", "-O", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    book.active["A2"] = "No"
    book.active.append({"A": "yes", "B": "A3", "L": f"{NORTH}/p/7"})
    book.save("review.xlsx")
    assert "1 confirmed, 1 rejected" in run("review", "--apply", "review.xlsx")[1]
    assert matches(run) == {("A3", f"{NORTH}/p/7"): "sure"}


def test_a_faulty_sheet_decides_nothing(run):
    run("load", write_catalogue({3: 70, 4: 35}))
    crawl(NORTH, UNSURE)
    run("review", "-O", "review.csv")
    [row] = csv.DictReader(Path("review.csv").read_text("utf-8-sig").splitlines())
    row["decision"] = "yes"
    faults = {
        "The decision 'maybe' is unknown": {"decision": "maybe"},
        "Line 2 decides this pair the other way": {"decision": "no"},
        "Line 2 confirms this offer for another product": {"my_id": "A3"},
        "None of your products has the id 'B9'": {"my_id": "B9"},
        ".* is no crawled offer": {"match": "", "url": f"{NORTH}/p/99"},
    }
    for message, second in faults.items():
        with Path("review.csv").open("w", newline="") as file:
            csv.writer(file).writerows([row, row.values(), (row | second).values()])
        with pytest.raises(ZedBotError, match=f"line 3: {message}"):
            run("review", "--apply", "review.csv")
    assert list(matches(run).values()) == ["review"]
