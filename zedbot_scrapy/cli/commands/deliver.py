from typing import Annotated

import typer


def command(
    datasets: Annotated[list[str] | None, typer.Argument(help="Default: every dataset.")] = None,
    wait: Annotated[float, typer.Option(min=0, help="Seconds to keep trying an endpoint that takes nothing.")] = 60,
    timeout: Annotated[float, typer.Option(min=0.1, max=3600, help="Seconds to wait for each answer.")] = 20,
    retry: Annotated[bool, typer.Option("--retry", help="Also send the batches that were set aside.")] = False,
    discard: Annotated[bool, typer.Option("--discard", help="Delete the batches that were set aside.")] = False,
) -> None:
    """Send the records that wait to their datasets' endpoints."""
    from zedbot_scrapy.cli.terminal import complain, say
    from zedbot_scrapy.cli.ways_out import worded
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.operations.datasets import SetAside, deliver_records

    if retry and discard:
        raise ZedBotError("Choose either --retry or --discard.")
    set_aside = SetAside.KEEP
    if retry:
        set_aside = SetAside.RETRY
    elif discard:
        set_aside = SetAside.DISCARD
    with open_workspace() as workspace:
        results = deliver_records(workspace, datasets or (), wait=wait, timeout=timeout, set_aside=set_aside)
    if not results:
        say("No dataset has an endpoint. Give one with `zedbot datasets NAME --endpoint URL`.")
    for result in results:
        if discard:
            say(f"{result.dataset}: {result.discarded_batches} batches discarded.")
        if result.problem:
            complain(worded(result.problem))
        else:
            say(f"{result.dataset}: {result.records} records delivered.")
        for backlog in result.left:
            complain(f"{backlog} Use --retry or --discard." if backlog.is_set_aside else backlog)
    raise typer.Exit(1 if any(result.left for result in results) else 0)
