from typing import Annotated

import typer


def command(
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 is every one.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8642,
    proxy: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="Believe the X-Forwarded headers of this address or network. Repeatable."),
    ] = None,
    rate: Annotated[int | None, typer.Option(min=1, help="Requests a minute for each user. Default: 1200.")] = None,
) -> None:
    """Serve the studio and the API to a team, with logins."""
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.server.listening import serve_team
    from zedbot_scrapy.server.rate_limit import USUAL_RATE

    with open_workspace(guarded=True) as workspace:
        serve_team(workspace, host, port, proxies=proxy or [], requests_a_minute=rate or USUAL_RATE)
