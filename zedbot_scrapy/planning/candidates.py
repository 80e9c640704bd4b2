"""Choose the pages that a targeted run opens: the likeliest first, for as long as they pay.

`benchmarks/targeted_recall.py` shows what a change to one of these numbers does.
"""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

LIKELY = 0.33
"""From this worth on, a page is opened without waiting for the shop's other listings."""
PROMISING = 0.029
"""On public matching data, about nine in ten true offers lie above it."""
LEAST_WORTH = 0.014
LONG_SHOTS = 10
"""The pages that a night tries beyond those that have paid their way. Those that pay earn more."""
_FIRST_TRIES = 20
"""The pages that are opened before any has to pay."""
_TRIES_A_PAY = 1.55
"""This comes to a little under three pages for each true offer."""
_LIKELY_TRIES_A_PAY = 4
"""The likely pages are worth going on with although most of a sitemap's links are dead."""
_RUNNER_UP = 0.98
"""Each likelier page for the same product lowers a page's worth by this factor."""

_FOUND_CHANCE = 0.4
"""This only steers the crawl: the matcher decides what matches."""
_LOWEST_ODDS = 1e-4
_HIGHEST_ODDS = 20
_ODDS_EXPONENT = 0.2
"""The model's odds count for little beside the similarity, since it rules out many true offers by their names."""
_LOWEST_SIMILARITY = 0.2
"""No page pays more than the inverse of this."""


class Likeness(NamedTuple):
    """The user's product that a name is nearest to."""

    product: int
    similarity: float
    chance: float
    """The model's probability that the two are the same."""

    @property
    def is_found(self) -> bool:
        return self.chance >= _FOUND_CHANCE

    @property
    def worth(self) -> float:
        """How well a page of this name is worth opening, from 0 to 1."""
        odds = self.chance / (1 - self.chance) if self.chance < 1 else _HIGHEST_ODDS
        odds = min(max(odds, _LOWEST_ODDS), _HIGHEST_ODDS)
        return min(self.similarity, 1) * math.pow(odds / _HIGHEST_ODDS, _ODDS_EXPONENT)

    @property
    def pay(self) -> float:
        """A find in other words pays more than one in the user's, since such a shop has more further down the list."""
        return self.chance / min(max(self.similarity, _LOWEST_SIMILARITY), 1)


class Candidate(NamedTuple):
    """A page that may show one of the user's products."""

    worth: float
    key: int
    url: str
    likeness: Likeness
    """That of the name by which the shop has listed it."""


@dataclass(frozen=True, slots=True)
class Openings:
    """What is known of the candidates' pages, by their keys."""

    pay: Mapping[int, float]
    """What the record of each page that was opened tonight has paid."""
    earlier: Container[int]
    """The pages that earlier nights have opened."""

    def pay_of(self, candidate: Candidate) -> float | None:
        """None for a page that was never opened. For an earlier night's, its name stands in for its record."""
        if candidate.key in self.pay:
            return self.pay[candidate.key]
        return candidate.likeness.pay if candidate.key in self.earlier else None


def in_order(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Each page once, the likeliest first. One that is far behind its product's best gives way to other products'."""
    best: dict[int, float] = {}
    places: Counter[int] = Counter()
    lowered: dict[int, Candidate] = {}
    for candidate in sorted(candidates, reverse=True):
        if candidate.worth < LEAST_WORTH or candidate.key in lowered:
            continue
        product = candidate.likeness.product
        share_of_best = candidate.worth / best.setdefault(product, candidate.worth)
        worth = candidate.worth * math.sqrt(share_of_best) * _RUNNER_UP ** places[product]
        places[product] += 1
        lowered[candidate.key] = candidate._replace(worth=worth)
    return sorted((each for each in lowered.values() if each.worth >= LEAST_WORTH), reverse=True)


def pages_to_open(ranked: Sequence[Candidate], openings: Openings, least: float = LEAST_WORTH) -> list[Candidate]:
    """The next pages. A run asks again when it has read them, since each that pays earns more tries.

    Earlier nights' pages keep their places in the count, so a later night does not begin with a new allowance.
    """
    wanted = [each for each in ranked if each.worth >= least]
    promising = [each for each in wanted if each.worth >= PROMISING]
    paid_for = _paid_for(promising, openings, _FIRST_TRIES)
    if all(openings.pay_of(each) is not None for each in paid_for):
        long_shots = [each for each in wanted[len(paid_for) :] if each.key not in openings.earlier]
        paid_for = _paid_for(long_shots, openings, LONG_SHOTS)
    return [each for each in paid_for if openings.pay_of(each) is None]


def _paid_for(ranked: Sequence[Candidate], openings: Openings, first_tries: int) -> Sequence[Candidate]:
    """The head of the list, as far as the pay of the pages above each one reaches."""
    paid = 0.0
    for place, candidate in enumerate(ranked):
        rate = _LIKELY_TRIES_A_PAY if candidate.worth >= LIKELY else _TRIES_A_PAY
        if place >= first_tries + rate * paid:
            return ranked[:place]
        paid += openings.pay_of(candidate) or 0
    return ranked
