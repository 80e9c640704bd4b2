"""Link each competitor's offer to at most one of the user's products. docs/matching.md gives the method."""

import sys
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching import rules
from zedbot_scrapy.monitor.matching.learning import adapted
from zedbot_scrapy.monitor.matching.model import ScoredPairs, Weights, probabilities, shipped_weights
from zedbot_scrapy.monitor.matching.names import ParsedName
from zedbot_scrapy.monitor.matching.pairing import Pair, Pairing, UserDecision
from zedbot_scrapy.monitor.matching.reasons import describe, differing_words
from zedbot_scrapy.values.quantities import has_several_packs

__all__ = ["Match", "UserDecision", "differing_words", "match_offers"]

CANDIDATES = 3
_CODE_SCORE, _VETOED_SCORE = 8.0, -2.0
"""Log-odds: the least that a shared code scores, and the most that a pair scores which a rule forbids."""
_MOST_IF_VETOED = 0.2
_DOUBTED_CODE = 0.6
_SAME_NAME = 0.95
"""The least confidence of an offer that has the very name of one product: the share that is right in the data."""


@dataclass(frozen=True, slots=True)
class Match:
    product: Article
    offer: Article
    confidence: float
    """The probability that the two are the same. Those of one offer add up to at most 1."""
    status: Literal["sure", "review"]
    reason: str


class _Judged(NamedTuple):
    score: float
    product: int
    reason: str
    least_for_sure: float
    least: float = 0.0
    most: float = 1.0
    """The bounds that the rules set on the confidence."""


def match_offers(
    products: Sequence[Article],
    offers: Sequence[Article],
    *,
    decisions: Sequence[UserDecision] = (),
    earlier: Sequence[Article] = (),
    weights: Weights | None = None,
    likely_only: bool = False,
) -> Iterator[Match]:
    """Up to three candidates for each offer, in the offers' order and the best first. Only the first can be sure.

    An offer is known by its shop and id. `earlier` offers are matched too, but not returned: with a few thousand of
    them, tonight's few new ones are judged as in a whole run. `likely_only` saves time on the hopeless candidates.
    """
    new = {offer.key for offer in offers} if earlier else set()
    everything = [*offers, *(offer for offer in earlier if offer.key not in new)]
    pairing = Pairing(products, everything, decisions)
    weights = adapted(weights or shipped_weights(), list(pairing.examples()))
    namesakes = Counter((offer.shop, offer.name) for offer in everything)
    owners, judged = array("q"), list[_Judged]()
    for number, (name, found) in enumerate(pairing.pairs(everything, likely_only=likely_only)):
        offer = name.article
        if (product := pairing.confirmed(offer)) is not None:
            candidates = [_Judged(_CODE_SCORE, product, "confirmed", rules.SURE, least=1.0)]
        else:
            candidates = _candidates(name, found, weights, bool(offer.shop) and namesakes[offer.shop, offer.name] > 1)
        owners.extend([number] * len(candidates))
        judged += candidates
    if not judged:
        return
    pairs = ScoredPairs.of(everything, owners, [one.product for one in judged], [one.score for one in judged])
    bounds = np.array([one.least for one in judged]), np.array([one.most for one in judged])
    confidences, cautious = (estimate.clip(*bounds) for estimate in probabilities(pairs, weights))
    for number, rows in groupby(np.lexsort((-confidences, pairs.offers)), owners.__getitem__):
        if number >= len(offers):
            return
        for row in rows:
            one = judged[row]
            status: Literal["sure", "review"] = "sure" if cautious[row] >= one.least_for_sure else "review"
            yield Match(products[one.product], offers[number], float(confidences[row]), status, one.reason)


def _candidates(name: ParsedName, pairs: Sequence[Pair], weights: Weights, has_namesake: bool) -> list[_Judged]:
    scored = []
    for pair in pairs:
        score, veto = weights.score(pair.comparison), rules.veto(pair.name, name, pair.comparison)
        scored.append((min(score, _VETOED_SCORE) if veto else score, pair, veto))
    # After the likeliest come the nearest by name, which is where a reviewer looks when the model is wrong.
    best = max((score for score, _, _ in scored), default=0.0)
    scored.sort(key=lambda one: (one[0] < best, one[2] is not None))
    judged = [_judge(name, *one, pairs, has_namesake) for one in scored[:CANDIDATES]]
    same = [
        pair.product for pair in pairs if not pair.same_code and rules.is_same_name(pair.name, name, pair.comparison)
    ]
    if len(same) == 1 and (first := judged[0]).product == same[0] and first.least_for_sure <= _SAME_NAME:
        # The model would mark it down for its siblings in other colours, and for the shop's other near misses.
        rest = (1 - _SAME_NAME) / (CANDIDATES - 1)
        first = first._replace(reason="same name", least=_SAME_NAME)
        return [first, *(one._replace(most=rest) for one in judged[1:])]
    return judged


def _judge(
    offer: ParsedName, score: float, pair: Pair, veto: str | None, pairs: Sequence[Pair], has_namesake: bool
) -> _Judged:
    objection = veto or rules.doubt(pair.name, offer, pair.comparison)
    if has_namesake and not (objection or pair.same_code or pair.comparison.code):
        objection = "the shop has several offers of this name"
    if offer.article.options and not (objection or pair.same_code):
        has_one_price = has_several_packs(offer.article.options, offer.stated)
        objection = "the page has one price for several sizes" if has_one_price else None
    if pair.same_code and "barcode" not in pair.same_code and pair.comparison.signals.other_colour:
        objection = objection or "colours may share it"
    parts = [objection] if objection else []
    if pair.same_code is None:
        reason = "; ".join(parts + describe(pair.name, offer, pair.comparison))
        is_series = sum(one.comparison.code == pair.comparison.code for one in pairs) > 1
        needed = rules.NEVER if objection else rules.least_for_sure(pair.comparison, is_series)
        return _Judged(score, pair.product, sys.intern(reason), needed, most=_MOST_IF_VETOED if veto else 1.0)
    if (rivals := len(pairs)) > 1:
        parts.append(f"{rivals} of my products have it")
    confidence = (_DOUBTED_CODE if objection else rules.CODE_CONFIDENCE[pair.same_code]) / rivals
    reason = "; ".join(
        [f"same {pair.same_code}", *parts, *(describe(pair.name, offer, pair.comparison) if parts else ())]
    )
    return _Judged(
        score if parts else _CODE_SCORE,
        pair.product,
        sys.intern(reason),
        rules.NEVER if parts else rules.SURE,
        confidence,
        confidence,
    )
