"""Pricing rules, suggestions, and the record of decided prices."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "pricing_rules",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("place", sa.Integer, nullable=False),
        sa.Column("shop_id", sa.Integer),
        sa.Column("definition", sa.JSON, nullable=False),
        sa.Column("made_by", sa.Text, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.Column("changed_by", sa.Text),
        sa.Column("changed_at", sa.DateTime),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "suggestions",
        sa.Column("my_product_id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("price", sa.Text),
        sa.Column("percent", sa.Float, nullable=False),
        sa.Column("size", sa.Float, nullable=False),
        sa.Column("rule_id", sa.Integer),
        sa.Column("is_race", sa.Boolean, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("document", sa.Text, nullable=False),
    )
    listed_by = ["size", "my_product_id", "percent", "rule_id", "is_race"]
    op.create_index("suggestions_by_size", "suggestions", listed_by)
    op.create_index("suggestions_by_status", "suggestions", ["status", *listed_by])
    op.create_table(
        "price_decisions",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("my_product_id", sa.Integer, sa.ForeignKey("my_products.id"), nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("price", sa.Text, nullable=False),
        sa.Column("old_price", sa.Text),
        sa.Column("currency", sa.Text),
        sa.Column("margin", sa.Text),
        sa.Column("suggested_price", sa.Text),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("overridden", sa.JSON, nullable=False),
        sa.Column("decided_by", sa.Text, nullable=False),
        sa.Column("decided_at", sa.DateTime, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("written_at", sa.DateTime),
        sa.Column("ended_by", sa.Text),
        sa.Column("ended_at", sa.DateTime),
    )
    op.create_index("price_decisions_by_product", "price_decisions", ["my_product_id", "id"])
    is_standing = sa.text("ended_at IS NULL")
    op.create_index(
        "price_decisions_standing",
        "price_decisions",
        ["my_product_id"],
        unique=True,
        sqlite_where=is_standing,
        postgresql_where=is_standing,
    )
