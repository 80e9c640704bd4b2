"""A night and its steps, and the time of day at which nights are due. Moments are UTC, and do not say so."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

_DAY = timedelta(days=1)


class Step(StrEnum):
    """The steps of a night, in their order."""

    RELOAD = "reload"
    CRAWL = "crawl"
    MATCH = "match"
    SUGGEST = "suggest"
    DIGEST = "digest"
    BACKUP = "backup"


class StepState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    SKIPPED = "skipped"
    """There was nothing for it to work on."""
    FAILED = "failed"


class NightState(StrEnum):
    RUNNING = "running"
    INTERRUPTED = "interrupted"
    """Its process died, or its server was shut down. A server resumes it."""
    STOPPED = "stopped"
    """A user stopped it, and only a user resumes it."""
    DONE = "done"
    """Every step has had its turn. Some may have failed."""
    ABANDONED = "abandoned"
    """The next night began before it was finished."""

    @property
    def has_ended(self) -> bool:
        return self in (NightState.DONE, NightState.ABANDONED)


@dataclass(frozen=True, slots=True)
class NightStep:
    step: Step
    state: StepState
    message: str = ""
    deaths: int = 0
    """How often the night's process has died in this step."""


@dataclass(frozen=True, slots=True)
class NightShop:
    """How a shop's crawl ended in a night."""

    id: int
    """The number of this crawl's log, which is not the shop's id."""
    label: str
    host: str
    is_sound: bool
    message: str


@dataclass(frozen=True, slots=True)
class Night:
    id: int
    day: date
    """The user's date, which decides which shops are due."""
    due_at: datetime | None
    """The moment of the schedule that it runs for. A night that a user began has none."""
    state: NightState
    attempt: int
    """It grows by one each time that the night is resumed."""
    started_by: str
    started_at: datetime
    ended_at: datetime | None
    steps: tuple[NightStep, ...]
    shops: tuple[NightShop, ...]

    @property
    def failures(self) -> list[NightStep]:
        return [step for step in self.steps if step.state is StepState.FAILED]


@dataclass(frozen=True, slots=True)
class DailyTime:
    """A time of day in a time zone, which comes exactly once on each date.

    Where summer time skips it, it comes as much later as the clocks jump. Where it is repeated, the first counts.
    """

    at: time
    zone: ZoneInfo

    def day_of(self, moment: datetime) -> date:
        return moment.replace(tzinfo=UTC).astimezone(self.zone).date()

    def on(self, day: date) -> datetime:
        return datetime.combine(day, self.at, self.zone).astimezone(UTC).replace(tzinfo=None)

    def last_day(self, moment: datetime) -> date:
        """Return the latest date whose time has come."""
        day = self.day_of(moment)
        while self.on(day) > moment:
            day -= _DAY
        return day

    def next_after(self, moment: datetime) -> datetime:
        return self.on(self.last_day(moment) + _DAY)
