"""Show the market's tables in a terminal."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import islice

from zedbot_scrapy.cli.tables import print_records
from zedbot_scrapy.cli.terminal import console, say, table
from zedbot_scrapy.monitor.reports.spreadsheet import Column, Table

_LEFT_OUT = {"url", "offer", "may_be_older", "last_seen_utc", "advertised", "my_currency", "gtin"}
"""A terminal has no room for these columns."""


def show_views(views: Iterable[Table], limit: int) -> None:
    for view in views:
        columns = [column for column in view.columns if column.key not in _LEFT_OUT]
        records = list(view.records())[-limit:] if view.title == "Trend" else list(islice(view.records(), limit + 1))
        if not records:
            say(f"{view.title}: none.")
            continue
        rows = [[_shown(record[column.key]) for column in columns] for record in records[:limit]]
        console().print(table([column.heading for column in columns], rows, view.title))
        if len(records) > limit:
            say(f"The first {limit} are shown. --limit shows more, and -O FILE writes all.")


def print_views(views: Mapping[str, Table]) -> None:
    """Each line names its view."""
    for name, view in views.items():
        rows = ([name, *row] for row in view.rows)
        print_records(replace(view, columns=[Column("view", "View"), *view.columns], rows=rows))


def _shown(value: object) -> object:
    return value.date() if isinstance(value, datetime) else value
