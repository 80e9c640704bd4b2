"""Shorthands for crawling the demo shop with `scrapy crawl`."""

from pathlib import Path

from sqlalchemy import DateTime, func, update

from tests.support import json_lines, scrapy_crawl
from zedbot_scrapy.store import history, tables
from zedbot_scrapy.store.database import Database


def arguments(shop, *more, site="demo"):
    return ["-a", f"site={site}", "-a", f"url={shop.url}/", *more]


def crawl(shop, *more, site="demo"):
    """The finished process and the records of its feed."""
    feed = Path("feed.jsonl")
    feed.unlink(missing_ok=True)
    done = scrapy_crawl(*arguments(shop, "-O", feed, *more, site=site))
    assert "Traceback" not in done.stderr, done.stderr
    assert "DeprecationWarning" not in done.stderr, done.stderr
    return done, json_lines(feed) if feed.exists() else []


def skus(records):
    return sorted(record["sku"] for record in records)


def serve(shop, replies):
    """Answer these paths in the shop's place."""
    shop.intercept = lambda path, reply: replies.get(path, reply)


def prices(shop):
    return {product.name: str(product.price) for product in shop.products.values()}


def told():
    """The changes of the last run whose records were taken."""
    with Database() as database:
        changes = history.changes_of(database, history.published_runs(database, 1)[-1:])
        return sorted((change.kind, change.name) for change in changes)


def let_hours_pass(hours):
    """Move back every time that the test's SQLite database holds."""
    with Database() as database, database.write() as connection:
        for table in tables.metadata.sorted_tables:
            times = [column for column in table.c if isinstance(column.type, DateTime)]
            if times:
                earlier = {c.name: func.strftime("%Y-%m-%d %H:%M:%f000", c, f"-{hours} hours") for c in times}
                connection.execute(update(table).values(earlier))


def opened(shop):
    """The numbers of the products whose pages were asked for."""
    return {int(path.rpartition("-")[2]) for path in shop.asked if path.startswith("/product/")}
