"""Tables as an XLSX workbook that can be used as it is, and in which a shop's text stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import IO, Any, Literal, NamedTuple

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.rows import storable

MONEY, PERCENT, TIME = "#,##0.00", '+0.0"%";-0.0"%";0.0"%"', "yyyy-mm-dd hh:mm"
Tone = Literal["bad", "good", "faint"]

_TONES: dict[Tone | None, dict[str, object]] = {
    None: {},
    "bad": {"bg_color": "#FDE5E7", "font_color": "#9C1F2B"},
    "good": {"bg_color": "#DFF5E9", "font_color": "#0F7547"},
    "faint": {"font_color": "#808080", "italic": True},
}
_HEADER = {"bold": True, "bg_color": "#171927", "font_color": "#FFFFFF", "text_wrap": True, "valign": "top"}
# Excel's own limits on a sheet.
_MOST_ROWS, _MOST_LINKS = 1_048_575, 65_530
LINKABLE = re.compile(r"https?://[!-~]{1,2000}")


class Column(NamedTuple):
    """A column of a table. Programs know it by its key, and people by its heading."""

    key: str
    heading: str
    width: int = 13
    style: str = "General"
    choices: Sequence[str] = ()


class Cell(NamedTuple):
    value: object
    url: str | None = None
    tone: Tone | None = None


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[object]]
    """Of texts, numbers, times, None, and `Cell`s of those."""
    frozen_columns: int = 0

    @property
    def keys(self) -> list[str]:
        return [column.key for column in self.columns]

    def records(self) -> Iterator[dict[str, Any]]:
        keys = self.keys
        for row in self.rows:
            yield {key: cell.value if isinstance(cell, Cell) else cell for key, cell in zip(keys, row, strict=True)}


def write_workbook(tables: Iterable[Table], stream: IO[bytes]) -> list[int]:
    """Returns each table's number of rows."""
    import xlsxwriter

    with xlsxwriter.Workbook(stream, {"constant_memory": True}) as workbook:
        return [_SheetWriter(workbook, table).write() for table in tables]


class _SheetWriter:
    def __init__(self, workbook: Any, table: Table) -> None:
        self._workbook, self._table, self._sheet = workbook, table, workbook.add_worksheet(table.title)
        self._format, self._links = cache(self._new_format), 0

    def write(self) -> int:
        sheet, columns, header = self._sheet, self._table.columns, self._workbook.add_format(_HEADER)
        sheet.set_row(0, 32)
        for place, column in enumerate(columns):
            sheet.set_column(place, place, column.width)
            sheet.write_string(0, place, _inert(column.heading), header)
            if column.choices:
                sheet.data_validation(1, place, _MOST_ROWS, place, {"validate": "list", "source": [*column.choices]})
        line = 0
        for line, row in enumerate(self._table.rows, 1):
            if line > _MOST_ROWS:
                raise ZedBotError(f"A worksheet holds at most {_MOST_ROWS:,} rows. Write a CSV, or choose fewer shops.")
            for place, cell in enumerate(row):
                if cell is not None:
                    self._write(line, place, *(cell if isinstance(cell, Cell) else (cell, None, None)))
        sheet.freeze_panes(1, self._table.frozen_columns)
        sheet.autofilter(0, 0, line, len(columns) - 1)
        return line

    def _write(self, line: int, place: int, value: object, url: str | None, tone: Tone | None) -> None:
        if value is None:
            return
        is_link = bool(url and self._links < _MOST_LINKS and LINKABLE.fullmatch(url))
        style = self._format(self._table.columns[place].style, tone, is_link)
        if is_link:  # The value then takes the place of the link's text.
            self._sheet.write_url(line, place, url, style)
            self._links += 1
        if isinstance(value, Decimal | int | float):
            self._sheet.write_number(line, place, float(value), style)
        elif isinstance(value, datetime):
            self._sheet.write_datetime(line, place, value, style)
        else:
            self._sheet.write_string(line, place, _inert(str(value)), style)

    def _new_format(self, style: str, tone: Tone | None, is_link: bool) -> Any:
        link = {"underline": 1, "font_color": "#4F46E5"} if is_link else {}
        return self._workbook.add_format({"num_format": style} | link | _TONES[tone])


def _inert(text: str) -> str:
    """XlsxWriter takes a text between <r> and </r> for markup."""
    return storable(text) + " " * text.endswith("</r>")
