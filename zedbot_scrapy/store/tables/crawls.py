"""The shops, their runs and what each run fetched."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from zedbot_scrapy.store.tables.base import metadata

# `sqlite_autoincrement` keeps a forgotten shop's ids, which endpoints may hold, from being given out again.
shops = Table(
    "shops",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("lease_owner", Text),
    Column("lease_beats", BigInteger, nullable=False, default=0),
    Column("baseline_id", Integer),
    Column("dataset", Text),
    Column("products", Integer, nullable=False, default=0),
    Column("field_names", JSON),
    Column("lease_at", DateTime),
    Column("accepted_shortfalls", JSON),
    # Why the last attempt to crawl it did not get as far as a run.
    Column("fault", Text),
    Column("proofs", JSON),
    # What the user has set. With no days it is crawled on every one.
    Column("title", Text),
    Column("is_paused", Boolean, nullable=False, server_default=false()),
    Column("delay", Float),
    Column("days", Text),
    UniqueConstraint("name", "host", name="shops_name_host"),
    sqlite_autoincrement=True,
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
    Column("ticket", Text),
    Column("message", Text),
    Column("is_sound", Boolean),
    Column("started_at", DateTime, nullable=False),
    Column("ended_at", DateTime),
    Column("fetches", Integer, nullable=False, default=0),
    Column("records", Integer, nullable=False, default=0),
    Column("waiting", Integer, nullable=False, default=0),
    Column("verdict", String(16)),
    Column("findings", JSON),
    Column("accepted", JSON),
    Column("profile", JSON),
    Column("published", Integer, nullable=False, default=0),
    Column("learned", JSON),
    Column("appended", JSON),
    Column("account", JSON),
    Column("mode", String(8), default="whole"),
    Column("watch_list", BigInteger),
    Index("runs_by_shop", "shop_id", "id"),
    sqlite_autoincrement=True,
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
    Column("key", BigInteger),
    Column("depth", Integer),
    Column("role", String(8)),
    Column("product", String(16)),
    Column("listing", JSON(none_as_null=True)),
    Column("fetched_at", DateTime),
    Column("sightings", JSON(none_as_null=True)),
    Index("links_by_queue", "run_id", "queue", "number"),
)

# What a run found. Only the last run of a shop and its baseline keep theirs.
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
    Column("second_price", Text),
    # Set where the record does not come from its page.
    Column("source", String(8)),
    # The record before the project's own pipelines, where they changed it.
    Column("unprocessed", JSON(none_as_null=True)),
    Column("validators", JSON(none_as_null=True)),
)

# What a shop's links turned out to be on earlier nights.
pages = Table(
    "pages",
    metadata,
    Column("shop_id", Integer, ForeignKey("shops.id"), primary_key=True),
    Column("key", BigInteger, primary_key=True, autoincrement=False),
    Column("kind", String(8), nullable=False),
    Column("url", Text, nullable=False),
    Column("seen_at", DateTime, nullable=False),
    Column("data", JSON),
)
