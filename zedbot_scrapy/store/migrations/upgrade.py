"""Bring a database up to today's tables."""

from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Column, Connection, MetaData, PrimaryKeyConstraint, String, Table, inspect, select

from zedbot_scrapy.store.tables import metadata

_SCRIPTS = files(__package__)
_VERSION = Table(
    "alembic_version",
    MetaData(),
    Column("version_num", String(32), nullable=False),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)
"""The table in which Alembic keeps the last migration, as Alembic makes it."""


def _versions() -> list[str]:
    return sorted(file.name for file in (_SCRIPTS / "versions").iterdir() if file.name.endswith(".py"))


def latest_revision() -> str:
    return _versions()[-1].partition("_")[0]


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(_VERSION.name):
        return None
    revision: str | None = connection.scalar(select(_VERSION.c.version_num))
    return revision


def bring_up_to_date(connection: Connection) -> None:
    """A new database gets today's tables at once, which spares its first command a second of migrations."""
    if stored_revision(connection) is not None:
        upgrade(connection)
        return
    metadata.create_all(connection, checkfirst=False)
    _VERSION.create(connection, checkfirst=True)
    connection.execute(_VERSION.insert().values(version_num=latest_revision()))


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command  # Slow to import, and needed once a release.
    from alembic.config import Config

    # Alembic reads a real folder, and under Scrapyd the package is a zip file.
    with TemporaryDirectory() as folder:
        Path(folder, "versions").mkdir()
        Path(folder, "env.py").write_bytes((_SCRIPTS / "env.py").read_bytes())
        for name in _versions():
            Path(folder, "versions", name).write_bytes((_SCRIPTS / "versions" / name).read_bytes())
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", folder)
        command.upgrade(config, revision)
