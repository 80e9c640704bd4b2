import pytest
from argon2 import PasswordHasher, profiles

from tests.serving import Team
from zedbot_scrapy.operations.accounts import hashing


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(hashing, "hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture
def team(workspace):
    """A team's server. A test that names `database_url` before it runs on both databases."""
    with Team(workspace) as team:
        yield team


@pytest.fixture
def viewer(team):
    return team.client("viewer")


@pytest.fixture
def editor(team):
    return team.client("editor")


@pytest.fixture
def admin(team):
    return team.client("admin")
