"""Fit the matcher's weights, and measure it on sets that they were not fitted on.

    python benchmarks/matching.py DATA [--fit] [--only SCENARIO ...] [--review]

DATA holds a folder for each set, with mine.csv, theirs.csv and truth.json, a list of [my id, their id] pairs. Only
the sets in FITTED_ON are fitted on, and each of those is measured with weights from the others. --fit writes
weights.json. --review answers the first pairs of the review from the labels, and counts what is then settled.
"""

import argparse
import json
import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from measure import print_row
from stdnum import ean

from zedbot_scrapy.monitor import matching
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.catalogue.reading import read_catalogue
from zedbot_scrapy.monitor.matching.candidates import WORTH_A_LOOK
from zedbot_scrapy.monitor.matching.features import Features
from zedbot_scrapy.monitor.matching.matcher import Match, match_offers
from zedbot_scrapy.monitor.matching.model import (
    ScoredPairs,
    Standing,
    Weights,
    fit_logistic,
    log_odds,
    plausible,
    standing_of,
)
from zedbot_scrapy.monitor.matching.pairing import Pairing, UserDecision
from zedbot_scrapy.monitor.matching.queue import Stake, worths
from zedbot_scrapy.values.match_reasons import MatchedBy

FITTED_ON = ("electronics", "household", "web")
"""The others are licensed for research alone."""
KEPT_IN_FITTING = (1, 1, 0.5, 0.15, 0.05, 0.02)
"""These shares of the catalogue are kept, so that the weights know offers without a counterpart."""
OFFERS_A_SET = 1000
"""Each set counts as so many offers, whatever its size."""
STIFFNESS = 4.0
FREE = 0.01
FIXED = 1e9
RATE_WEIGHT = 0.6
"""It is held below the fitted value, about 1, at which a low estimate of the match rate feeds on itself."""
DECISIONS = (0, 50, 200)
DECISIONS_A_SITTING = 50
"""The offers are matched again after so many."""


@dataclass(frozen=True)
class Task:
    """A catalogue, some offers, and the pairs of their ids that match."""

    products: Sequence[Article]
    offers: Sequence[Article]
    truth: frozenset[tuple[str, str]]

    def narrowed(self, products: Sequence[Article] | None = None, offers: Sequence[Article] | None = None) -> "Task":
        products = products or self.products
        offers = offers or self.offers
        mine = {product.id for product in products}
        theirs = {offer.id for offer in offers}
        truth = {(my_id, their_id) for my_id, their_id in self.truth if my_id in mine and their_id in theirs}
        return Task(products, offers, frozenset(truth))

    def keeping(self, count: float, seed: int = 0) -> "Task":
        return self.narrowed(random.Random(seed).sample(self.products, round(count)))

    def is_right(self, product: Article, offer: Article) -> bool:
        return (product.id, offer.id) in self.truth


@dataclass(frozen=True)
class Examples:
    """A task's candidate pairs, as columns."""

    pairs: ScoredPairs
    features: np.ndarray
    labels: np.ndarray
    rate: np.ndarray
    counts: np.ndarray


class Outcome(NamedTuple):
    task: Task
    matches: list[Match]


Scenario = Callable[[Task, Weights], Iterable[Outcome]]


def load(folder: Path) -> Task:
    truth = frozenset(map(tuple, json.loads((folder / "truth.json").read_text())))
    return Task(read_catalogue(folder / "mine.csv").products, read_catalogue(folder / "theirs.csv").products, truth)


def examples_of(task: Task) -> Examples:
    owners = []
    products = []
    features = []
    labels = []
    for number, offer in enumerate(Pairing(task.products, task.offers, ()).pairs(task.offers)):
        for pair in offer.pairs:
            owners.append(number)
            products.append(pair.product)
            features.append(pair.comparison.features)
            labels.append(task.is_right(task.products[pair.product], task.offers[number]))
    return Examples(
        pairs=ScoredPairs.of(task.offers, owners, products, [0.0] * len(owners)),
        features=np.array(features, float),
        labels=np.array(labels, float),
        rate=log_odds(np.full(len(owners), sum(labels) / len(set(owners)))),
        counts=np.full(len(owners), OFFERS_A_SET / len(task.offers)),
    )


def fit(examples: Sequence[Examples]) -> Weights:
    # The true share of matches is a column too, so that no feature has to stand in for it.
    *features, _, intercept = regress(examples, [np.column_stack([each.features, each.rate]) for each in examples])
    blocks = [standing_columns(each, each.features @ features + intercept) for each in examples]
    return Weights(Features._make(features), intercept, Standing._make(regress(examples, blocks, RATE_WEIGHT)))


def standing_columns(examples: Examples, scores: np.ndarray) -> np.ndarray:
    pairs = replace(examples.pairs, scores=scores)
    is_counted = plausible(pairs)
    rate = (examples.labels[is_counted].sum() + 1) / (len(set(pairs.offers[is_counted])) + 2)
    return np.column_stack([standing_of(pairs), log_odds(np.full(len(scores), rate))])


def regress(examples: Sequence[Examples], blocks: Sequence[np.ndarray], rate_weight: float = 0) -> list[float]:
    """Each block's last column is a rate's log-odds, whose weight may be given. An intercept is added."""
    labels = np.concatenate([each.labels for each in examples])
    counts = np.concatenate([each.counts for each in examples])
    columns = np.column_stack([np.vstack(blocks), np.ones(len(labels))])
    start = np.zeros(columns.shape[1])
    stiffness = np.full(columns.shape[1], STIFFNESS)
    stiffness[-1] = FREE
    if rate_weight:
        start[-2] = rate_weight
        stiffness[-2] = FIXED
    return fit_logistic(columns, labels, start.tolist(), stiffness, counts).round(2).tolist()


def run(task: Task, weights: Weights, **options: object) -> Outcome:
    return Outcome(task, list(match_offers(task.products, task.offers, weights, **options)))


def few_offers(task: Task, weights: Weights, *, with_earlier: bool) -> Iterable[Outcome]:
    """A later night brings 20 new offers."""
    for seed in range(15):
        night = task.narrowed(offers=random.Random(seed).sample(task.offers, 20))
        yield run(night, weights, earlier=task.offers if with_earlier else ())


def taught_by_barcodes(task: Task, weights: Weights, *, has_barcodes: bool) -> Iterable[Outcome]:
    """A quarter of the offers have barcodes, and the others are measured."""
    known = task.offers[::4]
    others = task.narrowed(offers=[offer for number, offer in enumerate(task.offers) if number % 4])
    if has_barcodes:
        codes = {article.id: f"40{number:010}" for number, article in enumerate([*task.products, *known])}
        codes |= {their_id: codes[my_id] for my_id, their_id in task.truth}
        known = with_barcodes(known, codes)
        others = replace(others, products=with_barcodes(task.products, codes))
    yield run(others, weights, earlier=known)


def with_barcodes(articles: Sequence[Article], codes: dict[str, str]) -> list[Article]:
    return [replace(each, gtin=codes[each.id] + ean.calc_check_digit(codes[each.id])) for each in articles]


SCENARIOS: dict[str, Scenario] = {
    "whole": lambda task, weights: [run(task, weights)],
    "stored": lambda task, weights: [run(task, weights, likely_only=True)],
    "tenth": lambda task, weights: [run(task.keeping(len(task.products) / 10, seed), weights) for seed in range(3)],
    "ten": lambda task, weights: [run(task.keeping(10, seed), weights) for seed in range(10)],
    "night": lambda task, weights: few_offers(task, weights, with_earlier=False),
    "night-with-earlier": lambda task, weights: few_offers(task, weights, with_earlier=True),
    "untaught": lambda task, weights: taught_by_barcodes(task, weights, has_barcodes=False),
    "barcodes": lambda task, weights: taught_by_barcodes(task, weights, has_barcodes=True),
}


def reviewed(task: Task, weights: Weights) -> dict[int, Counter[str]]:
    """Tally the matches after each number of DECISIONS. A confirmed pair counts as sure."""
    decisions: list[UserDecision] = []
    tallies = {}
    for decided in range(0, max(DECISIONS) + 1, DECISIONS_A_SITTING):
        outcome = run(task, weights, decisions=decisions, likely_only=True)
        if decided in DECISIONS:
            tallies[decided] = tally([outcome])
        for match in queue(outcome.matches)[:DECISIONS_A_SITTING]:
            decisions.append(UserDecision(match.product.id, match.offer, task.is_right(match.product, match.offer)))
    return tallies


def queue(matches: Sequence[Match]) -> list[Match]:
    firsts = {match.offer.key: match for match in reversed(matches)}
    waiting = [match for match in firsts.values() if not match.is_sure and match.confidence >= WORTH_A_LOOK]
    values = worths([Stake(match.product.id, match.confidence, match.reason.words, gap(match)) for match in waiting])
    return [waiting[place] for place in np.argsort(values, kind="stable")[::-1]]


def gap(match: Match) -> float:
    if not match.product.price or not match.offer.price:
        return 0.0
    return max(0.0, float(1 - match.offer.price / match.product.price))


def tally(outcomes: Iterable[Outcome]) -> Counter[str]:
    counts = Counter[str]()
    for outcome in outcomes:
        counts["true"] += len(outcome.task.truth)
        for match in outcome.matches:
            kinds = ["listed", f"tenth {min(int(match.confidence * 10), 9)}"]
            if match.confidence >= 0.5:
                kinds.append("likely")
            if match.is_sure:
                kinds.append("sure")
            counts.update(kinds)
            if outcome.task.is_right(match.product, match.offer):
                counts.update(f"right {kind}" for kind in kinds)
    return counts


def share(counts: Counter[str], part: str, whole: str) -> str:
    return f"{counts[part] / counts[whole]:.1%}" if counts[whole] else "-"


def report(scenario: str, tallies: dict[str, Counter[str]]) -> None:
    scores = {
        name: 2 * counts["right likely"] / (counts["likely"] + counts["true"]) for name, counts in tallies.items()
    }
    scores["all"] = mean(scores.values())
    total = sum(tallies.values(), Counter[str]())
    for name, counts in (tallies | {"all": total}).items():
        print_row(
            scenario,
            name,
            f"{scores[name]:.3f}",
            share(counts, "right sure", "sure"),
            share(counts, "right sure", "true"),
            share(counts, "right listed", "true"),
        )
    print("Right, by tenths of confidence:", *(share(total, f"right tenth {n}", f"tenth {n}") for n in range(10)))


def fitted_without_each(tasks: dict[str, Task]) -> dict[str | None, Weights]:
    """Return the weights for measuring each set, and under None those to ship."""
    examples = {
        name: [examples_of(tasks[name].keeping(kept * len(tasks[name].products), 99)) for kept in KEPT_IN_FITTING]
        for name in FITTED_ON
    }
    without = {
        left_out: fit([each for name in FITTED_ON if name != left_out for each in examples[name]])
        for left_out in (*FITTED_ON, None)
    }
    outcomes = {name: run(tasks[name], without[name]) for name in FITTED_ON}
    weights = {}
    for left_out in (*tasks, None):
        trust = trust_in_words([outcomes[name] for name in FITTED_ON if name != left_out])
        weights[left_out] = replace(without.get(left_out, without[None]), trust_in_words=trust)
    return weights


def trust_in_words(outcomes: Sequence[Outcome]) -> float:
    """Fit how much of their log-odds the likely pairs deserve that only words link, in sets that were left out."""
    odds = []
    labels = []
    for outcome in outcomes:
        for match in outcome.matches:
            if match.reason.matched_by is MatchedBy.WORDS and match.confidence > 0.5:
                odds.append([math.log(match.confidence / (1 - match.confidence))])
                labels.append(outcome.task.is_right(match.product, match.offer))
    [trust] = fit_logistic(np.array(odds), np.array(labels, float), [1.0], STIFFNESS)
    return round(min(1.0, float(trust)), 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--only", nargs="*", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--review", action="store_true")
    options = parser.parse_args()
    tasks = {folder.name: load(folder) for folder in sorted(options.data.iterdir())}
    weights = fitted_without_each(tasks)
    if options.fit:
        Path(matching.__file__).with_name("weights.json").write_text(weights[None].to_json())
    print_row("scenario", "set", "F1", "sure: right", "sure: of true pairs", "among three")
    for scenario in options.only:
        report(scenario, {name: tally(SCENARIOS[scenario](task, weights[name])) for name, task in tasks.items()})
    if options.review:
        tallies = {name: reviewed(task, weights[name]) for name, task in tasks.items()}
        for decided in DECISIONS:
            report(f"{decided} decisions", {name: each[decided] for name, each in tallies.items()})


if __name__ == "__main__":
    main()
