from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.cli.filters import Brands, Categories, HasMap, InStock, MaxStock, MinStock, Tags, catalogue_filter
from zedbot_scrapy.errors import ZedBotError

if TYPE_CHECKING:
    from zedbot_scrapy.operations.workspace import Workspace

WAYS_OUT = {
    "no-alert-rules": "Add one, as in `zedbot alert --add undercut --percent 5`.",
    "no-channel": "Set one in the studio, or put Apprise URLs in ZEDBOT_ALERT_URLS, such as mailtos://USER:PASSWORD@HOST.",
}
_KINDS = "undercut, drop, rise, floor, breach, out-of-stock, back-in-stock or broken"


def command(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the digest. Send it later.")] = False,
    test: Annotated[bool, typer.Option("--test", help="Send a test message to each channel.")] = False,
    show_rules: Annotated[bool, typer.Option("--list", help="List the rules.")] = False,
    remove: Annotated[int | None, typer.Option(metavar="NUMBER", help="Remove a rule.")] = None,
    add: Annotated[str | None, typer.Option(metavar="KIND", help=f"Add a rule: {_KINDS}.")] = None,
    percent: Annotated[str | None, typer.Option(help="The new rule's difference to exceed.")] = None,
    amount: Annotated[str | None, typer.Option(help="The same in your currency, or the floor.")] = None,
    hours: Annotated[int | None, typer.Option(help="For broken: how long a shop may go without a run.")] = None,
    shop: Annotated[str | None, typer.Option(help="Limit the new rule to a shop.")] = None,
    brand: Brands = None,
    category: Categories = None,
    tag: Tags = None,
    in_stock: InStock = None,
    min_stock: MinStock = None,
    max_stock: MaxStock = None,
    has_map: HasMap = None,
    with_sold_out: Annotated[bool, typer.Option("--with-sold-out", help="Also what you have sold out of.")] = False,
    to: Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="Mail its events only here.")] = None,
    product: Annotated[str | None, typer.Option(metavar="ID", help="Limit it to one of your products.")] = None,
) -> None:
    """Run your alert rules, and send what is new as one digest to each channel."""
    from zedbot_scrapy.cli.workspace import is_shared, open_workspace
    from zedbot_scrapy.monitor.alerts.rules import typed_kind
    from zedbot_scrapy.monitor.numbers import typed_number
    from zedbot_scrapy.operations.alerts import add_alert_rule, remove_alert_rule
    from zedbot_scrapy.operations.review import local_user
    from zedbot_scrapy.values.alerts import AlertRule

    actions = (dry_run, test, show_rules, remove is not None, add is not None)
    if actions.count(True) > 1:
        raise ZedBotError("Give only one of --dry-run, --test, --list, --remove and --add.")
    only = catalogue_filter(brand, category, tag, in_stock, min_stock, max_stock, has_map)
    has_option = any(option is not None for option in (percent, amount, hours, shop, product, to))
    describes_a_rule = has_option or with_sold_out or not only.is_empty
    if describes_a_rule and add is None:
        raise ZedBotError("These options describe a new rule. Give its kind too, as in --add undercut.")

    with open_workspace(guarded=is_shared()) as workspace:
        if add is not None:
            rule = AlertRule(
                kind=typed_kind(add),
                percent=None if percent is None else typed_number(percent, "--percent"),
                amount=None if amount is None else typed_number(amount, "--amount"),
                hours=hours,
                only=only,
                with_sold_out=with_sold_out,
                recipients=tuple(to or ()),
                product=None if product is None else product.strip(),
            )
            add_alert_rule(workspace, rule, shop=shop, by=local_user())
            _show_rules(workspace)
        elif remove is not None:
            remove_alert_rule(workspace, remove)
            _show_rules(workspace)
        elif show_rules:
            _show_rules(workspace)
        elif test:
            _test(workspace)
        elif dry_run:
            _preview(workspace)
        else:
            _send(workspace)


def _show_rules(workspace: "Workspace") -> None:
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.alerts import list_alert_rules

    lines = [f"{listed.number}. {listed.words}." for listed in list_alert_rules(workspace)]
    say("\n".join(lines) or "There are no rules.")


def _preview(workspace: "Workspace") -> None:
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.alerts import preview_digest

    digest = preview_digest(workspace)
    say(f"{digest.title}\n\n{digest.body}" if digest else "There is nothing new.")


def _send(workspace: "Workspace") -> None:
    from zedbot_scrapy.cli.terminal import complain, say
    from zedbot_scrapy.operations.alerts import send_digest

    deliveries = send_digest(workspace)
    for delivery in deliveries:
        if delivery.fault:
            complain(f"{delivery.channel} was not reached: {delivery.fault} Its events are kept for the next run.")
        elif delivery.events:
            say(f"{delivery.channel}: sent a digest of {delivery.events:,}.")
        else:
            say(f"{delivery.channel}: nothing new.")
    if any(delivery.fault for delivery in deliveries):
        raise typer.Exit(1)


def _test(workspace: "Workspace") -> None:
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.channels import send_test_message

    deliveries = send_test_message(workspace)
    for delivery in deliveries:
        if delivery.fault:
            say(f"{delivery.channel} was not reached: {delivery.fault}")
        else:
            say(f"{delivery.channel}: sent.")
    if any(delivery.fault for delivery in deliveries):
        raise typer.Exit(1)
