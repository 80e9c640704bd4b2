"""Open the database, and run transactions whose failures read as plain messages."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.migrations.upgrade import latest_revision, stored_revision, upgrade

DEFAULT_URL = "sqlite:///.zedbot/zedbot.db"
_BUSY_SECONDS = 30
_MIGRATION_LOCK = 0x7A6564


class StoreError(ZedBotError):
    """The database cannot be used."""


def database_url(url: str | None = None) -> str:
    return url or os.environ.get("ZEDBOT_DATABASE") or DEFAULT_URL


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Database:
    """Opening one makes or upgrades its tables."""

    def __init__(self, url: str | None = None) -> None:
        try:
            self.url = make_url(database_url(url))
            self.is_sqlite = self.url.get_backend_name() == "sqlite"
            if self.is_sqlite:
                Path(self.url.database or "").parent.mkdir(parents=True, exist_ok=True)
            self.engine = create_engine(
                self.url,
                json_serializer=partial(json.dumps, separators=(",", ":"), default=str),
                pool_pre_ping=not self.is_sqlite,
                connect_args={"timeout": _BUSY_SECONDS} if self.is_sqlite else {},
            )
        except (ArgumentError, ValueError):
            raise StoreError(f"ZEDBOT_DATABASE is not a database URL. Write it like {DEFAULT_URL}.") from None
        except ImportError:
            raise StoreError('The database driver is missing. For PostgreSQL: pip install ".[postgres]"') from None
        except OSError as error:
            raise StoreError(f"The database {self.url} cannot be made: {error.strerror}.") from None
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
        try:
            self._migrate()
        except StoreError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._plain_errors(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._plain_errors(), self.engine.begin() as connection:
            if self.is_sqlite:  # A reader that turns writer fails at once, where a declared writer waits its turn.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise StoreError(f"The database {self.url} failed: {cause}.") from error

    def _migrate(self) -> None:
        with self.read() as connection:
            stored = stored_revision(connection)
        if stored is not None and stored > latest_revision():
            raise StoreError(f"The database {self.url} was written by a newer ZedBot. Upgrade ZedBot.")
        if stored != latest_revision():
            with self.write() as connection:
                if self.url.get_backend_name() == "postgresql":  # Several jobs may meet an empty database at once.
                    connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
                upgrade(connection)


def _prepare_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # Switching a new file to WAL ignores the busy timeout.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
    connection.execute("PRAGMA synchronous=NORMAL")
