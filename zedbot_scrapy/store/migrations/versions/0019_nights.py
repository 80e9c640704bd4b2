"""The schedule, the nights, the stored channels, and the locks of long work."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    _add_nights()
    op.drop_column("alert_channels", "sending_since")
    op.create_table(
        "channels",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.String(16), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("service", sa.Text, nullable=False),
        sa.Column("recipients", sa.JSON, nullable=False),
        sa.Column("encrypted_url", sa.Text, nullable=False),
        sa.Column("set_by", sa.Text, nullable=False),
        sa.Column("set_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "locks",
        sa.Column("name", sa.String(32), primary_key=True),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("beat_at", sa.DateTime, nullable=False),
    )


def _add_nights() -> None:
    op.create_table(
        "schedule",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("at", sa.String(5), nullable=False),
        sa.Column("zone", sa.Text, nullable=False),
        sa.Column("set_by", sa.Text, nullable=False),
        sa.Column("set_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "nights",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("due_at", sa.DateTime, unique=True),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("started_by", sa.Text, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("ended_at", sa.DateTime),
    )
    op.create_table(
        "night_steps",
        sa.Column("night_id", _SERIAL, sa.ForeignKey("nights.id"), primary_key=True),
        sa.Column("step", sa.String(16), primary_key=True),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("deaths", sa.Integer, nullable=False),
    )
    op.create_table(
        "night_shops",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("night_id", _SERIAL, sa.ForeignKey("nights.id"), nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("is_sound", sa.Boolean, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("log", sa.Text, nullable=False),
    )
    op.create_index("night_shops_by_night", "night_shops", ["night_id"])
    op.create_table(
        "night_lines",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("night_id", _SERIAL, sa.ForeignKey("nights.id"), nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_index("night_lines_by_night", "night_lines", ["night_id", "id"])
