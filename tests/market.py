"""A small own catalogue, and competitors that sell its goods."""

from pathlib import Path

from stdnum import ean

from tests.nights import night, record
from tests.support import write_json
from zedbot_scrapy.monitor.catalogue.reading import ReadingOptions, read_catalogue

NORTH, SOUTH = "http://north.test", "http://south.test"
GOODS = {
    1: "Sony WH-1000XM5 headphones",
    2: "Nivea Soft cream 200 ml",
    3: "Bosch GSR 12V-15 drill",
    4: "Oru Birch desk lamp",
}


def gtin(number):
    digits = f"400638{number:06}"
    return digits + ean.calc_check_digit(digits)


def offer(shop, number, price, **changes):
    values = {"name": GOODS.get(number), "price": price, "brand": None, "gtin": gtin(number)}
    return record(number, shop, **values | changes)


def crawl(shop, *offers, gone=()):
    """With enough steady other goods that the run stays sound."""
    others = [record(number, shop, name=f"Garden gnome {number}", brand=None) for number in range(100, 120)]
    name = shop.removeprefix("http://").partition(".")[0]
    write_json(f"wrappers/{name}.json", {"extends": "demo"})
    return night([*offers, *others], {f"{shop}/p/{number}": (404, None) for number in gone}, shop=shop, wrapper=name)


def read_file(content, **options):
    """Read a text or a workbook as a catalogue."""
    path = Path("mine.csv")
    if isinstance(content, str):
        path.write_text(content, "utf-8")
    else:
        content.save(path)
    return read_catalogue(path, ReadingOptions(**options))


def write_catalogue(prices, name="mine.csv"):
    rows = [f"A{n},{GOODS[n]},{GOODS[n].split()[0]},{gtin(n)},{price},60.00,EUR" for n, price in prices.items()]
    Path(name).write_text("\n".join(["id,name,brand,gtin,price,cost,currency", *rows]), "utf-8")
    return name


def write_range(prices, lowest="", sold_out=()):
    """Write a catalogue with categories, tags, stock and a lowest advertised price."""
    rows = ["id,name,brand,gtin,price,currency,category,tags,stock,map"]
    for number, price in prices.items():
        kind = "Odd" if number % 2 else "Even"
        stock = 0 if number in sold_out else 5
        name = GOODS[number]
        rows.append(
            f"A{number},{name},{name.split()[0]},{gtin(number)},{price},EUR,Home > {kind},{kind},{stock},{lowest}"
        )
    Path("mine.csv").write_text("\n".join(rows), "utf-8")
    return "mine.csv"
