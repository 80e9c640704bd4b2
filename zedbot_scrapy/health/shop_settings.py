"""What the user has set for a shop: its name, its pace and the days on which it is crawled."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from itertools import pairwise


class Weekday(StrEnum):
    MONDAY = "mon"
    TUESDAY = "tue"
    WEDNESDAY = "wed"
    THURSDAY = "thu"
    FRIDAY = "fri"
    SATURDAY = "sat"
    SUNDAY = "sun"


WEEK = tuple(Weekday)


@dataclass(frozen=True, slots=True)
class ShopSettings:
    title: str | None = None
    """The user's own name for the shop."""
    is_paused: bool = False
    delay: float | None = None
    """The seconds between requests, in place of the wrapper's or the default."""
    days: tuple[Weekday, ...] = WEEK

    def is_due(self, day: date) -> bool:
        """Whether a crawl of every shop takes this one on that day."""
        return not self.is_paused and WEEK[day.weekday()] in self.days

    @property
    def days_off(self) -> timedelta:
        """The most days in a row on which it is not crawled."""
        numbers = sorted(map(WEEK.index, self.days))
        numbers.append(numbers[0] + len(WEEK))
        return timedelta(days=max(later - earlier for earlier, later in pairwise(numbers)) - 1)
