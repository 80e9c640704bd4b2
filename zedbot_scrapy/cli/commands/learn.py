from pathlib import Path
from typing import Annotated

import typer

WAYS_OUT = {
    "few-products": "If the shop needs JavaScript, add --render. Else start at a category's page, or give examples.",
}


def command(
    source: Annotated[str, typer.Argument(help="A shop's URL, or a file of examples as CSV, XLSX or JSON Lines.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write. Default: wrappers/HOST.json.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    sample: Annotated[
        int | None,
        typer.Option(min=3, max=500, help="Products to sample from the shop. Default: 30 for a URL, else none."),
    ] = None,
    pages: Annotated[
        list[str] | None, typer.Option(help="More pages like the examples: a URL, a file or a folder. Repeatable.")
    ] = None,
    schema: Annotated[str, typer.Option(help="The examples' schema: a name or a file.")] = "product",
    locale: Annotated[str | None, typer.Option(help="The shop's locale, such as et-EE. Default: the pages'.")] = None,
    render: Annotated[bool, typer.Option("--render", help="Fetch pages in a browser, and crawl so too.")] = False,
    encoding: Annotated[str, typer.Option(help="A CSV file's encoding, such as windows-1252.")] = "utf-8",
    keep_pages: Annotated[
        bool, typer.Option("--keep-pages", help="Keep some of the pages beside the wrapper, for `zedbot test`.")
    ] = False,
) -> None:
    """Learn a wrapper from a shop's URL, or from examples."""
    from zedbot_scrapy.cli.learned import show_learned
    from zedbot_scrapy.cli.watcher import TerminalWatcher
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.operations.learning import LearnRequest, learn_wrapper

    request = LearnRequest(
        source=source,
        output=output,
        force=force,
        sample=sample,
        pages=pages or (),
        schema=schema,
        locale=locale,
        render=render,
        encoding=encoding,
        keep_pages=keep_pages,
    )
    with open_workspace() as workspace:
        result = learn_wrapper(workspace, request, TerminalWatcher())
    show_learned(result)
    if result.path is None:
        raise ZedBotError("No field was learned, so nothing was written.")
