"""Jobs, uploads, and the problems of crawls that could not begin."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("lock", sa.Text),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("started_by", sa.Text, nullable=False),
        sa.Column("starter", sa.Text, nullable=False),
        sa.Column("process", sa.Text, nullable=False),
        sa.Column("log", sa.Text),
        sa.Column("progress", sa.Text),
        sa.Column("result", sa.JSON),
        sa.Column("problem", sa.JSON),
        sa.Column("stops", sa.Integer, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("beat_at", sa.DateTime, nullable=False),
        sa.Column("ended_at", sa.DateTime),
    )
    op.create_index("jobs_by_lock", "jobs", ["lock"], unique=True)
    op.create_index("jobs_by_subject", "jobs", ["kind", "subject", "id"])
    op.create_table(
        "uploads",
        sa.Column("key", sa.String(32), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("sent_at", sa.DateTime, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "crawl_problems",
        sa.Column("ticket", sa.String(32), primary_key=True),
        sa.Column("problem", sa.JSON, nullable=False),
    )
