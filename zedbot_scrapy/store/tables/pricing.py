"""What positions are computed with: terms, rates and the monitor's settings."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
)

from zedbot_scrapy.store.tables.base import metadata

# Derived, for sorting and filtering: the gap in percent to each shop, and as shop 0 to the cheapest of all.
gaps = Table(
    "gaps",
    metadata,
    Column("my_product_id", Integer, primary_key=True),
    Column("shop_id", Integer, primary_key=True),
    Column("gap", Float),
    Index("gaps_by_shop", "shop_id", "gap", "my_product_id"),
)

monitor_settings = Table(
    "monitor_settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

# What a shop's prices leave out. Shop 0 is the user's own.
shop_terms = Table(
    "shop_terms",
    metadata,
    Column("shop_id", Integer, primary_key=True, autoincrement=False),
    Column("tax", Text),
    Column("delivery", Text),
    Column("free_from", Text),
    Column("currency", Text),
    Column("is_net", Boolean, nullable=False),
    Column("is_ignored", Boolean, nullable=False),
)

# One `base` costs `rate` of `currency`.
rates = Table(
    "rates",
    metadata,
    Column("day", Date, primary_key=True),
    Column("base", String(3), primary_key=True),
    Column("currency", String(3), primary_key=True),
    Column("rate", Text, nullable=False),
)

# What a user has said of one price of an offer: that it is real, or a mistake.
price_rulings = Table(
    "price_rulings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("product_id", BigInteger, ForeignKey("products.id"), nullable=False),
    Column("variant_id", BigInteger, nullable=False),
    Column("price", Text, nullable=False),
    Column("currency", Text),
    Column("is_accepted", Boolean, nullable=False),
    Column("decided_by", Text, nullable=False),
    Column("decided_at", DateTime, nullable=False),
)
