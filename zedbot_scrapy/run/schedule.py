"""Choose a run's next task: new links first, then pages to read again, and last the records that need no fetch."""

from enum import Enum, auto

from zedbot_scrapy.frontier.frontier import Frontier
from zedbot_scrapy.frontier.links import Link
from zedbot_scrapy.run.modes import Mode
from zedbot_scrapy.run.outages import Outages
from zedbot_scrapy.run.repeats import Repeats
from zedbot_scrapy.run.visit import RecordBatch, Task, Visit


class Phase(Enum):
    EXPLORING = auto()
    """The frontier has links, or fetches under way may bring some."""
    REREADING = auto()
    """No link is left, so the pages that a resumed run read too long ago get their turn."""
    RETRYING = auto()
    """The pages that failed get their second try."""


class Schedule:
    def __init__(self, frontier: Frontier, repeats: Repeats, outages: Outages) -> None:
        self._frontier = frontier
        self._repeats = repeats
        self._outages = outages
        self.phase = Phase.EXPLORING

    @property
    def waiting(self) -> int:
        return self._frontier.waiting + len(self._repeats)

    def next_task(self, mode: Mode, *, is_idle: bool) -> Task | None:
        """What to do now, if anything. `is_idle` says that no other task is under way."""
        if self._outages.is_probing:
            return None
        task = self._outages.probe(is_last=False) or self._next_visit(mode, is_idle=is_idle)
        if task is not None or not is_idle:
            return task
        return self._outages.probe(is_last=True) or mode.next_sample() or self._next_batch(mode)

    def _next_visit(self, mode: Mode, *, is_idle: bool) -> Visit | None:
        link = self._frontier.release()
        while link is None and is_idle and mode.advance():
            link = self._frontier.release()
        if link is not None:
            self.phase = Phase.EXPLORING
            return Visit(link, conditions=mode.conditions(link))
        if self.phase is Phase.EXPLORING:
            if not is_idle:
                return None
            self.phase = Phase.REREADING
        link = self._repeats.next_outdated() or self._next_retry(is_idle=is_idle)
        if link is None:
            return None
        self._frontier.release_again(link)
        return Visit(link, is_repeat=True)

    def _next_retry(self, *, is_idle: bool) -> Link | None:
        # A second try proves something only once the shop has been seen to work since the first.
        if is_idle and not self._outages.unproven:
            self.phase = Phase.RETRYING
        if self.phase is not Phase.RETRYING:
            return None
        link = self._repeats.next_retry()
        if link is None:
            self.phase = Phase.REREADING
        return link

    def _next_batch(self, mode: Mode) -> RecordBatch | None:
        entries = mode.next_records()
        return RecordBatch(entries) if entries else None
