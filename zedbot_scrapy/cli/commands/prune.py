from typing import Annotated

import typer


def command(
    keep: Annotated[str, typer.Option(help="How much to keep: a span such as 400d, or the date to keep from.")],
    names: Annotated[list[str] | None, typer.Argument(help="Shops, as `status` names them. Default: all.")] = None,
) -> None:
    """Delete old runs and old history, for good."""
    from zedbot_scrapy.cli.terminal import complain, say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.pruning import prune

    with open_workspace() as workspace:
        result = prune(workspace, keep, names or ())
    for shop in result.shops:
        if shop.problem:
            complain(shop.problem)
        else:
            counts = f"runs {shop.runs}, changes {shop.changes}, gone products {shop.gone_products}"
            say(f"{shop.label}: deleted from before {result.before:%Y-%m-%d}: {counts}.")
    raise typer.Exit(1 if any(shop.problem for shop in result.shops) else 0)
