"""The price index: the geometric mean of the user's totals over the competitors', times 100.

Each product weighs the same, and half the price on one product cancels twice the price on another.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.pricing.movements import JudgedPeriod
from zedbot_scrapy.monitor.pricing.positions import Position, Rival
from zedbot_scrapy.values.catalogue import brand_key
from zedbot_scrapy.values.market import Grouping, PriceIndex

ALL_PRODUCTS = "All products"
_REMEMBERED_GROUPS = 16_384
_LONGEST_KEY = 300
"""A database's index takes no key of any length."""


class Group(NamedTuple):
    grouping: Grouping
    key: str


@dataclass(frozen=True, slots=True)
class Asked:
    """A total that could be compared from one moment until before another."""

    start: datetime
    end: datetime
    total: Decimal


_ALL = Group(Grouping.ALL, "")


class IndexSeries:
    """Adds up the indexes of some days, one product at a time. A day has the prices of its last moment."""

    def __init__(self, days: Sequence[date], shop_names: Mapping[int, str]) -> None:
        self._days = days
        self._ends = [datetime.combine(day, time.max) for day in days]
        self._shops = {shop_id: Group(Grouping.COMPETITOR, str(shop_id)) for shop_id in shop_names}
        self._names = {self._shops[shop_id]: name for shop_id, name in shop_names.items()}
        self._names[_ALL] = ALL_PRODUCTS
        # Both hold how a day differs from the day before, so that a price costs the same however long it has lasted.
        self._logs: list[dict[Group, float]] = [defaultdict(float) for _ in range(len(days) + 1)]
        self._counts: list[Counter[Group]] = [Counter() for _ in range(len(days) + 1)]

    def add_present(self, position: Position) -> None:
        """Count a product as it stands, on all of the days."""
        theirs = {rival.shop_id: rival.quote.total for rival in position.ranked if rival.quote.total}
        if position.total and theirs:
            self._add(position.product, position.total, theirs, 0, len(self._days))

    def add_past(self, product: MyProduct, mine: Sequence[Asked], theirs: Mapping[int, Sequence[Asked]]) -> None:
        """Count a product as it stood on each day. The competitors' totals are given by their shop's id."""
        turns = {0, len(self._days)}
        for totals in [mine, *theirs.values()]:
            for asked in totals:
                turns.add(bisect_left(self._ends, asked.start))
                turns.add(bisect_left(self._ends, asked.end))
        places = sorted(turns)
        for first, after in pairwise(places):
            at = self._ends[first]
            my_total = _lowest(mine, at)
            lowest = {shop_id: _lowest(totals, at) for shop_id, totals in theirs.items()}
            known = {shop_id: total for shop_id, total in lowest.items() if total}
            if my_total and known:
                self._add(product, my_total, known, first, after)

    def indexes(self) -> Iterator[PriceIndex]:
        """Yield each day's indexes. That of all products is there even if it rests on none."""
        logs: dict[Group, float] = defaultdict(float)
        counts = Counter({_ALL: 0})
        for place, day in enumerate(self._days):
            counts.update(self._counts[place])
            for group, log in self._logs[place].items():
                logs[group] += log
            for group, count in counts.items():
                value = round(100 * math.exp(logs[group] / count), 1) if count else None
                if count or group == _ALL:
                    yield PriceIndex(group.grouping, group.key, self._names[group], day, value, count)

    def _add(self, product: MyProduct, mine: Decimal, theirs: Mapping[int, Decimal], first: int, after: int) -> None:
        logs = {self._shops[shop_id]: math.log(mine / total) for shop_id, total in theirs.items()}
        mean = fmean(logs.values())
        logs[_ALL] = mean
        for group, name in groups_of(product.brand, product.category).items():
            self._names.setdefault(group, name)
            logs[group] = mean
        for group, log in logs.items():
            self._logs[first][group] += log
            self._logs[after][group] -= log
            self._counts[first][group] += 1
            self._counts[after][group] -= 1


def comparable_totals(rival: Rival, history: Sequence[JudgedPeriod]) -> Iterator[Asked]:
    """Yield the times in which an offer could be compared. Each ends with the next change, or when it grows old."""
    for place, judged in enumerate(history, 1):
        if judged.obstacles or not judged.quote.total:
            continue
        end = judged.period.last_seen + rival.matched.competitor.stale_after
        if place < len(history):
            end = min(end, history[place].period.start)
        yield Asked(judged.period.start, end, judged.quote.total)


def _lowest(totals: Iterable[Asked], at: datetime) -> Decimal | None:
    return min((asked.total for asked in totals if asked.start <= at < asked.end), default=None)


@lru_cache(maxsize=_REMEMBERED_GROUPS)
def groups_of(brand: str | None, category: str | None) -> dict[Group, str]:
    """Return the groups with their names. A product counts for its category and for each above it."""
    groups = {}
    if brand:
        groups[Group(Grouping.BRAND, brand_key(brand)[:_LONGEST_KEY])] = brand
    levels = [level.strip() for level in (category or "").split(">") if level.strip()]
    for depth in range(1, len(levels) + 1):
        path = " > ".join(levels[:depth])
        groups[Group(Grouping.CATEGORY, brand_key(path)[:_LONGEST_KEY])] = path
    return groups
