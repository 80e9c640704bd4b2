"""A possible value with the signals for and against it, and the choice among several."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from operator import attrgetter
from typing import Any, Self

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.automatic.evidence import Signal
from zedbot_scrapy.extraction.automatic.weights import Scale

Signals = tuple[Signal, ...]

BY_SCORE = attrgetter("score")


def signals(tests: Mapping[Signal, object]) -> Signals:
    """The signals whose tests hold."""
    return tuple(compress(tests, tests.values()))


class Signalled:
    """Anything that carries signals."""

    __slots__ = ()
    signals: Signals

    def has(self, *wanted: Signal) -> bool:
        """Whether it has any of these signals."""
        own = self.signals
        for signal in wanted:  # noqa: SIM110  This runs hundreds of times a page, and `any` takes twice as long.
            if signal in own:
                return True
        return False


@dataclass(frozen=True, slots=True)
class ValueCandidate(Signalled):
    """A value that a field may have, weighed by its signals."""

    scale: Scale = field(repr=False, compare=False)
    value: Any
    signals: Signals
    node: LexborNode | None = field(default=None, repr=False, compare=False)
    score: float = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "score", sum(map(self.scale.weights.__getitem__, self.signals)))

    @property
    def margin(self) -> float:
        """How far the score is above the least that is believed."""
        return self.score - self.scale.threshold

    def adding(self, *more: Signal) -> Self:
        return replace(self, signals=self.signals + more) if more else self


@dataclass(frozen=True, slots=True)
class Decision(Signalled):
    """One field's outcome. The value is None where it stays blank."""

    value: Any = None
    notes: tuple[str, ...] = ()
    """Where a value with no rivals came from, or why there is none. They are only shown."""
    node: LexborNode | None = field(default=None, repr=False, compare=False)
    signals: Signals = ()
    candidates: tuple[ValueCandidate, ...] = field(default=(), repr=False)


def found(value: Any, source: str, node: LexborNode | None = None) -> Decision:
    """A value that has one source and no rivals."""
    return Decision(value, (source,), node) if value else Decision()


def choose(candidates: Iterable[ValueCandidate]) -> Decision:
    """The best candidate, if it is good enough. Of equals, the first wins."""
    weighed = tuple(candidates)
    best = max(weighed, key=BY_SCORE, default=None)
    if best is None or best.margin < 0:
        return Decision(candidates=weighed)
    return Decision(best.value, (), best.node, best.signals, weighed)
