from pathlib import Path
from typing import Annotated

import typer


def command(
    file: Annotated[Path, typer.Argument(help="The file to write, such as zedbot.zip.")],
    with_secrets: Annotated[
        bool, typer.Option("--with-secrets", help="Include the key to the channels' credentials, and feeds' tokens.")
    ] = False,
) -> None:
    """Copy the database, the wrappers and the schemas to one file. Crawls may go on meanwhile."""
    from rich.filesize import decimal

    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.backups.taking import back_up

    with open_workspace() as workspace:
        backup = back_up(workspace, file, with_secrets=with_secrets)
    say(f"Wrote {backup.path}, {decimal(backup.size)}.")
