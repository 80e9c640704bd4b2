"""The monitor's few stored settings, and the transaction in which its data changes."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from sqlalchemy import Connection, select
from sqlalchemy.dialects import postgresql, sqlite

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.tables.pricing import monitor_settings

Name = Literal[
    "gaps revision",
    "allowed hosts",
    "revision",
    "source",
    "own sites",
    "remembered sources",
    "products by brand",
    "labels",
    "market",
    "doubted",
    "only currency",
    "updated",
    "checked",
    "pricing rules",
    "suggested",
    "decided prices",
]


def get_setting(database: Database, name: Name) -> Any:
    with database.read() as connection:
        return connection.scalar(select(monitor_settings.c.value).where(monitor_settings.c.name == name))


def set_setting(connection: Connection, name: Name, value: Any) -> None:
    """Another transaction that sets it waits for the end of this one."""
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    row = dialect.insert(monitor_settings).values(name=name, value=value)
    connection.execute(row.on_conflict_do_update(index_elements=["name"], set_={"value": row.excluded.value}))


@contextmanager
def changing(database: Database) -> Iterator[Connection]:
    """One writer at a time, who also marks what is derived as out of date."""
    with database.write() as connection:
        set_setting(connection, "revision", uuid.uuid4().hex)
        yield connection
