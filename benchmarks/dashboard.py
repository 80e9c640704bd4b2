"""Time the dashboard's requests on a made-up catalogue.

python benchmarks/dashboard.py DATABASE_FILE [PRODUCTS]

The file is filled if it does not exist. Point ZEDBOT_DATABASE at it to see it in `zedbot studio`.
"""

import json
import os
import random
import sys
import time
from datetime import timedelta
from pathlib import Path

from sqlalchemy import insert

from zedbot_scrapy.demo.catalogue import make_product
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.tables import changes, products, runs, shops
from zedbot_scrapy.studio.dashboard import PAGE_SIZE, Dashboard, Numbered, Recent, Search

SHOPS, NIGHTS = 10, 30


def fill(database: Database, size: int) -> None:
    """Ten shops, crawled on thirty nights, in which each price changes twice."""
    chance, each = random.Random(0), size // SHOPS
    nights = [now() - timedelta(days=NIGHTS - 1 - night, hours=3) for night in range(NIGHTS)]
    profile = {"curve": [(n * each // 8, n * each // 10) for n in range(11)], "fill": {"name": 1, "price": 0.98}}
    history = []
    with database.write() as connection:
        for shop in range(SHOPS):
            row = {"id": shop + 1, "name": f"shop-{shop}", "host": f"shop-{shop}.example", "products": each}
            connection.execute(insert(shops), row)
            run = {"shop_id": shop + 1, "fingerprint": "", "strategy": "focused", "start_urls": [], "wrapper": {}}
            run |= {"wrapper_origin": "", "state": "finished", "verdict": "healthy", "profile": profile}
            run |= {"records": each, "fetches": each * 10 // 8}
            connection.execute(insert(runs), [run | {"started_at": at, "ended_at": at} for at in nights])
            rows = []
            for number in range(shop * each + 1, (shop + 1) * each + 1):
                item, offer = make_product(number), {}
                for night in (0, *sorted(chance.sample(range(1, NIGHTS), 2))):
                    after = {"price": str(item.price + chance.randrange(30)), "currency": "EUR"}
                    change = {"shop_id": shop + 1, "run_id": shop * NIGHTS + night + 1, "product_id": number}
                    change |= {"at": nights[night], "kind": "price" if night else "new"}
                    history.append(change | {"before": offer, "after": (offer := after)})
                url = f"https://shop-{shop}.example{item.path}"
                record = {"url": url, "name": item.name, "sku": item.sku, "brand": item.brand, **offer}
                record |= {"availability": "InStock", "description": "Made to last. " * 70}
                row = {"id": number, "shop_id": shop + 1, "key": str(number), "url": url, "page_url": url}
                row |= {"name": item.name, "words": f"{item.name} {item.brand} {item.sku}".casefold()}
                rows.append(row | {"first_seen": nights[0], "last_seen": nights[-1], "offer": offer, "data": record})
            connection.execute(insert(products), rows)
        connection.execute(insert(changes), sorted(history, key=lambda change: change["at"]))


def main(path: Path, size: int) -> None:
    os.environ["ZEDBOT_DATABASE"] = f"sqlite:///{path}"
    if not path.exists():
        with Database() as database:
            fill(database, size)
    dashboard = Dashboard()
    requests = {
        "shops": dashboard.shops,
        "a shop's runs": lambda: dashboard.runs(Numbered(id=1)),
        "first page of products": lambda: dashboard.products(Search()),
        "last page of products": lambda: dashboard.products(Search(page=size // PAGE_SIZE - 1)),
        "search for two words": lambda: dashboard.products(Search(text="fjord kettle")),
        "search with no match": lambda: dashboard.products(Search(text="unheard")),
        "a product's history": lambda: dashboard.product(Numbered(id=size // 2)),
        "recent changes": lambda: dashboard.changes(Recent()),
        "changes of a kind that has none": lambda: dashboard.changes(Recent(kinds=["gone"])),
    }
    for name, request in requests.items():
        seconds = []
        for _ in range(3):
            start = time.process_time()
            json.dumps(request(), default=str)
            seconds.append(time.process_time() - start)
        print(f"{name}: {sorted(seconds)[1] * 1000:.0f} ms of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100_000)
