"""The endpoints that records are delivered to, and the batches that wait for them."""

from sqlalchemy import (
    Column,
    DateTime,
    Index,
    Integer,
    String,
    Table,
    Text,
)

from zedbot_scrapy.store.tables.base import SERIAL, metadata

endpoints = Table(
    "endpoints",
    metadata,
    Column("dataset", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("batch_size", Integer, nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("dataset", Text, nullable=False),
    Column("key", String(36), nullable=False),
    Column("size", Integer, nullable=False),
    Column("queued_at", DateTime, nullable=False),
    Column("due_at", DateTime, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("fault", Text),
    Column("set_aside_at", DateTime),
    Column("body", Text, nullable=False),
    Index("outbox_by_dataset", "dataset", "id"),
)
