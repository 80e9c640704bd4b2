"""The channels that admins have set."""

from sqlalchemy import JSON, Column, DateTime, Integer, String, Table, Text

from zedbot_scrapy.store.tables.base import metadata

channels = Table(
    "channels",
    metadata,
    Column("id", Integer, primary_key=True),
    # It finds the channel's place among the events, and outlasts a change of its address.
    Column("key", String(16), nullable=False),
    Column("name", Text, nullable=False),
    Column("service", Text, nullable=False),
    Column("recipients", JSON, nullable=False),
    Column("encrypted_url", Text, nullable=False),
    Column("set_by", Text, nullable=False),
    Column("set_at", DateTime, nullable=False),
    sqlite_autoincrement=True,
)
