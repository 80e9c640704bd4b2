"""Time and peak memory of the monitor's commands on a large generated catalogue, in SQLite.

    python benchmarks/matching_scale.py FOLDER [--products N] [--offers N]

Competitors sell from a range three times the catalogue's, with the same brands, series and kinds of name, so that two
offers in three have only near misses. One offer in five has a barcode, and half of the goods have a model number.
On the second night one offer in a hundred is new. FOLDER is made, and keeps the database.
"""

import argparse
import csv
import random
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from measure import print_row, run
from sqlalchemy import func, insert, select
from stdnum import ean

from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.crawls import runs, shops
from zedbot_scrapy.store.tables.matching import matches
from zedbot_scrapy.store.tables.shop_products import products
from zedbot_scrapy.store.watching import IS_USED

SHOPS = 50
COLOURS = ["black", "white", "red", "blue", "silver", "green"]
SIZES = ["250 ml", "500 ml", "1 l", "100 g", "2 kg", "64 GB", "128 GB", "6 x 330 ml", "12 pcs", "55 inch"]
rng = random.Random(1)


def words(count: int) -> list[str]:
    return [
        "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 4)))
        for _ in range(count)
    ]


BRANDS = words(400)
SERIES = words(6000)
KINDS = words(300)
PRAISE = words(2000)


def common(choices: list[str]) -> str:
    """A few words are far more frequent than the rest."""
    return choices[int(len(choices) * rng.random() ** 2.5)]


def family() -> list[list[str]]:
    """Four goods that differ in a model number, a size or a colour."""
    start = [common(BRANDS), common(SERIES), common(KINDS)]
    prefix = common(SERIES)[:3].upper()
    if rng.random() < 0.5:
        return [[*start, f"{prefix}-{rng.randint(100, 9999)}", rng.choice(COLOURS)] for _ in range(4)]
    return [[*start, rng.choice(SERIES), size] for size in rng.sample(SIZES, 4)]


def article(number: int, parts: list[str], is_mine: bool) -> Article:
    name = " ".join([*parts, *(common(PRAISE) for _ in range(rng.randint(0, 4)))])
    digits = f"40{number:010}"
    return Article(
        str(number),
        name,
        brand=parts[0] if rng.random() < 0.7 else None,
        gtin=digits + ean.calc_check_digit(digits) if rng.random() < (0.7 if is_mine else 0.2) else None,
        price=Decimal(round((10 + number % 500) * rng.uniform(0.8, 1.2))),
        description=" ".join(rng.choices(PRAISE, k=20)),
    )


def write_catalogue(path: Path, mine: Sequence[Article]) -> None:
    fields = ("id", "name", "brand", "gtin", "price", "description")
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(fields)
        for each in mine:
            writer.writerow([getattr(each, name) for name in fields])


def store_night(database: Database, shop_id: int, offers: Sequence[Article]) -> None:
    """What a crawl would leave, without its cost."""
    at = now()
    host = f"shop-{shop_id}.example"
    rows = []
    for each in offers:
        url = f"https://{host}/p/{each.id}"
        offer = {"price": str(each.price), "currency": "EUR"}
        record = {"url": url, "name": each.name, "brand": each.brand, "description": each.description, **offer}
        row = {"shop_id": shop_id, "key": each.id, "url": url, "page_url": url, "name": each.name, "words": ""}
        row |= {"gtin": padded_gtin(each.gtin), "first_seen": at, "last_seen": at, "offer": offer, "data": record}
        rows.append(row | offer)
    crawl = {"shop_id": shop_id, "fingerprint": "", "strategy": "focused", "start_urls": [], "wrapper": {}}
    crawl |= {"wrapper_origin": "", "state": "finished", "verdict": "healthy", "published": len(rows)}
    with database.write() as connection:
        if not connection.scalar(select(shops.c.id).filter_by(id=shop_id)):
            connection.execute(insert(shops), {"id": shop_id, "name": host, "host": host, "products": len(rows)})
        connection.execute(insert(runs), crawl | {"started_at": at, "ended_at": at})
        connection.execute(insert(products), rows)


def measure(folder: Path, label: str, *arguments: object) -> None:
    cost = run(folder, "zedbot", *arguments)
    print_row(label, round(cost.cpu), round(cost.megabytes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--products", type=int, default=20_000)
    parser.add_argument("--offers", type=int, default=500_000)
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir()
    goods = [parts for _ in range(options.products * 3 // 4) for parts in family()]
    own = rng.sample(range(len(goods)), options.products)
    write_catalogue(folder / "mine.csv", [article(n, goods[n], True) for n in own])
    each = options.offers // SHOPS
    ranges = {shop_id: rng.sample(range(len(goods)), each + each // 100 + 1) for shop_id in range(1, SHOPS + 1)}
    print_row("command", "CPU seconds", "peak MB")
    with Database(f"sqlite:///{folder}/state.db") as database:
        measure(folder, "load", "load", "mine.csv", "--currency", "EUR")
        for label, part in (("match", slice(each)), ("match, the second night", slice(each, None))):
            for shop_id, numbers in ranges.items():
                store_night(database, shop_id, [article(n, goods[n], False) for n in numbers[part]])
            measure(folder, label, "match")
        measure(folder, "report -O position.xlsx", "report", "-O", "position.xlsx")
        run(folder, "zedbot", "alert", "--add", "undercut", "--percent", 25)
        measure(folder, "alert --dry-run", "alert", "--dry-run")
        is_right = products.c.key == my_products.c.code
        query = select(is_right, func.count()).select_from(matches.join(products).join(my_products))
        with database.read() as connection:
            sure = Counter(dict(connection.execute(query.where(IS_USED).group_by(is_right)).all()))
    print(f"Sure matches: {sure[True]:,} right and {sure[False]:,} wrong.")


if __name__ == "__main__":
    main()
