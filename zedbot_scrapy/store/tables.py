"""The tables as they are today. Every change to them needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData()

shops = Table(
    "shops",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("lease_owner", Text),
    Column("lease_beats", BigInteger, nullable=False, default=0),
    UniqueConstraint("name", "host", name="shops_name_host"),
)

# Times are UTC.
runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("shop_id", Integer, ForeignKey("shops.id"), nullable=False),
    Column("fingerprint", String(64), nullable=False),
    Column("strategy", Text, nullable=False),
    Column("start_urls", JSON, nullable=False),
    Column("wrapper_origin", Text, nullable=False),
    Column("wrapper", JSON, nullable=False),
    Column("state", String(16), nullable=False),
    Column("message", Text),
    Column("started_at", DateTime, nullable=False),
    Column("ended_at", DateTime),
    Column("fetches", Integer, nullable=False, default=0),
    Column("records", Integer, nullable=False, default=0),
    Column("waiting", Integer, nullable=False, default=0),
    Column("learned", JSON),
    Column("appended", JSON),
    Index("runs_by_shop", "shop_id", "id"),
)

links = Table(
    "links",
    metadata,
    Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("url", Text, nullable=False),
    Column("queue", BigInteger, nullable=False),
    Column("group_key", BigInteger, nullable=False),
    Column("place", BigInteger, nullable=False),
    Column("via", BigInteger, nullable=False),
    Column("outcome", String(24)),
    Column("status", Integer),
    Column("detail", Text),
    Index("links_by_queue", "run_id", "queue", "number"),
)

records = Table(
    "records",
    metadata,
    Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("key", String(16), nullable=False),
    Column("page_url", Text, nullable=False),
    Column("fetch", Integer, nullable=False),
    Column("marks", JSON, nullable=False),
    Column("data", JSON, nullable=False),
)
