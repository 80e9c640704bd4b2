"""List and count the matches of the offers that competitors have at present, and order those that wait."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, TypeVarTuple

from sqlalchemy import Select, bindparam, case, func, select, update

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.matches import CANDIDATES, Candidate, candidate_of
from zedbot_scrapy.store.rows import batches, storable
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.tables.shop_products import products, variants
from zedbot_scrapy.store.watching import MatchStatus, is_mine_listed
from zedbot_scrapy.values.money import amount_of

_Columns = TypeVarTuple("_Columns")

_HAS_OFFER = (matched_offers.c.product_id == matches.c.product_id) & (
    matched_offers.c.variant_id == matches.c.variant_id
)
"""It joins a match to its offer, for as long as a competitor lists that."""


@dataclass(frozen=True, slots=True)
class MatchFilter:
    """Which matches to list."""

    statuses: Sequence[MatchStatus] = (MatchStatus.REVIEW,)
    my_product_id: int | None = None
    group: str | None = None


class GroupSize(NamedTuple):
    group: str
    pairs: int


class WaitingPair(NamedTuple):
    """A pair in the review, with what its place there depends on."""

    key: OfferKey
    my_product_id: int
    shop_id: int
    confidence: float
    words: str
    price: Decimal | None
    currency: str | None
    worth: float


def list_candidates(
    database: Database, wanted: MatchFilter, limit: int | None = None, offset: int = 0
) -> list[Candidate]:
    """Return those that are worth the most first."""
    query = _filtered(CANDIDATES, wanted).order_by(matches.c.worth.desc(), *matches.primary_key)
    with database.read() as connection:
        rows = connection.execute(query.limit(limit).offset(offset)).all()
    return [candidate_of(row) for row in rows]


def count_candidates(database: Database, wanted: MatchFilter) -> dict[MatchStatus, int]:
    query = _filtered(select(matches.c.status, func.count().label("pairs")), wanted).group_by(matches.c.status)
    with database.read() as connection:
        counts = {row.status: row.pairs for row in connection.execute(query)}
    return {status: counts.get(status, 0) for status in wanted.statuses}


def largest_groups(database: Database, limit: int) -> list[GroupSize]:
    """Return the groups of the review that have more than one pair."""
    size = func.count().label("pairs")
    query = _filtered(select(matches.c.review_group, size), MatchFilter()).where(matches.c.review_group.is_not(None))
    query = query.group_by(matches.c.review_group).having(func.count() > 1)
    with database.read() as connection:
        rows = connection.execute(query.order_by(size.desc(), matches.c.review_group).limit(limit))
        return [GroupSize(row.review_group, row.pairs) for row in rows]


def group_member(database: Database, group: str, place: int) -> Candidate | None:
    """Return the pair at this place in a group, counted from the least likely."""
    query = _filtered(CANDIDATES, MatchFilter(group=group)).order_by(matches.c.confidence, *matches.primary_key)
    with database.read() as connection:
        row = connection.execute(query.offset(place).limit(1)).first()
    return candidate_of(row) if row else None


def waiting_pairs(database: Database) -> list[WaitingPair]:
    price = case((matches.c.variant_id == 0, products.c.price), else_=variants.c.price).label("price")
    query = select(*matches.primary_key, *matches.c["shop_id", "confidence", "words", "worth"])
    query = query.add_columns(price, products.c.currency).join_from(matches, products)
    query = query.outerjoin(variants, variants.c.id == matches.c.variant_id)
    with database.read() as connection:
        rows = connection.execute(_filtered(query, MatchFilter()).order_by(*matches.primary_key)).all()
    return [
        WaitingPair(
            key=OfferKey(row.product_id, row.variant_id),
            my_product_id=row.my_product_id,
            shop_id=row.shop_id,
            confidence=row.confidence,
            words=row.words,
            price=amount_of(row.price),
            currency=row.currency,
            worth=row.worth,
        )
        for row in rows
    ]


def store_worths(database: Database, pairs: Iterable[WaitingPair]) -> None:
    statement = update(matches).where(
        matches.c.product_id == bindparam("product"),
        matches.c.variant_id == bindparam("variant"),
        matches.c.my_product_id == bindparam("mine"),
        matches.c.status == MatchStatus.REVIEW,
    )
    for batch in batches(pairs):
        rows = [
            {
                "product": pair.key.product_id,
                "variant": pair.key.variant_id,
                "mine": pair.my_product_id,
                "worth": pair.worth,
            }
            for pair in batch
        ]
        with database.write() as connection:
            connection.execute(statement, rows)


def _filtered(query: Select[*_Columns], wanted: MatchFilter) -> Select[*_Columns]:
    query = query.join_from(matches, matched_offers, _HAS_OFFER)
    query = query.where(matches.c.status.in_(wanted.statuses), is_mine_listed(matches.c.my_product_id))
    if wanted.my_product_id is not None:
        query = query.where(matches.c.my_product_id == wanted.my_product_id)
    if wanted.group is not None:
        query = query.where(matches.c.review_group == storable(wanted.group))
    return query
