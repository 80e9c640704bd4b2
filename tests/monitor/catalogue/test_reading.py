from datetime import datetime
from decimal import Decimal

import pytest
from openpyxl import Workbook

from tests.market import read_file as read
from zedbot_scrapy import ZedBotError, limits
from zedbot_scrapy.values.catalogue import CatalogueEntry

SAW = ("a1", "Saw", "Acme", "0036000291452", Decimal("1299.5"), Decimal(1000), "EUR")


@pytest.mark.parametrize(
    "content",
    [
        "id,name,brand,gtin,price,cost,currency\na1,Saw,Acme,036000291452,1299.50,1000,EUR",
        "Preisliste\n\nArt.-Nr.;Bezeichnung;Marke;EAN;VK-Preis in €;EK\na1;Saw;Acme;36000291452;1.299,50;1.000\n",
        'SKU,Title,Vendor,Barcode,Price (EUR),Unit cost\na1,Saw,Acme,"36,000,291,452.00","1,299.50","1,000"',
        "Артикул|Название|Бренд|Штрихкод|Цена|Себестоимость\na1|Saw|Acme|00036000291452|1 299,50 €|1 000",
        "id\ttitle\tlink\tbrand\tgtin\tprice\tsale_price\tcost_of_goods_sold\n"
        "a1\tSaw\t\tAcme\t036000291452\t1400.00 EUR\t1299.50 EUR\t1000.00 EUR",
        """<rss xmlns:g="http://base.google.com/ns/1.0"><item><g:id>a1</g:id><title>Saw</title><g:brand>Acme</g:brand>
        <g:gtin>036000291452</g:gtin><g:price>1299.50 EUR</g:price>
        <g:cost_of_goods_sold>1000 EUR</g:cost_of_goods_sold></item></rss>""",
    ],
    ids=range(6),
)
def test_a_catalogue_reads_the_same_in_every_form(content):
    file = read(content)
    (saw,) = file.products
    assert (saw.id, saw.name, saw.brand, saw.gtin, saw.price, saw.cost, saw.currency) == SAW
    assert not file.notes


def test_a_workbooks_numbers_and_links():
    workbook = Workbook()
    for row in (
        ["SKU", "Name", "EAN", "Price", "Link"],
        [7, "Saw", 36000291452, 1.299, "see"],
        [8, "Axe", None, "2,50"],
    ):
        workbook.active.append(row)
    workbook.active["E2"].hyperlink = "https://shop.example/saw"
    saw = CatalogueEntry("7", "Saw", gtin="0036000291452", price=Decimal("1.299"), url="https://shop.example/saw")
    assert read(workbook).entries == [saw, CatalogueEntry("8", "Axe", price=Decimal("2.5"))]


def test_it_says_what_it_understood():
    content = "Nr,Thing,EAN,Price,Shelf\n1,Saw,4006381333932,#DIV/0!,B2\nTotal,,,12.00,\n"
    file = read(content, columns={"id": "nr", "name": "Thing"})
    assert file.entries == [CatalogueEntry("1", "Saw")]
    assert (file.columns, file.unused) == ({"id": "Nr", "name": "Thing", "gtin": "EAN", "price": "Price"}, ["Shelf"])
    assert [note.split(": ")[0] for note in file.notes] == ["mine.csv, line 2", "mine.csv, line 2", "mine.csv, line 3"]


def test_a_file_that_is_to_be_matched_needs_names():
    with pytest.raises(ZedBotError, match="no column is known as the name"):
        list(read("id,cost\n1,4").products)


def test_a_barcode_may_serve_as_the_id():
    (product,) = read("EAN,Name\n4006381333931,Pen", columns={"id": "EAN"}).products
    assert product.id == product.gtin == "4006381333931"


def test_the_price_with_tax_is_preferred():
    assert read("id,name,Price (excl. VAT),Price (incl. VAT)\n1,Saw,10.00,12.00").products[0].price == 12


def test_a_price_without_tax_and_a_cost_in_another_currency_are_noted():
    file = read("id,name,Price (excl. VAT),currency,Cost (USD)\n1,Saw,10.00,EUR,6\n2,Axe,10.00,ＵＳＤ,6")
    assert [(each.currency, each.cost) for each in file.products] == [("EUR", None), ("USD", 6)]
    assert file.is_without_tax
    assert "in USD, and the price in EUR" in file.notes[0]


@pytest.mark.parametrize(
    "header",
    [
        "Artikelnummer;Bezeichnung 1;Herst.-Art.-Nr.;VK netto;VK brutto;EK brutto;EK netto;Warengruppe;Bestand",
        "Indeks;Nazwa towaru;Kod producenta;Cena sprzedaży netto;Cena sprzedaży brutto;Cena zakupu brutto;"
        "Cena zakupu netto;Kategoria;Stan magazynowy",
        "Product ID;Name;MPN;Price (tax excl.);Price (tax incl.);Unit price;Cost price;Category;Quantity",
    ],
)
def test_an_erps_headings(header):
    (entry,) = read(f"{header}\n1;Saw;S-9;10,00;11,90;5,95;5,00;Tools>Saws;1.200").entries
    assert (entry.name, entry.mpn, entry.price, entry.cost) == ("Saw", "S-9", Decimal("11.90"), 5)
    assert (entry.category, entry.stock) == ("Tools > Saws", 1200)


def test_the_price_of_a_kilogram_is_no_price():
    assert read("id,name,Price (per kg)\n1,Tea,24.00").entries[0].price is None


def test_tags_stock_and_the_lowest_advertised_price():
    content = 'id,name,MAP,Tags,Stock\n1,Saw,9.50,"new, wood",3\n2,Axe,,,-1\n3,Awl,,,out of stock\n4,Nail,,,'
    entries = read(content).entries
    assert (entries[0].map, entries[0].tags) == (Decimal("9.50"), ("new", "wood"))
    assert [(each.stock, each.is_in_stock) for each in entries] == [(3, True), (-1, False), (None, False), (None, None)]


@pytest.mark.parametrize(
    ("start", "end", "days_on"),
    [
        ("2040-05-01 0:00:00", "2040-05-31 23:59:59", [5]),
        ("1.5.2040", "31.05.40", [5]),
        ("5/1/40", "5/31/40, 11:00 PM", [5]),
        ("1/5/2040", "31/5/2040", [5]),
        ("May 1, 2040", "", [5, 6]),
        ("2040/05/01", "0000-00-00", [5, 6]),
        ("4/5/40", "6/7/40", [5]),
        ("", "end of May", []),
        ("51257", "51287", [5]),
        ("", "31/31/2040", []),
    ],
)
def test_a_sale_counts_only_while_its_dates_surely_say_so(start, end, days_on):
    (entry,) = read(f"id;name;price;sale price;sale start;sale end\n1;Saw;10;8;{start};{end}").entries
    assert [month for month in (4, 5, 6) if entry.price_at(datetime(2040, month, 15)) == 8] == days_on


def test_a_sale_beside_a_date_of_unknown_meaning_is_not_taken():
    content = "id,name,price,sale price,Akció vége,Updated at\n1,Saw,10,8,2020-01-31,2020-01-01\n2,Axe,10,8,,2020-01-01"
    file = read(content)
    assert [each.price for each in file.products] == [10, 8]
    assert "'Akció vége' may hold its dates" in file.notes[0]
    assert read(content, columns={"sale_end": "Akció vége"}).entries[0].sale.ends.year == 2020
    assert read(content, columns={"sale_end": ""}).products[0].price == 8


@pytest.mark.parametrize("heading", ["Competitor 1", "Competitor", "URL 2", "Wettbewerber-Link", "north.test", "North"])
def test_a_column_of_competitors_addresses(heading):
    others = "https://mine.test/saw,https://acme.test/saw,https://blog.test/saw"
    content = f"id,name,{heading},URL,Supplier link,Review\n1,Saw,https://north.test/a | www.north.test/b,{others}"
    file = read(content)
    assert file.links == {"1": ["https://north.test/a", "https://www.north.test/b"]}
    assert file.notes == ["mine.csv: the addresses under 'Review' are not taken for competitors' links."]
    assert read(content, link_columns=("review",)).links == {"1": ["https://blog.test/saw"]}
    assert read(content, link_columns=()).links == {}


def test_a_row_for_each_competitors_address():
    file = read("id,name,Competitor,Competitor URL\n1,Saw,North,http://north.test/1\n1,Saw,South,http://south.test/1")
    assert (len(file.entries), file.links) == (1, {"1": ["http://north.test/1", "http://south.test/1"]})


@pytest.mark.parametrize("limit", ["CATALOGUE_ROWS", "CATALOGUE_BYTES"])
def test_a_file_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(ZedBotError, match="than the limit"):
        read("id,name\n1,Saw\n2,Axe")


def test_an_id_may_repeat_in_an_equal_row_or_another_shop():
    assert len(read("id,shop,name\n1,a,Saw\n1,a,Saw\n1,b,Axe").products) == 2


def test_an_option_settles_an_ambiguous_amount():
    assert [read("id,name,price\n1,Saw,1.299", decimal_mark=mark).products[0].price for mark in ".,"] == [
        Decimal("1.299"),
        1299,
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,name,ean\n1,Saw,4.00638E+12", {}, r"line 2: .*rounded ean '4.00638E\+12'.*as text"),
        ("id,name\n1,Saw\n\n1,Axe", {}, "line 4: the id '1' is on line 2 too"),
        ("id,name,price\n1,Saw,1.299", {}, "line 2: price '1.299'.*decimal"),
        ("id;name;price\n1;Saw;1,50\n2;Axe;2.50\n3;Nail;1.299", {}, "line 4: .*decimal"),
        ("id,name,price\n1,Saw,2026-05-12", {}, "line 2: price .* one amount"),
        ("id,name,price\n1,Saw,10-20", {}, "line 2: price .* one amount"),
        ("id,name,price\n1,Saw,12. Mai", {}, "line 2: price .* one amount"),
        ("id,name,price,currency\n1,Saw,5,shells", {}, "line 2: currency 'shells' is unknown"),
        ("id,name,price\n,Saw,5", {}, "line 2: the product has no id"),
        ("name,price\nSaw,5", {}, "line 1: no column is known as the id.*name, price"),
        ("id,name,price,price\n1,Saw,5,6", {}, "both .* could be the price"),
        ("a,b\n1,2", {}, "no header row.*name them"),
        ("id,name\n", {}, "holds no product"),
        ("id,name\n1,Saw", {"columns": {"price": "Prize"}}, "no column is headed 'Prize'"),
        ("id,name\n1,Saw", {"columns": {"prize": "x"}}, "Did you mean 'price'"),
        ("id,name\n1,Saw", {"currency": "shells"}, "currency 'shells' is unknown"),
    ],
)
def test_a_fault_is_named(content, options, message):
    with pytest.raises(ZedBotError, match=message):
        read(content, **options)
