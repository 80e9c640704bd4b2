"""The offers' candidates among the user's products, and the user's decisions on them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from zedbot_scrapy.identity.sameness import Description
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import batches, storable
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.tables.pricing import monitor_settings
from zedbot_scrapy.store.watching import IS_MINE_LISTED, MatchStatus
from zedbot_scrapy.values.match_reasons import MatchedBy, Objection, Reason

OUTDATED = 0
"""This is the fingerprint of an offer whose decisions have changed since it was matched."""

CANDIDATES = select(matches, my_products.c.code, IS_MINE_LISTED.label("is_listed")).join(my_products)
_NOT_MATCHED = ~my_products.c.is_matched
_ITS_MATCHES = (matches.c.product_id == bindparam("product"), matches.c.variant_id == bindparam("variant"))
_ITS_FINGERPRINT = (
    matched_offers.c.product_id == bindparam("product"),
    matched_offers.c.variant_id == bindparam("variant"),
)


@dataclass(frozen=True, slots=True)
class Decision:
    """A person's word on two things as they were."""

    is_match: bool
    at: datetime
    by: str | None
    offer: Description
    product: Description
    group: str | None = None
    """The group of the review, if the pair was decided along with all of one."""
    lapse: Objection | None = None
    """Why it does not hold at present. It holds again if both sides return to what they were."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """One of my products that an offer may be."""

    key: OfferKey
    shop_id: int
    my_product_id: int
    my_id: str
    confidence: float
    reason: Reason
    decision: Decision | None = None
    is_listed: bool = True
    """False while my product is set aside."""
    status: MatchStatus = MatchStatus.SPARE
    review_group: str | None = None
    """These two follow from the other fields of all the offer's candidates."""
    worth: float = 0.0
    """Lists are in this order. It is the confidence, until the pair is given its place in the review."""

    @property
    def answer(self) -> bool | None:
        """The user's decision, if one holds."""
        if self.decision is None or self.decision.lapse:
            return None
        return self.decision.is_match


def read_candidates(connection: Connection, product_ids: Collection[int]) -> dict[OfferKey, list[Candidate]]:
    """Return the candidates of these shops' products and of all their variants."""
    found = defaultdict(list)
    for batch in batches(sorted(product_ids)):
        for row in connection.execute(CANDIDATES.where(matches.c.product_id.in_(batch))).all():
            candidate = candidate_of(row)
            found[candidate.key].append(candidate)
    return found


def replace_candidates(connection: Connection, offers: Collection[OfferKey], candidates: Iterable[Candidate]) -> None:
    """Delete all the candidates of these offers, and insert the given ones."""
    if offers:
        connection.execute(delete(matches).where(*_ITS_MATCHES), _parameters(offers))
    undecided = []
    decided = []
    for candidate in candidates:
        if candidate.decision is None:
            undecided.append(_columns(candidate))
        else:
            decided.append(_columns(candidate) | _decision_columns(candidate.decision))
    for rows in (undecided, decided):
        if rows:
            connection.execute(insert(matches), rows)


def decided_candidates(database: Database) -> list[Candidate]:
    return _candidates(database, matches.c.decision.is_not(None))


def decided_in_group(database: Database, group: str) -> list[Candidate]:
    return _candidates(database, matches.c.decided_in == storable(group))


def candidates_for_product(database: Database, my_product_id: int) -> list[Candidate]:
    return _candidates(database, matches.c.my_product_id == my_product_id)


def offers_in_review(database: Database) -> set[OfferKey]:
    return _offers(database, matches.c.status == MatchStatus.REVIEW)


def offers_of_unmatched_products(database: Database) -> set[OfferKey]:
    return _offers(database, matches.c.my_product_id.in_(select(my_products.c.id).where(_NOT_MATCHED)))


def unmatched_products(database: Database) -> set[int]:
    """Return my products that are new, changed or set aside since the last matching."""
    with database.read() as connection:
        return set(connection.scalars(select(my_products.c.id).where(_NOT_MATCHED)))


def mark_products_matched(connection: Connection, source: object) -> None:
    """Do so only if the catalogue's source is still this one, so that nothing has been loaded in the meantime."""
    if connection.scalar(select(monitor_settings.c.value).where(monitor_settings.c.name == "source")) == source:
        connection.execute(update(my_products).where(_NOT_MATCHED).values(is_matched=True))


def fingerprints(database: Database) -> dict[OfferKey, int]:
    """Return what each offer was when it was last matched."""
    with database.read() as connection:
        rows = connection.execute(select(matched_offers))
        return {OfferKey(row.product_id, row.variant_id): row.fingerprint for row in rows}


def store_fingerprints(connection: Connection, offers: Mapping[OfferKey, int]) -> None:
    query = select(matched_offers).where(matched_offers.c.product_id.in_({key.product_id for key in offers}))
    stored = {OfferKey(row.product_id, row.variant_id) for row in connection.execute(query)}
    _delete_fingerprints(connection, stored & offers.keys())
    rows = [
        {"product_id": key.product_id, "variant_id": key.variant_id, "fingerprint": fingerprint}
        for key, fingerprint in offers.items()
    ]
    connection.execute(insert(matched_offers), rows)


def outdate(connection: Connection, keys: Collection[OfferKey]) -> None:
    """Have the next matching judge these offers again."""
    if keys:
        statement = update(matched_offers).where(*_ITS_FINGERPRINT).values(fingerprint=OUTDATED)
        connection.execute(statement, _parameters(keys))


def withdraw_offers(connection: Connection, keys: Sequence[OfferKey]) -> None:
    """Nobody need review an offer that is gone. Its decisions and its sure match stay, for its history and return."""
    _delete_fingerprints(connection, keys)
    waiting = delete(matches).where(*_ITS_MATCHES, matches.c.status == MatchStatus.REVIEW, matches.c.decision.is_(None))
    connection.execute(waiting, _parameters(keys))


def candidate_of(row: Row[Any]) -> Candidate:
    """Read a row of `CANDIDATES`."""
    return Candidate(
        key=OfferKey(row.product_id, row.variant_id),
        shop_id=row.shop_id,
        my_product_id=row.my_product_id,
        my_id=row.code,
        confidence=row.confidence,
        reason=Reason(MatchedBy(row.basis), _objection(row.obstacle), row.words),
        decision=None if row.decision is None else _decision(row),
        is_listed=bool(row.is_listed),
        status=MatchStatus(row.status),
        review_group=row.review_group,
        worth=row.worth,
    )


def _decision(row: Row[Any]) -> Decision:
    return Decision(
        is_match=row.decision,
        at=row.decided_at,
        by=row.decided_by,
        offer=Description.from_json(row.decided_on["offer"]),
        product=Description.from_json(row.decided_on["product"]),
        group=row.decided_in,
        lapse=_objection(row.lapse),
    )


def _objection(code: str | None) -> Objection | None:
    return Objection(code) if code else None


def _columns(candidate: Candidate) -> dict[str, object]:
    return {
        "product_id": candidate.key.product_id,
        "variant_id": candidate.key.variant_id,
        "my_product_id": candidate.my_product_id,
        "shop_id": candidate.shop_id,
        "confidence": candidate.confidence,
        "basis": candidate.reason.matched_by,
        "obstacle": candidate.reason.objection,
        "words": candidate.reason.words,
        "status": candidate.status,
        "review_group": candidate.review_group,
        "worth": candidate.worth,
    }


def _decision_columns(decision: Decision) -> dict[str, object]:
    return {
        "decision": decision.is_match,
        "decided_at": decision.at,
        "decided_by": decision.by and storable(decision.by),
        "decided_in": decision.group,
        "decided_on": {"offer": decision.offer.to_json(), "product": decision.product.to_json()},
        "lapse": decision.lapse,
    }


def _candidates(database: Database, condition: ColumnElement[bool]) -> list[Candidate]:
    with database.read() as connection:
        rows = connection.execute(CANDIDATES.where(condition).order_by(*matches.primary_key)).all()
    return [candidate_of(row) for row in rows]


def _offers(database: Database, condition: ColumnElement[bool]) -> set[OfferKey]:
    with database.read() as connection:
        rows = connection.execute(select(matches.c.product_id, matches.c.variant_id).where(condition))
        return {OfferKey(row.product_id, row.variant_id) for row in rows}


def _delete_fingerprints(connection: Connection, keys: Collection[OfferKey]) -> None:
    if keys:
        connection.execute(delete(matched_offers).where(*_ITS_FINGERPRINT), _parameters(keys))


def _parameters(keys: Iterable[OfferKey]) -> list[dict[str, int]]:
    return [{"product": key.product_id, "variant": key.variant_id} for key in keys]
