"""Times as users type them, and as records write them."""

import re
from datetime import UTC, datetime, timedelta

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.database import now

_SPAN = re.compile(r"(?P<count>\d+) ?(?P<unit>h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)")
_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}


def moment_of(text: str, parameter: str = "since") -> datetime:
    """Read a date, or a span back from now, as a stored time."""
    span = _SPAN.fullmatch(text.strip().lower())
    try:
        if span:
            return now() - int(span["count"]) * _UNITS[span["unit"][0]]
        moment = datetime.fromisoformat(text.strip())
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise ZedBotError(
            f"It takes a date such as 2026-03-31, or a span such as 12h or 7d, not {text!r}.", parameter=parameter
        ) from None


def stamp(moment: datetime | None) -> str | None:
    """Write a stored time with its zone."""
    return moment.replace(tzinfo=UTC).isoformat(timespec="seconds") if moment else None
