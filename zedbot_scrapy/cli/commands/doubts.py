from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from zedbot_scrapy.operations.doubts import DoubtedLayout, Settlement

WAYS_OUT = {"settling-unproven": "Write the price's rule in `zedbot studio`."}


def command(
    name: Annotated[str | None, typer.Argument(help="The shop, as `status` names it. Default: all.")] = None,
    settle: Annotated[str | None, typer.Option(metavar="LAYOUT", help="The layout to settle.")] = None,
    price: Annotated[str | None, typer.Option(help="The right amount on the layout's listed page.")] = None,
    page: Annotated[str | None, typer.Option(metavar="URL", help="Another page of the layout to go by.")] = None,
) -> None:
    """List the prices in doubt by layout, or settle a layout."""
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.errors import ZedBotError
    from zedbot_scrapy.operations.doubts import list_doubts, settle_doubt
    from zedbot_scrapy.operations.shops import find_shop

    with open_workspace() as workspace:
        if not any((settle, price, page)):
            _show_layouts(list_doubts(workspace, [name] if name else []))
        elif name and settle and price:
            _show_settlement(settle_doubt(workspace, find_shop(workspace, name).id, settle, price, page))
        else:
            raise ZedBotError("Settling needs all three: zedbot doubts SHOP --settle LAYOUT --price AMOUNT")


def _show_layouts(layouts: "list[DoubtedLayout]") -> None:
    from zedbot_scrapy.cli.terminal import say

    if not layouts:
        say("No price is in doubt.")
        return
    for each in layouts:
        sample = each.samples[0]
        say(f"{each.shop}, layout {each.layout}: {each.count} in doubt, as {each.reason}.")
        say(f"  {' or '.join(sample.doubt.amounts)} on {sample.page_url}")
    say("Name the right amount on a layout's page: zedbot doubts SHOP --settle LAYOUT --price AMOUNT")


def _show_settlement(settlement: "Settlement") -> None:
    from zedbot_scrapy.cli.terminal import say

    for url, price in settlement.prices.items():
        say(f"{price} on {url}")
    say(f"Wrote {settlement.path}.")
    if settlement.old_copy:
        say(f"The old file is kept as {settlement.old_copy}.")
    say(f"From now on, crawl the shop with `zedbot crawl {settlement.wrapper}` or `zedbot crawl --all`.")
