"""The options that name a file for a table, and writing one there."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.errors import ZedBotError

if TYPE_CHECKING:
    from zedbot_scrapy.monitor.reports.spreadsheet import Table

NewFile = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a new .xlsx or .csv file.")]
AnyFile = Annotated[
    Path | None, typer.Option("--overwrite-output", "-O", metavar="FILE", help="Write such a file, or replace it.")
]
Encoding = Annotated[str, typer.Option(help="A CSV file's encoding, such as windows-1252.")]


def table_file(new: Path | None, overwrite: Path | None) -> Path | None:
    if not new and not overwrite:
        return None
    from zedbot_scrapy.cli.feeds import chosen_output

    path = chosen_output(new, overwrite)
    if path and path.suffix.lower() not in (".xlsx", ".csv"):
        raise ZedBotError(f"{path}: end the name in .xlsx or .csv.")
    return path


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def write_tables(tables: Sequence["Table"], path: Path) -> int:
    """A CSV takes only the first, and begins with the mark by which Excel knows UTF-8. Returns its number of rows."""
    from zedbot_scrapy.cli.feeds import replacing, write_feed
    from zedbot_scrapy.exporters import CsvExporter
    from zedbot_scrapy.monitor.reports.spreadsheet import write_workbook

    if not is_workbook(path):
        return write_feed(tables[0].records(), tables[0].keys, CsvExporter, path, "utf-8-sig")
    with replacing(path) as stream:
        return write_workbook(tables, stream)[0]


def print_records(table: "Table") -> None:
    """Amounts are texts and times have their zone, as in every record."""
    from zedbot_scrapy.cli.reports import stamp
    from zedbot_scrapy.cli.terminal import print_json_line

    def plain(value: object) -> object:
        if isinstance(value, datetime):
            return stamp(value)
        return value if value is None or isinstance(value, int | float) else str(value)

    for record in table.records():
        print_json_line({key: plain(value) for key, value in record.items()})
