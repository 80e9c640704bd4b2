"""The dates of feeds and of their offers."""

import re
from datetime import UTC, date, datetime, time
from email.utils import parsedate_to_datetime

from zedbot_scrapy.values import Unreadable

_DAY_FIRST = re.compile(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})")
_ONE_DIGIT_HOUR = re.compile(r"(?<=[T ])(?=\d:)")
_DAY_LENGTH = len("2000-01-31")


def read_moment(text: str, time_of_a_day: time = time.min) -> datetime | None:
    """Read ISO 8601, RFC 822 or `31.1.2000`, as UTC with no zone. A time that names no zone is taken for UTC."""
    text = _DAY_FIRST.sub(lambda day: f"{day[3]}-{day[2]:0>2}-{day[1]:0>2}", text.strip())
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


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
