from typing import Annotated

import typer


def command(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Wrappers, by name or file. Default: all of yours."),
    ] = None,
    save: Annotated[
        bool, typer.Option("--save", help="As in NAME --save PAGES...: keep these URLs or files for the test.")
    ] = False,
    url: Annotated[str | None, typer.Option(help="With --save: the address that one saved page came from.")] = None,
    update: Annotated[bool, typer.Option("--update", help="Take today's records as the right ones.")] = False,
) -> None:
    """Check wrappers offline, against pages kept beside them."""
    from zedbot_scrapy.cli.kept_pages import show_checks, show_kept
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.watcher import TerminalWatcher
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.operations.kept_pages import check_wrappers, keep_pages

    names = arguments or []
    if save and (update or len(names) < 2):
        raise ZedBotError("--save takes one wrapper and its pages: zedbot test NAME --save PAGES...")
    if url and not save:
        raise ZedBotError("--url goes with --save. A kept page has its address already.")
    with open_workspace() as workspace:
        if not save:
            checks = check_wrappers(workspace, names, update=update)
            show_checks(checks)
            raise typer.Exit(0 if checks.has_passed else 1)
        kept = keep_pages(workspace, names[0], names[1:], TerminalWatcher(), url)
    show_kept(kept.pages)
    if any(page.url.startswith("file:") for page in kept.pages):
        say("A file does not say where it came from, so its links are incomplete. --url gives one its address.")
    raise typer.Exit(1 if kept.failed_pages else 0)
