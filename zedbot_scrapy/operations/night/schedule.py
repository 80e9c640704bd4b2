"""Set the time of day at which a server runs the night."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.nights import has_night_for
from zedbot_scrapy.store.schedule import StoredSchedule, delete_schedule, read_schedule, write_schedule
from zedbot_scrapy.values.nights import DailyTime

_TIME = re.compile(r"(?P<hour>[01]?\d|2[0-3])[:.](?P<minute>[0-5]\d)(:00)?", re.ASCII)
_NO_ZONES = ("localtime", "Factory")
"""Some systems list these, but they do not mean the same on every machine."""


@dataclass(frozen=True, slots=True)
class Schedule:
    at: str
    """The time of day, such as 03:00."""
    zone: str
    next_at: datetime
    set_by: str
    set_at: datetime


@dataclass(frozen=True, slots=True)
class DueNight:
    day: date
    due_at: datetime


def get_schedule(workspace: Workspace) -> Schedule | None:
    stored = read_schedule(workspace.database) if workspace.has_database else None
    return None if stored is None else _shown(stored)


def set_schedule(workspace: Workspace, at: str, zone: str, *, by: str) -> Schedule:
    """The first night is the next one: a time that has passed today is not made up for."""
    new = StoredSchedule(_time_of_day(at), _zone_name(zone), by, now())
    old = read_schedule(workspace.database)
    if old is not None and (old.at, old.zone) == (new.at, new.zone):
        return _shown(old)  # A night that it still owes stays owed.
    write_schedule(workspace.database, new)
    return _shown(new)


def clear_schedule(workspace: Workspace) -> None:
    if workspace.has_database:
        delete_schedule(workspace.database)


def due_night(workspace: Workspace, moment: datetime) -> DueNight | None:
    """Return the schedule's latest night, if it has not been begun. Those that were missed before it are let go."""
    stored = read_schedule(workspace.database)
    if stored is None:
        return None
    daily = _daily(stored)
    day = daily.last_day(moment)
    due_at = daily.on(day)
    if due_at < stored.set_at or has_night_for(workspace.database, due_at):
        return None
    return DueNight(day, due_at)


def users_today(workspace: Workspace) -> date:
    """Return the date in the schedule's time zone, or else in this machine's."""
    stored = read_schedule(workspace.database)
    return date.today() if stored is None else _daily(stored).day_of(now())


def _daily(stored: StoredSchedule) -> DailyTime:
    return DailyTime(stored.at, ZoneInfo(stored.zone))


def _shown(stored: StoredSchedule) -> Schedule:
    return Schedule(f"{stored.at:%H:%M}", stored.zone, _daily(stored).next_after(now()), stored.set_by, stored.set_at)


def _time_of_day(text: str) -> time:
    found = _TIME.fullmatch(text.strip())
    if found is None:
        raise ZedBotError(f"{text!r} is no time of day. Write it with 24 hours, as in 03:00.", parameter="at")
    return time(int(found["hour"]), int(found["minute"]))


def _zone_name(text: str) -> str:
    name = _zones().get(text.strip().replace(" ", "_").casefold())
    if name is None:
        cause = f"{text!r} is no time zone."
        raise ZedBotError(cause, parameter="zone", advice="Name its region and city", example="Europe/Berlin")
    return name


@cache
def _zones() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones() if name not in _NO_ZONES}
