from typing import Annotated

import typer

from zedbot_scrapy.cli.filters import Brands, Categories, HasMap, InStock, MaxStock, MinStock, Tags, catalogue_filter
from zedbot_scrapy.cli.tables import AnyFile, NewFile
from zedbot_scrapy.errors import ZedBotError, suggestion

_HISTORY = "history"
_VIEWS = "index, trend, promotions, breaches, room, sole-stock, missing or history. Default: all but history."


def command(
    view: Annotated[str | None, typer.Argument(help=_VIEWS)] = None,
    output: NewFile = None,
    overwrite: AnyFile = None,
    shop: Annotated[str | None, typer.Option(help="Only this competitor.")] = None,
    brand: Brands = None,
    category: Categories = None,
    tag: Tags = None,
    in_stock: InStock = None,
    min_stock: MinStock = None,
    max_stock: MaxStock = None,
    has_map: HasMap = None,
    since: Annotated[str | None, typer.Option(help="Where the history begins, as in 2026-03-01.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most rows of a table in the terminal.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print every row as JSON Lines.")] = False,
) -> None:
    """Show the market: price indexes, promotions, breaches of your lowest advertised prices, and what you lack."""
    from zedbot_scrapy.cli.market import print_views, show_views
    from zedbot_scrapy.cli.tables import is_workbook, table_file, write_tables
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.cli.workspace import open_workspace
    from zedbot_scrapy.monitor.reports.spreadsheet import Table
    from zedbot_scrapy.monitor.reports.wording import limits_words
    from zedbot_scrapy.operations.market import MarketReport, Sheet
    from zedbot_scrapy.operations.shops import find_shop
    from zedbot_scrapy.operations.times import moment_of
    from zedbot_scrapy.values.market_topics import FindingFilter

    names = [*map(str, Sheet), _HISTORY]
    view = view and view.strip().lower()
    if view is not None and view not in names:
        raise ZedBotError(f"There is no view {view!r}. {suggestion(view, names)}")
    if since is not None and view != _HISTORY:
        raise ZedBotError("--since is for `zedbot market history`.")
    path = table_file(output, overwrite)
    if path and view is None and not is_workbook(path):
        raise ZedBotError("A CSV file holds one view. Name it, as in `zedbot market breaches`, or write an .xlsx file.")
    start = None if since is None else moment_of(since)
    only = catalogue_filter(brand, category, tag, in_stock, min_stock, max_stock, has_map)
    sheets = [sheet for sheet in Sheet if view in (None, sheet)]

    with open_workspace() as workspace:
        workspace.require_database()
        shop_id = None if shop is None else find_shop(workspace, shop).id
        report = MarketReport(workspace, FindingFilter(only, shop_id=shop_id))

        def tables() -> dict[str, Table]:
            """A table's rows can be read only once."""
            if view == _HISTORY:
                return {_HISTORY: report.history(start)}
            return {sheet.value: report.table(sheet) for sheet in sheets}

        if path:
            write_tables([*tables().values(), report.notes(sheets)], path)
            say(f"Wrote {path}.", stderr=as_json)
        if as_json:
            print_views(tables())
        elif not path:
            show_views(tables().values(), limit)
        if report.limits():
            say(limits_words(report.limits()), stderr=as_json)
        for remark in report.remarks(sheets):
            say(remark, stderr=as_json)
