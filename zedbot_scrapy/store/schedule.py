"""The one schedule of the night."""

from dataclasses import dataclass
from datetime import datetime, time

from sqlalchemy import delete, select
from sqlalchemy.dialects import postgresql, sqlite

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.nights import schedule

_ONLY_ID = 1


@dataclass(frozen=True, slots=True)
class StoredSchedule:
    at: time
    zone: str
    set_by: str
    set_at: datetime


def read_schedule(database: Database) -> StoredSchedule | None:
    with database.read() as connection:
        row = connection.execute(select(schedule)).first()
    if row is None:
        return None
    return StoredSchedule(time.fromisoformat(row.at), row.zone, row.set_by, row.set_at)


def write_schedule(database: Database, new: StoredSchedule) -> None:
    values = {"at": f"{new.at:%H:%M}", "zone": new.zone, "set_by": storable(new.set_by), "set_at": new.set_at}
    dialect = sqlite if database.is_sqlite else postgresql
    row = dialect.insert(schedule).values(id=_ONLY_ID, **values)
    with database.write() as connection:
        connection.execute(row.on_conflict_do_update(index_elements=["id"], set_=values))


def delete_schedule(database: Database) -> None:
    with database.write() as connection:
        connection.execute(delete(schedule))
