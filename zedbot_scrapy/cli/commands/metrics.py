from pathlib import Path
from typing import Annotated

import typer


def command(
    output: Annotated[
        Path | None, typer.Option("--overwrite-output", "-O", help="Replace this file. Default: standard output.")
    ] = None,
) -> None:
    """Print every shop's health and last run for Prometheus."""
    import sys

    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.metrics import get_metrics, write_metrics

    with open_workspace() as workspace:
        if output is None:
            sys.stdout.buffer.write(get_metrics(workspace).text.encode())
        else:
            write_metrics(workspace, output)
