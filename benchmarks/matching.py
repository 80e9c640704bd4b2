"""Fit the matcher's weights, and measure it on sets that they were not fitted on.

    python benchmarks/matching.py DATA [--fit] [--only SCENARIO ...]

DATA holds a folder for each set, with mine.csv, theirs.csv and truth.json, a list of [my id, their id] pairs. Only
the sets in FITTED_ON are fitted on, and each of those is measured with weights from the others. --fit writes
weights.json.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean

import numpy as np
from measure import print_row
from stdnum import ean

from zedbot_scrapy.monitor import matching
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.catalogue.reading import read_catalogue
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

FITTED_ON = ("electronics", "household", "web")
"""The others are licensed for research alone."""
KEPT_IN_FITTING = (1, 1, 0.5, 0.15, 0.05, 0.02)
"""Shares of the catalogue, so that the weights know offers without a counterpart."""
OFFERS_A_SET = 1000
"""Each set counts as so many offers, whatever its size."""
STIFFNESS = 4.0
RATE_WEIGHT = 0.6
"""Held below the fitted value, about 1, at which a low estimate of the match rate feeds on itself down to none."""


@dataclass(frozen=True)
class Task:
    products: Sequence[Article]
    offers: Sequence[Article]
    truth: frozenset[tuple[str, str]]

    def narrowed(self, products: Sequence[Article] | None = None, offers: Sequence[Article] | None = None) -> "Task":
        products, offers = products or self.products, offers or self.offers
        mine, theirs = {one.id for one in products}, {one.id for one in offers}
        return Task(products, offers, frozenset(pair for pair in self.truth if pair[0] in mine and pair[1] in theirs))

    def keeping(self, count: float, seed: int = 0) -> "Task":
        return self.narrowed(random.Random(seed).sample(self.products, round(count)))


def load(folder: Path) -> Task:
    mine, theirs = (read_catalogue(folder / name).products for name in ("mine.csv", "theirs.csv"))
    return Task(mine, theirs, frozenset(map(tuple, json.loads((folder / "truth.json").read_text()))))


@dataclass(frozen=True)
class Examples:
    pairs: ScoredPairs
    signals: np.ndarray
    labels: np.ndarray
    rate: np.ndarray
    counts: np.ndarray


def examples_of(task: Task) -> Examples:
    pairing = Pairing(task.products, task.offers, ())
    found = [(n, pair) for n, offer in enumerate(pairing.pairs(task.offers)) for pair in offer.pairs]
    labels = np.array([(task.products[pair.product].id, task.offers[n].id) in task.truth for n, pair in found], float)
    pairs = ScoredPairs.of(task.offers, [n for n, _ in found], [pair.product for _, pair in found], [0.0] * len(found))
    rate = log_odds(np.full(len(found), labels.sum() / len(set(pairs.offers))))
    signals = np.array([pair.comparison.features for _, pair in found], float)
    return Examples(pairs, signals, labels, rate, np.full(len(found), OFFERS_A_SET / len(task.offers)))


def fit(examples: Sequence[Examples]) -> Weights:
    labels, counts = np.concatenate([one.labels for one in examples]), np.concatenate([one.counts for one in examples])

    def regress(blocks: Iterable[np.ndarray], rate_weight: float | None) -> list[float]:
        """Each block's last column is a rate's log-odds. An intercept is added."""
        columns = np.column_stack([np.vstack(list(blocks)), np.ones(len(labels))])
        others = columns.shape[1] - 2
        stiffness = np.array([*[STIFFNESS] * others, 1e9 if rate_weight else STIFFNESS, 0.01])
        return fit_logistic(columns, labels, [*[0] * others, rate_weight or 0, 0], stiffness, counts).round(2).tolist()

    def standing(one: Examples) -> np.ndarray:
        pairs = replace(one.pairs, scores=one.signals @ signals + intercept)
        rate = (one.labels[plausible(pairs)].sum() + 1) / (len(set(pairs.offers[plausible(pairs)])) + 2)
        return np.column_stack([standing_of(pairs), log_odds(np.full(len(one.labels), rate))])

    # The true share of matches is a column too, so that no signal has to stand in for it.
    *signals, _, intercept = regress((np.column_stack([one.signals, one.rate]) for one in examples), None)
    return Weights(Features._make(signals), intercept, Standing._make(regress(map(standing, examples), RATE_WEIGHT)))


Outcome = tuple[list[Match], frozenset[tuple[str, str]]]
Scenario = Callable[[Task, Weights], Iterable[Outcome]]


def run(task: Task, weights: Weights, **options: object) -> Outcome:
    return list(match_offers(task.products, task.offers, weights, **options)), task.truth


def few_offers(task: Task, weights: Weights, with_earlier: bool) -> Iterable[Outcome]:
    """A later night: 20 new offers."""
    for seed in range(15):
        night = task.narrowed(offers=random.Random(seed).sample(task.offers, 20))
        yield run(night, weights, earlier=task.offers if with_earlier else ())


def taught(task: Task, weights: Weights, lesson: str | None) -> Iterable[Outcome]:
    """A quarter of the offers have barcodes, or the user has decided 200 of them. The others are measured."""
    known = task.offers[::4]
    others = task.narrowed(offers=[offer for n, offer in enumerate(task.offers) if n % 4])
    decisions = []
    if lesson == "decisions":
        firsts = {match.offer.id: match for match in reversed(run(task.narrowed(offers=known), weights)[0])}
        queue = sorted((m for m in firsts.values() if not m.is_sure), key=lambda m: abs(m.confidence - 0.6))
        decisions = [UserDecision(m.product.id, m.offer, (m.product.id, m.offer.id) in task.truth) for m in queue[:200]]
    elif lesson == "barcodes":
        codes = {one.id: f"40{n:010}" for n, one in enumerate([*task.products, *known])}
        codes |= {theirs: codes[mine] for mine, theirs in task.truth}
        known, products = (
            [replace(one, gtin=codes[one.id] + ean.calc_check_digit(codes[one.id])) for one in side]
            for side in (known, task.products)
        )
        others = replace(others, products=products)
    yield run(others, weights, earlier=known, decisions=decisions)


SCENARIOS: dict[str, Scenario] = {
    "whole": lambda task, weights: [run(task, weights)],
    "stored": lambda task, weights: [run(task, weights, likely_only=True)],
    "tenth": lambda task, weights: [run(task.keeping(len(task.products) / 10, seed), weights) for seed in range(3)],
    "ten": lambda task, weights: [run(task.keeping(10, seed), weights) for seed in range(10)],
    "night": lambda task, weights: few_offers(task, weights, False),
    "night-with-earlier": lambda task, weights: few_offers(task, weights, True),
    "untaught": lambda task, weights: taught(task, weights, None),
    "decisions": lambda task, weights: taught(task, weights, "decisions"),
    "barcodes": lambda task, weights: taught(task, weights, "barcodes"),
}


def tally(outcomes: Iterable[Outcome]) -> Counter[str]:
    counts = Counter[str]()
    for matches, truth in outcomes:
        counts["true"] += len(truth)
        for match in matches:
            is_right = (match.product.id, match.offer.id) in truth
            kinds = ["listed", f"tenth {min(int(match.confidence * 10), 9)}"]
            kinds += ["likely"] * (match.confidence >= 0.5) + ["sure"] * match.is_sure
            counts.update(kinds + [f"right {kind}" for kind in kinds if is_right])
    return counts


def share(counts: Counter[str], part: str, whole: str) -> str:
    return f"{counts[part] / counts[whole]:.1%}" if counts[whole] else "-"


def report(scenario: str, tallies: dict[str, Counter[str]]) -> None:
    scores = {name: 2 * one["right likely"] / (one["likely"] + one["true"]) for name, one in tallies.items()}
    total = sum(tallies.values(), Counter[str]())
    for name, one in (tallies | {"all": total}).items():
        figures = (
            share(one, *pair) for pair in (("right sure", "sure"), ("right sure", "true"), ("right listed", "true"))
        )
        print_row(scenario, name, f"{scores.get(name, mean(scores.values())):.3f}", *figures)
    print("Right, by tenths of confidence:", *(share(total, f"right tenth {n}", f"tenth {n}") for n in range(10)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--only", nargs="*", choices=SCENARIOS, default=list(SCENARIOS))
    options = parser.parse_args()
    tasks = {folder.name: load(folder) for folder in sorted(options.data.iterdir())}
    examples = {
        name: [examples_of(tasks[name].keeping(kept * len(tasks[name].products), 99)) for kept in KEPT_IN_FITTING]
        for name in FITTED_ON
    }
    weights = {
        left: fit([one for name in FITTED_ON if name != left for one in examples[name]]) for left in (*tasks, None)
    }
    if options.fit:
        Path(matching.__file__).with_name("weights.json").write_text(weights[None].to_json())
    print_row("scenario", "set", "F1", "sure: right", "sure: of true pairs", "among three")
    for scenario in options.only:
        report(scenario, {name: tally(SCENARIOS[scenario](task, weights[name])) for name, task in tasks.items()})


if __name__ == "__main__":
    main()
