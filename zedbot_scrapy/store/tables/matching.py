"""The links between offers and the user's products."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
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

# An offer is a product and its variant, or 0. These are the offers that have been matched, as they were then.
matched_offers = Table(
    "matched_offers",
    metadata,
    Column("product_id", BigInteger, ForeignKey("products.id"), primary_key=True),
    Column("variant_id", BigInteger, primary_key=True),
    Column("fingerprint", BigInteger, nullable=False),
)

# Each offer's candidates. `status` follows from the other columns of all of them.
matches = Table(
    "matches",
    metadata,
    Column("product_id", BigInteger, ForeignKey("products.id"), primary_key=True),
    Column("variant_id", BigInteger, primary_key=True),
    Column("my_product_id", Integer, ForeignKey("my_products.id"), primary_key=True),
    Column("shop_id", Integer, ForeignKey("shops.id"), nullable=False),
    Column("confidence", Float, nullable=False),
    Column("is_sure", Boolean, nullable=False),
    Column("reason", Text, nullable=False),
    Column("decision", Boolean),
    Column("decided_at", DateTime),
    Column("status", String(16), nullable=False),
    Index("matches_by_my_product", "my_product_id"),
)
Index("matches_in_order", matches.c.status, matches.c.confidence.desc(), *matches.primary_key)
