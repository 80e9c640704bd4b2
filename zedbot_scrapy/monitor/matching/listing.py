"""Read the stored matches, with both of their sides."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.monitor.matching.candidates import reason_to_wait
from zedbot_scrapy.monitor.offers import read_offers
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.matches import Candidate, Decision
from zedbot_scrapy.store.rows import batches
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.values.match_reasons import Reason


@dataclass(frozen=True, slots=True)
class StoredMatch:
    """A pair of my product and a competitor's offer, both as they are now."""

    my_product_id: int
    product: Article
    key: OfferKey
    offer: Article
    shop_id: int
    confidence: float
    status: MatchStatus
    reason: Reason
    decision: Decision | None
    group: str | None


def with_sides(database: Database, candidates: Iterable[Candidate]) -> Iterator[StoredMatch]:
    """Leave out the pairs of which a side has gone since the last matching."""
    for batch in batches(candidates):
        mine = read_my_products(database, {each.my_product_id for each in batch})
        offers = read_offers(database, {each.key for each in batch})
        for each in batch:
            if each.key in offers and each.my_product_id in mine:
                yield _match(each, mine[each.my_product_id], offers[each.key])


def _match(candidate: Candidate, product: Article, offer: Article) -> StoredMatch:
    return StoredMatch(
        my_product_id=candidate.my_product_id,
        product=product,
        key=candidate.key,
        offer=offer,
        shop_id=candidate.shop_id,
        confidence=candidate.confidence,
        status=candidate.status,
        reason=reason_to_wait(candidate) if candidate.status is MatchStatus.REVIEW else candidate.reason,
        decision=candidate.decision,
        group=candidate.review_group,
    )
