from typing import TYPE_CHECKING, Annotated, Any

import typer

from zedbot_scrapy.cli.tables import AnyFile, NewFile

if TYPE_CHECKING:
    from zedbot_scrapy.store.history import Change


def command(
    names: Annotated[list[str] | None, typer.Argument(help="Shops, by wrapper or host. Default: all.")] = None,
    since: Annotated[str | None, typer.Option(help="A date, or a span such as 7d. Default: the last run.")] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Only new, gone, price or stock. May be repeated.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most rows in each shop's table.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help="Print every change as JSON Lines.")] = False,
    min_percent: Annotated[str | None, typer.Option(help="Only changes of price that are at least so large.")] = None,
    output: NewFile = None,
    overwrite: AnyFile = None,
) -> None:
    """List the products that are new or gone, and changes of price and stock."""
    from itertools import islice

    from zedbot_scrapy.cli.reports import change_row, minute, moment_of
    from zedbot_scrapy.cli.tables import table_file, write_tables
    from zedbot_scrapy.cli.terminal import console, print_json_line, say, table
    from zedbot_scrapy.errors import ZedBotError, suggestion
    from zedbot_scrapy.monitor.numbers import typed_number
    from zedbot_scrapy.monitor.reports.changes import changes_table
    from zedbot_scrapy.store.database import Database
    from zedbot_scrapy.store.history import Kind, changes_of, count_changes, moved_by, published_runs
    from zedbot_scrapy.store.overview import find_shops

    asked = [word.strip().lower() for words in kind or () for word in words.split(",")]
    for word in set(asked).difference(Kind):
        raise ZedBotError(f"There is no kind of change {word!r}. {suggestion(word, map(str, Kind))}")
    kinds = [each for each in (Kind.PRICE, Kind.GONE, Kind.NEW, Kind.STOCK) if each in asked or not asked]
    start = None if since is None else moment_of(since)
    path = table_file(output, overwrite)
    with Database() as database:
        wanted = [moved_by(float(typed_number(min_percent, "--min-percent")))] if min_percent else []
        shops = find_shops(database, names or ())
        runs_of = {shop.id: published_runs(database, shop.id, start)[None if start else -1 :] for shop in shops}
        if path:
            found = (change for runs in runs_of.values() for change in changes_of(database, runs, kinds, *wanted))
            say(f"Wrote {write_tables([changes_table(found)], path):,} changes to {path}.")
            return
        for shop in shops:
            runs = runs_of[shop.id]
            if as_json:
                for change in changes_of(database, runs, kinds, *wanted):
                    print_json_line(change_row(change))
                continue
            counted = count_changes(database, runs, *wanted)
            counts = {each: count for each, count in counted.items() if count and each in kinds}
            told = ", ".join(f"{count} {each}" for each, count in counts.items()) or "no changes"
            is_flagged = shop.health is not None and not shop.health.is_sound
            say(f"{shop.label}: {told}." + (f" Its last run is {shop.health}, and is left out." if is_flagged else ""))
            shown = islice(changes_of(database, runs[::-1], kinds, *wanted), limit)
            rows = [(minute(change.at), change.kind, _name(change), *_sides(change), change.url) for change in shown]
            if rows:
                console().print(table(["seen (UTC)", "change", "product", "before", "after", "url"], rows))
            if (more := sum(counts.values()) - len(rows)) > 0:
                say(f"... and {more} more. Raise --limit, or use --json.")


def _sides(change: "Change") -> list[str]:
    def told(offer: dict[str, Any]) -> str:
        if change.kind == "stock":
            return f"{offer.get('availability', '')} ({offer.get('stock', '')})".removesuffix("()").strip()
        return f"{offer['price']} {offer.get('currency', '')}".strip() if "price" in offer else ""

    before, after = map(told, change.sides)
    return [before, after + (f" ({change.percent:+.1f}%)" if change.percent else "")]


def _name(change: "Change") -> str:
    return f"{change.name} ({change.variant['name'] or change.variant['sku']})" if change.variant else change.name
