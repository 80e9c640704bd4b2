"""Alert rules, their events and how far each channel has been told."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    String,
    Table,
    Text,
)

from zedbot_scrapy.store.tables.base import SERIAL, metadata

alert_rules = Table(
    "alert_rules",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", String(16), nullable=False),
    *(Column(name, Text) for name in ("percent", "amount", "brand", "product")),
    Column("hours", Integer),
    Column("shop_id", Integer, ForeignKey("shops.id")),
    # What the rule has told already.
    Column("memory", JSON, nullable=False),
    sqlite_autoincrement=True,
)

alert_events = Table(
    "alert_events",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("at", DateTime, nullable=False),
    Column("kind", String(16), nullable=False),
    Column("text", Text, nullable=False),
    Column("url", Text),
    sqlite_autoincrement=True,
)

# How far each channel has been told. `key` is a hash of its address without the credentials.
alert_channels = Table(
    "alert_channels",
    metadata,
    Column("key", String(16), primary_key=True),
    Column("last_event_id", BigInteger, nullable=False),
)
