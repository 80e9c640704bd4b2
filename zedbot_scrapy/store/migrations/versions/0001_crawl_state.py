"""Shops, runs, links and records."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "shops",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("lease_owner", sa.Text),
        sa.Column("lease_beats", sa.BigInteger, nullable=False),
        sa.UniqueConstraint("name", "host", name="shops_name_host"),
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
        sa.Column("message", sa.Text),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("fetches", sa.Integer, nullable=False),
        sa.Column("records", sa.Integer, nullable=False),
        sa.Column("waiting", sa.Integer, nullable=False),
        sa.Column("learned", sa.JSON),
        sa.Column("appended", sa.JSON),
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
