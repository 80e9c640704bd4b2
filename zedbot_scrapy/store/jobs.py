"""The rows of jobs. Each change is one statement that names the state it expects, so processes need no other lock."""

from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Row, Update, delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from zedbot_scrapy.errors import Problem
from zedbot_scrapy.store.database import Database, StoreError, shared_now
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.jobs import jobs


class JobState(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    STOPPED = "stopped"
    LOST = "lost"
    """Its process died."""


@dataclass(frozen=True, slots=True)
class StoredJob:
    id: int
    kind: str
    subject: str
    state: JobState
    started_by: str
    starter: str
    """The host and the id of the process that started it."""
    process: str
    """The host and the id of the process that does the work."""
    log: str | None
    progress: str | None
    result: Any
    """As JSON. Its kind tells its type."""
    problem: Problem | None
    started_at: datetime
    ended_at: datetime | None
    silent_seconds: float
    """The time since its last beat."""


def add_job(database: Database, kind: str, subject: str, *, started_by: str, process: str) -> int | None:
    """Return the new job's id, or None if one of its kind runs for the subject. Jobs with no subject never clash."""
    new = insert(jobs).values(
        kind=kind,
        subject=storable(subject),
        lock=storable(f"{kind} {subject}") if subject else None,
        state=JobState.RUNNING,
        started_by=storable(started_by),
        starter=process,
        process=process,
        stops=0,
    )
    try:
        with database.write() as connection:
            moment = shared_now(connection)
            return int(
                connection.execute(new.values(started_at=moment, beat_at=moment).returning(jobs.c.id)).scalar_one()
            )
    except StoreError as error:
        if isinstance(error.__cause__, IntegrityError):
            return None
        raise


def hand_over_job(database: Database, job_id: int, process: str, log: str) -> None:
    with database.write() as connection:
        connection.execute(_running(job_id).values(process=process, log=storable(log)))


def beat_job(database: Database, job_id: int, progress: str | None) -> int | None:
    """Show that a job lives. Return how often it was asked to stop, or None if it no longer counts as running."""
    with database.write() as connection:
        beat = _running(job_id).values(beat_at=shared_now(connection), progress=progress and storable(progress))
        stops: int | None = connection.scalar(beat.returning(jobs.c.stops))
    return stops


def ask_job_to_stop(database: Database, job_id: int) -> None:
    with database.write() as connection:
        connection.execute(_running(job_id).values(stops=jobs.c.stops + 1))


def end_job(
    database: Database, job_id: int, state: JobState, *, result: Any = None, problem: Problem | None = None
) -> None:
    """Store how a job ended, unless it has ended already."""
    ending = _running(job_id).values(state=state, lock=None, result=result, problem=problem and asdict(problem))
    with database.write() as connection:
        connection.execute(ending.values(ended_at=shared_now(connection)))


def read_jobs(
    database: Database,
    *,
    job_id: int | None = None,
    kind: str | None = None,
    subject: str | None = None,
    state: JobState | None = None,
    limit: int | None = None,
    before: int | None = None,
) -> list[StoredJob]:
    """Return the jobs that have all the given values, newest first."""
    given = {"id": job_id, "kind": kind, "subject": subject and storable(subject), "state": state}
    query = select(jobs).filter_by(**{name: value for name, value in given.items() if value is not None})
    if before is not None:
        query = query.where(jobs.c.id < before)
    with database.read() as connection:
        moment = shared_now(connection)
        return [_job(row, moment) for row in connection.execute(query.order_by(jobs.c.id.desc()).limit(limit))]


def delete_jobs(database: Database, ended_before: datetime) -> list[str]:
    """Delete old jobs, and return the paths of their logs. The newest stays, so that SQLite gives no id twice."""
    newest = select(func.max(jobs.c.id)).correlate(None).scalar_subquery()
    old = delete(jobs).where(jobs.c.ended_at < ended_before, jobs.c.id < newest)
    with database.write() as connection:
        return [log for log in connection.scalars(old.returning(jobs.c.log)) if log]


def _running(job_id: int) -> Update:
    return update(jobs).where(jobs.c.id == job_id, jobs.c.state == JobState.RUNNING)


def _job(row: Row[Any], moment: datetime) -> StoredJob:
    return StoredJob(
        id=row.id,
        kind=row.kind,
        subject=row.subject,
        state=JobState(row.state),
        started_by=row.started_by,
        starter=row.starter,
        process=row.process,
        log=row.log,
        progress=row.progress,
        result=row.result,
        problem=Problem(**row.problem) if row.problem else None,
        started_at=row.started_at,
        ended_at=row.ended_at,
        silent_seconds=(moment - row.beat_at).total_seconds(),
    )
