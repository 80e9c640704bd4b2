"""The workspace: all that an operation may use besides its arguments."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from threading import Lock
from typing import Concatenate, ParamSpec, Self, TypeVar

from zedbot_scrapy.configuration import Configuration
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.guard import watch_connections
from zedbot_scrapy.store.database import Database, database_file

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Workspace:
    """A database, with the folders, settings and secrets that belong to it. Threads may share one.

    It reads no environment, and touches no file until its database is first used.
    """

    def __init__(self, configuration: Configuration) -> None:
        self.configuration = configuration
        self._database: Database | None = None
        self._lock = Lock()
        if configuration.guarded:
            watch_connections()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def database(self) -> Database:
        """The database, which the first use opens, and makes or upgrades if it must."""
        with self._lock:
            if self._database is None:
                self._database = Database(self.configuration.database)
            return self._database

    @property
    def database_file(self) -> Path | None:
        """Where the database is or would be made, if it is SQLite's."""
        return database_file(self.configuration.database)

    @property
    def has_database(self) -> bool:
        """Whether there is a database to look at. A screen that only shows things asks this, so as to make none."""
        return self.database_file is None or self.database_file.exists()

    def require_database(self) -> Database:
        """Return the database, but refuse to make one."""
        if self.database_file is not None and not self.has_database:
            raise ZedBotError(f"There is no database at {self.database_file.resolve()}.", code="no-database")
        return self.database

    def close(self) -> None:
        with self._lock:
            if self._database is not None:
                self._database.close()
                self._database = None


def configured(
    operation: Callable[Concatenate[Workspace, _Arguments], _Result],
) -> Callable[Concatenate[Workspace, _Arguments], _Result]:
    """Mark an operation that loads wrappers, fetches or sends, so that the code below it has its workspace's setup."""

    @wraps(operation)
    def call(workspace: Workspace, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        with workspace.configuration.activate():
            return operation(workspace, *args, **kwargs)

    return call
