from typing import Annotated

import typer


def command(name: Annotated[str, typer.Argument(help="The shop, by wrapper or host.")]) -> None:
    """Accept a shop's flagged run as its new baseline."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.store.acceptance import accept_last_run
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.outbox import backlogs
    from zedbot_scrapy.store.overview import find_shop

    with Database() as database:
        shop = find_shop(database, name)
        run = accept_last_run(database, shop)
        waiting = backlogs(database)
    for finding in shop.last_run.findings:
        say(f"Accepted: {finding.message}")
    say(f"{shop.label}: {run.message}")
    for backlog in waiting:
        say(f"{backlog} Run `zedbot deliver`.")
