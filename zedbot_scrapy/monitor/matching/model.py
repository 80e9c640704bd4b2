"""Two logistic regressions: one scores a pair, and one turns the scores of rival pairs into probabilities."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from operator import mul
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.features import Comparison, Features
from zedbot_scrapy.monitor.matching.index import Floats, Numbers

_NO_RIVAL = -4.0
"""This is the score of a rival that is not there."""
_PLAUSIBLE = -2.5
_WIDEST_MARGIN = 3.0
# The share of plausible offers that match is drawn towards the usual one, as if from so many more offers.
_USUAL_RATE = 0.5
_IMAGINED_OFFERS = 20
_CAUTIOUS_RATE = 0.6
_LOWEST_RATE = 0.01
_HIGHEST_RATE = 0.9
_RATE_ROUNDS = 15
_NEWTON_ROUNDS = 30
_SETTLED = 1e-4


class Standing(NamedTuple):
    """The weights of the second regression, which sets a pair against its rivals."""

    score: float
    ahead_of_products: float
    behind_offers: float
    match_rate: float
    intercept: float


@dataclass(frozen=True, slots=True)
class Weights:
    """The model, as its file holds it. Learning from the user's pairs makes a new one."""

    features: Features
    intercept: float
    standing: Standing
    trust_in_words: float = 1.0
    """The share of its log-odds that a likely pair keeps, if only words link it, on goods that were not fitted on."""
    words: Mapping[str, float] = field(default_factory=dict)
    """What it adds that only one of the names has the word. These are learned from the user's own pairs."""

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        intercept = stored["features"].pop("intercept")
        return cls(Features(**stored["features"]), intercept, Standing(**stored["standing"]), stored["trust_in_words"])

    def to_json(self) -> str:
        features = self.features._asdict() | {"intercept": self.intercept}
        stored = {"features": features, "standing": self.standing._asdict(), "trust_in_words": self.trust_in_words}
        return json.dumps(stored, indent=2) + "\n"

    def score(self, comparison: Comparison) -> float:
        """Return the log-odds that the pair matches, with its rivals left aside."""
        score: float = sum(map(mul, self.features, comparison.features), self.intercept)
        if self.words:
            for word in comparison.unshared:
                score += self.words.get(word, 0.0)
        return score


@dataclass(frozen=True, slots=True)
class ScoredPairs:
    """Pairs of an offer and a product, as columns."""

    offers: Numbers
    products: Numbers
    shops: Numbers
    """It is 0 where the offer's shop is not known."""
    scores: Floats

    @classmethod
    def of(
        cls, offers: Sequence[Article], owners: Sequence[int], products: Sequence[int], scores: Sequence[float]
    ) -> Self:
        """`owners` gives each pair's place in `offers`."""
        numbers: dict[str | None, int] = {None: 0}
        shops = np.array([numbers.setdefault(offer.shop, len(numbers)) for offer in offers])
        return cls(np.array(owners), np.array(products), shops[np.array(owners)], np.array(scores))


class Probabilities(NamedTuple):
    """Each pair's probability of being a match."""

    expected: Floats
    cautious: Floats
    """These take no credit from a shop whose offers mostly match."""


@cache
def shipped_weights() -> Weights:
    return Weights.from_json(files(__package__).joinpath("weights.json").read_text("utf-8"))


def standing_of(pairs: ScoredPairs) -> Floats:
    """Return each pair's score, and its margins over the offer's other products and the shop's other offers."""
    ahead = pairs.scores - _best_rival(pairs.scores, pairs.offers)
    strengths = pairs.scores + np.minimum(ahead, 0)
    in_shop = strengths - _best_rival(strengths, pairs.shops << 32 | pairs.products)
    behind_offers = np.where(pairs.shops > 0, in_shop, 0).clip(-_WIDEST_MARGIN, 0)
    return np.column_stack([pairs.scores, ahead.clip(0, _WIDEST_MARGIN), behind_offers])


def plausible(pairs: ScoredPairs) -> NDArray[np.bool_]:
    """Mark the pairs that count towards a shop's match rate. What else the shop sells says nothing about these."""
    return pairs.scores > _PLAUSIBLE


def probabilities(pairs: ScoredPairs, weights: Weights) -> Probabilities:
    """The share of a shop's plausible offers that match is estimated along the way, by expectation-maximisation."""
    standing = weights.standing
    odds = standing_of(pairs) @ [standing.score, standing.ahead_of_products, standing.behind_offers]
    odds += standing.intercept
    is_counted = plausible(pairs)
    is_first = pairs.scores >= _best_rival(pairs.scores, pairs.offers)
    offers = np.bincount(pairs.shops, is_counted & is_first)
    rates = np.full(len(offers), _USUAL_RATE)

    def at(rates: Floats) -> Floats:
        each = sigmoid(odds + standing.match_rate * log_odds(rates)[pairs.shops])
        shared: Floats = each / np.bincount(pairs.offers, each).clip(1)[pairs.offers]
        return shared

    for _ in range(_RATE_ROUNDS):
        matched = np.bincount(pairs.shops, at(rates) * is_counted)
        overall = (matched.sum() + _IMAGINED_OFFERS * _USUAL_RATE) / (offers.sum() + _IMAGINED_OFFERS)
        rates = (matched + _IMAGINED_OFFERS * overall) / (offers + _IMAGINED_OFFERS)
    return Probabilities(at(rates), at(np.minimum(rates, _CAUTIOUS_RATE)))


def tempered(probabilities: Floats, trust: float) -> Floats:
    """Draw the probabilities that are above a half towards it."""
    likely = probabilities**trust
    return np.minimum(probabilities, likely / (likely + (1 - probabilities) ** trust))


def fit_logistic(
    columns: Floats, labels: Floats, start: Sequence[float], stiffness: Floats | float, counts: Floats | float = 1.0
) -> Floats:
    """Use Newton's method, with a penalty on moving away from `start` that keeps a few examples from doing harm."""
    weights = np.array(start, dtype=float)
    penalty = np.broadcast_to(stiffness, len(start))
    for _ in range(_NEWTON_ROUNDS):
        predicted = sigmoid(columns @ weights)
        gradient = columns.T @ (counts * (predicted - labels)) + penalty * (weights - start)
        hessian = (columns.T * (counts * predicted * (1 - predicted))) @ columns + np.diag(penalty)
        step = np.linalg.solve(hessian, gradient)
        size = np.abs(step).max()
        weights -= step / max(1.0, size)
        if size < _SETTLED:
            break
    return weights


def sigmoid(odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)


def log_odds(rates: Floats) -> Floats:
    rates = rates.clip(_LOWEST_RATE, _HIGHEST_RATE)
    return np.log(rates / (1 - rates))


def _best_rival(scores: Floats, groups: Numbers) -> Floats:
    """Return the highest of the other scores in each one's group."""
    order = np.lexsort((-scores, groups))
    ranked = scores[order]
    is_first = np.diff(groups[order], prepend=-1) != 0
    is_last = np.append(is_first[1:], True)
    top = ranked[is_first][is_first.cumsum() - 1]
    following = np.where(is_last, _NO_RIVAL, np.roll(ranked, -1))
    rivals = np.empty_like(scores)
    rivals[order] = np.where(is_first, following, top)
    return np.maximum(rivals, _NO_RIVAL)
