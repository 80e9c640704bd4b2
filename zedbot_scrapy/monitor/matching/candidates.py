"""Which of an offer's candidates holds, which waits for review, and in which group."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.store.matches import Candidate
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.urls.address import digest
from zedbot_scrapy.values.match_reasons import Objection, Reason

WORTH_A_LOOK = 0.2
"""An offer whose likeliest product has less confidence counts as having none."""
_LIKELY = 0.8
_EVEN = 0.5
_GROUP_DIGITS = 8


class Likelihood(StrEnum):
    """A band of confidence. The pairs of one group share it, so that a few of them speak for the rest."""

    LIKELY = "likely"
    OPEN = "open"
    UNLIKELY = "unlikely"

    @classmethod
    def of(cls, confidence: float) -> "Likelihood":
        if confidence >= _LIKELY:
            return cls.LIKELY
        return cls.OPEN if confidence >= _EVEN else cls.UNLIKELY


def settled(offers: Mapping[OfferKey, Sequence[Candidate]]) -> list[Candidate]:
    """Give each candidate of these offers its status, and its group if it waits."""
    return [_settled(each, candidates) for candidates in offers.values() for each in candidates]


def confirmed(candidates: Sequence[Candidate]) -> list[Candidate]:
    return [each for each in candidates if each.answer and each.is_listed]


def reason_to_wait(candidate: Candidate) -> Reason:
    """Return the reason of a pair that is in the review. What has happened to it comes before the matcher's view."""
    if candidate.decision and candidate.decision.lapse:
        return Reason(candidate.reason.matched_by, candidate.decision.lapse)
    if candidate.reason.objection is None:
        return Reason(candidate.reason.matched_by, Objection.TAKEN)
    return candidate.reason


def _settled(candidate: Candidate, candidates: Sequence[Candidate]) -> Candidate:
    status = _status(candidate, candidates)
    if status is MatchStatus.REVIEW:
        return replace(candidate, status=status, review_group=_group(candidate))
    if status is candidate.status:
        return candidate
    return replace(candidate, status=status, review_group=None, worth=candidate.confidence)


def _status(candidate: Candidate, candidates: Sequence[Candidate]) -> MatchStatus:
    if candidate.answer is not None:
        return MatchStatus.CONFIRMED if candidate.answer else MatchStatus.REJECTED
    if candidate.decision and candidate.decision.is_match:
        return MatchStatus.REVIEW
    undecided = [each for each in candidates if each.answer is None and each.is_listed and not _was_confirmed(each)]
    if candidate is not max(undecided, key=lambda each: each.confidence, default=None):
        return MatchStatus.SPARE
    is_sure = candidate.reason.objection is None
    if confirmed(candidates):
        # A sure match does not just vanish when its offer is given to another product.
        return MatchStatus.REVIEW if is_sure else MatchStatus.SPARE
    if is_sure and candidate.decision is None:
        return MatchStatus.SURE
    if candidate.confidence >= WORTH_A_LOOK or candidate.reason.objection is Objection.VARIANTS_CHANGED:
        return MatchStatus.REVIEW
    has_moved_up = candidate.confidence > 0 and any(each.answer is False for each in candidates)
    return MatchStatus.REVIEW if has_moved_up else MatchStatus.SPARE


def _was_confirmed(candidate: Candidate) -> bool:
    return candidate.decision is not None and candidate.decision.is_match


def _group(candidate: Candidate) -> str:
    """Return an id that no spreadsheet takes for a number, and that stays the same from night to night."""
    number = digest(*reason_to_wait(candidate), Likelihood.of(candidate.confidence))
    return f"g{number % 16**_GROUP_DIGITS:0{_GROUP_DIGITS}x}"
