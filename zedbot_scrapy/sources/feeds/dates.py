"""The dates of feeds and of their offers."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache

from zedbot_scrapy.values import Unreadable

_DAY_FIRST = re.compile(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})")
_YEAR_FIRST = re.compile(r"(\d{4})/(\d\d?)/(\d\d?)")
_EITHER_FIRST = re.compile(r"\b(\d\d?)/(\d\d?)/(\d{4})")
_WORDED_DAYS = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y")
_SERIAL_DAY = re.compile(r"[3-6]\d{4}")
_FIRST_SERIAL_DAY = date(1899, 12, 30)
"""Spreadsheets count days from here."""
_MONTHS = 12
_ONE_DIGIT_HOUR = re.compile(r"(?<=[T ])(?=\d:)")
_DAY_LENGTH = len("2000-01-31")


@lru_cache(maxsize=1024)
def read_moment(text: str, time_of_a_day: time = time.min) -> datetime | None:
    """Read ISO 8601, RFC 822 or a spreadsheet's date, as UTC with no zone. A time with no zone is taken for UTC."""
    text = _as_iso(text.strip())
    if not text or text.startswith("0000"):
        return None
    try:
        if len(text) <= _DAY_LENGTH:
            return datetime.combine(date.fromisoformat(text), time_of_a_day)
        if text[:4].isdigit():
            return in_utc(datetime.fromisoformat(_ONE_DIGIT_HOUR.sub("0", text).removesuffix(" UTC")))
        return in_utc(parsedate_to_datetime(text))
    except (ValueError, OverflowError):
        raise Unreadable("the date is not ISO 8601") from None


def _as_iso(text: str) -> str:
    if _SERIAL_DAY.fullmatch(text):
        return (_FIRST_SERIAL_DAY + timedelta(days=int(text))).isoformat()
    for pattern in _WORDED_DAYS:
        with suppress(ValueError):
            return datetime.strptime(text, pattern).date().isoformat()
    text = _DAY_FIRST.sub(lambda day: f"{day[3]}-{day[2]:0>2}-{day[1]:0>2}", text)
    text = _YEAR_FIRST.sub(lambda day: f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}", text)
    return _EITHER_FIRST.sub(_only_reading, text)


def _only_reading(written: re.Match[str]) -> str:
    month, day = sorted([int(written[1]), int(written[2])])
    if day <= _MONTHS and day != month:
        raise Unreadable("the date may begin with the day or with the month")
    return f"{written[3]}-{month:02}-{day:02}"


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
