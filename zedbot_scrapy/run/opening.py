"""Open a run or resume one, and give its frontier what earlier work has left."""

import logging
from typing import TYPE_CHECKING

from zedbot_scrapy.frontier.frontier import Frontier
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.run.strategies import policy_named
from zedbot_scrapy.store import runs
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.pages import dead_links_to_skip
from zedbot_scrapy.store.runs import RunMode, StoredRun

if TYPE_CHECKING:
    from zedbot_scrapy.extraction.automatic import ShopMemory

logger = logging.getLogger(__name__)


def open_run(database: Database, shop_id: int, job: Job) -> tuple[StoredRun, bool]:
    """The run, and whether it is resumed."""
    plan = job.plan
    name = job.wrapper.name
    run = runs.last_run(database, shop_id, is_watch=plan.mode is RunMode.WATCH)
    if run is None or run.state not in runs.RESUMABLE or job.fresh:
        return runs.start_run(database, shop_id, plan), False
    is_same_plan = (run.fingerprint, run.watch_list) == (plan.fingerprint, plan.watch_list)
    # A quick run can finish a whole crawl, but it has passed over links that a whole crawl needs.
    is_too_quick = run.mode is RunMode.QUICK and plan.mode is RunMode.WHOLE
    has_other_scope = (run.mode is RunMode.MINE) != (plan.mode is RunMode.MINE)
    if is_same_plan and not is_too_quick and not has_other_scope:
        logger.info("Resuming %s after %d fetches and %d records.", name, run.fetches, run.records)
        return run, True
    logger.warning("Starting %s afresh: it was paused with another wrapper, start URL or option.", name)
    return runs.start_run(database, shop_id, plan, accepted=run.accepted if is_same_plan else ()), False


def open_frontier(
    database: Database, job: Job, run: StoredRun, earlier: StoredRun | None, journal: Journal, *, is_resumed: bool
) -> Frontier:
    scope = Scope.of(job.wrapper, job.own_urls, job.url_length)
    frontier = Frontier(policy_named(job.strategy), scope, journal, job.depth_limit)
    if run.learned:
        frontier.restore(run.learned["frontier"], same_run=True)
    elif earlier is not None and earlier.fingerprint == run.fingerprint and earlier.learned:
        frontier.restore(earlier.learned["frontier"], same_run=False)
    if not job.fresh:
        frontier.addresses.skip_dead(dead_links_to_skip(database, run.shop_id))
    for stored in journal.reopen() if is_resumed else ():
        frontier.reload(*stored)
    return frontier


def open_memory(job: Job, run: StoredRun, earlier: StoredRun | None) -> "ShopMemory | None":
    if not (job.wrapper.is_automatic or job.wrapper.spec.skip_lookalikes):
        return None
    from zedbot_scrapy.extraction.automatic import ShopMemory

    if run.learned:
        return ShopMemory.from_json(run.learned["memory"])
    # Last night's votes stand, so that a run of few pages reads them as the whole crawl did.
    remembered = earlier.learned.get("memory") if earlier else None
    return ShopMemory(votes=ShopMemory.from_json(remembered).votes) if remembered else ShopMemory()
