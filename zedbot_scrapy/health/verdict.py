"""What is said of a run, and the findings behind it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from math import inf
from typing import Any, Self

SAMPLE_URLS = 5
OUTAGE = "outage"
"""The check that fails when a run cannot go on, as when the whole shop stops answering."""
COUNT = "count"
"""The check that fails when a run has far fewer products than the shop had."""


class Verdict(StrEnum):
    """From best to worst. A shop that cannot be read explains whatever else is amiss, so it ranks last."""

    HEALTHY = "healthy"
    DEGRADED = "degraded"
    INTERRUPTED = "interrupted"
    """The fault is on our side: the crawl died, could not start, or a pipeline failed."""
    BROKEN = "broken"
    UNREACHABLE = "unreachable"
    BLOCKED = "blocked"

    @property
    def is_sound(self) -> bool:
        """Whether the run's records may be used."""
        return self in (Verdict.HEALTHY, Verdict.DEGRADED)

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that is amiss with a run."""

    verdict: Verdict
    check: str
    field: str | None
    message: str
    urls: tuple[str, ...] = ()
    """A few pages that show it."""

    @property
    def topic(self) -> str:
        """What a user waives by accepting the finding."""
        return f"{self.check} {self.field or ''}".strip()

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(Verdict(data["verdict"]), data["check"], data["field"], data["message"], tuple(data["urls"]))


@dataclass(frozen=True, slots=True)
class Limits:
    """The shares of a fault from which a run is degraded, and from which it is worse than that."""

    degraded: float = inf
    worse: float = inf
    worse_verdict: Verdict = Verdict.BROKEN

    def verdict(self, share: float) -> Verdict | None:
        if share >= self.worse:
            return self.worse_verdict
        if share >= self.degraded:
            return Verdict.DEGRADED
        return None


def worst(findings: Iterable[Finding]) -> Verdict:
    return max((finding.verdict for finding in findings), key=lambda verdict: verdict.rank, default=Verdict.HEALTHY)
