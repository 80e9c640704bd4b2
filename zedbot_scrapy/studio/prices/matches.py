"""Reviewing matches, one pair at a time."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated

from pydantic import BaseModel, Field

from zedbot_scrapy import limits
from zedbot_scrapy.monitor.competitors import shop_names
from zedbot_scrapy.monitor.matching.decisions import OfferFinder, Ruling, decide
from zedbot_scrapy.monitor.matching.listing import StoredMatch, count_matches, list_matches
from zedbot_scrapy.monitor.offers import OfferKey
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import ById, Number
from zedbot_scrapy.studio.storage import Storage

_AT_ONCE = 5
"""The pair under review, and a look at those that follow."""


class QueuePlace(BaseModel):
    status: MatchStatus = MatchStatus.REVIEW
    place: Number = 0


class MatchDecision(ById):
    offers: list[Annotated[str, Field(max_length=limits.URL_LENGTH)]] = Field(max_length=limits.FEED_VARIANTS)
    """Each by its key, or by the address of its page."""
    is_match: bool | None


class MatchRequests:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def matches(self, asked: QueuePlace) -> Json:
        database = self._storage.open()
        names = shop_names(list_shops(database))
        found = list(list_matches(database, [asked.status], _AT_ONCE, asked.place))
        shown = [match_json(match, names) | {"differing": _differing_words(match)} for match in found]
        if found and asked.status is MatchStatus.REVIEW:
            shown[0]["alike"] = self._alike(found[0])
        return {"matches": shown, "total": count_matches(database, [asked.status])[asked.status]}

    def decide_match(self, asked: MatchDecision) -> Json:
        database = self._storage.open()
        keys = [OfferKey.parse(offer) or OfferFinder(database).find(offer, asked.id) for offer in asked.offers]
        decide(database, [Ruling(asked.id, key, asked.is_match) for key in keys])
        return {}

    def _alike(self, match: StoredMatch) -> list[Json]:
        """The page's other variants that wait for the same product at the same price, as its colours do."""
        waiting = list_matches(self._storage.open(), [MatchStatus.REVIEW], my_product_id=match.my_product_id)
        return [
            {"offer": str(other.key), "name": other.offer.name}
            for other in waiting
            if other.key != match.key
            and (other.key.product_id, other.offer.price) == (match.key.product_id, match.offer.price)
        ]


def _differing_words(match: StoredMatch) -> tuple[list[str], list[str]]:
    """A brand makes no difference by standing in one name and beside the other."""
    from zedbot_scrapy.monitor.matching.wording import differing_words  # Slow to import.

    return differing_words(match.product, match.offer)


def match_json(match: StoredMatch, shops: Mapping[int, str]) -> Json:
    sides = {"mine": asdict(match.product), "theirs": asdict(match.offer), "shop": shops[match.shop_id]}
    verdict = {"confidence": match.confidence, "status": match.status, "reason": match.reason}
    return {"id": match.my_product_id, "offer": str(match.key)} | sides | verdict
