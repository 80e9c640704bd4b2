"""What all of a run's modes have in common."""

from dataclasses import dataclass
from typing import Any

from zedbot_scrapy.errors import PageError
from zedbot_scrapy.frontier.frontier import Frontier
from zedbot_scrapy.frontier.links import Link, Role, Seed
from zedbot_scrapy.health.account import Shortfall
from zedbot_scrapy.health.coverage import Coverage
from zedbot_scrapy.health.verdict import Finding
from zedbot_scrapy.identity.records import Identities
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.run.supply import Supplied
from zedbot_scrapy.run.visit import PageSample, Visit
from zedbot_scrapy.sources.endpoints import Endpoint
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.runs import RunMode, StoredRun


@dataclass(frozen=True, slots=True)
class RunParts:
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
    name: RunMode
    reads_sitemaps = False
    is_selective = True
    """The pages that it reads are no fair sample of the shop, so they are judged only at the end."""

    def __init__(self, parts: RunParts) -> None:
        self._parts, self._frontier, self._job = parts, parts.frontier, parts.job
        self.known_pages: dict[str, tuple[str, str | None]] = {}
        """The name and the price that each page gave last."""
        self.successor: Mode | None = None
        """It is set when another mode must go on with the run."""
        self._endpoint: Endpoint | None = None

    def note(self, visit: Visit) -> dict[str, Any] | None:
        """Take in a fetch, before it is recorded. Returns the sightings to store with it."""
        if visit.link.group == Seed.ENDPOINT and visit.content.body is not None and (endpoint := self._endpoint):
            try:
                endpoint.read(visit.content.body)
            except PageError as error:
                visit.answer.fail(str(error))
            else:
                self._ask_endpoint()
        return None

    def advance(self) -> bool:
        """Nothing waits and nothing is in flight. Returns whether it has given the frontier more."""
        return False

    def conditions(self, link: Link) -> dict[str, str]:
        return {}

    def next_sample(self) -> PageSample | None:
        """Nothing is in flight. Return a page to fetch only as a check, if the mode wants one."""
        return None

    def note_sample(self, page: PageSample) -> None:
        """Take in what `next_sample` asked for."""

    def supply(self) -> list[Supplied]:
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
        return []

    def learned(self, coverage: Coverage) -> dict[str, Any]:
        """What the next run should know, once this one has reached its end."""
        return {}

    def _ask_endpoint(self) -> None:
        if (endpoint := self._endpoint) and endpoint.next_url:
            self._frontier.add_seeds(Seed.ENDPOINT, [endpoint.next_url], Role.GUESS if endpoint.is_guess else None)
