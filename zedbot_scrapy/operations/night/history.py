"""See the nights that have run, and read their logs."""

from dataclasses import replace

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.limits import LOGS_KEPT
from zedbot_scrapy.operations.jobs import Job, latest_job
from zedbot_scrapy.operations.jobs.kinds import kind_named
from zedbot_scrapy.operations.times import stamp
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import nights as store
from zedbot_scrapy.values.nights import Night, NightState

SUBJECT = "every shop"
"""All nights' jobs have this one subject, so only one runs at a time."""


def list_nights(workspace: Workspace, *, before: int | None = None, limit: int = 50) -> list[Night]:
    """Return the nights whose ids are below `before`, newest first."""
    if not workspace.has_database:
        return []
    return [_as_it_is(workspace, night) for night in store.read_nights(workspace.database, before=before, limit=limit)]


def latest_night(workspace: Workspace) -> Night | None:
    return next(iter(list_nights(workspace, limit=1)), None)


def get_night(workspace: Workspace, night_id: int) -> Night:
    return _as_it_is(workspace, _stored(workspace, night_id))


def night_log(workspace: Workspace, night_id: int) -> str:
    lines = store.read_lines(workspace.database, _stored(workspace, night_id).id)
    return "".join(f"{stamp(line.at)} {line.text}\n" for line in lines)


def crawl_log(workspace: Workspace, night_id: int, crawl_id: int) -> str:
    """Return the log of one of a night's `shops`."""
    log = store.read_shop_log(workspace.require_database(), night_id, crawl_id)
    if log is None:
        raise ZedBotError("That night has no such crawl.", code="not-found")
    return log


def running_job(workspace: Workspace) -> Job[Night] | None:
    job = latest_job(workspace, kind_named("night"), SUBJECT)
    return job if job is not None and job.is_running else None


def _stored(workspace: Workspace, night_id: int) -> Night:
    night = store.read_night(workspace.require_database(), night_id)
    if night is None:
        raise ZedBotError(f"There is no night {night_id}. Nights are kept for {LOGS_KEPT.days} days.", code="not-found")
    return night


def _as_it_is(workspace: Workspace, night: Night) -> Night:
    """A process that is killed leaves its night marked as running."""
    if night.state is not NightState.RUNNING or running_job(workspace) is not None:
        return night
    night = _stored(workspace, night.id)  # It may have ended since it was read.
    return replace(night, state=NightState.INTERRUPTED) if night.state is NightState.RUNNING else night
