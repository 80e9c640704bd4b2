"""A run while its process lives: open or resume it, hand out its tasks, take their results, and end it."""

from collections.abc import Sequence
from contextlib import ExitStack
from copy import deepcopy
from typing import Any

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.health.challenge import CHALLENGE, is_challenge
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.health.verdict import Finding, Verdict, worst
from zedbot_scrapy.identity.records import Identities, Identity
from zedbot_scrapy.run import closing, feed_shops, opening, watching
from zedbot_scrapy.run.blanks import blank_sentences
from zedbot_scrapy.run.checkpoints import SAVE_PAGES, Checkpoints
from zedbot_scrapy.run.feed import SpooledFeed
from zedbot_scrapy.run.feedback import FrontierFeedback
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.run.known import KnownPages
from zedbot_scrapy.run.modes import FeedMode, Mode, RunParts, open_mode
from zedbot_scrapy.run.outages import Outages
from zedbot_scrapy.run.recording import put_back, record_batch, record_visit
from zedbot_scrapy.run.repeats import Repeats
from zedbot_scrapy.run.review import Reviewer
from zedbot_scrapy.run.schedule import Phase, Schedule
from zedbot_scrapy.run.summary import Ending, describe, stopped_early
from zedbot_scrapy.run.visit import PageSample, Probe, RecordBatch, Task, Visit
from zedbot_scrapy.store import runs
from zedbot_scrapy.store.database import Database, StoreError, now
from zedbot_scrapy.store.feed_shops import release_feed, withdraw_run
from zedbot_scrapy.store.journal import Journal
from zedbot_scrapy.store.lease import Lease
from zedbot_scrapy.store.publishing import dataset_of
from zedbot_scrapy.store.runs import RunMode, RunState
from zedbot_scrapy.store.shops import ensure_shop


class Session:
    def __init__(self, job: Job, database_url: str | None) -> None:
        self.fields = Fields.of(job.wrapper)
        self._fresh_since = now() - job.max_age
        self.advice: list[str] = []
        """Sentences to add to the ending's message."""
        self.stop: Ending | None = None
        """It is set when the run must not go on."""
        self.ending: Ending | None = None
        with ExitStack() as on_failure:
            self.database = on_failure.enter_context(Database(database_url))
            job = feed_shops.before_reading(job, self.database)
            job = watching.with_stored_scope(job, self.database)
            self.job = watching.with_stored_pages(job, self.database)
            self.shop_id = ensure_shop(self.database, self.job.shop)
            self._lease = Lease(self.database, self.shop_id)
            self._lease.acquire()
            on_failure.callback(self._lease.release)
            watching.note_scope(job, self.database)
            self._open()
            on_failure.pop_all()

    def _open(self) -> None:
        job = self.job
        database = self.database
        run, is_resumed = opening.open_run(database, self.shop_id, job)
        earlier = None if job.fresh else runs.last_run(database, self.shop_id, RunState.FINISHED, is_watch=False)
        self.journal = Journal(database, self._lease, run)
        in_doubt = []
        if is_resumed:
            self.journal.drop_records_without_pages()
        self.appended = dict(run.appended)
        """For each appending feed export, how far it has been written."""
        self.frontier = opening.open_frontier(database, job, run, earlier, self.journal, is_resumed=is_resumed)
        self.feedback = FrontierFeedback(self.frontier)
        self.memory = opening.open_memory(job, run, earlier)
        marks = ((row.key, row.marks) for row in runs.run_marks(database, run.id))
        self.identities = Identities(job.wrapper.schema, job.host, marks)
        self._parts = RunParts(database, job, run, earlier, self.frontier, self.identities, self.journal)
        self._enter(open_mode(self._parts))
        if is_resumed:
            in_doubt = self.journal.in_doubt(self._fresh_since, run.started_at)
        self._repeats = Repeats(self.journal, self.identities, in_doubt, runs.run_marks(database, run.id))
        self._outages = Outages(job.start_urls[0])
        self._schedule = Schedule(self.frontier, self._repeats, self._outages)
        self._reviewer = Reviewer(database, self.shop_id, self.journal, self.fields, run.accepted)
        self._checkpoints = Checkpoints(self.journal, self._learned)
        self.journal.commit(
            state=RunState.RUNNING, ticket=job.ticket, message=None, is_sound=None, verdict=None, findings=None
        )

    def _enter(self, mode: Mode) -> None:
        self.mode = mode
        self._known = KnownPages(self.job.wrapper, mode.known_pages)

    def next_task(self, *, is_idle: bool) -> Task | None:
        """What to do now, if anything. `is_idle` says that no other task is under way."""
        self._collect_save(wait=False)
        if self.stop or self._checkpoints.is_behind:
            return None
        try:
            task = self._schedule.next_task(self.mode, is_idle=is_idle)
        except ZedBotError as error:
            self.halt(str(error))
            return None
        if self.mode.successor is not None:
            self._enter(self.mode.successor)
        if isinstance(task, RecordBatch):
            for entry in task.entries:
                self.send_on(task, entry.identity, entry.record)
        return task

    def receive(self, visit: Visit) -> None:
        """An answer has come. A page's old records go, whatever it says now: no price is better than an old one."""
        if visit.is_repeat:
            visit.outdated += self._repeats.outdate(visit.link)

    def send_on(self, task: Task, identity: Identity, record: dict[str, Any]) -> None:
        """A record is about to enter the project's own pipelines. A later quick run will give it to them again."""
        task.items.under_way[id(record)] = identity
        if self.job.has_own_pipelines:
            task.items.unprocessed[identity.key] = deepcopy(record)

    def ask_second_opinion(self, visit: Visit, record: dict[str, Any]) -> None:
        page = visit.content.page
        if page is not None and visit.products.one_a_page:
            visit.products.second_price = self._known.second_price(visit.link.url, page, record)

    def settle(self, task: Task) -> None:
        """Record how a task ended, and what it brought."""
        match task:
            case PageSample():
                self.journal.fetches += 1
                self.mode.note_sample(task)
            case Probe():
                self._settle_probe(task)
            case RecordBatch():
                self._settle_batch(task)
            case Visit():
                self._settle_visit(task)

    def catch_up(self) -> None:
        """Wait until all progress that is due is stored and judged. With no fetch under way, that stalls nothing."""
        self._checkpoint()
        while self._checkpoints.is_saving:
            self._collect_save(wait=True)
            self._checkpoint()

    def halt(self, message: str) -> None:
        """Stop with an error, in a state from which the same command resumes."""
        self.stop = self.stop or Ending(RunState.PAUSED, message, is_sound=False)

    def conclude(self, reason: str) -> Ending:
        """Judge the run once the last fetch is in. `reason` is Scrapy's."""
        self._collect_save(wait=True)
        if reason != "finished":
            # No probe can follow now, so a last error may be an outage's.
            put_back(self.journal, [visit for visit in self._outages.unproven if visit.answer.is_dead])
        try:
            self._checkpoints.finish(waiting=self._schedule.waiting, mode=self.mode.name)
            self.ending = self.stop or self._describe(reason)
        except StoreError as error:
            self.halt(str(error))
            self.ending = self.stop
        assert self.ending is not None
        return self.ending

    def close(self) -> Ending:
        """Store the ending. This comes after the feed exports, so that a kill in between only repeats those."""
        ending = self.stop or self.ending or self.conclude("shutdown")
        try:
            ending = self._store(ending.adding(*self.advice))
        except StoreError as error:
            ending = Ending(RunState.PAUSED, str(error), is_sound=False)
        self._lease.release()
        if ending.state is RunState.FINISHED:
            closing.try_delivery(self.database, dataset_of(self.job.wrapper.data))
        self.database.close()
        self.ending = ending
        return ending

    def _settle_visit(self, visit: Visit) -> None:
        page = visit.content.page
        if page is not None and not visit.products.identities and is_challenge(page):
            visit.drop_content()
            visit.answer.refuse(CHALLENGE)
        if self._outages.is_down and not visit.products.identities:
            self.journal.drop_records(visit.outdated)
            put_back(self.journal, [visit])
            return
        self.receive(visit)
        if visit.content.feed is not None:
            self._take_feed(visit, visit.content.feed)
        if visit.content.feed_fault is not None:
            self._stop_for([Finding(Verdict.BROKEN, "feed", None, visit.content.feed_fault)])
        self.feedback.note(visit)
        if visit.content.page is not None and self.mode.reads_sitemaps:
            self.feedback.seed_sitemaps(visit.content.page.url)
        sightings = self.mode.note(visit)
        record_visit(self.journal, visit, self._known, sightings)
        self._outages.note(visit)
        self._repeats.note(visit)
        self._stop_for(self._reviewer.note_visit(visit))
        self._checkpoints.count(1)
        self._checkpoint()

    def _take_feed(self, visit: Visit, feed: SpooledFeed) -> None:
        """Go on as the shop that the feed turns out to be."""
        try:
            job, seller = feed_shops.after_reading(self.job, self.database, feed.shops)
            shop_id = self.shop_id if job.has_wrapper else ensure_shop(self.database, job.shop)
            if shop_id != self.shop_id:
                self._move_to(shop_id, job)
                visit.link = self.frontier.release() or visit.link
        except StoreError as error:
            visit.drop_content()
            self.halt(str(error))
        except ZedBotError as error:
            visit.drop_content()
            visit.content.feed_fault = str(error)
        else:
            feed.keep_to(seller)
            if self.mode.name is not RunMode.FEED:
                self._enter(FeedMode(self._parts))

    def _move_to(self, shop_id: int, job: Job) -> None:
        """Begin the run again under another shop. It has fetched nothing but its start so far."""
        lease = Lease(self.database, shop_id)
        lease.acquire()
        self._collect_save(wait=True)
        self._lease.release()
        withdraw_run(self.database, self.shop_id, self.journal.run_id)
        self._lease = lease
        self.shop_id = shop_id
        self.job = job
        watching.note_scope(job, self.database)
        self._open()

    def _settle_probe(self, probe: Probe) -> None:
        self.journal.fetches += 1
        outage = self._outages.judge(probe)
        if outage is not None:
            put_back(self.journal, self._outages.in_doubt)
            self._stop_for([outage])

    def _settle_batch(self, batch: RecordBatch) -> None:
        record_batch(self.journal, batch, self.frontier)
        self._stop_for(self._reviewer.note_batch(batch))
        self._checkpoints.count(SAVE_PAGES)
        self._checkpoint()

    def _stop_for(self, findings: Sequence[Finding]) -> None:
        if self.stop is None and not worst(findings).is_sound:
            self.stop = stopped_early(self.journal, findings)

    def _checkpoint(self) -> None:
        self._collect_save(wait=False)
        wants_review = self._reviewer.is_due and not self.mode.is_selective and not self.stop
        if self._checkpoints.is_due(wants_review=wants_review):
            review = self._reviewer.review if wants_review else None
            self._checkpoints.begin(review, waiting=self._schedule.waiting, mode=self.mode.name)

    def _collect_save(self, *, wait: bool) -> None:
        try:
            self._stop_for(self._checkpoints.collect(wait=wait))
        except StoreError as error:
            self.halt(str(error))

    def _learned(self) -> dict[str, Any]:
        memory = self.memory.to_json() if self.memory else None
        return {"frontier": self.frontier.save(), "memory": memory}

    def _describe(self, reason: str) -> Ending:
        faults = self._reviewer.pipeline_findings(least=1)
        if faults:
            return stopped_early(self.journal, faults)
        # A shop that is crawled in slices would never finish if it had to read its oldest pages again first.
        has_explored = self._schedule.phase is not Phase.EXPLORING and self.mode.is_done
        account = None
        if reason == "finished" or (reason.startswith("closespider") and has_explored):
            unfollowed = self.frontier.unfollowed()
            shortfalls = self.mode.shortfalls()
            # No record is still to come, and on a large shop the account needs the room.
            self.identities.forget_all()
            self.mode.known_pages.clear()
            findings, account = self._reviewer.final_review(
                unfollowed, shortfalls, self.mode.findings(), self._fresh_since
            )
            self.advice += self.mode.sentences()
        elif self.mode.is_selective:
            findings = []
        else:
            findings = self._reviewer.review()
        left = self.frontier.left() if self.mode.name is RunMode.WHOLE else {}
        return describe(reason, self.journal, left, self.feedback.start_fault, findings, account)

    def _store(self, ending: Ending) -> Ending:
        run_id = self.journal.run_id
        reconciliation = self._reviewer.reconciliation
        if ending.is_sound:
            records = (row.data for row in runs.run_records(self.database, run_id))
            ending = ending.adding(*blank_sentences(records, self.fields, self.job.wrapper.schema))
        columns: dict[str, Any] = {"appended": self.appended}
        if ending.state is RunState.FINISHED and reconciliation is not None:
            columns["learned"] = self._learned() | self.mode.learned(reconciliation.coverage)
            if self.mode.name in (RunMode.WHOLE, RunMode.QUICK):
                release_feed(self.database, self.shop_id)
            ending = closing.take_records(
                self.database, self._lease, self.shop_id, run_id, self.fields, reconciliation, ending
            )
        closing.store_ending(self.database, self.journal, self.fields, ending, **columns)
        runs.forget_before(self.database, self.shop_id, run_id)
        return ending
