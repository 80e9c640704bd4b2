from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.errors import ZedBotError

if TYPE_CHECKING:
    from zedbot_scrapy.monitor.reports.views import OfferView, PositionView


def command(
    accept: Annotated[str | None, typer.Option(metavar="OFFER", help="Its price is real: rank it now.")] = None,
    dismiss: Annotated[str | None, typer.Option(metavar="OFFER", help="Its price is a mistake: never rank it.")] = None,
    undo: Annotated[str | None, typer.Option(metavar="OFFER", help="Take back either.")] = None,
    show_all: Annotated[bool, typer.Option("--all", help="List the accepted and dismissed prices too.")] = False,
) -> None:
    """List the competitors' prices that look like mistakes, and accept or dismiss one."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.monitor.reports.wording import money
    from zedbot_scrapy.operations.doubtful_prices import list_doubtful_prices, rule_on_price, undo_ruling
    from zedbot_scrapy.operations.review import local_user

    if sum(offer is not None for offer in (accept, dismiss, undo)) > 1:
        raise ZedBotError("Give only one of --accept, --dismiss and --undo.")
    with open_workspace() as workspace:
        if accept is not None:
            ruling = rule_on_price(workspace, accept, is_accepted=True, by=local_user())
            say(f"Accepted {money(ruling.price, ruling.currency)} as the real price of {accept}.")
        elif dismiss is not None:
            ruling = rule_on_price(workspace, dismiss, is_accepted=False, by=local_user())
            say(f"Dismissed {money(ruling.price, ruling.currency)}. {dismiss} is not ranked while it asks that.")
        elif undo is not None:
            undo_ruling(workspace, undo)
            say(f"The price of {undo} is neither accepted nor dismissed.")
        else:
            _show(list_doubtful_prices(workspace, decided=show_all))


def _show(positions: list["PositionView"]) -> None:
    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.monitor.reports.wording import money

    if not positions:
        say("No price is doubtful.")
        return
    rows = []
    for position in positions:
        product = f"{position.name} ({position.id})"
        mine = money(position.my_price, position.currency)
        for offer in position.rivals:
            theirs = money(offer.price, offer.currency)
            rows.append((offer.offer, product, mine, offer.shop, theirs, _state(offer), offer.url))
    console().print(table(["offer", "product", "my price", "competitor", "its price", "state", "url"], rows))
    say("A doubtful price is ranked once it has lasted three nights. Decide sooner with --accept or --dismiss.")


def _state(offer: "OfferView") -> str:
    ruling = offer.ruling
    if ruling is None:
        return "doubtful"
    verb = "accepted" if ruling.is_accepted else "dismissed"
    return f"{verb} by {ruling.decided_by} on {ruling.decided_at:%Y-%m-%d %H:%M} UTC"
