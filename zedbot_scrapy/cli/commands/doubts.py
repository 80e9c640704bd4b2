from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.errors import ZedBotError

if TYPE_CHECKING:
    from zedbot_scrapy.monitor.reports.views import OfferView, PositionView
    from zedbot_scrapy.operations.doubts import DoubtedLayout
    from zedbot_scrapy.operations.workspace import Workspace

WAYS_OUT = {"settling-unproven": "Write the price's rule in `zedbot studio`."}
_SETTLING = "zedbot doubts SHOP --settle LAYOUT --price AMOUNT"


def command(
    name: Annotated[str | None, typer.Argument(help="The shop, as `status` names it. Default: all.")] = None,
    accept: Annotated[str | None, typer.Option(metavar="OFFER", help="Its price is real: rank it now.")] = None,
    dismiss: Annotated[str | None, typer.Option(metavar="OFFER", help="Its price is a mistake: never rank it.")] = None,
    undo: Annotated[str | None, typer.Option(metavar="OFFER", help="Take back either.")] = None,
    show_all: Annotated[bool, typer.Option("--all", help="List the accepted and dismissed prices too.")] = False,
    settle: Annotated[
        str | None, typer.Option(metavar="LAYOUT", help="Say which amount is the price on pages of this layout.")
    ] = None,
    price: Annotated[
        str | None, typer.Option(metavar="AMOUNT", help="With --settle: the right amount on the listed page.")
    ] = None,
    page: Annotated[str | None, typer.Option(metavar="URL", help="With --settle: another page to go by.")] = None,
) -> None:
    """List the prices that look like mistakes or that a page leaves unclear, and decide on them."""
    from zedbot_scrapy.cli.workspace import open_workspace

    settling = settle or price or page
    if sum(choice is not None for choice in (accept, dismiss, undo, settling)) > 1:
        raise ZedBotError("Give only one of --accept, --dismiss, --undo and --settle.")
    with open_workspace() as workspace:
        if accept is not None:
            _decide(workspace, accept, is_accepted=True)
        elif dismiss is not None:
            _decide(workspace, dismiss, is_accepted=False)
        elif undo is not None:
            _undo(workspace, undo)
        elif settling is None:
            _list(workspace, name, decided=show_all)
        elif name and settle and price:
            _settle(workspace, name, settle, price, page)
        else:
            raise ZedBotError(f"Settling needs all three: {_SETTLING}")


def _decide(workspace: "Workspace", offer: str, *, is_accepted: bool) -> None:
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.monitor.reports.wording import money
    from zedbot_scrapy.operations.doubtful_prices import rule_on_price
    from zedbot_scrapy.operations.review import local_user

    ruling = rule_on_price(workspace, offer, is_accepted=is_accepted, by=local_user())
    price = money(ruling.price, ruling.currency)
    if is_accepted:
        say(f"Accepted {price} as the real price of {offer}.")
    else:
        say(f"Dismissed {price}. {offer} is not ranked while it asks that.")


def _undo(workspace: "Workspace", offer: str) -> None:
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.doubtful_prices import undo_ruling

    undo_ruling(workspace, offer)
    say(f"The price of {offer} is neither accepted nor dismissed.")


def _settle(workspace: "Workspace", name: str, layout: str, price: str, page: str | None) -> None:
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.doubts import settle_doubt
    from zedbot_scrapy.operations.shops import find_shop

    settlement = settle_doubt(workspace, find_shop(workspace, name).id, layout, price, page)
    for url, found in settlement.prices.items():
        say(f"{found} on {url}")
    say(f"Wrote {settlement.path}.")
    if settlement.old_copy:
        say(f"The old file is kept as {settlement.old_copy}.")
    say(f"From now on, crawl the shop with `zedbot crawl {settlement.wrapper}` or `zedbot crawl --all`.")


def _list(workspace: "Workspace", name: str | None, *, decided: bool) -> None:
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.all_doubts import list_all_doubts

    doubts = list_all_doubts(workspace, name, decided=decided)
    if doubts.prices:
        _show_prices(doubts.prices)
    if doubts.layouts:
        _show_layouts(doubts.layouts)
    if not doubts.prices and not doubts.layouts:
        say("No price is in doubt.")


def _show_prices(positions: "list[PositionView]") -> None:
    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.monitor.reports.wording import money

    rows = []
    for position in positions:
        product = f"{position.name} ({position.id})"
        mine = money(position.my_price, position.currency)
        for offer in position.rivals:
            theirs = money(offer.price, offer.currency)
            rows.append((offer.offer, product, mine, offer.shop, theirs, _state(offer), offer.url))
    say("Prices that look like mistakes:")
    console().print(table(["offer", "product", "my price", "competitor", "its price", "state", "url"], rows))
    say("Such a price is ranked once it has lasted three nights. Decide sooner with --accept or --dismiss.")


def _state(offer: "OfferView") -> str:
    ruling = offer.ruling
    if ruling is None:
        return "doubtful"
    verb = "accepted" if ruling.is_accepted else "dismissed"
    return f"{verb} by {ruling.decided_by} on {ruling.decided_at:%Y-%m-%d %H:%M} UTC"


def _show_layouts(layouts: "list[DoubtedLayout]") -> None:
    from zedbot_scrapy.cli.terminal import say

    say("Pages that leave the price unclear:")
    for each in layouts:
        sample = each.samples[0]
        say(f"{each.shop}, layout {each.layout}: {each.count} in doubt, as {each.reason}.")
        say(f"  {' or '.join(sample.doubt.amounts)} on {sample.page_url}")
    say(f"Name the right amount on a layout's page: {_SETTLING}")
