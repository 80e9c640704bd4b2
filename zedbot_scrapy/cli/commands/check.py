from typing import Annotated

import typer


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, as `status` names them. Default: all.")] = None,
    pages: Annotated[int, typer.Option(min=1, max=200, help="How many known pages of each shop to try.")] = 8,
) -> None:
    """Try each wrapper on a few known product pages."""
    from zedbot_scrapy.cli.reports import tell_findings
    from zedbot_scrapy.cli.terminal import complain, say
    from zedbot_scrapy.cli.ways_out import worded
    from zedbot_scrapy.cli.workspace import is_shared, open_workspace
    from zedbot_scrapy.operations.checking import check_shops

    has_failed = False
    with open_workspace(guarded=not names and is_shared()) as workspace:
        for shop in check_shops(workspace, names or (), pages):
            if shop.problem:
                complain(worded(shop.problem))
            elif shop.findings:
                tell_findings(shop.label, shop.findings)
            else:
                read = f"{shop.pages_read} of {shop.pages_tried} known product pages gave their records."
                say(f"{shop.label} is healthy: {read}")
            has_failed = has_failed or shop.has_failed
    raise typer.Exit(1 if has_failed else 0)
