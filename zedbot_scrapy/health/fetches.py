"""How each link of a run ended, as the account reads it."""

from collections.abc import Iterable
from typing import NamedTuple

from zedbot_scrapy.frontier.links import NOT_FOUND, TOO_MANY_REQUESTS, Outcome, Role
from zedbot_scrapy.sources.listings import Listing

REPLACED = "another page stands in its place"
"""The detail of a known product's page that gave no record, and no longer bears the product's name."""
PIPELINE_FAULT = "an item pipeline raised"
_REFUSALS = (401, 403, 451, *TOO_MANY_REQUESTS)
_PERMANENT = (301, 308)
_MOST_HOPS = 10


class Fetch(NamedTuple):
    """One link of a run, and how it ended."""

    url: str
    key: int
    group: int
    role: Role | None
    outcome: Outcome
    status: int | None
    detail: str | None
    """A failure's cause, a redirect's target, or why the link was skipped."""
    product: str | None
    """The key of the one product that the page shows."""
    listing: Listing | None

    @property
    def is_dead(self) -> bool:
        return self.outcome is Outcome.FAILURE and self.status in NOT_FOUND

    @property
    def has_failed(self) -> bool:
        """The shop may have the page, and did not give it."""
        return self.outcome is Outcome.ROBOTS or (self.outcome is Outcome.FAILURE and not self.is_dead)

    @property
    def shows_products(self) -> bool:
        return self.product is not None or self.outcome in (Outcome.RECORDS, Outcome.DUPLICATE, Outcome.DROPPED)


def is_refusal(status: int | None, cause: str) -> bool:
    return status in _REFUSALS or any(cause.startswith(f"HTTP {each}") for each in TOO_MANY_REQUESTS)


class Trail(NamedTuple):
    """Where the redirects from a page end."""

    url: str
    end: Fetch | None
    """None if that page was not fetched."""
    is_redirected: bool
    is_permanent: bool


class Fetches:
    """A run's links by key and by URL. One that was fetched stands before its twin that was skipped."""

    def __init__(self, fetches: Iterable[Fetch]) -> None:
        self.by_key: dict[int, Fetch] = {}
        self._by_url: dict[str, Fetch] = {}
        for fetch in fetches:
            if fetch.outcome is not Outcome.SKIPPED or fetch.key not in self.by_key:
                self.by_key[fetch.key] = fetch
            if fetch.outcome is not Outcome.SKIPPED or place(fetch.url) not in self._by_url:
                self._by_url[place(fetch.url)] = fetch

    def follow(self, url: str) -> Trail:
        start = place(url)
        url = start
        fetch = self._by_url.get(url)
        is_permanent = True
        for _ in range(_MOST_HOPS):
            if fetch is None or fetch.outcome is not Outcome.REDIRECT or not fetch.detail:
                break
            if fetch.status not in _PERMANENT:
                is_permanent = False
            url = place(fetch.detail)
            fetch = self._by_url.get(url)
        return Trail(url, fetch, url != start, is_permanent)


def place(url: str) -> str:
    return url.partition("#")[0].rstrip("/")
