import json
from pathlib import Path

import pytest
from openpyxl import Workbook

from zedbot_scrapy import ZedBotError
from zedbot_scrapy.learning.examples import read_examples
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.schema import load_schema

URL = "https://shop.example/1"
SCHEMA = load_schema("product")


def read(content, name="examples.csv", encoding="utf-8"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.replace("@", URL).encode(encoding))
    examples = read_examples(Path(name), SCHEMA, lambda urls: {url: Page(url, "") for url in urls}, encoding)
    return [example.values for example in examples]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('url,name,regular_price\n@,Käsi,"9,50"\n', "utf-8"),
        ("\ufeffURL;Name;Regular price\r\n@;Käsi;9,50\r\n", "utf-8"),
        ("Product URL;Product name;Regular price\n@;Käsi;9,50\n", "utf-8"),
        ("sep=;\nurl;name;regular_price;;\n;;;;\n@;Käsi;9,50;;\n\n", "windows-1252"),
        ("name\turl\tregular-price\rKäsi\t@\t9,50", "utf-16"),
        ('My shops, May\n\n "url", "name" , regular_price\n @, Käsi , "9,50"\nChecked on Monday\n', "utf-8"),
        ("url|name|regular_price|sku\n@|Käsi|'9,50|\nurl|name|regular_price|sku\n@|Käsi|9,50|\n", "utf-8"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(content, encoding):
    assert read(content, encoding=encoding) == [{"name": "Käsi", "regular_price": "9,50"}]


def test_a_workbook_is_a_sheet_too():
    workbook = Workbook()
    for row in (["URL", "Price", "GTIN"], [URL, 9.5, 4006381333931]):
        workbook.active.append(row)
    workbook.save("saved.xlsx")
    assert read(Path("saved.xlsx").read_bytes(), "examples.xlsx") == [{"price": "9.5", "gtin": "4006381333931"}]


def test_numbers_that_a_spreadsheet_formatted():
    assert read("url;gtin;price\n@;4.006.381.333.931;1,2595E+03") == [{"gtin": "4006381333931", "price": "1259.5"}]


def test_lists_in_a_sheet():
    content = 'url,images,images,attributes.name,attributes.value,rating.value\n@,"/a\n/b",/c,Hue,Red,4\n,,,Size,M,\n'
    attributes = [{"name": "Hue", "value": "Red"}, {"name": "Size", "value": "M"}]
    assert read(content) == [{"images": ["/a", "/b", "/c"], "attributes": attributes, "rating": {"value": "4"}}]


def test_rows_of_one_page_are_a_listing():
    assert read("url,name\n@,Axe\n@,Saw\n") == [[{"name": "Axe"}, {"name": "Saw"}]]


def test_json_lines_tell_null_from_empty():
    line = json.dumps({"URL": URL, "html": "<p>", "Values": {"Price": 5, "sku": " ", "gtin": None, "myField": "x"}})
    assert read(f"\ufeff{line}\r\n\r\n", "examples.jsonl") == [{"price": 5, "gtin": None, "myField": "x"}]


def test_an_example_may_name_a_saved_page_beside_its_file():
    Path("shop").mkdir()
    Path("shop/saw.html").write_text("<h1>Saw</h1>")
    Path("shop/examples.csv").write_text("url,name\nsaw.html,Saw\n")
    assert read_examples(Path("shop/examples.csv"), SCHEMA, dict)[0].page.html == "<h1>Saw</h1>"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row"),
        ("link,name\n@,Saw", "no header row"),
        ("url,name\n", "holds no example"),
        ("url,price\n@,9,50", "line 2: more cells than columns"),
        ("url,gtin\n@,4.00638E+12", "line 2: the spreadsheet has rounded gtin"),
        ("url,name,name\n@,A,B", "two columns"),
        ("url,name\n,Saw", "line 2: the row has no url"),
        ("url,name\nshop.example/1,Saw", "Begin it with https://"),
        ("url,name\ngone.html,Saw", "line 2: gone.html"),
        ('url,name\n@,"Saw\n@,Axe\n', "open quote"),
        ("url,name\nx,Käsi".encode("cp1252"), "name its encoding"),
        (b"PK\x03\x04", "no XLSX workbook"),
        ('{"url": "@", "price": 5}', 'line 1: the example needs "values"'),
        ('{"values": {"price": 5}}', 'no "url"'),
        ('{"url": "@", "values": {"price": 5}}\n{"url"', "line 2: not valid JSON"),
    ],
)
def test_a_fault_is_named(content, message):
    with pytest.raises(ZedBotError, match=message):
        read(content)
