"""The user's own products and their prices."""

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from zedbot_scrapy.store.tables.base import SERIAL, metadata

# The user's own catalogue. A product that the last load left out keeps its matches, for when it comes back.
my_products = Table(
    "my_products",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("code", Text, nullable=False),
    Column("name", Text, nullable=False),
    *(Column(name, Text) for name in ("brand", "gtin", "mpn", "price", "cost", "currency", "url", "image")),
    Column("description", Text),
    Column("words", Text, nullable=False),
    Column("removed_at", DateTime),
    # False from when it is new, changed or removed until the next matching.
    Column("is_matched", Boolean, nullable=False),
    UniqueConstraint("code", name="my_products_code"),
    sqlite_autoincrement=True,
)

for _name, _rows in (("set_aside", my_products.c.removed_at.is_not(None)), ("to_match", ~my_products.c.is_matched)):
    Index(f"my_products_{_name}", my_products.c.id, sqlite_where=_rows, postgresql_where=_rows)

my_prices = Table(
    "my_prices",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("my_product_id", Integer, ForeignKey("my_products.id"), nullable=False),
    Column("at", DateTime, nullable=False),
    Column("price", Text),
    Column("currency", Text),
    Index("my_prices_by_product", "my_product_id"),
)
