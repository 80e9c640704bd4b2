from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.errors import ZedBotError

if TYPE_CHECKING:
    from zedbot_scrapy.operations.workspace import Workspace

_INTERRUPTED = 130


def command(
    fresh: Annotated[bool, typer.Option("--fresh", help="Begin a new night, in place of resuming one.")] = False,
    show_nights: Annotated[bool, typer.Option("--list", help="List the last nights, and run none.")] = False,
    log: Annotated[
        int | None, typer.Option(metavar="NUMBER", min=1, max=2**31 - 1, help="Print a night's log, and run none.")
    ] = None,
) -> None:
    """Reload your catalogue, crawl what is due, match, suggest prices, send the digest and back up."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import is_shared, open_workspace
    from zedbot_scrapy.operations.night.history import night_log

    if [fresh, show_nights, log is not None].count(True) > 1:
        raise ZedBotError("Give only one of --fresh, --list and --log.")
    with open_workspace() as workspace:
        if log is not None:
            say(night_log(workspace, log).rstrip())
            return
        if show_nights:
            _show_nights(workspace)
            return
    with open_workspace(guarded=is_shared()) as workspace:
        _run(workspace, fresh=fresh)


def _run(workspace: "Workspace", *, fresh: bool) -> None:
    import signal

    from zedbot_scrapy.cli.watcher import TerminalWatcher
    from zedbot_scrapy.cli.workspace import STARTED_BY
    from zedbot_scrapy.operations.night.running import run_night

    watcher = TerminalWatcher()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: watcher.stop())
    night = run_night(workspace, watcher, started_by=STARTED_BY, fresh=fresh)
    if not night.state.has_ended:
        raise typer.Exit(_INTERRUPTED)
    if night.failures:
        raise typer.Exit(1)


def _show_nights(workspace: "Workspace") -> None:
    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.operations.night.history import list_nights

    rows = []
    for night in list_nights(workspace):
        failed = ", ".join(failure.step for failure in night.failures)
        rows.append([night.id, night.day, night.started_by, night.state, failed])
    if rows:
        console().print(table(["Night", "Day", "Started by", "State", "Failed steps"], rows))
    else:
        say("No night has run.")
