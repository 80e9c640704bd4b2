"""How much of each site a night reads."""

from sqlalchemy import Column, String, Table, Text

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
