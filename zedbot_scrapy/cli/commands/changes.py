from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.cli.tables import AnyFile, NewFile

if TYPE_CHECKING:
    from zedbot_scrapy.health.shops import Shop
    from zedbot_scrapy.operations.history import ChangeQuery
    from zedbot_scrapy.operations.workspace import Workspace
    from zedbot_scrapy.store.history import Change, Kind
    from zedbot_scrapy.values.offer import Offer


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, as `status` names them. Default: all.")] = None,
    since: Annotated[str | None, typer.Option(help="A date, or a span such as 7d. Default: the last run.")] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Only new, gone, price or stock. May be repeated.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most rows in each shop's table.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help="Print every change as JSON Lines.")] = False,
    min_percent: Annotated[str | None, typer.Option(help="Only changes of price that are at least so large.")] = None,
    output: NewFile = None,
    overwrite: AnyFile = None,
) -> None:
    """List the products that are new or gone, and changes of price and stock."""
    from dataclasses import replace

    from zedbot_scrapy.cli.tables import table_file, write_tables
    from zedbot_scrapy.cli.terminal import print_json_line, say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.monitor.numbers import typed_number
    from zedbot_scrapy.operations.change_rows import change_row
    from zedbot_scrapy.operations.history import ChangeQuery, list_changes, table_of_changes, unread_shops
    from zedbot_scrapy.operations.shops import find_shops
    from zedbot_scrapy.operations.times import moment_of

    query = ChangeQuery(
        since=None if since is None else moment_of(since),
        last_run_only=since is None,
        kinds=_kinds(kind or []),
        min_percent=typed_number(min_percent, "--min-percent") if min_percent else None,
    )
    path = table_file(output, overwrite)
    with open_workspace() as workspace:
        shops = find_shops(workspace, names or ())
        query = replace(query, shop_ids=tuple(shop.id for shop in shops))
        unread = {each.shop_id: each for each in unread_shops(workspace, query)}
        if path:
            say(f"Wrote {write_tables([table_of_changes(workspace, query)], path):,} changes to {path}.")
            for each in unread.values():
                say(f"{each.shop} was not read: {each.reason}.")
            return
        for shop in shops:
            own = replace(query, shop_ids=(shop.id,))
            if as_json:
                for change in list_changes(workspace, own):
                    print_json_line(change_row(change))
            else:
                _show(workspace, shop, own, limit, unread[shop.id].reason if shop.id in unread else None)


def _kinds(options: list[str]) -> "tuple[Kind, ...]":
    from zedbot_scrapy.errors import ZedBotError, suggestion
    from zedbot_scrapy.store.history import Kind

    asked = [word.strip().lower() for words in options for word in words.split(",")]
    for word in asked:
        if word not in list(Kind):
            raise ZedBotError(f"There is no kind of change {word!r}. {suggestion(word, map(str, Kind))}")
    return tuple(each for each in (Kind.PRICE, Kind.GONE, Kind.NEW, Kind.STOCK) if each in asked or not asked)


def _show(workspace: "Workspace", shop: "Shop", query: "ChangeQuery", limit: int, why_unread: str | None) -> None:
    from itertools import islice

    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.operations.history import count_changes, list_changes

    counts = count_changes(workspace, query)
    told = ", ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    if why_unread is None:
        say(f"{shop.label}: {told or 'no changes'}.")
    else:
        say(f"{shop.label} was not read: {why_unread}." + (f" Before that: {told}." if told else ""))
    rows = [_row(change) for change in islice(list_changes(workspace, query, newest_first=True), limit)]
    if rows:
        console().print(table(["seen (UTC)", "change", "product", "before", "after", "url"], rows))
    more = sum(counts.values()) - len(rows)
    if more > 0:
        say(f"... and {more} more. Raise --limit, or use --json.")


def _row(change: "Change") -> tuple[str, ...]:
    from zedbot_scrapy.cli.reports import minute
    from zedbot_scrapy.store.history import Kind

    told = _stock if change.kind is Kind.STOCK else _price
    before = told(change.old) if change.old else ""
    after = told(change.new) if change.new else ""
    if change.percent:
        after += f" ({change.percent:+.1f}%)"
    name = f"{change.name} ({change.variant_name})" if change.variant_name else change.name
    return (minute(change.at), change.kind, name, before, after, change.url)


def _stock(offer: "Offer") -> str:
    count = "" if offer.stock is None else f"({offer.stock})"
    return f"{offer.availability or ''} {count}".strip()


def _price(offer: "Offer") -> str:
    return "" if offer.price is None else f"{offer.price:f} {offer.currency or ''}".strip()
