"""The rows of nights: how far each has come, how its shops' crawls ended, and its log."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.nights import night_lines, night_shops, night_steps, nights
from zedbot_scrapy.values.nights import Night, NightShop, NightState, NightStep, Step, StepState

_IS_UNFINISHED = nights.c.ended_at.is_(None)


class NightTakenOver(ZedBotError):
    """Another process has taken this one for dead, and has resumed its night or begun the next."""

    code = "night-taken-over"


@dataclass(frozen=True, slots=True)
class LogLine:
    at: datetime
    text: str


def add_night(database: Database, day: date, due_at: datetime | None, started_by: str) -> Night:
    """Begin a night, and give up any that is unfinished."""
    at = now()
    new = insert(nights).values(
        day=day, due_at=due_at, state=NightState.RUNNING, attempt=1, started_by=storable(started_by), started_at=at
    )
    with database.write() as connection:
        connection.execute(update(nights).where(_IS_UNFINISHED).values(state=NightState.ABANDONED, ended_at=at))
        row = connection.execute(new.returning(nights)).one()
        steps = [asdict(NightStep(step, StepState.WAITING)) for step in Step]
        connection.execute(insert(night_steps).values(night_id=row.id), steps)
        return _nights(connection, [row])[0]


def resume_night(database: Database, night: Night) -> Night:
    """Begin the next attempt. A step that is found running is the one in which the last attempt died."""
    resumed = update(nights).filter_by(id=night.id).values(state=NightState.RUNNING, attempt=night.attempt + 1)
    broken_off = update(night_steps).filter_by(night_id=night.id, state=StepState.RUNNING)
    with _as_owner(database, night) as connection:
        row = connection.execute(resumed.returning(nights)).one()
        connection.execute(broken_off.values(state=StepState.WAITING, deaths=night_steps.c.deaths + 1))
        return _nights(connection, [row])[0]


def set_step(database: Database, night: Night, step: Step, state: StepState, message: str = "") -> None:
    its_row = update(night_steps).filter_by(night_id=night.id, step=step)
    with _as_owner(database, night) as connection:
        connection.execute(its_row.values(state=state, message=storable(message)))


def end_night(database: Database, night: Night) -> None:
    with _as_owner(database, night) as connection:
        connection.execute(update(nights).filter_by(id=night.id).values(state=NightState.DONE, ended_at=now()))


def leave_night(database: Database, night: Night, state: NightState) -> None:
    """Say why a running night is left unfinished. The first reason that is given holds."""
    running = update(nights).filter_by(id=night.id, attempt=night.attempt, state=NightState.RUNNING)
    with database.write() as connection:
        connection.execute(running.values(state=state))


def put_shop(
    database: Database, night: Night, *, label: str, host: str, is_sound: bool, message: str, log: str
) -> None:
    """Store how a shop's crawl has ended, in the place of what an earlier attempt stored."""
    its_own = {"night_id": night.id, "label": storable(label), "host": storable(host)}
    ending = {"is_sound": is_sound, "message": storable(message), "log": storable(log)}
    with database.write() as connection:
        if not connection.execute(update(night_shops).filter_by(**its_own).values(ending)).rowcount:
            connection.execute(insert(night_shops).values(its_own | ending))


def add_line(database: Database, night: Night, text: str) -> None:
    with database.write() as connection:
        connection.execute(insert(night_lines).values(night_id=night.id, at=now(), text=storable(text)))


def read_nights(database: Database, *, before: int | None = None, limit: int) -> list[Night]:
    """Return the nights whose ids are below `before`, newest first."""
    query = select(nights).order_by(nights.c.id.desc()).limit(limit)
    if before is not None:
        query = query.where(nights.c.id < before)
    with database.read() as connection:
        return _nights(connection, connection.execute(query).all())


def read_night(database: Database, night_id: int) -> Night | None:
    with database.read() as connection:
        found = _nights(connection, connection.execute(select(nights).filter_by(id=night_id)).all())
    return found[0] if found else None


def has_night_for(database: Database, due_at: datetime) -> bool:
    with database.read() as connection:
        return connection.scalar(select(nights.c.id).filter_by(due_at=due_at)) is not None


def read_lines(database: Database, night_id: int) -> list[LogLine]:
    query = select(night_lines).filter_by(night_id=night_id).order_by(night_lines.c.id)
    with database.read() as connection:
        return [LogLine(row.at, row.text) for row in connection.execute(query)]


def read_shop_log(database: Database, night_id: int, crawl_id: int) -> str | None:
    with database.read() as connection:
        log: str | None = connection.scalar(select(night_shops.c.log).filter_by(night_id=night_id, id=crawl_id))
    return log


def delete_nights(database: Database, ended_before: datetime) -> None:
    """The newest stays, so that SQLite gives no id twice."""
    newest = select(func.max(nights.c.id)).correlate(None).scalar_subquery()
    is_old = (nights.c.ended_at < ended_before) & (nights.c.id < newest)
    with database.write() as connection:
        for table in (night_lines, night_shops, night_steps):
            connection.execute(delete(table).where(table.c.night_id.in_(select(nights.c.id).where(is_old))))
        connection.execute(delete(nights).where(is_old))


@contextmanager
def _as_owner(database: Database, night: Night) -> Iterator[Connection]:
    """Write only if no later attempt has begun. On PostgreSQL the update also locks the night's row."""
    unchanged = update(nights).filter_by(id=night.id, attempt=night.attempt).where(_IS_UNFINISHED)
    with database.write() as connection:
        if not connection.execute(unchanged.values(attempt=night.attempt)).rowcount:
            raise NightTakenOver("Another process has taken this night over, because this one stood still too long.")
        yield connection


def _nights(connection: Connection, rows: Sequence[Row[Any]]) -> list[Night]:
    ids = [row.id for row in rows]
    steps = {}
    for row in connection.execute(select(night_steps).where(night_steps.c.night_id.in_(ids))):
        step = Step(row.step)
        steps[row.night_id, step] = NightStep(step, StepState(row.state), row.message, row.deaths)
    shops = defaultdict(list)
    without_logs = select(*(column for column in night_shops.c if column is not night_shops.c.log))
    for row in connection.execute(without_logs.where(night_shops.c.night_id.in_(ids)).order_by(night_shops.c.label)):
        shops[row.night_id].append(NightShop(row.id, row.label, row.host, row.is_sound, row.message))
    return [
        Night(
            id=row.id,
            day=row.day,
            due_at=row.due_at,
            state=NightState(row.state),
            attempt=row.attempt,
            started_by=row.started_by,
            started_at=row.started_at,
            ended_at=row.ended_at,
            steps=tuple(steps[row.id, step] for step in Step if (row.id, step) in steps),
            shops=tuple(shops[row.id]),
        )
        for row in rows
    ]
