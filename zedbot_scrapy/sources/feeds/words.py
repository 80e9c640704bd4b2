"""The few words that feeds use in place of codes."""

import math
import re
from functools import cache, lru_cache

from zedbot_scrapy import vocabulary
from zedbot_scrapy.sources.sheets import heading_key
from zedbot_scrapy.values.offer import Condition

_PERIOD = re.compile(r"(\d{1,3})(\D*)")
_DATE = re.compile(r"\d[./]\d\d?[./]\d|\d{4}")
_HOURS_IN = {"hours": 1, "weeks": 7 * 24, "months": 30 * 24}
_HOURS_A_DAY = 24


def is_yes(text: str) -> bool:
    return bool(text) and heading_key(text) in _keys("yes")


def is_no(text: str) -> bool:
    return bool(text) and heading_key(text) in _keys("no")


def is_condition_label(text: str) -> bool:
    return heading_key(text) in _keys("condition")


@lru_cache(maxsize=256)
def condition_named(text: str) -> Condition | None:
    """Read a feed's own field for the condition, such as `AS_NEW`, `bazar` or `Used - very good`."""
    last_step = text.rpartition("/")[2] if "://" in text else text
    for part in (last_step, *re.split(r"[\s_,;:(–-]+", last_step)):
        key = heading_key(part).removesuffix("condition")
        for condition in Condition:
            if key in _keys(condition.value) and (part == last_step or condition is not Condition.NEW):
                return condition
    return None


def is_second_hand(text: str) -> bool:
    return condition_named(text) not in (None, Condition.NEW)


@lru_cache(maxsize=256)
def days_in(text: str) -> int | None:
    """Read a time of delivery, such as `3`, `48h` or `Lieferzeit 6-8 Wochen`. Of a range, the end counts."""
    if _DATE.search(text):
        return None
    hours = [int(number) * _hours_in(words) for number, words in _PERIOD.findall(text)]
    if hours:
        return math.ceil(max(hours) / _HOURS_A_DAY)
    return 0 if _says("at_once", text) else None


def _hours_in(words: str) -> int:
    """The start of a range has no unit of its own, and must not outweigh its end."""
    for unit, hours in _HOURS_IN.items():
        if _says(unit, words):
            return hours
    is_range_start = words.strip() in ("-", "–", "/") or heading_key(words) in _keys("to")
    return 0 if is_range_start else _HOURS_A_DAY


def _says(kind: str, text: str) -> bool:
    return any(heading_key(word) in _keys(kind) for word in re.findall(r"\w+", text))


@cache
def _keys(kind: str) -> frozenset[str]:
    return frozenset(map(heading_key, vocabulary.words(kind, "feed_words")))
