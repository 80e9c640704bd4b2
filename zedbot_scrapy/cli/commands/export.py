from pathlib import Path
from typing import Annotated

import typer


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, as `status` names them. Default: all.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a new file. Default: standard output.")
    ] = None,
    overwrite: Annotated[
        Path | None, typer.Option("--overwrite-output", "-O", metavar="FILE", help="Write a file, or replace it.")
    ] = None,
    feed_format: Annotated[
        str | None, typer.Option("--format", help="jsonl, json, csv or xml. Default: the file's ending, or jsonl.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="Of a CSV. Excel needs utf-8-sig.")] = "utf-8",
    history: Annotated[bool, typer.Option("--history", help="Write the price history, not the products.")] = False,
    variants: Annotated[bool, typer.Option("--variants", help="Write one row for each variant.")] = False,
    dataset: Annotated[str | None, typer.Option(help="Only the shops of this dataset.")] = None,
) -> None:
    """Write the shops' current products or their price history."""
    import os
    import sys

    from zedbot_scrapy.cli.tables import chosen_output
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.exporting import ExportRequest, export

    path = chosen_output(output, overwrite)
    request = ExportRequest(
        shops=names or (), dataset=dataset, format=feed_format, encoding=encoding, history=history, variants=variants
    )
    with open_workspace() as workspace:
        if path is None or str(path) == "-":
            with os.fdopen(sys.stdout.fileno(), "wb", closefd=False) as stream:
                result = export(workspace, request, stream)
        else:
            result = export(workspace, request, path)
    for shop in result.flagged:
        say(f"{shop.label} is {shop.health}; only what its sound runs found is exported.", stderr=True)
    if path:
        noun = "rows" if variants else "products"
        say(f"Wrote {result.rows} {'changes' if history else noun} to {path}.", stderr=True)
