"""Store how a run ended, and pass a sound run's records on."""

import logging
from dataclasses import asdict
from typing import Any

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.health.account import ACCOUNT
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.run.summary import Ending, changes_sentence
from zedbot_scrapy.store import outbox, runs
from zedbot_scrapy.store.accounting import Reconciliation
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.evidence import baseline_of, other_pages
from zedbot_scrapy.store.figures import measure_run
from zedbot_scrapy.store.history import count_changes
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.publishing import publish
from zedbot_scrapy.store.runs import RunMode, RunState

logger = logging.getLogger(__name__)

_ANSWER_SECONDS = 3.0
_DELIVERY_SECONDS = 60.0


def take_records(
    database: Database,
    lease: Lease,
    shop_id: int,
    run_id: int,
    fields: Fields,
    reconciliation: Reconciliation,
    ending: Ending,
) -> Ending:
    """Take a finished run's records. If its values are in order, or are the first, they become the baseline."""
    publish(database, lease, run_id, fields, reconciliation)
    has_sound_values = all(finding.field is None or finding.check == ACCOUNT for finding in ending.findings)
    if reconciliation.mode is not RunMode.WATCH and (has_sound_values or baseline_of(database, shop_id) is None):
        runs.set_baseline(database, shop_id, run_id)
    return ending.adding(changes_sentence(count_changes(database, [run_id])))


def store_ending(database: Database, journal: Journal, fields: Fields, ending: Ending, **columns: Any) -> None:
    profile = asdict(measure_run(database, journal.run_id))
    profile |= {"fields": asdict(fields), "other_pages": other_pages(database, journal.run_id)}
    journal.commit(
        state=ending.state,
        message=ending.message,
        is_sound=None if ending.is_undecided else ending.is_sound,
        ended_at=None if ending.state is RunState.PAUSED else now(),
        verdict=ending.verdict,
        findings=[finding.to_json() for finding in ending.findings],
        profile=profile,
        account=ending.account and ending.account.to_json(),
        **columns,
    )


def try_delivery(database: Database, dataset: str) -> None:
    """Send for as long as the endpoint keeps up. Waiting and retrying are left to `zedbot deliver`."""
    try:
        endpoint = outbox.list_endpoints(database).get(dataset)
        if endpoint is None:
            return
        from zedbot_scrapy.run.delivery import deliver

        taken = deliver(database, endpoint, timeout=_ANSWER_SECONDS, patience=0, most=_DELIVERY_SECONDS)
        if taken:
            logger.info("%s: %d records delivered.", dataset, taken)
        for backlog in outbox.backlogs(database):
            if backlog.dataset == dataset:
                logger.warning("%s Run `zedbot deliver`.", backlog)
    except ZedBotError as error:
        logger.warning("The records wait for `zedbot deliver`: %s", error)
