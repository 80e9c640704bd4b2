"""What each step of a night does. Each may be begun again after a kill, and then repeats nothing that was done."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.manager.shops import Stage
from zedbot_scrapy.operations.alerts import send_digest
from zedbot_scrapy.operations.backups.taking import keep_backup
from zedbot_scrapy.operations.catalogue import reload_catalogue
from zedbot_scrapy.operations.crawling import CrawledShop, CrawlRequest, CrawlWatcher, crawl
from zedbot_scrapy.operations.matches import match_catalogue
from zedbot_scrapy.operations.suggestions import update_suggestions
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import nights as store
from zedbot_scrapy.store.database import StoreError
from zedbot_scrapy.values.nights import Night, Step, StepState
from zedbot_scrapy.values.price_decision import PriceStatus

_NOTHING_TO_WORK_ON = ("no-shops-to-crawl", "no-catalogue", "no-alert-rules")
"""The codes of errors which only say that the user has not set this part up."""
_LOG_BYTES = 64 * 1024
"""So much of the end of a crawl's log is kept. Its verdict stands there."""
_NAMED_SHOPS = 10


@dataclass(frozen=True, slots=True)
class StepEnd:
    state: StepState
    message: str


@dataclass(frozen=True, slots=True)
class Shift:
    """One process's attempt at a night."""

    workspace: Workspace
    night: Night
    watcher: Watcher

    def log(self, text: str) -> None:
        with suppress(StoreError):  # The step's own writes report an outage.
            store.add_line(self.workspace.database, self.night, text)

    def tell(self, sentence: str) -> None:
        self.watcher.progress(sentence)
        self.log(sentence)


def do_step(shift: Shift, step: Step) -> StepEnd:
    try:
        return _STEPS[step](shift)
    except ZedBotError as error:
        if error.code in _NOTHING_TO_WORK_ON:
            return StepEnd(StepState.SKIPPED, error.cause)
        return StepEnd(StepState.FAILED, str(error))


def _reload(shift: Shift) -> StepEnd:
    reloads = reload_catalogue(shift.workspace)
    if not reloads:
        return StepEnd(StepState.SKIPPED, "The catalogue comes from no address.")
    sentences = []
    for reload in reloads:
        if reload.load is None:
            sentences.append(f"{reload.url} was not loaded: {reload.error}")
        else:
            sentences.append(f"{reload.url}: {reload.load.loaded}")
    return _ended(sentences, has_failed=any(reload.load is None for reload in reloads))


def _crawl(shift: Shift) -> StepEnd:
    configuration = shift.workspace.configuration
    night = shift.night
    request = CrawlRequest(
        every=True,
        quick=True,
        day=night.day,
        series=f"night {night.id} {night.started_at}",
        at_once=configuration.crawls_at_once,
        # A large shop's first crawl takes days, for which it would hold back every other shop's news.
        settings={"ZEDBOT_CRAWL_HOURS": str(configuration.crawl_hours)},
        scrapyd=tuple(node.get_secret_value() for node in configuration.scrapyd),
        scrapyd_project=configuration.scrapyd_project,
    )
    recorder = _CrawlRecorder(shift)
    result = crawl(shift.workspace, request, recorder)
    if result.was_stopped:
        return StepEnd(StepState.WAITING, "The crawls are paused.")
    recorder.show(result.shops)
    if not result.shops:
        return StepEnd(StepState.SKIPPED, "No shop is due.")
    sound = [shop for shop in result.shops if shop.stage is Stage.SOUND]
    unfinished = [shop for shop in result.shops if shop.stage is Stage.UNFINISHED]
    troubled = [shop for shop in result.shops if shop.stage is Stage.TROUBLED]
    sentences = [f"Shops with a sound run: {len(sound):,} of {len(result.shops):,}."]
    if unfinished:
        sentences.append(f"Paused, or being crawled by another process: {_first_labels(unfinished)}.")
    if troubled:
        sentences.append(f"In trouble: {_first_labels(troubled)}.")
    sentences.extend(str(backlog) for backlog in result.backlogs)
    return _ended(sentences, has_failed=bool(troubled))


def _first_labels(shops: Sequence[CrawledShop]) -> str:
    labels = ", ".join(shop.label for shop in shops[:_NAMED_SHOPS])
    return f"{labels} and others" if len(shops) > _NAMED_SHOPS else labels


def _match(shift: Shift) -> StepEnd:
    summary = match_catalogue(shift.workspace)
    return StepEnd(StepState.DONE, f"Offers judged: {summary.judged:,}. Matches to review: {summary.to_review:,}.")


def _suggest(shift: Shift) -> StepEnd:
    counts = update_suggestions(shift.workspace)
    return StepEnd(StepState.DONE, f"Suggested prices that wait: {counts.statuses[PriceStatus.OPEN]:,}.")


def _send_digest(shift: Shift) -> StepEnd:
    deliveries = send_digest(shift.workspace)
    sentences = []
    for delivery in deliveries:
        if delivery.fault:
            sentences.append(f"{delivery.channel} was not reached: {delivery.fault} Its events are kept.")
        elif delivery.events:
            sentences.append(f"{delivery.channel}: sent a digest of {delivery.events:,}.")
        else:
            sentences.append(f"{delivery.channel}: nothing new.")
    return _ended(sentences, has_failed=any(delivery.fault for delivery in deliveries))


def _back_up(shift: Shift) -> StepEnd:
    return StepEnd(StepState.DONE, f"Wrote {keep_backup(shift.workspace).path.name}.")


_STEPS: dict[Step, Callable[[Shift], StepEnd]] = {
    Step.RELOAD: _reload,
    Step.CRAWL: _crawl,
    Step.MATCH: _match,
    Step.SUGGEST: _suggest,
    Step.DIGEST: _send_digest,
    Step.BACKUP: _back_up,
}


def _ended(sentences: Sequence[str], *, has_failed: bool) -> StepEnd:
    return StepEnd(StepState.FAILED if has_failed else StepState.DONE, " ".join(sentences))


class _CrawlRecorder(CrawlWatcher):
    """It stores each shop's end and log with the night, and passes the night's stops on to the crawls."""

    def __init__(self, shift: Shift) -> None:
        super().__init__()
        self._shift = shift
        self._recorded = {(shop.label, shop.host) for shop in shift.night.shops if shop.is_sound}

    def progress(self, sentence: str) -> None:
        self._shift.watcher.latest = sentence  # It changes several times a second, which is too often to tell.
        self.stops = self._shift.watcher.stops

    def warn(self, problem: Problem) -> None:
        self._shift.tell(str(problem))

    def show(self, shops: Sequence[CrawledShop]) -> None:
        if self.stops:
            return  # A crawl that is paused has not ended.
        for shop in shops:
            if shop.stage.has_ended and (shop.label, shop.host) not in self._recorded:
                with suppress(StoreError):  # It is tried again in the next round.
                    self._record(shop)

    def _record(self, shop: CrawledShop) -> None:
        store.put_shop(
            self._shift.workspace.database,
            self._shift.night,
            label=shop.label,
            host=shop.host,
            is_sound=shop.stage is Stage.SOUND,
            message=shop.message,
            log=_end_of_log(shop.log),
        )
        self._recorded.add((shop.label, shop.host))
        self._shift.tell(f"{shop.label}: {shop.message}")


def _end_of_log(place: str) -> str:
    if "://" in place:
        return f"Scrapyd keeps this log, at {place}\n"
    try:
        with Path(place).open("rb") as file:
            start = max(file.seek(0, os.SEEK_END) - _LOG_BYTES, 0)
            file.seek(start)
            text = file.read(_LOG_BYTES).decode(errors="replace")
    except OSError:
        return "This crawl has left no log on the machine that ran the night.\n"
    whole_lines = text.partition("\n")[2]
    return f"[The beginning is left out.]\n{whole_lines}" if start else text
