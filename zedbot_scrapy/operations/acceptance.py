"""Take the user's word that a flagged run is right."""

from dataclasses import dataclass

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.health.shops import Run, RunState, Shop
from zedbot_scrapy.health.verdict import Finding
from zedbot_scrapy.operations.status import require_shop
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import acceptance, runs
from zedbot_scrapy.store.accounting import reconcile
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.outbox import Backlog, backlogs
from zedbot_scrapy.store.publishing import publish
from zedbot_scrapy.store.runs import RunMode, StoredRun


@dataclass(frozen=True, slots=True)
class Acceptance:
    findings: tuple[Finding, ...]
    """Those that were accepted."""
    message: str
    backlogs: tuple[Backlog, ...]
    """The records that wait for their endpoints, now with the run's."""


def accept_run(workspace: Workspace, shop_id: int, run_id: int | None = None) -> Acceptance:
    """Make a shop's flagged run its baseline. If it stopped early, let the next crawl take it past its findings.

    `run_id` is the run that the user has looked at, if they name one.
    """
    database = workspace.require_database()
    lease = Lease(database, require_shop(workspace, shop_id).id)
    lease.acquire()
    try:
        run = _run_to_accept(require_shop(workspace, shop_id), run_id)
        message = _accept(database, lease, run)
    finally:
        lease.release()
    return Acceptance(run.findings, message, tuple(backlogs(database)))


def _run_to_accept(shop: Shop, run_id: int | None) -> Run:
    if run_id not in (None, shop.last_run.id, shop.main_run.id):
        raise ZedBotError("The shop has been crawled again since. Look at that run first.", code="outdated")
    run = shop.flagged_run
    if run is None:
        raise ZedBotError(f"The last run of {shop.label} is not flagged, so there is nothing to accept.")
    if run.was_cut_off:
        raise ZedBotError(
            f"The last run of {shop.label} was cut off, which cannot be accepted. Crawl it again to resume the run."
        )
    if _is_complete(run) and not run.records:
        raise ZedBotError(f"The last run of {shop.label} has no records, so it cannot be a baseline.")
    return run


def _accept(database: Database, lease: Lease, run: Run) -> str:
    stored = runs.get_run(database, run.id)
    topics = sorted({*stored.accepted, *(finding.topic for finding in run.findings)})
    if _is_complete(run):
        message = _complete(database, lease, run, stored)
        acceptance.accept_as_finished(database, run, topics, message)
    else:
        message = "Its findings are accepted; the same crawl command resumes the run."
        acceptance.accept_as_paused(database, run, topics, message)
    if run.account is not None:
        # Any other run sees only a part of what the shop lacks, and must not undo what was accepted of the rest.
        keeps_earlier = stored.mode not in (RunMode.WHOLE, RunMode.FEED)
        acceptance.accept_shortfalls(database, stored.shop_id, run.account.shortfalls, keeps_earlier=keeps_earlier)
    runs.forget_before(database, stored.shop_id, run.id)
    return message


def _complete(database: Database, lease: Lease, run: Run, stored: StoredRun) -> str:
    if run.state is RunState.FAILED:
        fields = Fields(**stored.profile["fields"])
        publish(database, lease, run.id, fields, reconcile(database, stored.shop_id, run.id, fields))
    summary = f"{run.records} records from {run.fetches} fetches."
    if stored.mode is RunMode.WATCH:
        return f"{summary} Accepted."
    runs.set_baseline(database, stored.shop_id, run.id)
    return f"{summary} Accepted as the baseline."


def _is_complete(run: Run) -> bool:
    return run.state in (RunState.FINISHED, RunState.FAILED)
