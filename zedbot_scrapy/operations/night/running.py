"""Run a night: begin one or resume the last, and give each step its turn whatever became of the others."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.limits import LOGS_KEPT
from zedbot_scrapy.operations.jobs import Job, JobRunning, list_jobs, run_job, start_job, stop_job
from zedbot_scrapy.operations.jobs.kinds import JobKind
from zedbot_scrapy.operations.night.history import SUBJECT, get_night, latest_night, running_job
from zedbot_scrapy.operations.night.schedule import due_night, users_today
from zedbot_scrapy.operations.night.steps import Shift, StepEnd, do_step
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import nights as store
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.jobs import JobState, read_jobs
from zedbot_scrapy.store.processes import process_name
from zedbot_scrapy.values.nights import Night, NightState, NightStep, StepState

logger = logging.getLogger(__name__)

CLOCK = "the clock"
"""Who a scheduled night is said to be started by."""
_RESUMABLE_FOR = timedelta(hours=20)
"""Less than a day, so that tomorrow's crontab begins a new night and does not finish today's."""
_MOST_DEATHS = 3
"""A step that keeps killing its process, as by using up the memory, must not keep the later ones from running."""
_MOST_FAILED_JOBS = 5
_PAUSE = timedelta(minutes=10)
"""After that many nights' jobs have failed within this time, the clock waits."""


@dataclass(frozen=True, slots=True)
class NightRequest:
    started_by: str
    fresh: bool = False
    """Begin a new night even if the last one could be resumed."""
    clock_time: datetime | None = None
    """The clock's time, if the clock asks. Then only what is owed at that time is done."""


def _perform(workspace: Workspace, request: NightRequest, watcher: Watcher) -> Night:
    night = _open(workspace, request)
    if night.state is not NightState.RUNNING:
        return night
    database = workspace.database
    shift = Shift(workspace, night, watcher)
    shift.tell(f"The night of {night.day} {'is resumed' if night.attempt > 1 else 'begins'}.")
    store.delete_nights(database, now() - LOGS_KEPT)
    for step in night.steps:
        if step.state is not StepState.WAITING:
            continue
        if watcher.stops or _take_turn(shift, step) is StepState.WAITING:
            store.leave_night(database, night, NightState.STOPPED)
            shift.tell("The night is stopped before its end.")
            return get_night(workspace, night.id)
    failed = ", ".join(failure.step for failure in get_night(workspace, night.id).failures)
    shift.tell(f"The night is done, but these steps failed: {failed}." if failed else "The night is done.")
    store.end_night(database, night)
    return get_night(workspace, night.id)


NIGHT = JobKind("night", _perform, NightRequest, Night, heeds_stops=True)


def run_night(workspace: Workspace, watcher: Watcher, *, started_by: str, fresh: bool = False) -> Night:
    """Run the night in this process. One that was left unfinished in the last hours is resumed."""
    request = NightRequest(started_by, fresh)
    return run_job(workspace, NIGHT, request, watcher, started_by=started_by, subject=SUBJECT)


def start_night(workspace: Workspace, *, started_by: str, fresh: bool = False) -> Job[Night]:
    """Do the same in a process of its own, and return at once."""
    return start_job(workspace, NIGHT, NightRequest(started_by, fresh), started_by=started_by, subject=SUBJECT)


def stop_night(workspace: Workspace) -> Job[Night]:
    """Ask the running night to stop. Its crawls pause, and any other step runs to its end."""
    job = running_job(workspace)
    if job is None:
        raise ZedBotError("No night is running.", code="not-found")
    return stop_job(workspace, job.id)


def start_owed_night(workspace: Workspace, moment: datetime) -> Job[Night] | None:
    """Start the night that the schedule owes, or resume one that was interrupted. Any number of clocks may call it."""
    if running_job(workspace) is not None or _keeps_failing(workspace):
        return None
    if due_night(workspace, moment) is None and not _is_owed(latest_night(workspace), moment):
        return None
    with suppress(JobRunning):  # Another server was quicker.
        return start_job(workspace, NIGHT, NightRequest(CLOCK, clock_time=moment), started_by=CLOCK, subject=SUBJECT)
    return None


def hand_night_back(workspace: Workspace) -> None:
    """Say that this process's night is about to be stopped by a shutdown, so that a clock will resume it."""
    running = read_jobs(workspace.database, kind=NIGHT.name, state=JobState.RUNNING)
    night = latest_night(workspace)
    if night is not None and any(job.starter == process_name() for job in running):
        store.leave_night(workspace.database, night, NightState.INTERRUPTED)


def _open(workspace: Workspace, request: NightRequest) -> Night:
    """Decide here, where no other night can run, since another server may have done the work since it was asked for."""
    database = workspace.database
    last = latest_night(workspace)
    if request.clock_time is None:
        if last is not None and not request.fresh and _is_resumable(last, now()):
            return store.resume_night(database, last)
        return store.add_night(database, users_today(workspace), None, request.started_by)
    due = due_night(workspace, request.clock_time)
    if due is not None:
        return store.add_night(database, due.day, due.due_at, request.started_by)
    if last is None:
        raise ZedBotError("No night is due any longer.", code="not-due")
    if last.state in (NightState.RUNNING, NightState.INTERRUPTED):
        return store.resume_night(database, last)
    return last


def _is_resumable(night: Night, moment: datetime) -> bool:
    return not night.state.has_ended and moment - night.started_at < _RESUMABLE_FOR


def _is_owed(night: Night | None, moment: datetime) -> bool:
    """A scheduled night is owed until the next is due."""
    if night is None or night.state is not NightState.INTERRUPTED:
        return False
    return night.due_at is not None or _is_resumable(night, moment)


def _keeps_failing(workspace: Workspace) -> bool:
    jobs = list_jobs(workspace, NIGHT, subject=SUBJECT, limit=_MOST_FAILED_JOBS)
    recent = [job for job in jobs if now() - job.started_at < _PAUSE]
    return sum(job.state in (JobState.FAILED, JobState.LOST) for job in recent) == _MOST_FAILED_JOBS


def _take_turn(shift: Shift, step: NightStep) -> StepState:
    database = shift.workspace.database
    store.set_step(database, shift.night, step.step, StepState.RUNNING)
    shift.watcher.latest = f"At work: {step.step}."
    end = _attempt(shift, step)
    store.set_step(database, shift.night, step.step, end.state, end.message)
    shift.tell(f"{step.step.capitalize()} ({end.state}): {end.message}")
    return end.state


def _attempt(shift: Shift, step: NightStep) -> StepEnd:
    if step.deaths >= _MOST_DEATHS:
        return StepEnd(StepState.FAILED, f"The night's process died {step.deaths} times in this step.")
    try:
        return do_step(shift, step.step)
    except Exception as error:
        logger.exception("The step %s has met a fault.", step.step)
        # The error's own text may hold anything, and so stays out of what every user can read.
        return StepEnd(StepState.FAILED, f"ZedBot has met a fault ({type(error).__name__}). The job's log tells which.")
