"""The catalogue's sales, categories, stock and lowest prices, the rows of its export, and the links that it brings."""

from datetime import datetime

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    for table in ("my_products", "my_prices"):
        op.add_column(table, sa.Column("sale_price", sa.Text))
        op.add_column(table, sa.Column("sale_starts", sa.DateTime))
        op.add_column(table, sa.Column("sale_ends", sa.DateTime))
    for name in ("sku", "brand_key", "map", "category"):
        op.add_column("my_products", sa.Column(name, sa.Text))
    op.add_column("my_products", sa.Column("priced_at", sa.DateTime))
    op.add_column("my_products", sa.Column("tags", sa.JSON))
    op.add_column("my_products", sa.Column("stock", sa.BigInteger))
    op.add_column("my_products", sa.Column("is_in_stock", sa.Boolean))
    op.add_column("my_products", sa.Column("is_added", sa.Boolean, nullable=False, server_default=sa.false()))
    has_sale = sa.column("sale_price").is_not(None)
    op.create_index("my_products_with_sale", "my_products", ["id"], sqlite_where=has_sale, postgresql_where=has_sale)
    _fill_brand_keys()
    _date_prices()
    _create_export_rows()
    op.create_table(
        "brought_links",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("my_product_id", sa.Integer, sa.ForeignKey("my_products.id"), nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
    )


def _fill_brand_keys() -> None:
    """SQLite's own `lower` knows only ASCII."""
    products = sa.table("my_products", sa.column("id"), sa.column("brand"), sa.column("brand_key"))
    connection = op.get_bind()
    rows = connection.execute(sa.select(products.c.id, products.c.brand).where(products.c.brand.is_not(None)))
    keys = [{"number": row.id, "key": " ".join(row.brand.casefold().split())} for row in rows]
    if keys:
        update = products.update().where(products.c.id == sa.bindparam("number"))
        connection.execute(update.values(brand_key=sa.bindparam("key")), keys)


def _date_prices() -> None:
    """The last load is all that is known of their age."""
    settings = sa.table("monitor_settings", sa.column("name"), sa.column("value", sa.JSON))
    source = op.get_bind().scalar(sa.select(settings.c.value).where(settings.c.name == "source"))
    if source and source.get("loaded_at"):
        products = sa.table("my_products", sa.column("price"), sa.column("priced_at", sa.DateTime))
        loaded_at = datetime.fromisoformat(source["loaded_at"])
        op.execute(products.update().where(products.c.price.is_not(None)).values(priced_at=loaded_at))


def _create_export_rows() -> None:
    op.create_table(
        "export_rows",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("platform", sa.Text, nullable=False),
        sa.Column("product", sa.Text, nullable=False),
        sa.Column("my_id", sa.Text),
        sa.Column("platform_id", sa.Text),
        sa.Column("type", sa.Text),
        sa.Column("parent", sa.Text),
        sa.Column("title", sa.Text),
        sa.Column("sku", sa.Text),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("price", sa.Text),
        sa.Column("compare_at_price", sa.Text),
        sa.Column("sale_price", sa.Text),
        sa.Column("sale_starts", sa.DateTime),
        sa.Column("sale_ends", sa.DateTime),
        sa.Column("has_unread_sale", sa.Boolean, nullable=False),
        sa.Column("currency", sa.Text),
    )
