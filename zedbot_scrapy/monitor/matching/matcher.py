"""Decide which of the user's products each offer is, from the features, the model and the rules."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching import rules
from zedbot_scrapy.monitor.matching.features import Comparison
from zedbot_scrapy.monitor.matching.learning import adapted
from zedbot_scrapy.monitor.matching.model import ScoredPairs, Weights, probabilities, tempered
from zedbot_scrapy.monitor.matching.pairing import Pair, PairedOffer, Pairing, UserDecision
from zedbot_scrapy.values.match_reasons import MatchedBy, Objection, Reason

CANDIDATES = 3
_CODE_SCORE = 8.0
"""These are the log-odds of a shared code."""
_VETOED_SCORE = -2.0
"""A pair that a rule forbids has at most these log-odds."""
_MOST_IF_VETOED = 0.2
_MOST_WITH_NAMESAKES = 0.45
"""A name that a shop gives to several offers is that of a range, and none of them is likelier than not."""
_DOUBTED_CODE = 0.6
_SAME_NAME = 0.95
"""An offer with the very name of one product has at least this confidence: the share that is right in the data."""
_CODE_CONFIDENCE = {
    MatchedBy.BARCODE: 0.999,
    MatchedBy.PART_NUMBER: 0.98,
    MatchedBy.BARCODE_IN_SKU: 0.99,
    MatchedBy.PART_NUMBER_AS_SKU: 0.96,
}
"""These are set, not fitted: shops do mistype and reuse codes, but the public data has none to measure that on."""
_MOST_TELLING_WORDS = 2


@dataclass(frozen=True, slots=True)
class Match:
    """A product that an offer may be."""

    product: Article
    offer: Article
    confidence: float
    """The probability that the two are the same."""
    reason: Reason

    @property
    def is_sure(self) -> bool:
        return self.reason.objection is None


class _Scored(NamedTuple):
    pair: Pair
    score: float
    veto: Objection | None


class _Judged(NamedTuple):
    """A pair, as far as it can be judged apart from the other offers."""

    product: int
    score: float
    reason: Reason
    """It has the objection that holds if the confidence falls short."""
    least_for_sure: float
    least: float = 0.0
    most: float = 1.0
    """The rules bound the confidence by these two."""


def match_offers(
    products: Sequence[Article],
    offers: Sequence[Article],
    weights: Weights,
    *,
    decisions: Sequence[UserDecision] = (),
    earlier: Sequence[Article] = (),
    likely_only: bool = False,
) -> Iterator[Match]:
    """Yield up to three candidates for each offer, in the offers' order and the best first.

    Only the first can be sure, unless the user has confirmed several. An offer is known by its shop and id.
    `earlier` offers are matched too, but not returned: with a few thousand of them, tonight's few new ones are
    judged as in a whole run. `likely_only` saves time on the hopeless candidates.
    """
    everything = list(offers)
    if earlier:
        new = {offer.key for offer in offers}
        everything += [offer for offer in earlier if offer.key not in new]
    pairing = Pairing(products, everything, decisions)
    weights = adapted(weights, list(pairing.examples()))
    namesakes = Counter((offer.shop, offer.name) for offer in everything)
    owners = array("q")
    judged: list[_Judged] = []
    for number, paired in enumerate(pairing.pairs(everything, likely_only=likely_only)):
        offer = paired.name.article
        candidates = [_confirmed(product) for product in pairing.confirmed(offer)]
        if paired.pairs and not candidates:
            has_namesake = bool(offer.shop) and namesakes[offer.shop, offer.name] > 1
            candidates = _candidates(paired, weights, has_namesake=has_namesake)
        owners.extend([number] * len(candidates))
        judged += candidates
    if not judged:
        return

    pairs = ScoredPairs.of(everything, owners, [each.product for each in judged], [each.score for each in judged])
    estimates = probabilities(pairs, weights)
    least = np.array([each.least for each in judged])
    most = np.array([each.most for each in judged])
    is_by_words = [each.reason.matched_by is MatchedBy.WORDS for each in judged]
    calibrated = np.where(is_by_words, tempered(estimates.expected, weights.trust_in_words), estimates.expected)
    confidences = calibrated.clip(least, most)
    is_sure = estimates.cautious.clip(least, most) >= [each.least_for_sure for each in judged]
    for row in np.lexsort((-confidences, pairs.offers)).tolist():
        if owners[row] >= len(offers):
            return
        reason = Reason(judged[row].reason.matched_by) if is_sure[row] else judged[row].reason
        yield Match(products[judged[row].product], offers[owners[row]], float(confidences[row]), reason)


def _confirmed(product: int) -> _Judged:
    return _Judged(product, _CODE_SCORE, Reason(MatchedBy.USER), rules.SURE, least=1.0)


def _candidates(offer: PairedOffer, weights: Weights, *, has_namesake: bool) -> list[_Judged]:
    scored = [_score(pair, offer, weights) for pair in offer.pairs]
    # After the likeliest come the nearest by name, which is where a reviewer looks when the model is wrong.
    best = max(each.score for each in scored)
    scored.sort(key=lambda each: (each.score < best, each.veto is not None))
    if offer.same_code:
        return [_judge_by_code(each, offer, offer.same_code) for each in scored[:CANDIDATES]]
    first, *others = (_judge_by_name(each, offer, has_namesake=has_namesake) for each in scored[:CANDIDATES])
    same = [pair.product for pair in offer.pairs if rules.is_same_name(pair.name, offer.name, pair.comparison)]
    if same == [first.product] and first.least_for_sure <= _SAME_NAME:
        # The model would mark it down for its siblings in other colours, and for the shop's other near misses.
        first = first._replace(reason=Reason(MatchedBy.SAME_NAME), least=_SAME_NAME)
        others = [each._replace(most=(1 - _SAME_NAME) / (CANDIDATES - 1)) for each in others]
    return [first, *others]


def _score(pair: Pair, offer: PairedOffer, weights: Weights) -> _Scored:
    score = weights.score(pair.comparison)
    veto = rules.veto(pair.name, offer.name, pair.comparison)
    return _Scored(pair, min(score, _VETOED_SCORE) if veto else score, veto)


def _judge_by_code(scored: _Scored, offer: PairedOffer, matched_by: MatchedBy) -> _Judged:
    pair = scored.pair
    objection = scored.veto or rules.doubt(pair.name, offer.name, pair.comparison)
    is_barcode = matched_by in (MatchedBy.BARCODE, MatchedBy.BARCODE_IN_SKU)
    # A part number may be that of every colour.
    if objection is None and pair.comparison.features.other_colour and not is_barcode:
        objection = Objection.OTHER_COLOUR
    confidence = (_DOUBTED_CODE if objection else _CODE_CONFIDENCE[matched_by]) / len(offer.pairs)
    if objection is None and len(offer.pairs) > 1:
        objection = Objection.SHARED_CODE
    if objection:
        return _Judged(pair.product, scored.score, Reason(matched_by, objection), rules.NEVER, confidence, confidence)
    return _Judged(pair.product, _CODE_SCORE, Reason(matched_by), rules.SURE, confidence, confidence)


def _judge_by_name(scored: _Scored, offer: PairedOffer, *, has_namesake: bool) -> _Judged:
    pair = scored.pair
    comparison = pair.comparison
    matched_by = MatchedBy.MODEL_NUMBER if comparison.features.exact_code else MatchedBy.WORDS
    if scored.veto:
        return _Judged(pair.product, scored.score, Reason(matched_by, scored.veto), rules.NEVER, most=_MOST_IF_VETOED)
    doubt = rules.doubt(pair.name, offer.name, comparison)
    doubt = doubt or rules.doubt_without_code(offer.name, comparison, has_namesake=has_namesake)
    if doubt:
        most = _MOST_WITH_NAMESAKES if doubt is Objection.NAMESAKES else 1.0
        return _Judged(pair.product, scored.score, Reason(matched_by, doubt), rules.NEVER, most=most)
    is_series = any(other.comparison.code == comparison.code for other in offer.pairs if other is not pair)
    hurdle = rules.hurdle(pair.name, offer.name, comparison, is_series=is_series)
    return _Judged(
        pair.product, scored.score, Reason(matched_by, hurdle.objection, _telling_words(comparison)), hurdle.least
    )


def _telling_words(comparison: Comparison) -> str:
    """Pairs that differ by the same few words are likely to have the same answer."""
    words = comparison.unshared
    if comparison.features.each_says_more or len(words) > _MOST_TELLING_WORDS:
        return ""
    return " ".join(words)
