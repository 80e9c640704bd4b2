"""Notice that the whole shop has changed state, so that an outage never passes for a finished run.

A maintenance page, a wall or a 404 looks like any other page that gives no record. What gives it away is that a
page which worked a moment ago, the control, now answers in the same way.
"""

import re
from collections import Counter
from enum import Enum, auto

from zedbot_scrapy.frontier.links import INDEXES, Link, Outcome, Seed
from zedbot_scrapy.health.fetches import is_refusal
from zedbot_scrapy.health.verdict import OUTAGE, Finding, Verdict
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run.visit import Answer, Probe, Visit
from zedbot_scrapy.sources.listings import Listing

_FIRST_STREAK = 5
_LONGEST_STREAK = 40
"""Each time that the control works, twice as many like answers are needed to ask it again."""
_MOST_OVERTAKEN = 16
"""Answers arrive out of order, so the first ones of an outage may come before the last good one."""
_HEADING_SHOWN = 60


class _Control(Enum):
    """What is known of the page that a probe asks for."""

    UNREAD = auto()
    START_PAGE = auto()
    PRODUCT = auto()
    FEED = auto()
    """The only pages fetched beside a feed may be those that it has dropped, so none is a control."""


class Outages:
    def __init__(self, start_url: str) -> None:
        self._control = _Control.UNREAD
        self._control_link = Link(0, start_url, Seed.START, Seed.START)
        self._control_look = ""
        self._looks: Counter[str] = Counter()
        self._streaks: dict[str, int] = {}
        self._overtaken: list[Visit] = []
        self.unproven: list[Visit] = []
        """The visits that have given nothing since the shop was last seen to work."""
        self.is_probing = False
        self.is_down = False

    @property
    def in_doubt(self) -> list[Visit]:
        """The visits whose answers an outage may have given."""
        return self._overtaken + self.unproven

    def note(self, visit: Visit) -> None:
        outcome = visit.answer.outcome
        is_start_page = visit.content.page is not None and visit.link.group == Seed.START
        if outcome is Outcome.FEED or self._control is _Control.FEED:
            self._control = _Control.FEED
            self._clear()
        elif visit.products.identities:
            self._control = _Control.PRODUCT
            self._control_link = visit.link
            self._clear()
        elif self._control is _Control.UNREAD and is_start_page:
            self._control = _Control.START_PAGE
            self._control_link = visit.link
            self._control_look = _look(visit.answer, visit.content.page, visit.listing)
        elif visit.link.group not in INDEXES and outcome not in (Outcome.ROBOTS, Outcome.UNCHANGED):
            self._looks[_look(visit.answer, visit.content.page, visit.listing)] += 1
            self.unproven.append(visit)

    def probe(self, *, is_last: bool) -> Probe | None:
        """A fetch of the control, if the answers call for one or the run is about to end on them."""
        if self._long_streaks() or (is_last and self.unproven):
            self.is_probing = True
            return Probe(self._control_link)
        return None

    def judge(self, probe: Probe) -> Finding | None:
        """The outage, unless the control still works."""
        self.is_probing = False
        if probe.answer.outcome is Outcome.ROBOTS or self._works(probe):
            for look in self._long_streaks():
                self._streaks[look] = min(2 * self._streak(look), _LONGEST_STREAK)
            self._clear()
            return None
        self.is_down = True
        return _outage(probe)

    def _works(self, probe: Probe) -> bool:
        if probe.page is None:
            return self._control is _Control.UNREAD and probe.answer.outcome in (Outcome.REDIRECT, Outcome.FEED)
        if self._control is _Control.PRODUCT:
            return bool(probe.records)
        look = _look(probe.answer, probe.page, None)
        if look not in self._looks:
            return True
        # Pages that all look alike may be a script's empty frame, unless they were products' pages before.
        had_products = any(visit.link.group == Seed.KNOWN_PRODUCT for visit in self.unproven)
        return look == self._control_look and not had_products

    def _long_streaks(self) -> list[str]:
        return [look for look, count in self._looks.items() if count >= self._streak(look)]

    def _streak(self, look: str) -> int:
        first = 2 * _FIRST_STREAK if self._control is _Control.UNREAD else _FIRST_STREAK
        return self._streaks.get(look, first)

    def _clear(self) -> None:
        self._looks.clear()
        self._overtaken = self.in_doubt[-_MOST_OVERTAKEN:]
        self.unproven.clear()


def _look(answer: Answer, page: Page | None, listing: Listing | None) -> str:
    """A text that is equal for answers that are alike but for a time, a count or the address that was asked for."""
    if page is not None:
        heading = re.sub(r"[0-9]+", "", page.heading)
        entries = hash(tuple(listing.entries)) if listing else None
        return f"{heading} {entries}"
    if answer.outcome is Outcome.REDIRECT:
        return (answer.detail or "").partition("?")[0]
    return "failure" if answer.is_transient else str(answer.status)


def _outage(probe: Probe) -> Finding:
    answer = probe.answer
    verdict = Verdict.UNREACHABLE
    if answer.outcome is Outcome.FAILURE:
        message = f"The shop stopped answering ({answer.detail})."
        if is_refusal(answer.status, answer.detail or ""):
            verdict = Verdict.BLOCKED
    elif probe.page is None:
        message = f"The shop now answers with a redirect to {answer.detail}."
    else:
        message = f"The shop now answers with the page {probe.page.heading[:_HEADING_SHOWN]!r}."
    return Finding(verdict, OUTAGE, None, message, (probe.link.url,))
