"""The server's users, what they prove themselves with, the logins that have failed, and what users did."""

from sqlalchemy import Column, DateTime, ForeignKey, Integer, String, Table, Text

from zedbot_scrapy.store.tables.base import SERIAL, metadata

users = Table(
    "users",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False, unique=True),
    Column("role", String(16), nullable=False),
    Column("password_hash", Text, nullable=False),
    Column("created_at", DateTime, nullable=False),
)

credentials = Table(
    "credentials",
    metadata,
    Column("id", SERIAL, primary_key=True),
    # The key of the first admin's link belongs to nobody.
    Column("user_id", SERIAL, ForeignKey("users.id")),
    Column("kind", String(16), nullable=False),
    Column("digest", String(64), nullable=False, unique=True),
    Column("label", Text, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("used_at", DateTime),
    Column("expires_at", DateTime),
)

login_failures = Table(
    "login_failures",
    metadata,
    Column("key", String(64), primary_key=True),
    Column("failures", Integer, nullable=False),
    Column("last_at", DateTime, nullable=False),
)

actions = Table(
    "actions",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("at", DateTime, nullable=False),
    Column("done_by", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("subject", Text, nullable=False),
)
