"""Start each shop's crawl when there is room, watch it through the database, and resume it if it dies."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.manager.feeds import further_shops
from zedbot_scrapy.manager.logs import log_of
from zedbot_scrapy.manager.runner import Life, Process, Runner
from zedbot_scrapy.manager.shops import ShopCrawl, Stage
from zedbot_scrapy.store.crawl_problems import take_problem
from zedbot_scrapy.store.database import Database, StoreError
from zedbot_scrapy.store.lease import BEAT_SECONDS, ShopBusy
from zedbot_scrapy.store.progress import Progress, progress_of
from zedbot_scrapy.store.runs import RunState
from zedbot_scrapy.store.shops import ShopKey, note_fault

ATTEMPTS = 3
_ROUND_SECONDS = 0.25
_SILENCE_SECONDS = 3 * BEAT_SECONDS
_OUTAGE_SECONDS = 120


@dataclass(slots=True)
class _Attempt:
    process: Process
    beats: int | None = None
    heard_at: float = field(default_factory=time.monotonic)


class _Orphan:
    """The crawl of a manager that has died. Only its run in the database tells whether it goes on."""

    def __init__(self, log: str) -> None:
        self.place = "an earlier process"
        self.log = log

    def life(self) -> Life:
        return Life.LOST

    def stop(self) -> None:
        """It is out of reach."""


class Manager:
    def __init__(
        self, shops: list[ShopCrawl], runner: Runner, database: Database, warn: Callable[[Problem], None]
    ) -> None:
        self._runner = runner
        self._database = database
        self._warn = warn
        self._shops = shops
        self._waiting = [shop for shop in shops if shop.stage is Stage.WAITING]
        self._running: dict[ShopCrawl, _Attempt] = {}
        self._stops_asked = 0
        self._stops_sent = 0

    @property
    def was_stopped(self) -> bool:
        return self._stops_asked > 0

    def hear_stops(self, count: int) -> None:
        """Hear how often a stop was asked for. The first pauses the crawls and starts no more; the second ends them."""
        self._stops_asked = count

    def take_over(self, logs: Path | None) -> None:
        """Watch the runs that bear the shops' tickets already, and start no others. A paused one is resumed."""
        for shop in list(self._waiting):
            run = progress_of(self._database, shop.ticket)
            if run is None:
                continue
            shop.attempts = 1
            if run.state == RunState.PAUSED and run.verdict is None:
                continue
            orphan = _Orphan(str(log_of(shop, logs)) if logs else "")
            self._waiting.remove(shop)
            self._running[shop] = _Attempt(orphan)
            shop.stage = Stage.CRAWLING
            shop.place = orphan.place
            shop.log = orphan.log

    def run(self, show: Callable[[], None]) -> None:
        """Return when every shop's crawl has ended."""
        outage_began: float | None = None
        while self._waiting or self._running:
            self._pass_on_stop()
            try:
                for shop in list(self._running):
                    self._watch(shop)
                self._start_more()
                outage_began = None
            except StoreError as error:
                if outage_began is None:
                    outage_began = time.monotonic()
                    self._warn(Problem(f"{error} Waiting for it.", error.code))
                if self.was_stopped or time.monotonic() - outage_began > _OUTAGE_SECONDS:
                    self._give_up(str(error))
            show()
            time.sleep(_ROUND_SECONDS if self._waiting or self._running else 0)
        if not self.was_stopped:
            self._note_faults()

    def _note_faults(self) -> None:
        """Keep why a crawl could not start, since there is no run to tell of it."""
        with suppress(StoreError):  # Each shop's message tells of an outage already.
            for shop in self._shops:
                if shop.stage is Stage.TROUBLED and shop.progress is None:
                    note_fault(self._database, shop.key or ShopKey(shop.name, shop.host), shop.message)

    def _start_more(self) -> None:
        while shop := self._next_shop():
            arguments = shop.arguments | {"_ticket": shop.ticket}
            if shop.progress:
                arguments.pop("fresh", None)
            try:
                process = self._runner.start(shop, arguments)
            except ZedBotError as error:
                self._end_waiting(str(error))
                return
            if process is None:
                return
            self._waiting.remove(shop)
            self._running[shop] = _Attempt(process)
            shop.stage = Stage.CRAWLING
            shop.place = process.place
            shop.log = process.log
            shop.attempts += 1

    def _next_shop(self) -> ShopCrawl | None:
        """Two wrappers for one host take turns, so that the host sees one crawl."""
        busy = {host for shop in self._running for host in shop.hosts}
        return None if self.was_stopped else next((shop for shop in self._waiting if busy.isdisjoint(shop.hosts)), None)

    def _watch(self, shop: ShopCrawl) -> None:
        attempt = self._running[shop]
        life = attempt.process.life()  # Asked first, so that the run is read as the process left it.
        run = progress_of(self._database, shop.ticket)
        shop.progress = run
        if life is Life.ALIVE or (run and run.lease_beats != attempt.beats):
            attempt.beats = run.lease_beats if run else None
            attempt.heard_at = time.monotonic()
        if life is Life.ALIVE:
            return
        if run and run.has_ended:
            note = "" if run.fingerprint == shop.fingerprint else " It ran with another version of the wrapper."
            message = f"{run.message or run.state}{note}"
            if run.state == RunState.PAUSED and run.is_sound is None:
                shop.leave_unfinished(message)
            else:
                shop.end(message, is_sound=bool(run.is_sound))
            self._add_further_shops(shop, run)
        elif run is None and life is Life.EXITED:
            self._end_without_run(shop)
        elif time.monotonic() - attempt.heard_at < _SILENCE_SECONDS:
            return  # A node may be out of reach while its crawl goes on.
        else:
            self._resume(shop)
        del self._running[shop]

    def _end_without_run(self, shop: ShopCrawl) -> None:
        unexplained = Problem(f"It left no run in the database {self._database.name}.", "no-run")
        problem = take_problem(self._database, shop.ticket) or unexplained
        if problem.code == ShopBusy.code:
            shop.leave_unfinished(str(problem))
        else:
            shop.fail(problem)

    def _add_further_shops(self, ended: ShopCrawl, run: Progress) -> None:
        """Only a feed's offers tell which shop it is, and whether it has others. Those join the caller's list."""
        if "site" in ended.arguments or self.was_stopped:
            return
        ended.name = run.name
        ended.host = run.host
        further = further_shops(self._database, ended, self._shops)
        self._shops.extend(further)
        self._waiting.extend(further)

    def _resume(self, shop: ShopCrawl) -> None:
        last_problem = take_problem(self._database, shop.ticket)
        if self.was_stopped:
            shop.leave_unfinished("Stopped; the same command resumes the run.")
        elif shop.attempts >= ATTEMPTS:
            cause = f"It died {ATTEMPTS} times; the same command resumes the run. {last_problem or ''}"
            shop.fail(Problem(cause.strip(), "crawl-died"))
        else:
            self._warn(Problem(f"The crawl of {shop.label} ({shop.place}) died, and will be resumed.", "crawl-died"))
            shop.stage = Stage.WAITING
            self._waiting.insert(0, shop)

    def _pass_on_stop(self) -> None:
        if self._stops_sent < self._stops_asked:
            self._stops_sent = self._stops_asked
            for shop in self._waiting:
                shop.leave_unfinished("Stopped before its turn.")
            self._waiting.clear()
            for shop, attempt in list(self._running.items()):
                attempt.process.stop()
                if isinstance(attempt.process, _Orphan):
                    shop.leave_unfinished("It is out of reach, and may go on by itself.")
                    del self._running[shop]

    def _give_up(self, message: str) -> None:
        self._end_waiting(message)
        for shop, attempt in self._running.items():
            attempt.process.stop()
            shop.end(message)
        self._running.clear()

    def _end_waiting(self, message: str) -> None:
        for shop in self._waiting:
            shop.end(message)
        self._waiting.clear()
