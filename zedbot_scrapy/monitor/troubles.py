"""What needs attention: shops whose health is not sound or that have not run, and the nights' failed steps."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.nights import read_nights
from zedbot_scrapy.store.overview import Shop, list_shops
from zedbot_scrapy.store.terms import read_terms
from zedbot_scrapy.values.nights import Step, StepState

USUAL_HOURS = 36
"""A shop that is crawled every night has missed one by then."""
LATE = "late"
_TOLD_FINDINGS = 2
_NIGHTS_TO_READ = 2
"""The digest is sent before its night's backup, so the last backup is that of the night before."""
_FAILURES = {
    Step.RELOAD: "Your catalogue was not reloaded in the night of {day}, so your own prices may be old.",
    Step.BACKUP: "The backup failed in the night of {day}.",
}


@dataclass(frozen=True, slots=True)
class TroubledShop:
    id: int
    label: str
    trouble: str
    """Its verdict, or `late`."""
    detail: str
    """The first of what its last run found."""
    last_crawled_at: datetime


def troubled_shops(database: Database, hours: int = USUAL_HOURS) -> list[TroubledShop]:
    """A shop that the user ignores is left out."""
    ignored = {shop_id for shop_id, terms in read_terms(database).items() if terms.is_ignored}
    found = []
    for shop in list_shops(database):
        trouble = _trouble(shop, timedelta(hours=hours))
        if trouble is not None and shop.id not in ignored:
            detail = " ".join(finding.message for finding in shop.findings[:_TOLD_FINDINGS])
            found.append(TroubledShop(shop.id, shop.label, trouble, detail, shop.last_crawled_at))
    return found


def night_failures(database: Database) -> list[str]:
    """Return a sentence for a reload or a backup that failed at its last turn. The night's log has the cause."""
    sentences: dict[Step, str | None] = {}
    for night in read_nights(database, limit=_NIGHTS_TO_READ):
        for step in night.steps:
            if step.step not in _FAILURES or step.state in (StepState.WAITING, StepState.RUNNING):
                continue
            sentence = _FAILURES[step.step].format(day=night.day)
            sentences.setdefault(step.step, sentence if step.state is StepState.FAILED else None)
    return [sentence for sentence in sentences.values() if sentence]


def _trouble(shop: Shop, patience: timedelta) -> str | None:
    if shop.health is not None and not shop.health.is_sound:
        return shop.health.value
    if shop.is_late(patience):
        return LATE
    return None
