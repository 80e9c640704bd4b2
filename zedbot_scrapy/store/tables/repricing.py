"""Pricing rules, the suggestions that follow from them, and the record of decided prices."""

from sqlalchemy import JSON, Boolean, Column, DateTime, Float, ForeignKey, Index, Integer, Table, Text

from zedbot_scrapy.store.tables.base import SERIAL, metadata

pricing_rules = Table(
    "pricing_rules",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("place", Integer, nullable=False),
    # The rival that it aims at. `definition` holds all else of a `PricingRule`.
    Column("shop_id", Integer),
    Column("definition", JSON, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("made_at", DateTime, nullable=False),
    Column("changed_by", Text),
    Column("changed_at", DateTime),
    sqlite_autoincrement=True,
)

# Derived: a row for each product. The first columns sort and filter, and `document` is the whole suggestion.
suggestions = Table(
    "suggestions",
    metadata,
    Column("my_product_id", Integer, primary_key=True, autoincrement=False),
    Column("price", Text),
    # The change in percent, and the same without its sign. Both are 0 where the price is to stay.
    Column("percent", Float, nullable=False),
    Column("size", Float, nullable=False),
    Column("rule_id", Integer),
    Column("is_race", Boolean, nullable=False),
    # It follows from the price and the standing decision, and is stored since a join takes too long to count.
    Column("status", Text, nullable=False),
    Column("document", Text, nullable=False),
    # These hold all that a list counts and sorts by, so that the wide rows are read for one page only.
    Index("suggestions_by_size", "size", "my_product_id", "percent", "rule_id", "is_race"),
    Index("suggestions_by_status", "status", "size", "my_product_id", "percent", "rule_id", "is_race"),
)

# `values.price_decision.PriceDecision` explains the columns. No row is ever deleted.
price_decisions = Table(
    "price_decisions",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("my_product_id", Integer, ForeignKey("my_products.id"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("price", Text, nullable=False),
    Column("old_price", Text),
    Column("currency", Text),
    Column("margin", Text),
    Column("suggested_price", Text),
    Column("reason", Text, nullable=False),
    Column("overridden", JSON, nullable=False),
    Column("decided_by", Text, nullable=False),
    Column("decided_at", DateTime, nullable=False),
    Column("state", Text, nullable=False),
    Column("written_at", DateTime),
    Column("ended_by", Text),
    Column("ended_at", DateTime),
    Index("price_decisions_by_product", "my_product_id", "id"),
)

IS_STANDING = price_decisions.c.ended_at.is_(None)
Index(
    "price_decisions_standing",
    price_decisions.c.my_product_id,
    unique=True,
    sqlite_where=IS_STANDING,
    postgresql_where=IS_STANDING,
)
