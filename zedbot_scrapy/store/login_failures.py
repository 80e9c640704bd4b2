"""Failed logins, counted in the database so that all servers on it slow a guesser alike."""

from collections.abc import Callable, Collection, Mapping
from datetime import timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.dialects import postgresql, sqlite

from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.tables.users import login_failures

_key = login_failures.c.key
_failures = login_failures.c.failures


def count_attempt(database: Database, pauses: Mapping[str, Callable[[int], timedelta]]) -> timedelta | None:
    """Count an attempt as failed under each key, or return how long it has to wait.

    `pauses` gives, for each key, the pause that follows a number of failures. The attempt is counted before its
    password is checked, so that many at once gain nothing.
    """
    at = now()
    dialect = sqlite if database.is_sqlite else postgresql
    rows = [{"key": key, "failures": 0, "last_at": at} for key in sorted(pauses)]
    with database.write() as connection:
        connection.execute(dialect.insert(login_failures).values(rows).on_conflict_do_nothing())
        counted = connection.execute(select(login_failures).where(_key.in_(pauses)).order_by(_key).with_for_update())
        for row in counted.all():
            pause = pauses[row.key](row.failures)
            wait: timedelta = row.last_at + pause - at
            if pause and wait > timedelta():
                connection.rollback()
                return wait
        connection.execute(update(login_failures).where(_key.in_(pauses)).values(failures=_failures + 1, last_at=at))
    return None


def forget_failures(database: Database, keys: Collection[str]) -> None:
    with database.write() as connection:
        connection.execute(delete(login_failures).where(_key.in_(keys)))


def take_back_attempt(database: Database, key: str) -> None:
    with database.write() as connection:
        connection.execute(update(login_failures).where(_key == key, _failures > 0).values(failures=_failures - 1))


def forget_old_failures(database: Database, age: timedelta) -> None:
    with database.write() as connection:
        connection.execute(delete(login_failures).where(login_failures.c.last_at < now() - age))
