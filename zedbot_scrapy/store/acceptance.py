"""A user's word that a flagged run is right."""

from typing import Any

from sqlalchemy import update

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.health.verdict import OUTAGE, Verdict
from zedbot_scrapy.store import runs
from zedbot_scrapy.store.accounting import reconcile
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.overview import Run, Shop, recent_runs
from zedbot_scrapy.store.publishing import publish
from zedbot_scrapy.store.runs import RunState
from zedbot_scrapy.store.tables.crawls import runs as run_table
from zedbot_scrapy.store.tables.crawls import shops


def accept_last_run(database: Database, shop: Shop) -> Run:
    """Make the last run the baseline. If it stopped early, let the next crawl take it up and past its findings."""
    lease = Lease(database, shop.id)
    lease.acquire()
    try:
        _accept(database, lease, shop)
    finally:
        lease.release()
    return recent_runs(database, shop.id, 1)[0]


def _accept(database: Database, lease: Lease, shop: Shop) -> None:
    run, row = recent_runs(database, shop.id, 1)[0], runs.last_run(database, shop.id)
    assert row is not None
    if not run.findings:
        raise ZedBotError(f"The last run of {shop.label} is not flagged, so there is nothing to accept.")
    if any(finding.check == OUTAGE for finding in run.findings):
        raise ZedBotError(
            f"The last run of {shop.label} was cut off, which cannot be accepted. Crawl it again to resume the run."
        )
    is_complete = run.state in (RunState.FINISHED, RunState.FAILED)
    if is_complete and not run.records:
        raise ZedBotError(f"The last run of {shop.label} has no records, so it cannot be a baseline.")
    waived = sorted({*(row.accepted or ()), *(finding.topic for finding in run.findings)})
    if run.state is RunState.FAILED:
        fields = Fields(**row.profile["fields"])
        publish(database, lease, run.id, fields, reconcile(database, shop.id, run.id, fields))
    ending: dict[str, Any]
    if is_complete:
        runs.set_baseline(database, shop.id, run.id)
        ending = {"state": RunState.FINISHED, "verdict": Verdict.HEALTHY, "is_sound": True}
        ending |= {"ended_at": now()} if run.state is RunState.FAILED else {}  # Its changes count from now.
        message = f"{run.records} records from {run.fetches} fetches. Accepted as the baseline."
    else:
        ending = {"state": RunState.PAUSED, "ended_at": None}
        message = "Its findings are accepted; the same crawl command resumes the run."
    with database.write() as connection:
        accepted = update(run_table).where(run_table.c.id == run.id)
        connection.execute(accepted.values(accepted=waived, findings=[], message=message, **ending))
        if run.account is not None:
            gaps = {gap.topic: gap.count for gap in run.account.gaps}
            connection.execute(update(shops).where(shops.c.id == shop.id).values(accepted_gaps=gaps))
    runs.forget_before(database, shop.id, run.id)
