"""Reviewing matches, one pair or one group at a time."""

from typing import Annotated

from pydantic import BaseModel, Field

from zedbot_scrapy import limits
from zedbot_scrapy.monitor.matching.decisions import Decided, IfTaken
from zedbot_scrapy.operations import review
from zedbot_scrapy.operations.matches import alike_matches, page_of_matches
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.match_lists import MatchFilter
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import ById, Number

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


def matches(workspace: Workspace, asked: QueuePlace) -> Json:
    page = page_of_matches(workspace, MatchFilter([asked.status], group=asked.group), _AT_ONCE, asked.place)
    has_alike = bool(page.matches) and asked.status is MatchStatus.REVIEW
    alike = alike_matches(workspace, page.matches[0]) if has_alike else []
    return {"matches": page.matches, "total": page.total, "alike": alike}


def decide_match(workspace: Workspace, asked: MatchDecision) -> review.Answered:
    answers = [review.Answer(asked.id, offer, asked.is_match) for offer in asked.offers]
    return review.decide_matches(workspace, answers, by=review.local_user(), if_taken=asked.if_taken)


def review_groups(workspace: Workspace) -> list[review.ReviewGroup]:
    return review.review_groups(workspace)


def decide_group(workspace: Workspace, asked: GroupDecision) -> Decided:
    return review.decide_group(workspace, asked.group, asked.is_match, by=review.local_user(), pairs=asked.pairs)
