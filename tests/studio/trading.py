"""A small market with something for every pricing screen to show."""

from datetime import timedelta
from pathlib import Path

from sqlalchemy import insert

from tests.market import GOODS, NORTH, SOUTH, crawl, gtin, offer
from zedbot_scrapy.operations.catalogue import load_file
from zedbot_scrapy.operations.matches import match_catalogue
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.tables.market import price_indexes

LONG_SKU = "SONY-WH1000XM5-BLACK-EU-2026-BUNDLE-0001"
KETTLES = {number: f"Brewo K{number}00 kettle" for number in (5, 6, 7)}
_HEADER = "id,name,brand,gtin,price,sale_price,cost,currency,category,tags,stock,map"


def load_catalogue(workspace):
    rows = [
        f"{LONG_SKU},{GOODS[1]},Sony,{gtin(1)},100.00,,60.00,EUR,Audio,core,5,92.00",
        f"A2,{GOODS[2]},Nivea,{gtin(2)},12.00,10.00,4.00,EUR,Care,,0,",
        f"A3,{GOODS[3]},Bosch,{gtin(3)},100.00,,60.00,EUR,Tools,core,9,",
        f"A4,{GOODS[4]},Oru,{gtin(4)},60.00,,30.00,EUR,Home,,2,",
    ]
    rows.extend(f"A{number},{name},Brewo,,40.00,,20.00,EUR,Home,,3," for number, name in KETTLES.items())
    Path("mine.csv").write_text("\n".join([_HEADER, *rows]), "utf-8")
    load_file(workspace, Path("mine.csv"))


def open_market(workspace):
    """North has a promotion under a MAP, a slip of the keyboard and double packs. South asks dollars for one."""
    load_catalogue(workspace)
    doubt = {"reason": "two amounts could be the price", "amounts": ["19.90", "24.90"], "layout": "a1"}
    steady = [
        offer(NORTH, 2, "9.70", delivery_days=2),
        offer(NORTH, 3, "130.00"),
        offer(NORTH, 9, None, name="Oru Ash floor lamp", price_doubt=doubt),
        *(offer(NORTH, number, "75.00", name=f"{name}, 2 pcs", gtin=None) for number, name in KETTLES.items()),
    ]
    crawl(NORTH, *steady, offer(NORTH, 1, "110.00"), offer(NORTH, 4, "55.90"))
    match_catalogue(workspace)
    crawl(NORTH, *steady, offer(NORTH, 1, "90.00", regular_price="110.00"), offer(NORTH, 4, "5.59"))
    sold_out = offer(SOUTH, 3, "50.00", availability="OutOfStock")
    crawl(SOUTH, offer(SOUTH, 1, "95.00"), offer(SOUTH, 2, "11.00", currency="USD"), sold_out)
    match_catalogue(workspace)


def add_past_indexes(workspace):
    """The index over all products was 102 a week ago, and has fallen by 1 each day."""
    index = {"grouping": "all", "key": "", "name": "All products", "products": 3}
    rows = [index | {"day": now().date() - timedelta(days=back), "value": 95 + back} for back in range(1, 8)]
    with workspace.database.write() as connection:
        connection.execute(insert(price_indexes), rows)
