"""The dates of my sales, which exports write in their owner's locale."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import Enum, auto

from zedbot_scrapy.sources.feeds.dates import read_moment
from zedbot_scrapy.values import Unreadable

_NUMERIC = re.compile(
    r"(?P<first>\d{1,4})(?P<mark>[./-]) ?(?P<second>\d\d?)(?P=mark) ?(?P<third>\d{1,4})\.?"
    r"(?:,?\s+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<seconds>\d\d))?\s*(?P<half>[AP]M)?)?",
    re.IGNORECASE,
)
_WITH_MONTH_NAME = ("%b %d, %Y", "%B %d, %Y", "%d %b %Y", "%d %B %Y", "%d-%b-%y", "%d-%b-%Y")
_ANY_DATE = re.compile(r"\d{1,4}([./-]) ?\d\d?\1 ?\d{2,4}\b|\d\d?[ -]\w{3,9}\.?[ -]\d{4}$|\w{3,9} \d\d?, \d{4}")
# A spreadsheet that has lost a date's format shows the days since its own day 0. These lie between 1982 and 2091.
_SERIAL = re.compile(r"[3-6]\d{4}")
_SERIAL_DAY_0 = date(1899, 12, 30)
_LONGEST_DATE = 60
_MONTHS = 12


class DayOrder(Enum):
    DAY_FIRST = auto()
    MONTH_FIRST = auto()


@dataclass(frozen=True, slots=True)
class Period:
    """The time in which a sale is on, however its dates are read."""

    starts: datetime | None
    ends: datetime | None
    last_doubt: datetime | None
    """The latest of the moments that an ambiguous date may mean. After it, all readings agree."""


def looks_like_date(text: str) -> bool:
    return len(text) <= _LONGEST_DATE and _ANY_DATE.match(text) is not None


def day_order_of(texts: Iterable[str]) -> DayOrder | None:
    """Tell from dates such as 11/20/21 whether a file puts the day or the month first."""
    orders = set()
    for text in texts:
        found = _NUMERIC.fullmatch(text)
        if found is None or found["mark"] == "." or len(found["first"]) > 2:
            continue
        if int(found["first"]) > _MONTHS:
            orders.add(DayOrder.DAY_FIRST)
        if int(found["second"]) > _MONTHS:
            orders.add(DayOrder.MONTH_FIRST)
    return orders.pop() if len(orders) == 1 else None


def read_period(start: str, end: str, order: DayOrder | None) -> Period:
    """Read a sale's dates, of which either may be empty. A last day with no time lasts to its end."""
    starts = _readings(start, time.min, order)
    ends = _readings(end, time.max, order)
    doubts = [max(readings) for readings in (starts, ends) if len(readings) > 1]
    return Period(max(starts, default=None), min(ends, default=None), max(doubts, default=None))


def _readings(text: str, time_of_a_day: time, order: DayOrder | None) -> set[datetime]:
    if not text or text.startswith("0000"):
        return set()
    if _SERIAL.fullmatch(text):
        return {datetime.combine(_SERIAL_DAY_0 + timedelta(int(text)), time_of_a_day)}
    found = _NUMERIC.fullmatch(text)
    if found is None:
        return {_spelled_out(text, time_of_a_day)}
    readings = set()
    for year, month, day in _numeric_days(found, order):
        with suppress(ValueError):
            readings.add(datetime.combine(date(year, month, day), _clock(found) or time_of_a_day))
    if not readings:
        raise Unreadable(f"{text[:_LONGEST_DATE]!r} is not understood as a date")
    return readings


def _numeric_days(found: re.Match[str], order: DayOrder | None) -> list[tuple[int, int, int]]:
    """Return each year, month and day that the numbers may mean."""
    first, second, third = (int(found[name]) for name in ("first", "second", "third"))
    if len(found["first"]) == 4:
        return [(first, second, third)]
    has_short_year = len(found["third"]) == 2
    if not has_short_year and len(found["third"]) != 4:
        return []
    year = 2000 + third if has_short_year else third
    day_first = (year, second, first)
    month_first = (year, first, second)
    if found["mark"] == ".":
        return [day_first]
    days = {DayOrder.DAY_FIRST: [day_first], DayOrder.MONTH_FIRST: [month_first], None: [day_first, month_first]}[order]
    if found["mark"] == "-" and has_short_year:
        days.append((2000 + first, second, third))
    return days


def _clock(found: re.Match[str]) -> time | None:
    if found["hour"] is None:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].upper() == "PM" else 0)
    return time(hour, int(found["minute"]), int(found["seconds"] or 0))


def _spelled_out(text: str, time_of_a_day: time) -> datetime:
    for form in _WITH_MONTH_NAME:
        with suppress(ValueError):
            return datetime.combine(datetime.strptime(text, form), time_of_a_day)
    with suppress(Unreadable):
        moment = read_moment(text, time_of_a_day)
        if moment is not None:
            return moment
    raise Unreadable(f"{text[:_LONGEST_DATE]!r} is not understood as a date")
