"""Alert rules, their events and how far each channel has been told."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Integer,
    String,
    Table,
    Text,
    false,
)

from zedbot_scrapy.store.tables.base import SERIAL, metadata

alert_rules = Table(
    "alert_rules",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", String(16), nullable=False),
    Column("percent", Text),
    Column("amount", Text),
    Column("product", Text),
    Column("catalogue_filter", JSON(none_as_null=True)),
    Column("with_sold_out", Boolean, nullable=False, server_default=false()),
    Column("made_by", Text),
    Column("made_at", DateTime),
    Column("recipients", JSON(none_as_null=True)),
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
    Column("subject", Text),
    Column("weight", Float),
    # An event has a row for the channels, and one for each of the rules' own recipients, who delete theirs once told.
    Column("recipient", Text),
    # Its number among the events of its time, which all of its rows share.
    Column("number", Integer),
    sqlite_autoincrement=True,
)

# How far each channel has been told. `key` is a hash of its address without the credentials.
alert_channels = Table(
    "alert_channels",
    metadata,
    Column("key", String(16), primary_key=True),
    Column("last_event_id", BigInteger, nullable=False),
)
