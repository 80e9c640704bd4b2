"""Every store test runs twice: on SQLite, and on a real PostgreSQL."""

import pytest

from tests.postgres import Postgres
from zedbot_scrapy.store.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path, monkeypatch):
    """An empty database, which commands that the test starts use too."""
    if request.param == "sqlite":
        url = f"sqlite:///{tmp_path / 'state.db'}"
    else:
        url = request.getfixturevalue("postgres").new_database()
    monkeypatch.setenv("ZEDBOT_DATABASE", url)
    return url


@pytest.fixture
def database(database_url):
    with Database(database_url) as database:
        yield database


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server
