"""The schedule, and the nights with their logs."""

from dataclasses import dataclass
from http import HTTPStatus

from starlette.responses import PlainTextResponse, Response

from zedbot_scrapy.operations.night import history, running, schedule
from zedbot_scrapy.operations.night.schedule import Schedule
from zedbot_scrapy.server.answers import Page, page_by_key, place_of
from zedbot_scrapy.server.parameters import (
    USUAL_LIMIT,
    Body,
    CurrentCaller,
    CurrentWorkspace,
    Cursor,
    Limit,
    Number,
    Text,
)
from zedbot_scrapy.server.routing import api_router, needs
from zedbot_scrapy.values.nights import Night
from zedbot_scrapy.values.roles import Role

router = api_router("Nights")


class NewSchedule(Body):
    at: Text
    """The time of day, such as 03:00."""
    zone: Text
    """The time zone, such as Europe/Berlin."""


class NewNight(Body):
    fresh: bool = False
    """Begin a new night even if the last one could be resumed."""


@dataclass(frozen=True, slots=True)
class ScheduleAnswer:
    schedule: Schedule | None


@dataclass(frozen=True, slots=True)
class NightJob:
    job_id: int


@router.get("/schedule")
def get_schedule(workspace: CurrentWorkspace) -> ScheduleAnswer:
    return ScheduleAnswer(schedule.get_schedule(workspace))


@router.put("/schedule")
@needs(Role.ADMIN)
def set_schedule(workspace: CurrentWorkspace, caller: CurrentCaller, asked: NewSchedule) -> ScheduleAnswer:
    return ScheduleAnswer(schedule.set_schedule(workspace, asked.at, asked.zone, by=caller.name))


@router.delete("/schedule", status_code=HTTPStatus.NO_CONTENT)
@needs(Role.ADMIN)
def clear_schedule(workspace: CurrentWorkspace) -> None:
    schedule.clear_schedule(workspace)


@router.get("/nights")
def list_nights(workspace: CurrentWorkspace, limit: Limit = USUAL_LIMIT, cursor: Cursor = None) -> Page[Night]:
    """The nights of the last 30 days, newest first."""
    found = history.list_nights(workspace, before=place_of(cursor) or None, limit=limit + 1)
    return page_by_key(found, limit, lambda night: night.id)


@router.post("/nights", status_code=HTTPStatus.ACCEPTED)
def start_night(workspace: CurrentWorkspace, caller: CurrentCaller, asked: NewNight) -> NightJob:
    """Run the night now, or resume an unfinished one."""
    return NightJob(running.start_night(workspace, started_by=caller.name, fresh=asked.fresh).id)


@router.post("/nights/stop", status_code=HTTPStatus.ACCEPTED)
def stop_night(workspace: CurrentWorkspace) -> NightJob:
    """Pause the running night. The clock does not resume it."""
    return NightJob(running.stop_night(workspace).id)


@router.get("/nights/{night_id}")
def get_night(workspace: CurrentWorkspace, night_id: Number) -> Night:
    return history.get_night(workspace, night_id)


@router.get("/nights/{night_id}/log", response_class=PlainTextResponse)
@needs(Role.EDITOR)
def night_log(workspace: CurrentWorkspace, night_id: Number) -> Response:
    return PlainTextResponse(history.night_log(workspace, night_id))


@router.get("/nights/{night_id}/shops/{crawl_id}/log", response_class=PlainTextResponse)
@needs(Role.EDITOR)
def night_crawl_log(workspace: CurrentWorkspace, night_id: Number, crawl_id: Number) -> Response:
    """The end of the log of one of the night's `shops`."""
    return PlainTextResponse(history.crawl_log(workspace, night_id, crawl_id))
