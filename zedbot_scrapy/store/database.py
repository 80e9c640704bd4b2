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

from sqlalchemy import URL, Connection, create_engine, event, func, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from zedbot_scrapy.configuration import DEFAULT_DATABASE, active_configuration
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.migrations.upgrade import bring_up_to_date, latest_revision, stored_revision
from zedbot_scrapy.store.sqlite_copies import copy_to_file
from zedbot_scrapy.store.tables.base import metadata

_BUSY_SECONDS = 30
_MIGRATION_LOCK = 0x7A6564
_SQLITE_OPTIONS = {"timeout": _BUSY_SECONDS}
# A server that vanishes without a word must become an error, not a wait without end.
_KEEPALIVE = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4}
_POSTGRESQL_OPTIONS = {
    **_KEEPALIVE,
    "connect_timeout": 10,
    "tcp_user_timeout": _BUSY_SECONDS * 1000,
    # Behind PgBouncer each transaction may get another session, so none may rely on a prepared statement.
    "prepare_threshold": None,
}
# Wait for a lock no longer than SQLite does, and let the server end a dead node's open transaction. Both hold for one
# transaction only, since a pooler hands the session on.
_BOUND_WAITS = text(
    f"SELECT set_config(name, '{_BUSY_SECONDS}s', true)"
    " FROM unnest(ARRAY['lock_timeout', 'idle_in_transaction_session_timeout']) AS name"
    " WHERE current_setting(name) = '0'"
)

Transaction = Connection
"""Code outside the store holds one only to hand it to the store's functions."""


class StoreError(ZedBotError):
    """The database cannot be used."""

    code = "database-failed"


def database_url(url: str | None = None) -> str:
    return url or active_configuration().database


def database_file(url: str | None = None) -> Path | None:
    """Where a SQLite database is, or would be made."""
    parsed = _parse(database_url(url))
    return Path(parsed.database or "") if parsed.get_backend_name() == "sqlite" else None


def own_folder(url: str | None = None) -> Path:
    """The folder of what ZedBot keeps outside its database: that of an SQLite file, or else `.zedbot`."""
    file = database_file(url)
    return Path(".zedbot") if file is None else file.parent


def secrets_folder(url: str | None = None) -> Path:
    """The folder of the tokens and keys that must not be in the database."""
    return own_folder(url) / "secrets"


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def shared_now(connection: Connection) -> datetime:
    """Ask a database server for the time, since the clocks of the machines that share it need not agree."""
    if connection.dialect.name == "sqlite":
        return now()
    moment: datetime = connection.execute(select(func.now())).scalar_one()
    return moment.astimezone(UTC).replace(tzinfo=None)


class Database:
    """Opening one makes or upgrades its tables."""

    def __init__(self, url: str | None = None) -> None:
        self.url = _parse(database_url(url))
        self.name = str(self.url.set(query={}))
        """The URL without its secrets."""
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        defaults = _SQLITE_OPTIONS if self.is_sqlite else _POSTGRESQL_OPTIONS
        try:
            if self.is_sqlite:
                Path(self.url.database or "").parent.mkdir(parents=True, exist_ok=True)
            self.engine = create_engine(
                self.url,
                json_serializer=partial(json.dumps, separators=(",", ":"), default=str),
                pool_pre_ping=not self.is_sqlite,
                connect_args={name: value for name, value in defaults.items() if name not in self.url.query},
            )
        except (ArgumentError, ValueError):
            raise _not_a_url() from None
        except ImportError:
            raise StoreError('The database driver is missing. For PostgreSQL: pip install ".[postgres]"') from None
        except OSError as error:
            raise StoreError(f"The database {self.name} cannot be made: {error.strerror}.") from None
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
            if not self.is_sqlite:
                connection.execute(_BOUND_WAITS)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._plain_errors(), self.engine.begin() as connection:
            if self.is_sqlite:  # A reader that turns writer fails at once, where a declared writer waits its turn.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(_BOUND_WAITS)
            yield connection

    def is_empty(self) -> bool:
        with self.read() as connection:
            return not any(connection.execute(table.select().limit(1)).first() for table in metadata.tables.values())

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise StoreError(f"The database {self.name} failed: {cause.rstrip('.')}.") from error

    def _migrate(self) -> None:
        with self.read() as connection:
            stored = stored_revision(connection)
        if stored is not None and stored > latest_revision():
            raise StoreError(f"The database {self.name} was written by a newer ZedBot. Upgrade ZedBot.")
        if stored != latest_revision():
            with self.write() as connection:
                if not self.is_sqlite:  # Several jobs may meet an empty database at once.
                    connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
                elif active_configuration().copy_before_upgrade:
                    self._keep_copy(stored_revision(connection))
                bring_up_to_date(connection)

    def _keep_copy(self, revision: str | None) -> None:
        """Leave a way back to the release that wrote the database. The caller's lock keeps all writers out."""
        if revision is None or revision == latest_revision():  # It is new, or another process has just upgraded it.
            return
        file = Path(self.url.database or "")
        try:
            copy_to_file(file, file.with_name(f"{file.name}.{revision}.bak"))
        except ZedBotError as error:
            way_out = "So it was not upgraded. Make room for the copy, or set ZEDBOT_COPY_BEFORE_UPGRADE=false."
            raise StoreError(f"{error.cause} {way_out}") from None


def _parse(text: str) -> URL:
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        raise _not_a_url() from None
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql")
    is_file = url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:")
    if is_file:
        return url.set(database=os.path.expanduser(url.database or ""))  # noqa: PTH111 - the rest stays as written
    if url.get_backend_name() != "postgresql":
        raise _not_a_url()
    return url


def _not_a_url() -> StoreError:
    return StoreError(
        f"ZEDBOT_DATABASE is not a database URL. Write it like {DEFAULT_DATABASE} or postgresql://HOST/NAME."
    )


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
