import gc
import logging
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.crawler import Crawler
from tests.postgres import Postgres
from tests.warm import warm_python
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """What is loaded by now lives to the end, so the collector need not go through it again and again."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(scope="session", autouse=True)
def quick_starts():
    with warm_python() as program, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "executable", program)
        yield


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder with its own database, and crawls loopback without delay."""
    for name in [name for name in os.environ if name.startswith("ZEDBOT_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ZEDBOT_DATABASE", f"sqlite:///{tmp_path / 'state.db'}")
    monkeypatch.setenv("ZEDBOT_DELAY", "0")
    # An earlier test's alert has cut this log off, and pytest would then listen to it directly.
    monkeypatch.setattr(logging.getLogger("apprise"), "propagate", True)


@pytest.fixture
def workspace(own_folder):
    """The workspace that the test's commands use too."""
    with Workspace(read_configuration()) as workspace:
        yield workspace


@pytest.fixture(scope="session")
def night():
    """Call it with a shop to crawl that for one night."""
    with Crawler() as crawler:
        yield crawler


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path, monkeypatch):
    """An empty database, which commands that the test starts use too. The test runs on SQLite and on PostgreSQL."""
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
