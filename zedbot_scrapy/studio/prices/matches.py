"""Reviewing matches, one pair or one group at a time."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated

from pydantic import BaseModel, Field

from zedbot_scrapy import limits
from zedbot_scrapy.monitor.matching.decisions import Decided, IfTaken
from zedbot_scrapy.monitor.matching.listing import StoredMatch
from zedbot_scrapy.monitor.matching.wording import explain_pair
from zedbot_scrapy.operations import review
from zedbot_scrapy.operations.matches import MatchView, alike_matches, page_of_matches
from zedbot_scrapy.store.match_lists import MatchFilter
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import ById, Number
from zedbot_scrapy.studio.storage import Storage

_AT_ONCE = 5
"""The screen shows the pair under review, and a look at those that follow."""

GroupId = Annotated[str, Field(max_length=40)]


class QueuePlace(BaseModel):
    status: MatchStatus = MatchStatus.REVIEW
    place: Number = 0
    group: GroupId | None = None


class MatchDecision(ById):
    offers: list[Annotated[str, Field(max_length=limits.URL_LENGTH)]] = Field(max_length=limits.FEED_VARIANTS)
    """Each is named by its key, or by the address of its page."""
    is_match: bool | None
    if_taken: IfTaken = IfTaken.ASK


class GroupDecision(BaseModel):
    group: GroupId
    is_match: bool | None
    pairs: Number | None = None


class MatchRequests:
    def __init__(self, storage: Storage) -> None:
        self._workspace = storage.workspace

    def matches(self, asked: QueuePlace) -> Json:
        page = page_of_matches(self._workspace, MatchFilter([asked.status], group=asked.group), _AT_ONCE, asked.place)
        shown = [_view_json(match) for match in page.matches]
        if shown and asked.status is MatchStatus.REVIEW:
            alike = alike_matches(self._workspace, page.matches[0])
            shown[0]["alike"] = [{"offer": other.offer, "name": other.theirs.name} for other in alike]
        return {"matches": shown, "total": page.total}

    def decide_match(self, asked: MatchDecision) -> review.Answered:
        answers = [review.Answer(asked.id, offer, asked.is_match) for offer in asked.offers]
        return review.decide_matches(self._workspace, answers, by=review.local_user(), if_taken=asked.if_taken)

    def review_groups(self) -> list[review.ReviewGroup]:
        return review.review_groups(self._workspace)

    def decide_group(self, asked: GroupDecision) -> Decided:
        by = review.local_user()
        return review.decide_group(self._workspace, asked.group, asked.is_match, by=by, pairs=asked.pairs)


def _view_json(match: MatchView) -> Json:
    return asdict(match) | {"id": match.my_product_id}


def match_json(match: StoredMatch, shops: Mapping[int, str]) -> Json:
    return {
        "id": match.my_product_id,
        "offer": str(match.key),
        "mine": asdict(match.product),
        "theirs": asdict(match.offer),
        "shop": shops[match.shop_id],
        "confidence": match.confidence,
        "status": match.status,
        "reason": explain_pair(match.product, match.offer, match.reason),
    }
