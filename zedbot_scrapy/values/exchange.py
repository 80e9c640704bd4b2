"""Dated exchange rates, and the way from one currency to another."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal


@dataclass(frozen=True, slots=True, order=True)
class Rate:
    """On this day, one `base` costs `rate` of `currency`."""

    day: date
    base: str
    currency: str
    rate: Decimal

    def __str__(self) -> str:
        return f"1 {self.base} = {self.rate:.6g} {self.currency} on {self.day}"

    def inverse(self) -> "Rate":
        return Rate(self.day, self.currency, self.base, 1 / self.rate)


class Rates:
    """The known rates, each of which can be used in both directions."""

    def __init__(self, known: Iterable[Rate] = ()) -> None:
        self._pairs: dict[tuple[str, str], list[Rate]] = defaultdict(list)
        for rate in sorted(known):
            self._pairs[rate.base, rate.currency].append(rate)
            self._pairs[rate.currency, rate.base].append(rate.inverse())
        self._currencies = sorted({base for base, _ in self._pairs})
        self._found: dict[tuple[str, str, date], Rate | None] = {}

    def find(self, base: str, currency: str, day: date = date.max) -> Rate | None:
        """Return the newest rate up to that day, direct or through one other currency."""
        if (base, currency, day) not in self._found:
            ways = [self._direct(base, currency, day)]
            ways.extend(self._through(between, base, currency, day) for between in self._currencies)
            self._found[base, currency, day] = max(filter(None, ways), key=lambda way: way.day, default=None)
        return self._found[base, currency, day]

    def _direct(self, base: str, currency: str, day: date) -> Rate | None:
        known = self._pairs.get((base, currency), [])
        place = bisect_right(known, day, key=lambda rate: rate.day)
        return known[place - 1] if place else None

    def _through(self, between: str, base: str, currency: str, day: date) -> Rate | None:
        """A rate in two steps has the date of the older one."""
        first = self._direct(base, between, day)
        second = self._direct(between, currency, day)
        if first is None or second is None:
            return None
        return Rate(min(first.day, second.day), base, currency, first.rate * second.rate)
