from pathlib import Path
from typing import Annotated

import typer


def command(
    old: Annotated[Path, typer.Argument(help="A wrapper file of the 2016 ZedBot.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write. Default: wrappers/HOST.json.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The old file's encoding, such as windows-1252.")] = "utf-8",
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Convert a wrapper of the 2016 ZedBot."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.wrappers import import_wrapper

    with open_workspace() as workspace:
        imported = import_wrapper(workspace, old, output, encoding=encoding, force=force)
    say(f"Wrote {imported.path} with the fields {', '.join(imported.fields)}.")
    say("Not carried over as it was:" if imported.notes else "Every rule was carried over.")
    for note in imported.notes:
        say(f"  {note.rule}: {note.reason}.")
