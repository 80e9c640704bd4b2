from typing import Annotated

import typer


def command(
    pages: Annotated[list[str], typer.Argument(help="URLs, HTML files, folders, WARC files or JSON Lines.")],
) -> None:
    """Sort pages by their type. Prints each page's URL and cluster as JSON Lines."""
    from zedbot_scrapy.cli.terminal import complain, console, print_json_line, table
    from zedbot_scrapy.cli.watcher import TerminalWatcher
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.templates import cluster_pages

    with open_workspace() as workspace:
        result = cluster_pages(workspace, pages, TerminalWatcher())
    members: dict[int | None, list[str]] = {}
    for page in result.pages:
        print_json_line({"url": page.url, "cluster": page.cluster})
        members.setdefault(page.cluster, []).append(page.url)
    if members:
        numbers = sorted(members, key=lambda number: number or len(members))
        rows = [(number or "none", len(members[number]), members[number][0]) for number in numbers]
        console(stderr=True).print(table(["cluster", "pages", "such as"], rows))
    if len(result.pages) < 2:
        complain(f"there {'is only one page' if result.pages else 'are no pages'}. Types are found by comparing pages.")
    elif len(members[1]) == 1:
        complain("the pages have nothing in common: no two are of one type.")
    raise typer.Exit(1 if result.failed_pages or not result.pages else 0)
