"""Shorthands for crawling the demo shop with `scrapy crawl`."""

from pathlib import Path

from tests.support import json_lines, scrapy_crawl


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


def catalogue(shop):
    return sorted(product.sku for product in shop.products.values())


def serve(shop, replies):
    """Answer these paths in the shop's place."""
    shop.intercept = lambda path, reply: replies.get(path, reply)
