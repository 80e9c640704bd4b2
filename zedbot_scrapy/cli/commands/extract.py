from typing import Annotated

import typer


def command(
    pages: Annotated[list[str], typer.Argument(help="URLs, HTML files, folders, WARC files or JSON Lines.")],
    site: Annotated[str | None, typer.Option(help="A wrapper's name or file. Default: read automatically.")] = None,
    threshold: Annotated[float | None, typer.Option(min=0, max=1, help="The least score to keep.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show how each field was read.")] = False,
    render: Annotated[bool, typer.Option("--render", help="Run the scripts of fetched pages in a browser.")] = False,
    url: Annotated[str | None, typer.Option(help="The address that one saved page came from.")] = None,
) -> None:
    """Print the records on some pages as JSON Lines."""
    from zedbot_scrapy.cli.explain import show_explanations
    from zedbot_scrapy.cli.terminal import complain, print_json_line
    from zedbot_scrapy.cli.watcher import TerminalWatcher
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.extracting import ExtractedPage, ExtractRequest, extract_pages

    def show(page: ExtractedPage) -> None:
        if explain:
            show_explanations(page.url, page.explanations)
        for record in page.records:
            print_json_line(record)

    request = ExtractRequest(pages=pages, wrapper=site, threshold=threshold, explain=explain, render=render, url=url)
    with open_workspace() as workspace:
        result = extract_pages(workspace, request, TerminalWatcher(), show)
    if not result.records and not result.failed_pages:
        complain("no page gave a record." + ("" if explain else " Add --explain to see why."))
    raise typer.Exit(1 if result.failed_pages or not result.records else 0)
