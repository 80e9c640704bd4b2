"""The shops that need attention: those whose health is not sound, and those that have not run."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.overview import Shop, list_shops
from zedbot_scrapy.store.terms import read_terms

USUAL_HOURS = 36
"""A shop that is crawled every night has missed one by then."""
LATE = "late"
_TOLD_FINDINGS = 2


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


def _trouble(shop: Shop, patience: timedelta) -> str | None:
    if shop.health is not None and not shop.health.is_sound:
        return shop.health.value
    if shop.is_late(patience):
        return LATE
    return None
