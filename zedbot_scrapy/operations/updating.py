"""Match what is new behind the screens. A large catalogue takes minutes, which no request should wait for."""

from contextlib import suppress
from dataclasses import dataclass

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.monitor.catalogue.products import CatalogueSource, catalogue_source
from zedbot_scrapy.monitor.standings import is_up_to_date, update_standings
from zedbot_scrapy.operations.jobs import JobRunning, latest_job, start_job, wait_for_job
from zedbot_scrapy.operations.jobs.kinds import JobKind
from zedbot_scrapy.operations.matches import count_to_review
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.jobs import JobState

_SUBJECT = "the catalogue"
_MOST_ROUNDS = 3
"""What changes during a round is taken up by the next. While crawls keep ending, there would be no last one."""


@dataclass(frozen=True, slots=True)
class UpdateRequest:
    everything: bool = False
    """Judge every offer again, and not only those that are new."""


@dataclass(frozen=True, slots=True)
class Updated:
    judged_offers: int


@dataclass(frozen=True, slots=True)
class UpdateState:
    is_updating: bool
    problem: Problem | None
    """Why the last update has failed, while what it should have done is still undone."""


@dataclass(frozen=True, slots=True)
class MatchingState:
    """How matching stands. With no `source`, no catalogue is loaded."""

    source: CatalogueSource | None
    to_review: int = 0
    is_updating: bool = False
    fault: str | None = None


def update(workspace: Workspace, request: UpdateRequest, watcher: Watcher) -> Updated:
    watcher.progress("Matching what is new.")
    judged = update_standings(workspace.database, everything=request.everything)
    for _ in range(_MOST_ROUNDS - 1):
        if is_up_to_date(workspace.database):
            break
        judged += update_standings(workspace.database)
    return Updated(judged)


MATCH = JobKind("match", update, UpdateRequest, Updated)


def start_update(workspace: Workspace, *, started_by: str) -> UpdateState:
    """Start a job that matches, unless one runs or nothing is new."""
    if not update_state(workspace).is_updating and not is_up_to_date(workspace.database):
        with suppress(JobRunning):  # Another process has just started one.
            start_job(workspace, MATCH, UpdateRequest(), started_by=started_by, subject=_SUBJECT)
    return update_state(workspace)


def update_state(workspace: Workspace) -> UpdateState:
    job = latest_job(workspace, MATCH, _SUBJECT)
    if job is None:
        return UpdateState(is_updating=False, problem=None)
    has_failed = job.state in (JobState.FAILED, JobState.LOST) and not is_up_to_date(workspace.database)
    return UpdateState(job.is_running, job.problem if has_failed else None)


def matching_state(workspace: Workspace, *, refresh_by: str | None = None) -> MatchingState:
    """With `refresh_by`, first start a job in that name, if anything is new."""
    source = catalogue_source(workspace.database) if workspace.has_database else None
    if source is None:
        return MatchingState(None)
    state = update_state(workspace) if refresh_by is None else start_update(workspace, started_by=refresh_by)
    fault = str(state.problem) if state.problem else None
    return MatchingState(source, count_to_review(workspace), state.is_updating, fault)


def finish_update(workspace: Workspace, *, started_by: str) -> None:
    """Return once a job has matched what is new, or raise its error."""
    if catalogue_source(workspace.require_database()) is None:
        raise ZedBotError("Your own catalogue is not loaded.", code="no-catalogue")
    state = start_update(workspace, started_by=started_by)
    job = latest_job(workspace, MATCH, _SUBJECT)
    if job is not None and (state.is_updating or state.problem):
        wait_for_job(workspace, job).outcome()
