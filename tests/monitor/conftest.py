from datetime import datetime, timedelta
from functools import partial

import pytest

from tests.nights import run_command


@pytest.fixture
def run(capfd):
    return partial(run_command, capfd)


@pytest.fixture
def let_days_pass(monkeypatch):
    """Return a function that puts ZedBot's clock forward."""

    class Clock(datetime):
        ahead = timedelta(0)

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + cls.ahead

    def advance(days):
        Clock.ahead += timedelta(days=days)

    monkeypatch.setattr("zedbot_scrapy.store.database.datetime", Clock)
    return advance
