"""How many requests one caller may make."""

import math
import time
from collections import OrderedDict
from dataclasses import dataclass

from zedbot_scrapy.errors import ZedBotError

USUAL_RATE = 1200
"""Requests a minute. A screen makes a few, and a program that pages through a catalogue some hundreds."""
_MINUTE = 60
_MOST_CALLERS = 10_000


@dataclass(slots=True)
class _Minute:
    began: float
    requests: int = 0


class RateLimit:
    """It counts each caller's requests by the minute, in this process. Only the event loop calls it."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._minutes: OrderedDict[str, _Minute] = OrderedDict()

    def count(self, caller: str) -> None:
        at = time.monotonic()
        minute = self._minutes.pop(caller, None)
        if minute is None or at - minute.began >= _MINUTE:
            minute = _Minute(at)
        self._minutes[caller] = minute
        if len(self._minutes) > _MOST_CALLERS:
            self._minutes.popitem(last=False)
        minute.requests += 1
        if minute.requests > self._per_minute:
            seconds = math.ceil(minute.began + _MINUTE - at)
            cause = f"The server takes {self._per_minute:,} requests a minute. Try again in {seconds} seconds."
            raise ZedBotError(cause, code="too-many-requests", details={"seconds": str(seconds)})
