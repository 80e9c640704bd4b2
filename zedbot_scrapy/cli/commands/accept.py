from typing import Annotated

import typer


def command(name: Annotated[str, typer.Argument(help="The shop, as `status` names it.")]) -> None:
    """Accept a shop's flagged run as its new baseline."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.acceptance import accept_run
    from zedbot_scrapy.operations.shops import find_shop

    with open_workspace() as workspace:
        shop = find_shop(workspace, name)
        accepted = accept_run(workspace, shop.id)
    for finding in accepted.findings:
        say(f"Accepted: {finding.message}")
    say(f"{shop.label}: {accepted.message}")
    for backlog in accepted.backlogs:
        say(f"{backlog} Run `zedbot deliver`.")
