"""The work that only one process may do at a time. A row exists while its lock is held."""

from sqlalchemy import Column, DateTime, String, Table, Text

from zedbot_scrapy.store.tables.base import metadata

locks = Table(
    "locks",
    metadata,
    Column("name", String(32), primary_key=True),
    Column("holder", Text, nullable=False),
    Column("beat_at", DateTime, nullable=False),
)
