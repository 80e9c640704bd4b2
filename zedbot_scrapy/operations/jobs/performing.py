"""Do a job's work, show in the database that it goes on, and store how it ends."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any, TypeVar

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.operations.jobs.kinds import JobKind
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database, StoreError
from zedbot_scrapy.store.jobs import JobState, beat_job, end_job

logger = logging.getLogger(__name__)

Request = TypeVar("Request")
Result = TypeVar("Result")

LOST = Problem("The process that did this work has died.", "job-lost")
_STOPPED = Problem("This work was stopped before its end.", "job-stopped")
_CRASHED = Problem("This work has met a fault in ZedBot. Its log tells which.", "crashed")
_BEAT_SECONDS = 1.0


def perform(
    workspace: Workspace, job_id: int, kind: JobKind[Request, Result], request: Request, watcher: Watcher
) -> Result:
    database = workspace.database
    try:
        with _beating(database, job_id, watcher), workspace.configuration.activate():
            result = kind.operation(workspace, request, watcher)
    except ZedBotError as error:
        _end(database, job_id, JobState.FAILED, problem=error.problem)
        raise
    except KeyboardInterrupt:
        _end(database, job_id, JobState.STOPPED, problem=_STOPPED)
        raise
    except Exception:
        _end(database, job_id, JobState.FAILED, problem=_CRASHED)
        raise
    was_stopped = kind.heeds_stops and watcher.stops > 0
    state = JobState.STOPPED if was_stopped else JobState.DONE
    _end(database, job_id, state, result=kind.results.dump_python(result, mode="json"))
    return result


def _end(
    database: Database, job_id: int, state: JobState, *, result: Any = None, problem: Problem | None = None
) -> None:
    """An outage must not hide the work's own result or error from the caller. Others will find the job lost."""
    try:
        end_job(database, job_id, state, result=result, problem=problem)
    except StoreError as error:
        logger.warning("The end of job %d could not be stored. %s", job_id, error)


@contextmanager
def _beating(database: Database, job_id: int, watcher: Watcher) -> Iterator[None]:
    has_ended = Event()
    beater = Thread(target=_keep_beating, args=(database, job_id, watcher, has_ended), daemon=True)
    beater.start()
    try:
        yield
    finally:
        has_ended.set()
        beater.join()


def _keep_beating(database: Database, job_id: int, watcher: Watcher, has_ended: Event) -> None:
    stops_heard = 0
    while not has_ended.wait(_BEAT_SECONDS):
        with suppress(StoreError):  # The work's own reads and writes report an outage.
            stops = beat_job(database, job_id, watcher.latest)
            if stops is None:
                return  # It was taken for lost, as after a long sleep. The work has its own locks, and may finish.
            if stops > stops_heard and not has_ended.is_set():
                stops_heard += 1
                watcher.stop()
