"""Send a dataset's outbox to its endpoint: in order, and at least once."""

import random
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import httpx

from zedbot_scrapy import __version__
from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.guard import trusted
from zedbot_scrapy.store import outbox
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.outbox import Batch, DeliveryEndpoint

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 30.0
_LONGEST_RETRY_AFTER = 24 * 3600.0
_RESERVE_MARGIN = 2.0
_MOST_DOUBLINGS = 10
_POLL_SECONDS = 0.25
_REASON_LENGTH = 200
# These speak of the address or the token. No batch is at fault, and trying again at once will not help.
_MISCONFIGURED = (401, 403, 404, 405, 407, 410)
_TRANSIENT = (408, 409, 423, 425, 429)


@dataclass(frozen=True, slots=True)
class _Answer:
    """What an endpoint made of a batch. It has no status if it did not answer."""

    status: int | None
    fault: str = ""
    retry_after: float = 0.0

    @property
    def is_taken(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def is_misconfigured(self) -> bool:
        return self.status is not None and (self.status in _MISCONFIGURED or 300 <= self.status < 400)

    @property
    def is_refused(self) -> bool:
        return self.status is not None and 400 <= self.status < 500 and self.status not in _MISCONFIGURED + _TRANSIENT


def deliver(
    database: Database, endpoint: DeliveryEndpoint, *, timeout: float, patience: float, most: float | None = None
) -> int:
    """Send what waits, and return the number of records taken.

    Gives up once `patience` seconds would pass without a batch being settled, or after `most` seconds in all.
    """
    token = _token(endpoint)
    headers = {"User-Agent": f"ZedBot/{__version__}", "Content-Type": "application/json"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    taken = 0
    started = time.monotonic()
    gives_up_at = started + patience
    # Only the command line can set an endpoint.
    with trusted(), httpx.Client(headers=headers, timeout=timeout, follow_redirects=False) as client:
        while most is None or time.monotonic() - started <= most:
            batch = outbox.first_waiting(database, endpoint.dataset)
            if batch is None:
                break
            pause = (batch.due_at - now()).total_seconds()
            if pause > 0:
                if time.monotonic() + pause > gives_up_at:
                    break
                time.sleep(min(pause, _POLL_SECONDS))  # Another sender may have it, and be done sooner.
                continue
            if not outbox.reserve(database, batch, timeout + _RESERVE_MARGIN):
                continue
            answer = _post(client, endpoint.url, batch, token)
            if answer.is_taken:
                taken += batch.size
            if _settle(database, endpoint, batch, answer):
                gives_up_at = time.monotonic() + patience
            elif answer.is_misconfigured or time.monotonic() > gives_up_at:
                break
    return taken


def _token(endpoint: DeliveryEndpoint) -> str:
    token = active_configuration().secret(endpoint.token_variable)
    if not token.isascii() or not token.isprintable():
        raise ZedBotError(f"{endpoint.token_variable} holds a character that an HTTP header cannot.")
    return token


def _post(client: httpx.Client, url: str, batch: Batch, token: str) -> _Answer:
    try:
        with client.stream("POST", url, content=batch.body, headers={"Idempotency-Key": batch.key}) as response:
            said = next(response.iter_text(_REASON_LENGTH + len(token)), "")
    except httpx.TimeoutException:
        return _Answer(None, "no answer in time")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return _Answer(None, _without(token, f"{type(error).__name__}: {error}"))
    fault = f"HTTP {response.status_code}: {_without(token, said)}".removesuffix(": ")
    return _Answer(response.status_code, fault, _retry_after(response.headers.get("Retry-After", "").strip()))


def _settle(database: Database, endpoint: DeliveryEndpoint, batch: Batch, answer: _Answer) -> bool:
    """Record the answer. Returns whether the batch has left the queue."""
    if answer.is_taken:
        outbox.acknowledge(database, batch)
    elif answer.is_refused:
        outbox.set_aside(database, batch, answer.fault)
    elif answer.is_misconfigured:
        outbox.postpone(database, batch, f"{answer.fault}; check the address and {endpoint.token_variable}", 0)
    else:
        back_off = min(_FIRST_PAUSE * 2 ** min(batch.attempts, _MOST_DOUBLINGS), _LONGEST_PAUSE) * random.uniform(
            0.75, 1
        )
        outbox.postpone(database, batch, answer.fault, max(back_off, answer.retry_after))
    return answer.is_taken or answer.is_refused


def _without(token: str, text: str) -> str:
    """An endpoint may quote the request in its answer. Stars keep the length, so no piece slides into view."""
    return " ".join((text.replace(token, "*" * len(token)) if token else text)[:_REASON_LENGTH].split())


def _retry_after(value: str) -> float:
    try:
        seconds = float(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0.0
    return min(seconds, _LONGEST_RETRY_AFTER)
