from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from zedbot_scrapy.operations.templates import LearnedType

_SAMPLE_LENGTH = 36


def command(
    pages: Annotated[list[str], typer.Argument(help="URLs, HTML files, folders, WARC files or JSON Lines.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The wrapper file to write.")],
    method: Annotated[
        Literal["roadrunner", "landmarks"],
        typer.Option(case_sensitive=False, help="roadrunner keeps lists and their nesting; landmarks is flat."),
    ] = "roadrunner",
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Learn a wrapper from pages alone: what they share is the template, and what varies is the data."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.watcher import TerminalWatcher
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.templates import learn_template

    with open_workspace() as workspace:
        learned = learn_template(workspace, pages, output, TerminalWatcher(), method=method, force=force)
    for kind in learned.types:
        _show(kind)
    say(f'Wrote {output}. Rename, delete or type the fields under "children", then try it:')
    say(f"  zedbot extract --site {output} PAGES")
    raise typer.Exit(1 if learned.failed_pages else 0)


def _show(kind: "LearnedType") -> None:
    from zedbot_scrapy.cli.terminal import complain, console, plain, table

    pages = f"{len(kind.urls)} pages, such as {kind.urls[0]}" if len(kind.urls) > 1 else kind.urls[0]
    if kind.fault is not None:
        complain(f"no template for {pages}: {kind.fault}.")
        return
    rows = []
    for slot in kind.slots:
        samples = " | ".join(str(plain(value, _SAMPLE_LENGTH)) for value in slot.samples)
        rows.append((slot.field, " or ".join(slot.names), f"{slot.filled}/{slot.records}", samples))
    console().print(table(["field", "slot", "filled", "samples"], rows, title=pages))
