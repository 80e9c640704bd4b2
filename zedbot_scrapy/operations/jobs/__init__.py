"""Long work, started and watched in one way. A job's state is in the database, so any process can follow it.

A job is a call of an operation that takes a workspace, a request and a watcher. `start_job` makes the call in a process
of its own, and `run_job` in this one. There is no queue: a job starts at once, or is refused.
"""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import Thread
from typing import Any, Generic, TypeVar

from zedbot_scrapy.configuration import child_environment
from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.limits import LOGS_KEPT
from zedbot_scrapy.operations.jobs.kinds import JobKind, kind_named
from zedbot_scrapy.operations.jobs.performing import LOST, perform
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import jobs as stored_jobs
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.jobs import JobState, StoredJob
from zedbot_scrapy.store.processes import is_known_dead, process_name

Request = TypeVar("Request")
Result = TypeVar("Result")

_POLL_SECONDS = 0.1
_SILENCE_SECONDS = 120
"""A job that has not beaten for so long is lost. A beat may have to wait 30 seconds for the database's lock."""


@dataclass(frozen=True, slots=True)
class Job(Generic[Result]):
    """A piece of long work as it stands. Times are UTC."""

    id: int
    kind: str
    subject: str
    """What it works on, such as a shop's host. One job of a kind runs for a subject at a time."""
    state: JobState
    started_by: str
    started_at: datetime
    ended_at: datetime | None
    progress: str | None
    log: str | None
    """The file that a job in a process of its own logs to, on the machine where it runs."""
    result: Result | None
    problem: Problem | None

    @property
    def is_running(self) -> bool:
        return self.state is JobState.RUNNING

    def outcome(self) -> Result:
        """Return the result, or raise the error that the job has ended with."""
        if self.result is not None:
            return self.result
        if self.problem is not None:
            raise self.problem.as_error()
        raise ZedBotError("This job has not ended yet.", code="job-running")


class JobRunning(ZedBotError):
    """Another job of the kind is at work on the subject."""

    code = "job-running"


def start_job(
    workspace: Workspace, kind: JobKind[Request, Result], request: Request, *, started_by: str, subject: str = ""
) -> Job[Result]:
    """Start a job in a process of its own, and return at once.

    The request goes through a pipe and is never stored, since it may hold a password or a large file.
    """
    database = workspace.database
    job_id = _add(workspace, kind, subject, started_by)
    log = (workspace.configuration.logs / "jobs" / f"{job_id}-{kind.name}.log").absolute()
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as stream:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__name__}.worker", kind.name, str(job_id)],
                env=child_environment(workspace.configuration),
                stdin=subprocess.PIPE,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
            )
    except OSError as error:
        problem = Problem(f"The job, with its log in {log}, could not be started: {error.strerror}.", "cannot-start")
        stored_jobs.end_job(database, job_id, JobState.FAILED, problem=problem)
        raise problem.as_error() from None
    # The thread also waits for the worker, whose zombie would otherwise pass for alive.
    Thread(target=process.communicate, args=(kind.requests.dump_json(request),), daemon=True).start()
    stored_jobs.hand_over_job(database, job_id, process_name(process.pid), str(log))
    return get_job(workspace, job_id)


def run_job(
    workspace: Workspace,
    kind: JobKind[Request, Result],
    request: Request,
    watcher: Watcher,
    *,
    started_by: str,
    subject: str = "",
) -> Result:
    """Do a job in this process, where others can follow it too. Return its result, or raise its error."""
    return perform(workspace, _add(workspace, kind, subject, started_by), kind, request, watcher)


def get_job(workspace: Workspace, job_id: int, kind: JobKind[Any, Result] | None = None) -> Job[Result]:
    """Return a job. With a `kind`, one of another kind counts as missing."""
    found = _read(workspace.require_database(), job_id=job_id, kind=kind and kind.name)
    if not found:
        raise ZedBotError("There is no such job.", code="not-found")
    return _typed(found[0])


def list_jobs(
    workspace: Workspace,
    kind: JobKind[Any, Result] | None = None,
    *,
    subject: str | None = None,
    limit: int = 50,
    before: int | None = None,
) -> list[Job[Result]]:
    """Return the latest jobs, or those before an id, newest first."""
    if not workspace.has_database:
        return []
    found = _read(workspace.database, kind=kind and kind.name, subject=subject, limit=limit, before=before)
    return [_typed(job) for job in found]


def latest_job(workspace: Workspace, kind: JobKind[Any, Result], subject: str) -> Job[Result] | None:
    return next(iter(list_jobs(workspace, kind, subject=subject, limit=1)), None)


def wait_for_job(workspace: Workspace, job: Job[Result]) -> Job[Result]:
    """Return the job once it has ended, in whatever way."""
    while job.is_running:
        time.sleep(_POLL_SECONDS)
        job = get_job(workspace, job.id)
    return job


def stop_job(workspace: Workspace, job_id: int) -> Job[Any]:
    """Ask a job to stop. It hears that with its next beat, wherever it runs."""
    stored_jobs.ask_job_to_stop(workspace.require_database(), job_id)
    return get_job(workspace, job_id)


def stop_own_jobs(workspace: Workspace) -> None:
    """Stop the jobs that this process has started, and wait for them."""
    if not workspace.has_database:
        return
    running = _read(workspace.database, state=JobState.RUNNING)
    stopping = [stop_job(workspace, job.id) for job in running if job.starter == process_name()]
    for job in stopping:
        wait_for_job(workspace, job)


def _add(workspace: Workspace, kind: JobKind[Any, Any], subject: str, started_by: str) -> int:
    database = workspace.database
    _read(database, kind=kind.name, state=JobState.RUNNING)  # A job that has died must free its subject first.
    job_id = stored_jobs.add_job(database, kind.name, subject, started_by=started_by, process=process_name())
    if job_id is None:
        raise JobRunning(f"A {kind.name} of {subject} is under way already.")
    for log in stored_jobs.delete_jobs(database, now() - LOGS_KEPT):
        with suppress(OSError):
            Path(log).unlink()
    return job_id


def _read(database: Database, **wanted: Any) -> list[StoredJob]:
    """Read jobs, after marking those whose process has died."""
    found = stored_jobs.read_jobs(database, **wanted)
    dead = [job for job in found if _has_died(job)]
    for job in dead:
        stored_jobs.end_job(database, job.id, JobState.LOST, problem=LOST)
    return stored_jobs.read_jobs(database, **wanted) if dead else found


def _has_died(job: StoredJob) -> bool:
    if job.state is not JobState.RUNNING:
        return False
    return job.silent_seconds > _SILENCE_SECONDS or is_known_dead(job.process)


def _typed(job: StoredJob) -> Job[Any]:
    return Job(
        id=job.id,
        kind=job.kind,
        subject=job.subject,
        state=job.state,
        started_by=job.started_by,
        started_at=job.started_at,
        ended_at=job.ended_at,
        progress=job.progress,
        log=job.log,
        result=None if job.result is None else kind_named(job.kind).results.validate_python(job.result),
        problem=job.problem,
    )
