"""What all of a run's modes have in common."""

from dataclasses import dataclass
from typing import Any

from zedbot_scrapy.frontier.frontier import Frontier
from zedbot_scrapy.frontier.links import Link
from zedbot_scrapy.health.account import Shortfall
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.health.verdict import Finding
from zedbot_scrapy.identity.records import Identities
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.run.ready_records import ReadyRecord
from zedbot_scrapy.run.visit import PageSample, Visit
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.runs import RunMode, StoredRun


@dataclass(frozen=True, slots=True)
class RunParts:
    """What a mode works with."""

    database: Database
    job: Job
    run: StoredRun
    earlier: StoredRun | None
    """The last finished run, unless this one starts afresh."""
    frontier: Frontier
    identities: Identities
    journal: Journal

    @property
    def learned_earlier(self) -> dict[str, Any]:
        """What the last finished run has learned, if it had the same wrapper and start."""
        if self.earlier is None or self.earlier.fingerprint != self.run.fingerprint:
            return {}
        return self.earlier.learned or {}


class Mode:
    """A way to go through a shop. The session calls it, and it queues links in the frontier."""

    name: RunMode
    reads_sitemaps = False
    is_selective = True
    """The pages that it reads are no fair sample of the shop, so they are judged only at the end."""

    def __init__(self, parts: RunParts) -> None:
        self._parts = parts
        self._frontier = parts.frontier
        self._job = parts.job
        self.known_pages: dict[str, tuple[str, str | None]] = {}
        """The name and the price that each page gave last."""
        self.successor: Mode | None = None
        """It is set when another mode must go on with the run."""

    def note(self, visit: Visit) -> dict[str, Any] | None:
        """Take in a fetch, before it is recorded. Returns what to store with its link."""
        return None

    def advance(self) -> bool:
        """Nothing waits and nothing is in flight. Returns whether it has given the frontier more."""
        return False

    def conditions(self, link: Link) -> dict[str, str]:
        """The headers that ask whether a page has changed, where the answer would do."""
        return {}

    def next_sample(self) -> PageSample | None:
        """Nothing is in flight. Return a page to fetch only as a check, if the mode wants one."""
        return None

    def note_sample(self, page: PageSample) -> None:
        """Take in what `next_sample` asked for."""

    def next_records(self) -> list[ReadyRecord]:
        """The next records that need no fetch, once all fetching is over."""
        return []

    @property
    def is_done(self) -> bool:
        return True

    def shortfalls(self) -> list[Shortfall]:
        """What only the mode knows to be missing."""
        return []

    def findings(self) -> list[Finding]:
        """Return the faults that only the mode knows of."""
        return []

    def sentences(self) -> list[str]:
        """What the run's message should say of the mode's work."""
        return []

    def learned(self, coverage: Coverage) -> dict[str, Any]:
        """What the next run should know, once this one has reached its end."""
        return {}
