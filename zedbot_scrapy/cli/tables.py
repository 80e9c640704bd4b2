"""The options that name a file for a table, and writing one there."""

import os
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


def chosen_output(new: Path | None, overwrite: Path | None) -> Path | None:
    """Return the file of -o or of -O."""
    if new and overwrite:
        raise ZedBotError("Give -o or -O, not both.")
    if new and os.path.isfile(new) and new.stat().st_size:  # noqa: PTH113 - is_file raises on a long name
        raise ZedBotError(f"{new} exists already. Replace it with -O, or choose another name.")
    return new or overwrite


def table_file(new: Path | None, overwrite: Path | None) -> Path | None:
    path = chosen_output(new, overwrite)
    if path and path.suffix.lower() not in (".xlsx", ".csv"):
        raise ZedBotError(f"{path}: end the name in .xlsx or .csv.")
    return path


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def write_tables(tables: Sequence["Table"], path: Path) -> int:
    from zedbot_scrapy.operations import exporting

    return exporting.write_tables(tables, path)


def print_records(table: "Table") -> None:
    """Amounts are texts and times have their zone, as in every record."""
    from zedbot_scrapy.cli.terminal import print_json_line
    from zedbot_scrapy.operations.times import stamp

    def plain(value: object) -> object:
        if isinstance(value, datetime):
            return stamp(value)
        return value if value is None or isinstance(value, int | float) else str(value)

    for record in table.records():
        print_json_line({key: plain(value) for key, value in record.items()})
