import shlex
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from zedbot_scrapy.operations.status import ShopAccount, ShopStatus, Status

_COMMANDS = {
    "retry": "`zedbot accept {shop}`",
    "inspect": "`zedbot extract --explain PAGE`, `zedbot studio`",
    "repair": "`zedbot repair {shop}`, `zedbot accept {shop}`",
}
"""The commands that go with each remedy's advice."""


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, as `status` names them. Default: all.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON array, with an object a shop.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 if a shop is not sound, or has not run for 36 hours.")
    ] = False,
) -> None:
    """Show every shop's health and last run."""
    from zedbot_scrapy.cli.terminal import complain, print_json_line
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.operations.attention import shops_needing_attention
    from zedbot_scrapy.operations.status import get_status

    with open_workspace() as workspace:
        status = get_status(workspace, names or ())
        needy = shops_needing_attention(workspace, names or ()) if check else []
    if as_json:
        print_json_line([_as_json(entry) for entry in status.shops])
    else:
        _show(status)
    for shop in needy:
        complain(f"{shop.label} needs attention: it is {shop.trouble}.")
    if needy:
        raise typer.Exit(1)


def _show(status: "Status") -> None:
    from zedbot_scrapy.cli.terminal import console, say, table

    if not status.shops:
        say(f"No shop has been crawled into {status.database}.")
        return
    rows = (_row(entry.shop) for entry in status.shops)
    console().print(table(["shop", "health", "products", "last run (UTC)", "state", "records"], rows))
    for entry in status.shops:
        _tell(entry)
    for backlog in status.backlogs:
        say(f"{backlog} Run `zedbot deliver`.")


def _row(shop: "ShopStatus") -> list[object]:
    from zedbot_scrapy.cli.reports import minute, verdict_text

    run = shop.last_run
    return [shop.label, verdict_text(shop.health), shop.products, minute(run.started_at), shop.activity, run.records]


def _tell(entry: "ShopAccount") -> None:
    from zedbot_scrapy.cli.reports import tell_findings
    from zedbot_scrapy.cli.terminal import say

    shop = entry.shop
    if entry.account:
        say(f"{shop.label}: {entry.account}")
    if entry.unaccounted:
        say(f"{shop.label}: {entry.unaccounted} products are unaccounted for over several runs. Exports mark them.")
    if shop.remedy:
        tell_findings(shop.label, shop.findings)
        commands = _COMMANDS.get(shop.remedy, "").format(shop=shlex.quote(shop.label))
        say(f"    {shop.advice} ({commands})" if commands else f"    {shop.advice}")
    elif shop.activity == "paused":
        say(f"{shop.label}: {shop.last_run.message}")


def _as_json(entry: "ShopAccount") -> dict[str, object]:
    from zedbot_scrapy.operations.times import stamp

    shop = entry.shop
    run = shop.last_run
    return {
        "shop": shop.name,
        "host": shop.host,
        "dataset": shop.dataset,
        "health": shop.health,
        "findings": [finding.to_json() for finding in shop.findings],
        "account": entry.account.to_json() if entry.account else None,
        "products": shop.products,
        "last_run": {
            "id": run.id,
            "state": shop.activity,
            "started_at": stamp(run.started_at),
            "ended_at": stamp(run.ended_at),
            "fetches": run.fetches,
            "records": run.records,
            "message": run.message,
        },
        "unaccounted": entry.unaccounted,
    }
