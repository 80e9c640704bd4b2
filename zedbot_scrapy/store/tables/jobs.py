"""Long work, the files that wait for it, and why a crawl's process could not begin its run."""

from sqlalchemy import JSON, Column, DateTime, Index, Integer, LargeBinary, String, Table, Text

from zedbot_scrapy.store.tables.base import SERIAL, metadata

jobs = Table(
    "jobs",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("kind", String(32), nullable=False),
    Column("subject", Text, nullable=False),
    # Set only while the job runs, so that the database itself refuses a second one for the same subject.
    Column("lock", Text),
    Column("state", String(16), nullable=False),
    Column("started_by", Text, nullable=False),
    Column("starter", Text, nullable=False),
    Column("process", Text, nullable=False),
    Column("log", Text),
    Column("progress", Text),
    Column("result", JSON(none_as_null=True)),
    Column("problem", JSON(none_as_null=True)),
    Column("stops", Integer, nullable=False),
    Column("started_at", DateTime, nullable=False),
    Column("beat_at", DateTime, nullable=False),
    Column("ended_at", DateTime),
    Index("jobs_by_lock", "lock", unique=True),
    Index("jobs_by_subject", "kind", "subject", "id"),
)

uploads = Table(
    "uploads",
    metadata,
    Column("key", String(32), primary_key=True),
    Column("name", Text, nullable=False),
    Column("sent_at", DateTime, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

crawl_problems = Table(
    "crawl_problems",
    metadata,
    Column("ticket", String(32), primary_key=True),
    Column("problem", JSON, nullable=False),
)
