"""Watch a run from outside its process."""

from dataclasses import dataclass

from sqlalchemy import select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.runs import RunState
from zedbot_scrapy.store.tables.crawls import runs, shops


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a run has come."""

    name: str
    host: str
    state: str
    verdict: str | None
    message: str | None
    is_sound: bool | None
    fingerprint: str
    fetches: int
    records: int
    waiting: int
    lease_beats: int
    """It grows for as long as some process is crawling the shop."""

    @property
    def has_ended(self) -> bool:
        return self.state != RunState.RUNNING


def progress_of(database: Database, ticket: str) -> Progress | None:
    """The run that a job with this ticket has opened, if one has."""
    columns = [runs.c[name] if name in runs.c else shops.c[name] for name in Progress.__slots__]
    query = select(*columns).join_from(runs, shops, runs.c.shop_id == shops.c.id)
    query = query.where(runs.c.ticket == ticket).order_by(runs.c.id.desc())
    with database.read() as connection:
        row = connection.execute(query).first()
    return Progress(**row._asdict()) if row else None
