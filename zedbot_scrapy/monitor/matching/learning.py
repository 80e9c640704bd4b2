"""Move the shipped weights towards the pairs whose answer the user's own data gives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from zedbot_scrapy.monitor.matching.features import Comparison, Features
from zedbot_scrapy.monitor.matching.index import Floats
from zedbot_scrapy.monitor.matching.model import Weights, fit_logistic, sigmoid

# How hard it is to move a weight. A pair that the model was unsure of pulls with about a quarter.
_FEATURE_STIFFNESS = 4.0
_WORD_STIFFNESS = 2.0
_LEVEL_STIFFNESS = 0.5
_WORD_ROUNDS = 30
_WORD_STEP = 0.2
"""A pair's words all move at once, so each takes a part of its own Newton step."""


class Example(NamedTuple):
    """A pair that a decision or two barcodes settle, compared as if by its names alone."""

    comparison: Comparison
    is_match: bool


def adapted(weights: Weights, examples: Sequence[Example]) -> Weights:
    """Users choose which pairs to decide, so the share of matches among them is fitted, and then set aside."""
    if not examples:
        return weights
    labels = np.array([example.is_match for example in examples], dtype=float)
    features = np.array([example.comparison.features for example in examples], dtype=float)
    # They are centred, so that a change of the weights does not stand in for the intercept.
    centre = features.mean(axis=0)
    columns = np.column_stack([features - centre, np.ones(len(examples))])
    level = weights.intercept + centre @ weights.features
    stiffness = np.append(np.full(len(centre), _FEATURE_STIFFNESS), _LEVEL_STIFFNESS)
    fitted = fit_logistic(columns, labels, [*weights.features, level], stiffness)
    return replace(
        weights,
        features=Features._make(fitted[:-1].tolist()),
        intercept=float(level - centre @ fitted[:-1]),
        words=_word_weights(examples, labels, columns @ fitted),
    )


def _word_weights(examples: Sequence[Example], labels: Floats, scores: Floats) -> dict[str, float]:
    """Learn which words tell products apart in this trade, such as `lemon`, and which do not, such as `unlocked`."""
    numbers: dict[str, int] = {}
    cells = [
        (row, numbers.setdefault(word, len(numbers)))
        for row, example in enumerate(examples)
        for word in example.comparison.unshared
    ]
    if not cells:
        return {}
    rows, words = np.array(cells).T
    weights = np.zeros(len(numbers))
    for _ in range(_WORD_ROUNDS):
        predicted = sigmoid(scores + np.bincount(rows, weights[words], len(scores)))
        gradient = np.bincount(words, (predicted - labels)[rows]) + _WORD_STIFFNESS * weights
        curvature = np.bincount(words, (predicted * (1 - predicted))[rows]) + _WORD_STIFFNESS
        weights -= _WORD_STEP * gradient / curvature
    return dict(zip(numbers, weights.tolist(), strict=True))
