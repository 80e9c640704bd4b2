"""Dump ZedBot's tables with PostgreSQL's own programs, and bring them back. Other tables are left alone."""

import os
import shutil
import subprocess
from pathlib import Path

from sqlalchemy import URL

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.tables.base import metadata


def dump(url: URL, target: Path) -> None:
    """`pg_dump` reads one snapshot, so the dump is consistent while crawls write."""
    tables = [f"--table={name}" for name in _table_names()]
    _run("pg_dump", ["--format=custom", "--strict-names", *tables, f"--file={target}"], url)


def load_dump(source: Path, url: URL) -> None:
    """Replace the tables in one transaction, so that a failure leaves them as they were."""
    script = source.with_suffix(".sql")
    _run("pg_restore", ["--no-owner", "--no-privileges", f"--file={script}", str(source)])
    # `pg_restore --clean` would keep the tables that are newer than the dump, and the migrations would trip over them.
    names = ", ".join(f'"{name}"' for name in _table_names())
    steps = [f"--command=DROP TABLE IF EXISTS {names}", f"--file={script}"]
    _run("psql", ["--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1", *steps], url)


def _table_names() -> list[str]:
    return [*metadata.tables, "alembic_version"]


def _run(program: str, arguments: list[str], url: URL | None = None) -> None:
    path = shutil.which(program)
    if path is None:
        cause = f"Backups of PostgreSQL need {program}, which is not on the PATH. On Debian, install postgresql-client."
        raise ZedBotError(cause, code="no-program")
    environment = dict(os.environ)
    if url is not None:
        arguments = [*arguments, "--no-password", f"--dbname={_without_password(url)}"]
        password = url.password or url.query.get("password")
        if isinstance(password, str):
            environment["PGPASSWORD"] = password  # Every user of the machine can read a process's arguments.
    result = subprocess.run([path, *arguments], env=environment, capture_output=True, text=True, errors="replace")
    if result.returncode:
        faults = [line for line in result.stderr.splitlines() if "NOTICE:" not in line]
        cause = " ".join(faults[:2]).removeprefix(f"{program}: ").rstrip(".")
        raise ZedBotError(f"{program} failed: {cause}.", code="program-failed")


def _without_password(url: URL) -> str:
    bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database, url.query)
    return bare.difference_update_query(["password"]).render_as_string()
