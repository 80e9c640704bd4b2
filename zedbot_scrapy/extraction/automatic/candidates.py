"""A possible value with its named features, and the choice among several."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from selectolax.lexbor import LexborNode

_WEIGHTS: dict[str, dict[str, float]] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
_ENOUGH = "(enough)"
_RIVALS_SHOWN = 4


@dataclass(frozen=True, slots=True)
class Candidate:
    table: str
    """The section of weights.json that prices the features."""
    value: Any
    features: tuple[str, ...]
    node: LexborNode | None = field(default=None, repr=False, compare=False)

    @property
    def score(self) -> float:
        weights = _WEIGHTS[self.table]
        return sum(weights[feature] for feature in self.features)

    @property
    def margin(self) -> float:
        """How far the score is above the least that is believed."""
        return self.score - _WEIGHTS[self.table][_ENOUGH]

    @property
    def reasons(self) -> str:
        return ", ".join(f"{feature} {_WEIGHTS[self.table][feature]:+g}" for feature in self.features)

    def __str__(self) -> str:
        return f"{str(self.value)[:60]} ({self.score:g}: {self.reasons})"


@dataclass(frozen=True, slots=True)
class Finding:
    """One field's outcome. The value is None where it stays blank."""

    value: Any = None
    evidence: tuple[str, ...] = ()
    node: LexborNode | None = field(default=None, repr=False, compare=False)
    features: tuple[str, ...] = ()


def found(value: Any, source: str, node: LexborNode | None = None) -> Finding:
    """A value that has one source and no rivals."""
    return Finding(value, (source,), node) if value else Finding()


def holding(tests: Mapping[str, object]) -> tuple[str, ...]:
    """The names of the features that hold."""
    return tuple(name for name, holds in tests.items() if holds)


def choose(candidates: Iterable[Candidate]) -> Finding:
    """The best candidate, if it is good enough. Of equals, the first wins."""
    by_value: dict[Any, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        by_value.setdefault(candidate.value, candidate)
    if not by_value:
        return Finding()
    best, *rivals = by_value.values()
    lines = [f"rival: {rival}" for rival in rivals[:_RIVALS_SHOWN]]
    if best.margin < 0:
        return Finding(None, (f"blank, too weak: {best}", *lines))
    return Finding(best.value, (str(best), *lines), best.node, best.features)
