"""The user's own products and their prices."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from zedbot_scrapy.store.tables.base import SERIAL, metadata

# The user's own catalogue. A product that the last load left out keeps its matches, for when it comes back.
my_products = Table(
    "my_products",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("code", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("brand", Text),
    Column("gtin", Text),
    Column("mpn", Text),
    Column("price", Text),
    Column("cost", Text),
    Column("currency", Text),
    Column("url", Text),
    Column("image", Text),
    Column("description", Text),
    Column("words", Text, nullable=False),
    Column("removed_at", DateTime),
    # False from when it is new, changed or removed until the next matching.
    Column("is_matched", Boolean, nullable=False),
    Column("sku", Text),
    Column("brand_key", Text),
    # `price` holds outside the sale.
    Column("sale_price", Text),
    Column("sale_starts", DateTime),
    Column("sale_ends", DateTime),
    Column("priced_at", DateTime),
    Column("map", Text),
    Column("category", Text),
    Column("tags", JSON(none_as_null=True)),
    Column("stock", BigInteger),
    Column("is_in_stock", Boolean),
    # It came with a part of the catalogue, and the followed source has never listed it.
    Column("is_added", Boolean, nullable=False, server_default=false()),
    # The category and the tags as filters compare them.
    Column("category_key", Text),
    Column("tag_keys", Text),
    UniqueConstraint("code", name="my_products_code"),
    sqlite_autoincrement=True,
)

_SET_ASIDE = my_products.c.removed_at.is_not(None)
_TO_MATCH = ~my_products.c.is_matched
_HAS_SALE = my_products.c.sale_price.is_not(None)
Index("my_products_set_aside", my_products.c.id, sqlite_where=_SET_ASIDE, postgresql_where=_SET_ASIDE)
Index("my_products_to_match", my_products.c.id, sqlite_where=_TO_MATCH, postgresql_where=_TO_MATCH)
Index("my_products_with_sale", my_products.c.id, sqlite_where=_HAS_SALE, postgresql_where=_HAS_SALE)

# A row for each load that changed a product's price or its sale.
my_prices = Table(
    "my_prices",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("my_product_id", Integer, ForeignKey("my_products.id"), nullable=False),
    Column("at", DateTime, nullable=False),
    Column("price", Text),
    Column("currency", Text),
    Column("sale_price", Text),
    Column("sale_starts", DateTime),
    Column("sale_ends", DateTime),
    Index("my_prices_by_product", "my_product_id"),
)

# The rows of the platform's export that was loaded last, in its order. `values.catalogue.ExportRow` explains them.
export_rows = Table(
    "export_rows",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("platform", Text, nullable=False),
    Column("product", Text, nullable=False),
    Column("my_id", Text),
    Column("platform_id", Text),
    Column("type", Text),
    Column("parent", Text),
    Column("title", Text),
    Column("sku", Text),
    Column("options", JSON, nullable=False),
    Column("price", Text),
    Column("compare_at_price", Text),
    Column("sale_price", Text),
    Column("sale_starts", DateTime),
    Column("sale_ends", DateTime),
    Column("has_unread_sale", Boolean, nullable=False),
    Column("currency", Text),
)

# The competitors' addresses that came with the catalogue. Each is confirmed once, when its page has been read.
brought_links = Table(
    "brought_links",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("my_product_id", Integer, ForeignKey("my_products.id"), nullable=False),
    Column("url", Text, nullable=False),
    Column("state", Text, nullable=False),
)
