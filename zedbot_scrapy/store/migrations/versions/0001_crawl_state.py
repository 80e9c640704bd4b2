"""Shops, runs, links, records, the catalogue with its changes, and the outbox."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "shops",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("lease_owner", sa.Text),
        sa.Column("lease_beats", sa.BigInteger, nullable=False),
        sa.Column("baseline_id", sa.Integer),
        sa.Column("dataset", sa.Text),
        sa.Column("products", sa.Integer, nullable=False),
        sa.Column("field_names", sa.JSON),
        sa.UniqueConstraint("name", "host", name="shops_name_host"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("shop_id", sa.Integer, sa.ForeignKey("shops.id"), nullable=False),
        sa.Column("fingerprint", sa.String(64), nullable=False),
        sa.Column("strategy", sa.Text, nullable=False),
        sa.Column("start_urls", sa.JSON, nullable=False),
        sa.Column("wrapper_origin", sa.Text, nullable=False),
        sa.Column("wrapper", sa.JSON, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("ticket", sa.Text),
        sa.Column("message", sa.Text),
        sa.Column("is_sound", sa.Boolean),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("fetches", sa.Integer, nullable=False),
        sa.Column("records", sa.Integer, nullable=False),
        sa.Column("waiting", sa.Integer, nullable=False),
        sa.Column("verdict", sa.String(16)),
        sa.Column("findings", sa.JSON),
        sa.Column("accepted", sa.JSON),
        sa.Column("profile", sa.JSON),
        sa.Column("published", sa.Integer, nullable=False),
        sa.Column("learned", sa.JSON),
        sa.Column("appended", sa.JSON),
        sqlite_autoincrement=True,
    )
    op.create_index("runs_by_shop", "runs", ["shop_id", "id"])
    op.create_table(
        "links",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("queue", sa.BigInteger, nullable=False),
        sa.Column("group_key", sa.BigInteger, nullable=False),
        sa.Column("place", sa.BigInteger, nullable=False),
        sa.Column("via", sa.BigInteger, nullable=False),
        sa.Column("outcome", sa.String(24)),
        sa.Column("status", sa.Integer),
        sa.Column("detail", sa.Text),
    )
    op.create_index("links_by_queue", "links", ["run_id", "queue", "number"])
    op.create_table(
        "records",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("key", sa.String(16), nullable=False),
        sa.Column("page_url", sa.Text, nullable=False),
        sa.Column("fetch", sa.Integer, nullable=False),
        sa.Column("marks", sa.JSON, nullable=False),
        sa.Column("data", sa.JSON, nullable=False),
    )
    op.create_table(
        "products",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("shop_id", sa.Integer, sa.ForeignKey("shops.id"), nullable=False),
        sa.Column("key", sa.String(16), nullable=False),
        sa.Column("first_seen", sa.DateTime, nullable=False),
        sa.Column("last_seen", sa.DateTime, nullable=False),
        sa.Column("gone_at", sa.DateTime),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("page_url", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("codes", sa.Text),
        sa.Column("gtin", sa.String(14)),
        sa.Column("brand_mpn", sa.Text),
        sa.Column("price", sa.Text),
        sa.Column("currency", sa.Text),
        sa.Column("availability", sa.Text),
        sa.Column("words", sa.Text, nullable=False),
        sa.Column("offer", sa.JSON, nullable=False),
        sa.Column("data", sa.JSON, nullable=False),
        sa.UniqueConstraint("shop_id", "key", name="products_shop_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("products_by_shop", "products", ["shop_id", "id"])
    op.create_table(
        "changes",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("shop_id", sa.Integer, sa.ForeignKey("shops.id"), nullable=False),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("product_id", sa.BigInteger, sa.ForeignKey("products.id"), nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("kind", sa.String(8), nullable=False),
        sa.Column("before", sa.JSON, nullable=False),
        sa.Column("after", sa.JSON, nullable=False),
    )
    op.create_index("changes_by_shop", "changes", ["shop_id", "id"])
    op.create_index("changes_by_run", "changes", ["run_id", "kind", "id"])
    op.create_index("changes_by_product", "changes", ["product_id"])
    op.create_table(
        "endpoints",
        sa.Column("dataset", sa.Text, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("batch_size", sa.Integer, nullable=False),
    )
    op.create_table(
        "outbox",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("dataset", sa.Text, nullable=False),
        sa.Column("key", sa.String(36), nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("queued_at", sa.DateTime, nullable=False),
        sa.Column("due_at", sa.DateTime, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("fault", sa.Text),
        sa.Column("set_aside_at", sa.DateTime),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_index("outbox_by_dataset", "outbox", ["dataset", "id"])
