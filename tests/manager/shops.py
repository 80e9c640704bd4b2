"""Demo shops with wrappers, and what a crawl of them should leave behind."""

import threading
from contextlib import contextmanager

from sqlalchemy import select

from tests.support import write_json
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.crawls import records, runs, shops


def add_wrapper(name, shop, folder="wrappers"):
    write_json(f"{folder}/{name}.json", {"extends": "demo", "start_urls": [shop.url]})


def skus_of(shop):
    return sorted(product.sku for product in shop.products.values())


def stored_runs(name, url=None):
    """Each run of a shop as its state and its products' codes."""
    with Database(url) as database, database.read() as connection:
        of_shop = select(runs).join(shops, runs.c.shop_id == shops.c.id).where(shops.c.name == name)
        found = []
        for run in connection.execute(of_shop.order_by(runs.c.id)).all():
            stored = connection.scalars(select(records.c.data).where(records.c.run_id == run.id))
            found.append((run.state, sorted(record["sku"] for record in stored)))
        return found


@contextmanager
def held(shop, after):
    """Make the shop stand still after so many requests, until the block ends. Yields an event that tells when."""
    reached, released = threading.Event(), threading.Event()

    def hold(path, reply):
        if len(shop.asked) > after:
            reached.set()
            released.wait(200)
        return reply

    shop.intercept = hold
    try:
        yield reached
    finally:
        released.set()
