"""An offer's stored candidates, and which of them holds."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select

from zedbot_scrapy.monitor.offers import OfferKey
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.matching import matches
from zedbot_scrapy.store.watching import IS_MINE_LISTED, MatchStatus

WORTH_A_LOOK = 0.2
"""An offer whose likeliest product has less confidence counts as having none."""
_COLUMNS = ("my_product_id", "shop_id", "confidence", "is_sure", "reason", "decision", "decided_at")


@dataclass(frozen=True, slots=True)
class Candidate:
    my_product_id: int
    shop_id: int
    confidence: float
    is_sure: bool
    reason: str
    decision: bool | None = None
    decided_at: datetime | None = None
    is_listed: bool = True
    """False while my product is set aside."""


def read_candidates(connection: Connection, keys: Collection[OfferKey]) -> dict[OfferKey, list[Candidate]]:
    query = select(matches.c.product_id, matches.c.variant_id, *matches.c[_COLUMNS], IS_MINE_LISTED).join(my_products)
    found = defaultdict(list)
    for row in connection.execute(query.where(matches.c.product_id.in_({key.product_id for key in keys}))):
        if (key := OfferKey(*row[:2])) in keys:
            found[key].append(Candidate(*list(row)[2:]))
    return found


def write_candidates(connection: Connection, offers: Mapping[OfferKey, Sequence[Candidate]]) -> None:
    """Replace all that these offers have."""
    if not offers:
        return
    same = [matches.c[name] == bindparam(name) for name in OfferKey._fields]
    connection.execute(delete(matches).where(*same), [key._asdict() for key in offers])
    rows = [
        key._asdict() | {name: getattr(each, name) for name in _COLUMNS} | {"status": _status(each, candidates).value}
        for key, candidates in offers.items()
        for each in candidates
    ]
    if rows:
        connection.execute(insert(matches), rows)


def confirmed(candidates: Sequence[Candidate]) -> Candidate | None:
    """Of several, the last. Undoing that brings back the one before."""
    chosen = (each for each in candidates if each.decision and each.is_listed)
    return max(chosen, key=lambda each: each.decided_at or datetime.min, default=None)


def _status(candidate: Candidate, candidates: Sequence[Candidate]) -> MatchStatus:
    if candidate.decision is False:
        return MatchStatus.REJECTED
    if chosen := confirmed(candidates):
        return MatchStatus.CONFIRMED if candidate is chosen else MatchStatus.SPARE
    undecided = [each for each in candidates if each.decision is None and each.is_listed]
    if candidate is not max(undecided, key=lambda each: each.confidence, default=None):
        return MatchStatus.SPARE
    if candidate.is_sure:
        return MatchStatus.SURE
    has_moved_up = candidate.confidence > 0 and any(each.decision is False for each in candidates)
    return MatchStatus.REVIEW if candidate.confidence >= WORTH_A_LOOK or has_moved_up else MatchStatus.SPARE
