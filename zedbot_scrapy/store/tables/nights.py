"""The schedule, and each night with its steps, its shops and its log."""

from sqlalchemy import Boolean, Column, Date, DateTime, ForeignKey, Index, Integer, String, Table, Text

from zedbot_scrapy.store.tables.base import SERIAL, metadata

# It has one row or none.
schedule = Table(
    "schedule",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("at", String(5), nullable=False),
    Column("zone", Text, nullable=False),
    Column("set_by", Text, nullable=False),
    Column("set_at", DateTime, nullable=False),
)

nights = Table(
    "nights",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("day", Date, nullable=False),
    # The database itself refuses a second night for one moment of the schedule.
    Column("due_at", DateTime, unique=True),
    Column("state", String(16), nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("started_by", Text, nullable=False),
    Column("started_at", DateTime, nullable=False),
    Column("ended_at", DateTime),
)

night_steps = Table(
    "night_steps",
    metadata,
    Column("night_id", SERIAL, ForeignKey("nights.id"), primary_key=True),
    Column("step", String(16), primary_key=True),
    Column("state", String(16), nullable=False),
    Column("message", Text, nullable=False),
    Column("deaths", Integer, nullable=False),
)

night_shops = Table(
    "night_shops",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("night_id", SERIAL, ForeignKey("nights.id"), nullable=False),
    Column("label", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("is_sound", Boolean, nullable=False),
    Column("message", Text, nullable=False),
    Column("log", Text, nullable=False),
    Index("night_shops_by_night", "night_id"),
)

night_lines = Table(
    "night_lines",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("night_id", SERIAL, ForeignKey("nights.id"), nullable=False),
    Column("at", DateTime, nullable=False),
    Column("text", Text, nullable=False),
    Index("night_lines_by_night", "night_id", "id"),
)
