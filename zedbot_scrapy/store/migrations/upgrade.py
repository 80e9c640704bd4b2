"""Bring a database up to today's tables."""

from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, inspect, text

_SCRIPTS = files(__package__)


def _versions() -> list[str]:
    return sorted(file.name for file in (_SCRIPTS / "versions").iterdir() if file.name.endswith(".py"))


def latest_revision() -> str:
    return _versions()[-1].partition("_")[0]


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command  # Slow to import, and needed once a database.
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
