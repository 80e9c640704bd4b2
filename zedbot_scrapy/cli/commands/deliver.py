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
    from zedbot_scrapy.errors import ZedBotError, suggestion
    from zedbot_scrapy.store import outbox
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.delivery import deliver

    if retry and discard:
        raise ZedBotError("Choose either --retry or --discard.")
    with Database() as database:
        endpoints = outbox.list_endpoints(database)
        known = {*endpoints, *(backlog.dataset for backlog in outbox.backlogs(database))}
        if not known:
            say("No dataset has an endpoint. Give one with `zedbot datasets NAME --endpoint URL`.")
        chosen = sorted({name.strip().lower() for name in datasets or known})
        for name in set(chosen) - known:
            raise ZedBotError(f"The dataset {name!r} has no endpoint. {suggestion(name, known) if known else ''}")
        for name in chosen:
            if retry:
                outbox.requeue_set_aside(database, name)
            if discard:
                say(f"{name}: {outbox.discard_set_aside(database, name)} batches discarded.")
            if name not in endpoints:
                complain(f"{name} has no endpoint any more. Give one with `zedbot datasets {name} --endpoint URL`.")
                continue
            try:
                say(f"{name}: {deliver(database, endpoints[name], timeout=timeout, patience=wait)} records delivered.")
            except ZedBotError as error:  # The other datasets still get their turn.
                complain(error)
        left = [backlog for backlog in outbox.backlogs(database) if backlog.dataset in chosen]
    for backlog in left:
        complain(f"{backlog} Use --retry or --discard." if backlog.is_set_aside else backlog)
    raise typer.Exit(1 if left else 0)
