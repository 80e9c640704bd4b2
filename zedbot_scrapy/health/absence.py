"""What became of a known product that a run did not find."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from zedbot_scrapy.frontier.links import OUT_OF_SCOPE, Outcome
from zedbot_scrapy.health.account import Reason
from zedbot_scrapy.health.coverage import Coverage, reason_of
from zedbot_scrapy.health.fetches import REPLACED, Fetch, Trail
from zedbot_scrapy.urls.address import parse_address

NIGHTS_UNTIL_GONE = 3
"""A page that merely stands in a product's place may be a fault of the night, but not of this many."""


class State(Enum):
    GONE = auto()
    MERGED = auto()
    """It is a second record of a product that the run has."""
    EXCLUDED = auto()
    """The user's own wrapper or pipeline leaves it out."""
    UNACCOUNTED = auto()


class Absentee(NamedTuple):
    """A known product that a run did not find."""

    id: int
    page_url: str
    name: str
    missed: int
    """The runs in a row, before this one, that could not account for it."""


class Absence(NamedTuple):
    state: State
    reason: Reason | None = None
    cause: str | None = None
    """The evidence that it is gone, or the detail of its reason."""


def explain_absence(product: Absentee, trail: Trail, coverage: Coverage, name_of: Callable[[str], str]) -> Absence:
    """`name_of` gives the name of one of the run's products, by its key."""
    end = trail.end
    if end is None:
        if trail.is_redirected:
            return _redirected(product, trail, coverage)
        return Absence(State.UNACCOUNTED, Reason.SKIPPED)
    if end.is_dead:
        return Absence(State.GONE, cause=end.detail)
    if end.outcome is Outcome.DROPPED or end.detail == OUT_OF_SCOPE:
        return Absence(State.EXCLUDED)
    if end.has_failed:
        return Absence(State.UNACCOUNTED, reason_of(end), end.detail)
    if end.product is not None and name_of(end.product) == product.name:
        return Absence(State.MERGED)
    if trail.is_redirected:
        return _redirected(product, trail, coverage)
    return _in_place(product, end, coverage)


def _in_place(product: Absentee, page: Fetch, coverage: Coverage) -> Absence:
    # An entry of a list may have slid onto a page that failed.
    if page.product is not None or (page.shows_products and not coverage.has_failures):
        return Absence(State.GONE, cause="its page shows other products")
    if page.detail == REPLACED and _is_overdue(product):
        return Absence(State.GONE, cause=REPLACED)
    return Absence(State.UNACCOUNTED, reason_of(page), REPLACED if page.detail == REPLACED else None)


def _redirected(product: Absentee, trail: Trail, coverage: Coverage) -> Absence:
    """A wall or a login page is no word on the product. Its successor, its category or the home page is one."""
    end = trail.end
    target = parse_address(trail.url)
    is_home = not target.segments and not target.query
    shows_products = end is not None and (end.shows_products or coverage.lists_products(end))
    is_retired = trail.is_permanent and not coverage.is_listed(product.page_url)
    gone = Absence(State.GONE, cause=f"it redirects to {trail.url}")
    if is_retired and shows_products and not is_home:
        return gone
    if _is_overdue(product) and (is_home or shows_products or is_retired):
        return gone
    return Absence(State.UNACCOUNTED, Reason.REDIRECTED, f"to {trail.url.partition('?')[0]}")


def _is_overdue(product: Absentee) -> bool:
    return product.missed + 1 >= NIGHTS_UNTIL_GONE
