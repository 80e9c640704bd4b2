"""Order the pairs that wait for review by what a decision on each is worth."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.match_lists import WaitingPair, store_worths, waiting_pairs
from zedbot_scrapy.values.offer import Offer

_UNDERCUT = 4.0
"""An offer that would undercut me is worth so many other matches, since it may change my price."""
_DEEPEST_UNDERCUT = 0.3
"""An offer that is cheaper by more than this is more likely another product than a greater threat."""
_LESSON = 0.5
"""A decision settles about this much of the logarithm of the pairs that are like it."""
_DIGITS = 4


class Stake(NamedTuple):
    """What hangs on one pair."""

    product: Hashable
    confidence: float
    words: str
    gap: float
    """The share of my price by which the offer is cheaper, or 0."""


def order_queue(database: Database, mine: Mapping[int, Article]) -> None:
    pairs = [pair for pair in waiting_pairs(database) if pair.my_product_id in mine]
    if not pairs:
        return
    market = Market(database)
    stakes = [
        Stake(pair.my_product_id, pair.confidence, pair.words, _gap(market, pair, mine[pair.my_product_id]))
        for pair in pairs
    ]
    valued = zip(pairs, worths(stakes), strict=True)
    store_worths(database, (pair._replace(worth=worth) for pair, worth in valued if worth != pair.worth))


def worths(stakes: Sequence[Stake]) -> list[float]:
    """A pair is worth the match that it may give, far more if that undercuts me, and what it teaches.

    A confirmed offer lends my product its name, and a decision shows whether the differing words matter.
    Only the likeliest of the pairs that would teach the same thing gets the credit for it.
    """
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for place, stake in enumerate(stakes):
        alike["product", stake.product].append(place)
        if stake.words:
            alike["words", stake.words].append(place)
    matches = [1.0] * len(stakes)
    for places in alike.values():
        teacher = max(places, key=lambda place: stakes[place].confidence)
        taught = sum(stakes[place].confidence for place in places if place != teacher)
        matches[teacher] += _LESSON * math.log1p(taught)
    for place, stake in enumerate(stakes):
        if stake.gap > 0:
            matches[place] += _UNDERCUT * (1 + min(stake.gap, _DEEPEST_UNDERCUT))
    return [round(stake.confidence * value, _DIGITS) for stake, value in zip(stakes, matches, strict=True)]


def _gap(market: Market, pair: WaitingPair, product: Article) -> float:
    basis = market.basis
    competitor = market.competitors.get(pair.shop_id)
    if competitor is None:
        return 0.0
    currency = basis.currency_of(basis.my_terms, product.currency)
    my_total = basis.quote(Offer(price=product.price, currency=currency), basis.my_terms, currency).total
    total = basis.quote(Offer(price=pair.price, currency=pair.currency), competitor.terms, currency).total
    if not my_total or not total:
        return 0.0
    return max(0.0, float(1 - total / my_total))
