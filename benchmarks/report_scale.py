"""Time and peak memory of the report on a large generated catalogue, in SQLite.

    python benchmarks/report_scale.py FOLDER [--products N] [--offers N]

The goods and shops are those of matching_scale.py. Nothing is matched: every true pair is stored as a sure match, which
gives the report more offers than the matcher would. FOLDER is made, and keeps the database.
"""

import argparse
from pathlib import Path

from matching_scale import SHOPS, article, family, measure, rng, store_night, write_catalogue
from measure import print_row, run
from sqlalchemy import func, insert, literal, select, update

from zedbot_scrapy.monitor.standings import outside_state, store_standings
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.tables.shop_products import products


def store_true_pairs(database: Database) -> int:
    """An offer's key is the id of the product that it is."""
    values = {
        "product_id": products.c.id,
        "variant_id": literal(0),
        "my_product_id": my_products.c.id,
        "shop_id": products.c.shop_id,
        "confidence": literal(1.0),
        "status": literal("sure"),
    }
    pairs = select(*values.values()).join_from(products, my_products, products.c.key == my_products.c.code)
    offers = select(products.c.id, literal(0), literal(0))
    with database.write() as connection:
        connection.execute(insert(matches).from_select(list(values), pairs))
        connection.execute(insert(matched_offers).from_select(["product_id", "variant_id", "fingerprint"], offers))
        connection.execute(update(my_products).values(is_matched=True))
        return connection.execute(select(func.count()).select_from(matches)).scalar_one()


def generate(description: str | None) -> Path:
    """Make the folder that the command line names, with its catalogue, shops and matches."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--products", type=int, default=20_000)
    parser.add_argument("--offers", type=int, default=500_000)
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir()

    goods = [parts for _ in range(options.products * 3 // 4) for parts in family()]
    own = rng.sample(range(len(goods)), options.products)
    write_catalogue(folder / "mine.csv", [article(number, goods[number], True) for number in own])
    run(folder, "zedbot", "load", "mine.csv", "--currency", "EUR")
    with Database(f"sqlite:///{folder}/state.db") as database:
        for shop_id in range(1, SHOPS + 1):
            sold = rng.sample(range(len(goods)), options.offers // SHOPS)
            store_night(database, shop_id, [article(number, goods[number], False) for number in sold])
        print(f"{store_true_pairs(database):,} offers are matched.")
        store_standings(database, outside_state(database))
    return folder


def main() -> None:
    folder = generate(__doc__)
    print_row("command", "CPU seconds", "peak MB")
    measure(folder, "report -O position.xlsx", "report", "-O", "position.xlsx")
    measure(folder, "report", "report")


if __name__ == "__main__":
    main()
