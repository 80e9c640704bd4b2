"""CPU time of reading the market's stored views with a large catalogue, in SQLite.

    python benchmarks/market_pages.py FOLDER [--products N]

The views are generated, not derived from crawls: every product has a promotion and a move, and 2,000 brands have an
index on each of 90 days. FOLDER is made, and keeps the database.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path

from measure import print_row

from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.operations.market import index_trend, list_findings, list_indexes
from zedbot_scrapy.operations.today import get_today
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.market_views import Views, write_views
from zedbot_scrapy.store.my_products import insert_products
from zedbot_scrapy.values.catalogue import CatalogueEntry
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.market import (
    Grouping,
    Listing,
    MarketFigures,
    PriceIndex,
    ProductLabel,
    Promotion,
    RecentMove,
)
from zedbot_scrapy.values.market_topics import PROMOTIONS, FindingFilter

BRANDS = 2000
DAYS = 90
PRICE = Decimal("19.90")


def fill(database: Database, count: int) -> None:
    at = now()
    entries = []
    promotions = []
    moves = []
    for number in range(1, count + 1):
        name = f"Cordless drill, model {number}, with two batteries"
        entry = CatalogueEntry(f"A{number}", name, f"Brand {number % BRANDS}", price=PRICE, stock=number % 9)
        entries.append(replace(entry, category=f"Tools > Kind {number % 50}", tags=("core", f"tag {number % 20}")))
        product = ProductLabel(number, entry.id, name, PRICE, "EUR")
        listing = Listing(f"p{number}", 1 + number % 10, "a.test", name, f"https://a.test/{number}", PRICE, "EUR", "")
        promotions.append(Promotion(product, listing, 2 * PRICE, Decimal(50), at, is_from_first_sight=False))
        moves.append(RecentMove(product, listing, "drop", 2 * PRICE, PRICE, Decimal(-50), at, undercuts_me=False))
    indexes = []
    for back in range(DAYS):
        day = at.date() - timedelta(days=back)
        indexes.append(PriceIndex(Grouping.ALL, "", "All products", day, 100, count))
        indexes.extend(PriceIndex(Grouping.BRAND, f"brand {n}", f"Brand {n}", day, 100, 50) for n in range(BRANDS))
    figures = MarketFigures(at, count, 0, count, 0, count, 0, 0, 0, 0, {"drop": count}, 0, 0, ())
    with database.write() as connection:
        insert_products(connection, entries, is_added=False)
    write_views(database, Views(figures, indexes, promotions, [], [], [], [], moves))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--products", type=int, default=100_000)
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir()

    configuration = read_configuration().model_copy(update={"database": f"sqlite:///{folder}/state.db"})
    with Workspace(configuration) as workspace:
        fill(workspace.database, options.products)
        promotions = partial(list_findings, workspace, PROMOTIONS)
        broad = CatalogueFilter(categories=("tools",), tags=("core",), in_stock=True)
        readings: dict[str, Callable[[], object]] = {
            "today": partial(get_today, workspace),
            "indexes by brand": partial(list_indexes, workspace, Grouping.BRAND),
            "a brand's trend": partial(index_trend, workspace, Grouping.BRAND, "brand 7"),
            "promotions, first page": promotions,
            "promotions, last page": partial(promotions, after=options.products - 50),
            "promotions of a shop": partial(promotions, FindingFilter(shop_id=3)),
            "promotions, three broad filters": partial(promotions, FindingFilter(broad)),
            "promotions, a search": partial(promotions, FindingFilter(text="drill 99999")),
        }
        print_row("reading", "CPU ms")
        for name, read in readings.items():
            start = time.process_time()
            read()
            print_row(name, f"{(time.process_time() - start) * 1000:.0f}")


if __name__ == "__main__":
    main()
