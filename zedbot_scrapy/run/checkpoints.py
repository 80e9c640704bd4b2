"""Store a run's progress, and review it, beside the crawl.

The database may keep a writer waiting, and downloads must not wait with it. So a thread does the work.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from zedbot_scrapy.health.verdict import Finding
from zedbot_scrapy.store.journal import Journal

SAVE_PAGES = 20
"""A kill loses no more pages than this, since the crawl waits once so many are unsaved."""
_SAVE_SECONDS = 1.0
_LEARNING_SHARE = 40
"""What the frontier has learned can be learned again, so gathering it gets a fortieth of the time at most."""

Review = Callable[[], Sequence[Finding]]


class _Save(NamedTuple):
    future: Future[Sequence[Finding]]
    has_review: bool


class Checkpoints:
    def __init__(self, journal: Journal, learned: Callable[[], dict[str, Any]]) -> None:
        self._journal = journal
        self._learned = learned
        self._writer = ThreadPoolExecutor(1)
        self._save: _Save | None = None
        self._unsaved = 0
        self._saved_at = time.monotonic()
        self._learning_due = self._saved_at

    @property
    def is_saving(self) -> bool:
        return self._save is not None

    @property
    def is_behind(self) -> bool:
        """Whether the crawl must wait: too much is unsaved, or a review may be about to stop it."""
        is_reviewing = self._save is not None and self._save.has_review
        return is_reviewing or self._unsaved >= SAVE_PAGES

    def count(self, pages: int) -> None:
        self._unsaved += pages

    def is_due(self, *, wants_review: bool) -> bool:
        if self.is_saving or not self._unsaved:
            return False
        is_old = time.monotonic() - self._saved_at >= _SAVE_SECONDS
        return wants_review or is_old or self._unsaved >= SAVE_PAGES

    def begin(self, review: Review | None, **columns: Any) -> None:
        """Start to store all progress so far, with these columns of the run, and then to review it."""
        started = time.monotonic()
        if started >= self._learning_due:
            columns["learned"] = self._learned()
            self._learning_due = time.monotonic() + _LEARNING_SHARE * (time.monotonic() - started)
        self._journal.seal(**columns)
        self._unsaved = 0
        self._saved_at = time.monotonic()
        self._save = _Save(self._writer.submit(self._store, review), has_review=review is not None)

    def collect(self, *, wait: bool) -> Sequence[Finding]:
        """The findings of a save that has ended. Raises what the save raised."""
        save = self._save
        if save is None or not (wait or save.future.done()):
            return ()
        self._save = None
        return save.future.result()

    def finish(self, **columns: Any) -> None:
        """Store the rest, in this thread."""
        self._writer.shutdown()
        self._journal.commit(learned=self._learned(), **columns)

    def _store(self, review: Review | None) -> Sequence[Finding]:
        self._journal.flush()
        return review() if review else ()
