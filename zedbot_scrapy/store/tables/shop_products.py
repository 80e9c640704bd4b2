"""The crawled shops' products, their variants and their history."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    UniqueConstraint,
)

from zedbot_scrapy.store.tables.base import SERIAL, metadata

# Each product as the last sound run to see it left it.
products = Table(
    "products",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("shop_id", Integer, ForeignKey("shops.id"), nullable=False),
    Column("key", String(16), nullable=False),
    Column("first_seen", DateTime, nullable=False),
    Column("last_seen", DateTime, nullable=False),
    Column("gone_at", DateTime),
    Column("url", Text, nullable=False),
    Column("page_url", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("codes", Text),
    Column("gtin", String(14)),
    Column("brand_mpn", Text),
    Column("price", Text),
    Column("currency", Text),
    Column("availability", Text),
    Column("words", Text, nullable=False),
    Column("offer", JSON, nullable=False),
    Column("data", JSON, nullable=False),
    # The finished runs in a row that could not account for it, and the last one's reason.
    Column("missed", Integer, default=0),
    Column("missing_reason", Text),
    Column("provenance", JSON(none_as_null=True)),
    Column("unprocessed", JSON(none_as_null=True)),
    UniqueConstraint("shop_id", "key", name="products_shop_key"),
    Index("products_by_shop", "shop_id", "id"),
    sqlite_autoincrement=True,
)

variants = Table(
    "variants",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("product_id", BigInteger, ForeignKey("products.id"), nullable=False),
    *(Column(name, Text) for name in ("name", "price", "regular_price", "availability", "sku", "gtin")),
    Column("gtin14", String(14)),
    Column("offer", JSON, nullable=False, server_default="{}"),
    Column("first_seen", DateTime),
    Column("gone_at", DateTime),
    Index("variants_by_product", "product_id"),
    sqlite_autoincrement=True,
)

changes = Table(
    "changes",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("shop_id", Integer, ForeignKey("shops.id"), nullable=False),
    Column("run_id", Integer, ForeignKey("runs.id"), nullable=False),
    Column("product_id", BigInteger, ForeignKey("products.id"), nullable=False),
    Column("at", DateTime, nullable=False),
    Column("kind", String(8), nullable=False),
    Column("before", JSON, nullable=False),
    Column("after", JSON, nullable=False),
    # `before` and `after` are the product's, also where the change is a variant's.
    Column("variant_id", BigInteger),
    Column("variant", JSON(none_as_null=True)),
    # Of a change of price, for filtering.
    Column("percent", Float),
    # Set once the page has become another product.
    Column("former_name", Text),
    Index("changes_by_percent", "percent", "run_id"),
    Index("changes_by_shop", "shop_id", "id"),
    Index("changes_by_run", "run_id", "kind", "id"),
    Index("changes_by_product", "product_id"),
)
