"""What targeted runs have seen of a shop beyond the pages that they keep."""

from sqlalchemy import BigInteger, Column, DateTime, ForeignKey, Integer, String, Table, Text

from zedbot_scrapy.store.tables.base import metadata

# `store.targeting.SearchedKind` explains the kinds. Only a tile has a name.
searched_links = Table(
    "searched_links",
    metadata,
    Column("shop_id", Integer, ForeignKey("shops.id"), primary_key=True),
    Column("kind", String(16), primary_key=True),
    Column("key", BigInteger, primary_key=True),
    Column("url", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("seen_at", DateTime, nullable=False),
)
