"""The views of the market, which are derived whenever the standings are updated."""

from sqlalchemy import JSON, Column, Date, Float, Index, Integer, String, Table, Text

from zedbot_scrapy.store.tables.base import metadata

# Each topic's findings, the weightiest first. `values.market` has the classes that `details` holds.
market_findings = Table(
    "market_findings",
    metadata,
    Column("topic", String(16), primary_key=True),
    Column("place", Integer, primary_key=True, autoincrement=False),
    Column("my_product_id", Integer),
    Column("shop_id", Integer),
    Column("details", JSON, nullable=False),
    Index("market_findings_to_filter", "topic", "place", "shop_id", "my_product_id"),
)

# The price index of each day, for all products and for each competitor, brand and category.
price_indexes = Table(
    "price_indexes",
    metadata,
    Column("grouping", String(16), primary_key=True),
    Column("day", Date, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("value", Float),
    Column("products", Integer, nullable=False),
)
