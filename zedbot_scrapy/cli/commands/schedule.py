from typing import Annotated

import typer

from zedbot_scrapy.errors import ZedBotError


def command(
    at: Annotated[str | None, typer.Argument(metavar="[TIME]", help="The time of day, such as 03:00.")] = None,
    zone: Annotated[
        str | None, typer.Option(help="Such as Europe/Berlin. Default: the schedule's, or else this machine's.")
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Run no more nights by the clock.")] = False,
) -> None:
    """Show or set the time at which `zedbot serve` runs the night."""
    from datetime import UTC
    from zoneinfo import ZoneInfo

    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import STARTED_BY, open_workspace
    from zedbot_scrapy.operations.night.schedule import clear_schedule, get_schedule, set_schedule

    is_setting = at is not None or zone is not None
    if off and is_setting:
        raise ZedBotError("Give a time or --off, not both.")
    with open_workspace() as workspace:
        if off:
            clear_schedule(workspace)
        schedule = get_schedule(workspace)
        if is_setting:
            if at is None:
                at = schedule.at if schedule else ""
            if zone is None:
                zone = schedule.zone if schedule else _local_zone()
            schedule = set_schedule(workspace, at, zone, by=STARTED_BY)
    if schedule is None:
        say("There is no schedule. Set one, as in `zedbot schedule 03:00`.")
        return
    next_at = schedule.next_at.replace(tzinfo=UTC).astimezone(ZoneInfo(schedule.zone))
    say(f"While `zedbot serve` runs, it starts the night at {schedule.at} in {schedule.zone}.")
    say(f"The next is on {next_at:%Y-%m-%d} at {next_at:%H:%M}.")


def _local_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        name = get_localzone_name()
    except LookupError:
        name = ""
    if not name:
        cause = "This machine's time zone has no known name."
        raise ZedBotError(cause, parameter="zone", advice="Name yours", example="Europe/Berlin")
    return name
