from pathlib import Path
from typing import Annotated

import typer


def command(
    file: Annotated[Path, typer.Argument(help="A file that `zedbot backup` or the night wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace the present database and files, after backing them up.")
    ] = False,
) -> None:
    """Bring the database, the wrappers and the schemas back from a backup."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.backups.restoring import restore

    with open_workspace() as workspace:
        restored = restore(workspace, file, replace=replace)
    say(f"Restored the database as it was on {restored.taken_at:%Y-%m-%d at %H:%M} UTC.")
    say(f"Files written: {restored.files}.")
    if restored.replaced:
        say(f"What it replaced is kept in {restored.replaced}.")
    if not restored.has_secrets:
        say("The backup holds no secrets. On a new machine, enter the channels and the feeds' tokens again.")
