from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from zedbot_scrapy.store.overview import Shop


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, by wrapper or host. Default: all.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON array, with an object a shop.")] = False,
) -> None:
    """Show every shop's health and last run."""
    from zedbot_scrapy.cli.reports import minute, tell_findings, verdict_text
    from zedbot_scrapy.cli.terminal import console, print_json_line, say, table
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.outbox import backlogs
    from zedbot_scrapy.store.overview import find_shops, list_shops

    with Database() as database:
        shops = list_shops(database) if not names else find_shops(database, names)
        waiting = [backlog for backlog in backlogs(database) if backlog.dataset in {shop.dataset for shop in shops}]
    if as_json:
        print_json_line([_as_json(shop) for shop in shops])
        return
    if not shops:
        say(f"No shop has been crawled into {database.url}.")
        return
    rows = (
        (shop.label, verdict_text(shop.health), shop.products, minute(run.started_at), shop.activity, run.records)
        for shop in shops
        for run in [shop.last_run]
    )
    console().print(table(["shop", "health", "products", "last run (UTC)", "state", "records"], rows))
    for shop in shops:
        if shop.judged_run and shop.judged_run.findings:
            tell_findings(shop.label, shop.judged_run.findings)
            say(f"    {_next_step(shop)}")
        elif shop.activity == "paused":
            say(f"{shop.label}: {shop.last_run.message}")
    for backlog in waiting:
        say(f"{backlog} Run `zedbot deliver`.")


def _next_step(shop: "Shop") -> str:
    if shop.health in ("blocked", "unreachable"):
        return "Crawl it again later."
    if shop.baseline_id is None:
        return "`zedbot extract --explain` on a product page shows how it is read."
    return f"`zedbot repair {shop.label}` mends the wrapper; if the shop is right, `zedbot accept {shop.label}`."


def _as_json(shop: "Shop") -> dict[str, Any]:
    from zedbot_scrapy.cli.reports import stamp

    run = shop.last_run
    return {
        "shop": shop.name,
        "host": shop.host,
        "dataset": shop.dataset,
        "health": shop.health,
        "findings": [finding.to_json() for finding in shop.judged_run.findings] if shop.judged_run else [],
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
    }
