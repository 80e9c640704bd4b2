"""A run's state while its process lives: open or resume it, record each fetch, and end it."""

import logging
import time
from collections import Counter
from typing import TYPE_CHECKING, Any

from sqlalchemy import Row

from zedbot_scrapy.crawl.job import Job
from zedbot_scrapy.crawl.summary import Ending, describe
from zedbot_scrapy.crawl.visit import Visit
from zedbot_scrapy.frontier.frontier import Frontier
from zedbot_scrapy.frontier.identity import Identities
from zedbot_scrapy.frontier.links import Errand, Link, Outcome
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.page.document import absolute_url
from zedbot_scrapy.store import runs
from zedbot_scrapy.store.database import Database, StoreError, now
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.runs import RunState

if TYPE_CHECKING:
    from zedbot_scrapy.extraction.automatic import ShopMemory

logger = logging.getLogger(__name__)

_COMMIT_PAGES = 25
_COMMIT_SECONDS = 1.0
_FAILURES_IN_A_ROW = 20
_USUAL_SITEMAPS = ("/sitemap.xml", "/sitemap_index.xml")


class Session:
    def __init__(self, job: Job, database_url: str | None) -> None:
        self.job = job
        self.database = Database(database_url)
        self.shop_id = runs.ensure_shop(self.database, job.wrapper.name, job.host)
        self._lease = Lease(self.database, self.shop_id)
        self._lease.acquire()
        run, is_resumed = self._open_run()
        self.journal = Journal(self.database, self._lease, run)
        self.appended: dict[str, int] = dict(run.appended or {})
        """For each appending feed, the number of the last record that it has."""
        scope = Scope(job.start_urls, job.wrapper.allow, job.wrapper.deny)
        self.frontier = Frontier(job.strategy, scope, self.journal)
        marks = (mark for row in runs.run_records(self.database, run.id) for mark in row.marks)
        self.identities = Identities(job.wrapper.schema, marks)
        self.memory: ShopMemory | None = None
        self.robots_sitemaps: list[str] = []
        self.stop: Ending | None = None
        """Set when the run must not go on."""
        self.ending: Ending | None = None
        self.start_fault: str | None = None
        self._has_sitemaps = False
        self._failures_in_a_row = self._unsaved = 0
        self._saved_at = self._learning_due = time.monotonic()
        self._prepare(run, is_resumed)

    def release(self) -> Link | None:
        try:
            return None if self.stop else self.frontier.release()
        except StoreError as error:
            self.halt(str(error))
            return None

    def settle(self, visit: Visit) -> None:
        """Record how one fetch ended, and what it brought."""
        link = visit.link
        outcome = visit.outcome or (
            Outcome.RECORDS if visit.kept else Outcome.DUPLICATE if visit.identities else Outcome.NO_RECORD
        )
        self._teach_frontier(visit)
        self.journal.settle(link, outcome, visit.status, visit.detail)
        for identity, record in visit.kept:
            self.journal.add_record(link.url, identity, record)
        if link.group == Errand.START and outcome in (Outcome.FAILURE, Outcome.ROBOTS):
            self.start_fault = f"{link.url} could not be fetched: {visit.detail}."
        if visit.page is not None and not self._has_sitemaps:  # By now the shop's address and language are known.
            self._has_sitemaps = True
            usual = [url for place in _USUAL_SITEMAPS if (url := absolute_url(visit.page.url, place))]
            self.frontier.add_errands(Errand.SITEMAP, self.robots_sitemaps or usual)
        self._watch(visit)
        self._unsaved += 1
        if self._unsaved >= _COMMIT_PAGES or time.monotonic() - self._saved_at >= _COMMIT_SECONDS:
            self._commit()

    def halt(self, message: str) -> None:
        """Stop with an error, in a state from which the same command resumes."""
        self.stop = self.stop or Ending(RunState.PAUSED, message, is_sound=False)

    def conclude(self, reason: str) -> Ending:
        """Judge the run once the last fetch is in. `reason` is Scrapy's."""
        self._commit(final=True)
        try:
            outcomes = self.journal.outcomes()
        except StoreError as error:
            self.halt(str(error))
            outcomes = Counter()
        self.ending = self.stop or describe(reason, self.journal, outcomes, self.frontier.left(), self.start_fault)
        return self.ending

    def close(self) -> Ending:
        """Store the ending. This comes after the feeds, so that a kill in between only repeats the export."""
        ending = self.stop or self.ending or self.conclude("shutdown")
        try:
            ended_at = None if ending.state in runs.RESUMABLE else now()
            self.journal.commit(state=ending.state, message=ending.message, ended_at=ended_at, appended=self.appended)
            if ending.state is RunState.FINISHED:
                runs.forget_before(self.database, self.shop_id, self.journal.run_id)
        except StoreError as error:
            ending = Ending(RunState.PAUSED, str(error), is_sound=False)
        self._lease.release()
        self.database.close()
        self.ending = ending
        return ending

    def _open_run(self) -> tuple[Row[Any], bool]:
        plan, name = self.job.plan, self.job.wrapper.name
        run = runs.last_run(self.database, self.shop_id)
        if run is not None and run.state in runs.RESUMABLE and not self.job.fresh:
            if run.fingerprint == plan.fingerprint:
                logger.info("Resuming %s after %d fetches and %d records.", name, run.fetches, run.records)
                return run, True
            logger.warning("Starting %s afresh: the wrapper, start URL or strategy changed since it was paused.", name)
        return runs.start_run(self.database, self.shop_id, plan), False

    def _prepare(self, run: Row[Any], is_resumed: bool) -> None:
        earlier = None if self.job.fresh else runs.last_run(self.database, self.shop_id, RunState.FINISHED)
        if earlier is not None and earlier.start_urls != self.job.start_urls:
            earlier = None
        learned = run.learned if is_resumed else None
        if learned:
            self.frontier.restore(learned["frontier"], same_run=True)
        elif earlier is not None and earlier.fingerprint == run.fingerprint and (learned := earlier.learned):
            self.frontier.restore(learned["frontier"], same_run=False)
        if self.job.wrapper.is_automatic:
            from zedbot_scrapy.extraction.automatic import ShopMemory

            self.memory = ShopMemory.from_json(learned["memory"]) if learned and is_resumed else ShopMemory()
        if is_resumed:
            self.frontier.reload(self.journal.reopen())
        self.frontier.add_errands(Errand.START, self.job.start_urls)
        if earlier is not None:
            known = (row.page_url for row in runs.run_records(self.database, earlier.id))
            self.frontier.add_errands(Errand.KNOWN_PRODUCT, (u for u in known if self.frontier.scope.resolve(u, u)))
        self.journal.commit(state=RunState.RUNNING, message=None)

    def _teach_frontier(self, visit: Visit) -> None:
        frontier, link = self.frontier, visit.link
        if visit.page is not None:
            frontier.note_page(link, visit.page, visit.identities, visit.score, one_a_page=visit.one_a_page)
        elif visit.outcome is Outcome.REDIRECT:
            refusal = frontier.note_redirect(link, visit.detail or "")
            if refusal and link.group == Errand.START:
                self.start_fault = f"{link.url} redirects to {visit.detail}, which is not followed: {refusal}."
        elif link.group == Errand.SITEMAP or visit.may_pass:
            frontier.note_nothing(link)
            frontier.add_errands(Errand.SITEMAP, visit.sitemaps)
            frontier.add_listed(link, visit.listed)
        else:
            frontier.note_miss(link)

    def _watch(self, visit: Visit) -> None:
        """A shop that has gone down must not use up the frontier and pass for finished."""
        self._failures_in_a_row = self._failures_in_a_row + 1 if visit.may_pass else 0
        if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
            self.halt(f"The shop stopped answering: {_FAILURES_IN_A_ROW} fetches in a row failed ({visit.detail}).")

    def _commit(self, *, final: bool = False) -> None:
        columns: dict[str, Any] = {"waiting": self.frontier.waiting}
        started = time.monotonic()
        if saves_learning := final or started >= self._learning_due:
            columns["learned"] = {"frontier": self.frontier.save(), "memory": self.memory and self.memory.to_json()}
        try:
            self.journal.commit(**columns)
        except StoreError as error:
            self.halt(str(error))
        self._unsaved, self._saved_at = 0, time.monotonic()
        if saves_learning:  # The scores can be learned again, so they get a twentieth of the time at most.
            self._learning_due = self._saved_at + 20 * (self._saved_at - started)
