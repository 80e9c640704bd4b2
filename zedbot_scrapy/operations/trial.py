"""A trial: a short crawl with a wrapper that need not be saved, which leaves no mark on the user's history.

A trial is a crawl job in a workspace of its own, in a folder beside the logs. Each user has one at most, so any process
that knows the user's name can follow it or stop it.
"""

import hashlib
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.records import Record
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.health.fetches import Fetches
from zedbot_scrapy.operations.allowed_hosts import AllowedHosts, get_allowed_hosts
from zedbot_scrapy.operations.crawling import CRAWL, CrawlRequest, CrawlResult
from zedbot_scrapy.operations.jobs import Job, list_jobs, start_job, stop_job
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.run.project import NO_DELIVERY
from zedbot_scrapy.store.jobs import JobState
from zedbot_scrapy.store.journal import run_fetches
from zedbot_scrapy.store.overview import Run, list_shops
from zedbot_scrapy.store.runs import run_records
from zedbot_scrapy.wrapper.editing import without
from zedbot_scrapy.wrapper.files import user_folders, write_object
from zedbot_scrapy.wrapper.loading import Wrapper

_MOST_RECORDS = 50
_MOST_FETCHES = 300
_MOST_SHOWN = 500
"""One page may give many records, so a trial may find more than it aims at."""
_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class TrialProgress:
    fetches: int
    records: tuple[Record, ...]
    dropped: tuple[str, ...]
    """The likely product pages that gave no record."""
    ending: str | None
    """None while the crawl goes on."""


def start_trial(workspace: Workspace, wrapper: Wrapper, *, user: str) -> None:
    """Start a trial, in place of the user's last one."""
    if not wrapper.spec.start_urls:
        raise ZedBotError(
            "The wrapper has no start address. Give one under Settings, beside Save.", code="no-start-urls"
        )
    discard_trial(workspace, user=user)
    folder = _folder(workspace, user)
    file = folder / "trial.json"
    write_object(file, without(dict(wrapper.data), ["dataset"]))
    with workspace.configuration.activate():
        schemas = user_folders("wrappers")[0].parent / "schemas"
    allowed = get_allowed_hosts(workspace) if workspace.configuration.guarded else None
    with _own_workspace(workspace, user, allowed) as own:
        settings = NO_DELIVERY | {
            "ZEDBOT_DATABASE": own.configuration.database,
            "ZEDBOT_SCHEMAS": str(schemas),
            "CLOSESPIDER_ITEMCOUNT": str(_MOST_RECORDS),
            "CLOSESPIDER_PAGECOUNT": str(_MOST_FETCHES),
        }
        start_job(own, CRAWL, CrawlRequest(shops=(str(file),), settings=settings), started_by=user)


def trial_progress(workspace: Workspace, after: int, *, user: str) -> TrialProgress:
    """Return how the user's trial stands, with the records past the first `after`."""
    with _own_workspace(workspace, user) as own:
        jobs = list_jobs(own, CRAWL)  # Read first, so that the last answer has every record.
        if not jobs:
            raise ZedBotError("No trial crawl is running.", code="not-found")
        database = own.database
        run = next((shop.last_run for shop in list_shops(database)), None)
        if run is None:
            return TrialProgress(0, (), (), _ending(jobs[0], run))
        records = tuple(row.data for row in islice(run_records(database, run.id, after), _MOST_SHOWN))
        dropped = Coverage(Fetches(run_fetches(database, run.id)), {}).recordless_products()
        return TrialProgress(run.fetches, records, tuple(dropped), _ending(jobs[0], run))


def stop_trial(workspace: Workspace, *, user: str) -> None:
    """Ask again until it has ended. Nothing of a trial is kept, so it need not wait for the pages under way."""
    with _own_workspace(workspace, user) as own:
        for job in list_jobs(own, CRAWL):
            while stop_job(own, job.id).is_running:
                time.sleep(_POLL_SECONDS)


def discard_trial(workspace: Workspace, *, user: str) -> None:
    """End the user's trial, if they have one, and delete its files."""
    with suppress(ZedBotError):  # A damaged database must not bar the next trial.
        stop_trial(workspace, user=user)
    shutil.rmtree(_folder(workspace, user), ignore_errors=True)


def _folder(workspace: Workspace, user: str) -> Path:
    name = hashlib.sha256(ascii(user).encode()).hexdigest()[:16]
    return (workspace.configuration.logs / "trials" / name).absolute()


def _own_workspace(workspace: Workspace, user: str, allowed: AllowedHosts | None = None) -> Workspace:
    folder = _folder(workspace, user)
    changed: dict[str, object] = {"database": f"sqlite:///{folder}/trial.db", "logs": folder}
    if allowed is not None:  # The admins' list is in the server's database, which a trial does not open.
        changed["allowed_hosts"] = allowed.from_environment + allowed.hosts
    return Workspace(workspace.configuration.model_copy(update=changed))


def _ending(job: Job[CrawlResult], run: Run | None) -> str | None:
    if job.is_running:
        return None
    if job.state is JobState.STOPPED:
        return "Stopped."
    if job.result is None:
        return f"The crawl failed: {job.problem}"
    [shop] = job.result.shops
    if run is None or shop.problem:
        return f"The crawl failed: {shop.message}"
    if run.records >= _MOST_RECORDS or run.fetches >= _MOST_FETCHES - 1:
        return f"A trial ends after {_MOST_RECORDS} records or {_MOST_FETCHES} fetches."
    if run.records and not run.findings:
        return "The crawl has been through the whole shop."
    return shop.message
