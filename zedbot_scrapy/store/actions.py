"""What the server's users have done. An action keeps its user's name, also when the user is removed."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select

from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.users import actions


@dataclass(frozen=True, slots=True)
class Action:
    id: int
    at: datetime
    by: str
    name: str
    """What was done, such as `set_terms`."""
    subject: str
    """What it was done to, such as `/api/v1/terms/3`."""


def add_action(database: Database, by: str, name: str, subject: str, *, kept: timedelta) -> None:
    """Add an action, and delete those older than `kept`. Ids follow the times, so only the old rows are read."""
    at = now()
    recent = select(actions.c.id).where(actions.c.at >= at - kept).order_by(actions.c.id)
    first_kept = recent.limit(1).correlate(None).scalar_subquery()
    with database.write() as connection:
        connection.execute(insert(actions).values(at=at, done_by=by, name=name, subject=storable(subject)))
        connection.execute(delete(actions).where(actions.c.id < first_kept))


def read_actions(database: Database, limit: int, before: int | None = None) -> list[Action]:
    query = select(actions).order_by(actions.c.id.desc()).limit(limit)
    if before is not None:
        query = query.where(actions.c.id < before)
    with database.read() as connection:
        return [Action(row.id, row.at, row.done_by, row.name, row.subject) for row in connection.execute(query)]
