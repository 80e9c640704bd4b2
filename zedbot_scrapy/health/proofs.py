"""Whether a shop's word that a page has not changed, by `lastmod` or by HTTP's validators, has proved true."""

from dataclasses import astuple, dataclass
from enum import StrEnum

_CHANGES_FOR_PROOF = 10
"""A signal that hides three changes in ten passes so many about three times in a hundred."""


class Signal(StrEnum):
    """A way in which a shop says that a page has changed."""

    LASTMOD = "lastmod"
    VALIDATORS = "validators"


@dataclass(slots=True)
class _Tally:
    """How a signal has done since it last hid a change."""

    changes_told: int = 0
    false_alarms: int = 0
    true_silences: int = 0


class Proofs:
    """A shop's tally for each signal."""

    def __init__(self, stored: dict[str, list[int]]) -> None:
        self._tallies = {signal: _Tally(*stored.get(signal, ())) for signal in Signal}

    def to_json(self) -> dict[str, list[int]]:
        return {signal.value: list(astuple(tally)) for signal, tally in self._tallies.items()}

    def note(self, signal: Signal, before: object, now: object, *, has_changed: bool) -> None:
        """A page has been read. `has_changed` speaks of its prices and stock."""
        if before is None or now is None:
            return
        tally = self._tallies[signal]
        has_signalled = before != now
        if has_changed and has_signalled:
            tally.changes_told += 1
        elif has_changed:
            self._tallies[signal] = _Tally()
        elif has_signalled:
            tally.false_alarms += 1
        else:
            tally.true_silences += 1

    def is_proved(self, signal: Signal) -> bool:
        """One that changes every night tells of every change too, and is of no use."""
        tally = self._tallies[signal]
        return tally.changes_told >= _CHANGES_FOR_PROOF and tally.false_alarms < tally.true_silences
