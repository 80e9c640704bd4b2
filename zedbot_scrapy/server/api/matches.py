"""Matching, and the review of its pairs: one at a time, or by groups."""

from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Annotated

from fastapi import Query
from pydantic import Field

from zedbot_scrapy import limits
from zedbot_scrapy.monitor.matching.decisions import Decided, IfTaken
from zedbot_scrapy.operations import review
from zedbot_scrapy.operations.matches import MatchView, alike_matches, page_of_matches
from zedbot_scrapy.operations.updating import MatchingState, matching_state
from zedbot_scrapy.server.answers import Page, cursor_at, place_of
from zedbot_scrapy.server.parameters import (
    Address,
    Body,
    CurrentCaller,
    CurrentWorkspace,
    CursorPaging,
    Limit,
    Number,
    Text,
)
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.store.match_lists import MatchFilter
from zedbot_scrapy.store.watching import MatchStatus

router = api_router("Matches")

_USUAL_GROUPS = 20


class MatchQuery(CursorPaging):
    status: list[MatchStatus] = Field([MatchStatus.REVIEW], max_length=20)
    product: Number | None = None
    """The number of one of your products."""
    group: Text | None = None
    skip: Number = 0
    """How many to pass over, where there is no cursor."""


class MatchDecision(Body):
    product: Number | Text
    """Your product: its number as an integer, or your own id for it as a string."""
    offers: Annotated[list[Address], Field(min_length=1, max_length=limits.FEED_VARIANTS)]
    """Each is named by its key, or by the address of its page."""
    is_match: bool | None
    """Null takes a decision back."""
    if_taken: IfTaken = IfTaken.ASK


class GroupDecision(Body):
    is_match: bool | None
    """Null takes the group's decisions back."""
    pairs: Number | None = None
    """The size that you saw. A group that has grown since is refused."""
    if_taken: IfTaken = IfTaken.ASK


@dataclass(frozen=True, slots=True)
class MatchesPage(Page[MatchView]):
    total: int = 0
    alike: list[MatchView] = field(default_factory=list)
    """The other variants of the first item's page that wait for the same product at the same price."""


@router.get("/matching")
def get_matching(workspace: CurrentWorkspace, caller: CurrentCaller, refresh: bool = False) -> MatchingState:
    """How matching stands. `refresh` lets it catch up with new crawls, which changes no decision of anyone's."""
    return matching_state(workspace, refresh_by=caller.name if refresh else None)


@router.post("/matching", status_code=HTTPStatus.ACCEPTED)
def start_matching(workspace: CurrentWorkspace, caller: CurrentCaller) -> MatchingState:
    """Start a job that matches, unless one runs or nothing is new."""
    return matching_state(workspace, refresh_by=caller.name)


@router.get("/matches")
def list_matches(workspace: CurrentWorkspace, asked: Annotated[MatchQuery, Query()]) -> MatchesPage:
    """Those whose decision is worth the most come first. A decision moves a pair to another status's list."""
    start = place_of(asked.cursor) or asked.skip
    found = page_of_matches(workspace, MatchFilter(asked.status, asked.product, asked.group), asked.limit, start)
    end = start + asked.limit
    is_review = bool(found.matches) and found.matches[0].status is MatchStatus.REVIEW
    alike = alike_matches(workspace, found.matches[0]) if is_review else []
    return MatchesPage(found.matches, cursor_at(end) if end < found.total else None, found.total, alike)


@router.post("/matches/decisions")
def decide_match(workspace: CurrentWorkspace, caller: CurrentCaller, asked: MatchDecision) -> review.Answered:
    """Decide on all of the offers or none. If an address has several offers, the answer lists them as `choices`."""
    answers = [review.Answer(asked.product, offer, asked.is_match) for offer in asked.offers]
    return review.decide_matches(workspace, answers, by=caller.name, if_taken=asked.if_taken)


@router.get("/matches/groups")
def list_review_groups(workspace: CurrentWorkspace, limit: Limit = _USUAL_GROUPS) -> Page[review.ReviewGroup]:
    """The largest groups of pairs that wait for one reason."""
    return Page(review.review_groups(workspace, limit))


@router.post("/matches/groups/{group}/decision")
def decide_group(workspace: CurrentWorkspace, caller: CurrentCaller, group: Text, asked: GroupDecision) -> Decided:
    return review.decide_group(
        workspace, group, asked.is_match, by=caller.name, pairs=asked.pairs, if_taken=asked.if_taken
    )
