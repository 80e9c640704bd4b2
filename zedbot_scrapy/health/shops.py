"""A shop with its latest runs, and what they say of its health."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from zedbot_scrapy.health.account import ACCOUNT, Account
from zedbot_scrapy.health.shop_settings import ShopSettings
from zedbot_scrapy.health.verdict import COUNT, OUTAGE, Finding, Verdict, worst

_OVERDUE_AFTER = timedelta(days=3)
"""A weekend without a crawl is no fault."""
_NO_PRICES = "no prices"
_OVERDUE = "overdue"
_INTERRUPTED = "interrupted"


class RunState(StrEnum):
    RUNNING = "running"
    """Or killed: the lease tells which."""
    PAUSED = "paused"
    FINISHED = "finished"
    FAILED = "failed"
    """It reached its end, and is not sound."""
    STOPPED = "stopped"
    """It was found broken before its end."""
    ABANDONED = "abandoned"
    NOT_STARTED = "not started"
    """It stands for the first crawl of a new shop, which could not start."""


class Remedy(StrEnum):
    """What to try first for a shop that has findings."""

    CRAWL = "crawl"
    RETRY = "retry"
    """Products are missing, which the next crawl tries again."""
    INSPECT = "inspect"
    """Nothing earlier shows what the right values are, so a person must look at a page."""
    REPAIR = "repair"


@dataclass(frozen=True, slots=True)
class Run:
    """How far a run has come, and how it was judged. Times are UTC."""

    id: int
    state: RunState
    verdict: Verdict | None
    """None until the run has ended or been flagged."""
    findings: tuple[Finding, ...]
    is_accepted: bool
    message: str | None
    started_at: datetime
    ended_at: datetime | None
    fetches: int
    records: int
    waiting: int
    start_urls: list[str]
    wrapper_origin: str
    is_sound: bool | None
    account: Account | None
    """None until the run has reached its end."""
    lacks_prices: bool = False
    """It has records of a kind that should have a price, and none has."""

    @property
    def has_wrapper_file(self) -> bool:
        return is_wrapper_file(self.wrapper_origin)

    @property
    def was_cut_off(self) -> bool:
        return any(finding.check == OUTAGE for finding in self.findings)


@dataclass(frozen=True, slots=True)
class Shop:
    """A shop as `status` shows it."""

    id: int
    name: str
    """Its wrapper's name, or its host while it has no wrapper."""
    host: str
    """Empty while its wrapper has never been loaded."""
    dataset: str | None
    products: int
    """How many it lists, without those that are gone."""
    baseline_id: int | None
    last_run: Run
    main_run: Run
    """The last run that speaks for the shop. A run of a few watched pages does so only for a watch list."""
    judged_run: Run | None
    """The last such run that has a verdict."""
    is_held: bool
    """A crawl has its lease, and is not known to be dead."""
    settings: ShopSettings
    fault: str | None
    """Why its last crawl could not start."""
    last_active: datetime | None
    last_interval: timedelta
    """The time between the last two runs that speak for the shop."""

    @property
    def label(self) -> str:
        """The name that is shown for it, and that every command takes."""
        return self.settings.title or self.full_name

    @property
    def full_name(self) -> str:
        return self.name if self.host in (self.name, "") else f"{self.name}@{self.host}"

    @property
    def usual_interval(self) -> timedelta:
        """How long it usually goes without a crawl."""
        return max(self.last_interval, self.settings.days_off)

    @property
    def last_crawled_at(self) -> datetime:
        run = self.main_run
        if run.ended_at is not None:
            return run.ended_at
        if run.id == self.last_run.id and self.last_active is not None:
            return self.last_active
        return run.started_at

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those of its last verdict, after what has gone wrong since."""
        judged = self._judged_findings()
        interruption = self._interruption()
        if interruption is not None:
            return (Finding(Verdict.INTERRUPTED, "crawl", None, interruption), *judged)
        if self.is_late(max(_OVERDUE_AFTER, 2 * self.last_interval)):
            message = f"It has not been crawled for {self._idle_time().days} days."
            return (*judged, Finding(Verdict.DEGRADED, _OVERDUE, None, message))
        return judged

    @property
    def health(self) -> Verdict | None:
        """None until a run has been judged."""
        findings = self.findings
        if findings:
            return worst(findings)
        return self.judged_run.verdict if self.judged_run else None

    @property
    def remedy(self) -> Remedy | None:
        checks = {finding.check for finding in self.findings}
        if not checks:
            return None
        if self.health in (Verdict.BLOCKED, Verdict.UNREACHABLE, Verdict.INTERRUPTED) or checks == {_OVERDUE}:
            return Remedy.CRAWL
        if checks <= {ACCOUNT, COUNT, _OVERDUE}:
            return Remedy.RETRY
        has_rules_to_mend = self.baseline_id is not None and self.last_run.has_wrapper_file
        return Remedy.REPAIR if has_rules_to_mend and _NO_PRICES not in checks else Remedy.INSPECT

    @property
    def flagged_run(self) -> Run | None:
        """The run whose findings the user would accept."""
        return next((run for run in (self.main_run, self.last_run) if run.findings), None)

    @property
    def is_acceptable(self) -> bool:
        run = self.flagged_run
        return run is not None and run.records > 0 and not run.was_cut_off

    @property
    def activity(self) -> str:
        return self.state_of(self.last_run)

    def state_of(self, run: Run) -> str:
        """Return the run's state, or "interrupted" where its process has gone."""
        return _INTERRUPTED if run.state is RunState.RUNNING and not self.is_held else run.state

    def is_late(self, patience: timedelta) -> bool:
        """Whether it has gone without a crawl for longer than this, not counting the days that it is left alone."""
        if self.is_held or self.settings.is_paused:
            return False
        return self._idle_time() > patience + self.settings.days_off

    def _idle_time(self) -> timedelta:
        return datetime.now(UTC).replace(tzinfo=None) - self.last_crawled_at

    def _judged_findings(self) -> tuple[Finding, ...]:
        run = self.judged_run
        if run is None:
            return ()
        if run.lacks_prices and run.is_sound:
            return (*run.findings, Finding(Verdict.DEGRADED, _NO_PRICES, "price", "None of its products has a price."))
        return run.findings

    def _interruption(self) -> str | None:
        run = self.main_run
        if self.fault and not self.is_held:
            return f"Its crawl could not start: {self.fault}"
        if self.state_of(run) == _INTERRUPTED:
            return "Its crawl died. The same command resumes it."
        if run.is_sound is False and run.verdict is None:
            return run.message or "Its crawl failed."
        return None


def is_wrapper_file(origin: str) -> bool:
    """Whether a run's wrapper came from a file. A crawl by address alone has none."""
    return origin.lower().endswith(".json")
