"""How much of each site a night reads, and from where."""

from sqlalchemy import Column, ForeignKey, Integer, String, Table, Text

from zedbot_scrapy.store.tables.base import metadata

# Both go by the host, since pages are watched before their shop's first crawl, and stay so when it gets a wrapper.
scopes = Table(
    "scopes",
    metadata,
    Column("host", Text, primary_key=True),
    Column("scope", String(16), nullable=False),
)

watched_pages = Table(
    "watched_pages",
    metadata,
    Column("host", Text, primary_key=True),
    Column("origin", String(16), primary_key=True),
    Column("url", Text, primary_key=True),
)

# The shops that are read from a feed with no wrapper. `url` is masked.
feed_shops = Table(
    "feed_shops",
    metadata,
    Column("shop_id", Integer, ForeignKey("shops.id", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False),
    # The shop's name in the feed. It is empty where the shop has all of the feed, whoever sells each offer.
    Column("seller", Text, nullable=False),
)
