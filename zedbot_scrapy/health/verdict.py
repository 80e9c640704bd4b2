"""What is said of a run, and the findings behind it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Self


class Verdict(StrEnum):
    """From best to worst. A shop that cannot be read explains whatever else is amiss, so it ranks last."""

    HEALTHY = "healthy"
    DEGRADED = "degraded"
    BROKEN = "broken"
    UNREACHABLE = "unreachable"
    BLOCKED = "blocked"

    @property
    def is_sound(self) -> bool:
        """The run's records may be used."""
        return self in (Verdict.HEALTHY, Verdict.DEGRADED)

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)


@dataclass(frozen=True, slots=True)
class Finding:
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


def worst(findings: Iterable[Finding]) -> Verdict:
    return max((finding.verdict for finding in findings), key=lambda verdict: verdict.rank, default=Verdict.HEALTHY)
