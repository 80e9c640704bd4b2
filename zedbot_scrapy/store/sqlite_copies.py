"""Consistent copies of an SQLite database, taken with its backup API while others write to it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.files import Replacement

_BUSY_SECONDS = 30


def copy_to_file(database: Path, target: Path) -> None:
    """Write the copy as one file, whole or not at all. It is as private as the database."""
    replacement = Replacement(target)
    try:
        replacement.draft.touch(mode=database.stat().st_mode & 0o777)
        with closing(_connect(database)) as source, closing(_connect(replacement.draft)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
        replacement.finish()
    except (sqlite3.Error, OSError) as error:
        raise ZedBotError(f"{database} cannot be copied to {target}: {error}.", code="cannot-copy") from None
    finally:
        replacement.discard()


def copy_back(copy: Path, database: Path) -> None:
    """Replace a database's content in one transaction, so that a process which has it open sees all of the copy."""
    try:
        database.parent.mkdir(parents=True, exist_ok=True)
        with closing(_connect(copy)) as source, closing(_connect(database)) as target:
            source.backup(target)
    except (sqlite3.Error, OSError) as error:
        raise ZedBotError(f"{database} cannot be restored: {error}.", code="cannot-restore") from None


def is_intact(database: Path) -> bool:
    try:
        with closing(_connect(database)) as connection:
            (finding,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError:
        return True  # It is locked or may not be opened, which says nothing against its content.
    except sqlite3.DatabaseError:
        return False
    return bool(finding == "ok")


def set_aside(database: Path, target: Path) -> None:
    """Move a damaged database out of the way, with its journal."""
    target.parent.mkdir(parents=True, exist_ok=True)
    for suffix in ("", "-wal", "-shm"):
        part = Path(f"{database}{suffix}")
        if part.exists():
            part.replace(f"{target}{suffix}")


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_BUSY_SECONDS)
