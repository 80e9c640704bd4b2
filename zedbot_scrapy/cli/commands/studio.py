from typing import Annotated

import typer


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 picks a free one.")] = 8642,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open ZedBot in your browser: your prices, your shops and their wrappers."""
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.server.listening import serve_studio

    with open_workspace() as workspace:
        serve_studio(workspace, port, open_browser=not no_browser)
