"""The links between offers and the user's products."""

from sqlalchemy import (
    JSON,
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

# Each offer's candidates. `store.matches.Candidate` explains the columns.
matches = Table(
    "matches",
    metadata,
    Column("product_id", BigInteger, ForeignKey("products.id"), primary_key=True),
    Column("variant_id", BigInteger, primary_key=True),
    Column("my_product_id", Integer, ForeignKey("my_products.id"), primary_key=True),
    Column("shop_id", Integer, ForeignKey("shops.id"), nullable=False),
    Column("confidence", Float, nullable=False),
    Column("decision", Boolean),
    Column("decided_at", DateTime),
    Column("status", String(16), nullable=False),
    Column("basis", String(24), nullable=False, server_default="words"),
    Column("obstacle", String(24)),
    Column("words", Text, nullable=False, server_default=""),
    Column("worth", Float, nullable=False, server_default="0"),
    Column("review_group", String(16)),
    Column("decided_by", Text),
    Column("decided_in", String(16)),
    # Both sides as they were when the decision was made.
    Column("decided_on", JSON(none_as_null=True)),
    Column("lapse", String(24)),
    Index("matches_by_my_product", "my_product_id"),
)
Index("matches_in_order", matches.c.status, matches.c.worth.desc(), *matches.primary_key)
