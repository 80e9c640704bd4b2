"""Tables, and their writing as an XLSX workbook that can be used as it is. A text is always written as a text."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import IO, Any, Literal, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.reports import xlsx

MONEY = "#,##0.00"
PERCENT = '+0.0"%";-0.0"%";0.0"%"'
TIME = "yyyy-mm-dd hh:mm"
LINKABLE = re.compile(r"https?://[!-~]{1,2000}")
Tone = Literal["bad", "good", "faint"]

_PLAIN = xlsx.Style()
_HEADER = xlsx.Style(colour="FFFFFF", background="171927", is_bold=True, is_wrapped=True)
_TONES: dict[Tone | None, xlsx.Style] = {
    None: _PLAIN,
    "bad": xlsx.Style(colour="9C1F2B", background="FDE5E7"),
    "good": xlsx.Style(colour="0F7547", background="DFF5E9"),
    "faint": xlsx.Style(colour="808080", is_italic=True),
}
_LINK_COLOUR = "4F46E5"
_HEADER_HEIGHT = 32
# These are Excel's own limits on a sheet.
_MOST_ROWS = 1_048_575
_MOST_LINKS = 65_530
_QUICK_COMPRESSION = 2
_NUMBERS = (Decimal, int, float)


class Column(NamedTuple):
    """A column of a table. Programs know it by its key, and people by its heading."""

    key: str
    heading: str
    width: int = 13
    style: str = "General"
    choices: Sequence[str] = ()


class Cell(NamedTuple):
    """A value with a link or a colour."""

    value: object
    url: str | None = None
    tone: Tone | None = None


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[object]]
    """Each holds texts, numbers, times, None, and `Cell`s of those."""
    frozen_columns: int = 0

    @property
    def keys(self) -> list[str]:
        return [column.key for column in self.columns]

    def records(self) -> Iterator[dict[str, Any]]:
        keys = self.keys
        for row in self.rows:
            yield {key: cell.value if isinstance(cell, Cell) else cell for key, cell in zip(keys, row, strict=True)}


def write_workbook(tables: Iterable[Table], stream: IO[bytes]) -> list[int]:
    """Write a sheet for each table, row by row, and return each one's number of rows."""
    styles = _Styles()
    sheets = []
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=_QUICK_COMPRESSION) as archive:
        for number, table in enumerate(tables, 1):
            writer = _SheetWriter(table, styles)
            with io.TextIOWrapper(archive.open(f"xl/worksheets/sheet{number}.xml", "w"), "utf-8", newline="") as part:
                part.writelines(writer.pieces())
            if writer.urls:
                archive.writestr(f"xl/worksheets/_rels/sheet{number}.xml.rels", xlsx.links_part(writer.urls))
            sheets.append(xlsx.Sheet(table.title, len(table.columns), writer.rows))
        for name, content in xlsx.workbook_parts(sheets, styles.used).items():
            archive.writestr(name, content)
    return [sheet.rows for sheet in sheets]


class _Styles:
    """The styles that a workbook uses. A cell names its own by its place among them."""

    def __init__(self) -> None:
        self.used = [_PLAIN, _HEADER]
        self._places: dict[tuple[str, Tone | None, bool], int] = {}

    def place_of(self, number_format: str, tone: Tone | None = None, is_link: bool = False) -> int:
        key = (number_format, tone, is_link)
        if key not in self._places:
            style = replace(_TONES[tone], number_format=number_format, is_underlined=is_link)
            if is_link and tone is None:
                style = replace(style, colour=_LINK_COLOUR)
            self._places[key] = len(self.used)
            self.used.append(style)
        return self._places[key]


class _SheetWriter:
    def __init__(self, table: Table, styles: _Styles) -> None:
        self._table = table
        self._styles = styles
        self._letters = [xlsx.column_letters(place) for place in range(len(table.columns))]
        self._plain_styles = [styles.place_of(column.style) for column in table.columns]
        self._linked_cells: list[str] = []
        self.urls: list[str] = []
        self.rows = 0

    def pieces(self) -> Iterator[str]:
        """Yield the sheet's XML. The format prescribes the order of its elements."""
        yield f"{xlsx.DECLARATION}<worksheet {xlsx.NAMESPACES}>{self._view()}{self._widths()}<sheetData>"
        yield self._header()
        for row in self._table.rows:
            self.rows += 1
            if self.rows > _MOST_ROWS:
                raise ZedBotError(f"A worksheet holds at most {_MOST_ROWS:,} rows. Write a CSV, or choose fewer shops.")
            yield self._row(str(self.rows + 1), row)
        yield f'</sheetData><autoFilter ref="A1:{self._letters[-1]}{self.rows + 1}"/>'
        yield f"{self._choices()}{self._links()}</worksheet>"

    def _view(self) -> str:
        frozen = self._table.frozen_columns
        split = f'xSplit="{frozen}" activePane="bottomRight"' if frozen else 'activePane="bottomLeft"'
        pane = f'<pane {split} ySplit="1" topLeftCell="{xlsx.column_letters(frozen)}2" state="frozen"/>'
        return f'<sheetViews><sheetView workbookViewId="0">{pane}</sheetView></sheetViews>'

    def _widths(self) -> str:
        widths = "".join(
            f'<col min="{number}" max="{number}" width="{column.width + 1}" customWidth="1"/>'
            for number, column in enumerate(self._table.columns, 1)
        )
        return f"<cols>{widths}</cols>"

    def _header(self) -> str:
        style = self._styles.used.index(_HEADER)
        cells = "".join(
            _cell(f"{letters}1", style, column.heading)
            for letters, column in zip(self._letters, self._table.columns, strict=True)
        )
        return f'<row r="1" ht="{_HEADER_HEIGHT}" customHeight="1">{cells}</row>'

    def _row(self, line: str, row: Sequence[object]) -> str:
        cells = []
        for place, cell in enumerate(row):
            if cell is None:
                continue
            address = self._letters[place] + line
            if not isinstance(cell, Cell):
                cells.append(_cell(address, self._plain_styles[place], cell))
            elif cell.value is not None:
                is_link = self._link(address, cell.url)
                style = self._styles.place_of(self._table.columns[place].style, cell.tone, is_link)
                cells.append(_cell(address, style, cell.value))
        return f'<row r="{line}">{"".join(cells)}</row>'

    def _link(self, address: str, url: str | None) -> bool:
        """Make a cell a link, if it can be one."""
        if url is None or len(self.urls) >= _MOST_LINKS or not LINKABLE.fullmatch(url):
            return False
        self._linked_cells.append(address)
        self.urls.append(url)
        return True

    def _choices(self) -> str:
        lists = []
        for letters, column in zip(self._letters, self._table.columns, strict=True):
            if column.choices:
                lists.append(
                    '<dataValidation type="list" allowBlank="1" showErrorMessage="1"'
                    f' sqref="{letters}2:{letters}{_MOST_ROWS + 1}">'
                    f'<formula1>"{xlsx.cell_text(",".join(column.choices))}"</formula1></dataValidation>'
                )
        return f'<dataValidations count="{len(lists)}">{"".join(lists)}</dataValidations>' if lists else ""

    def _links(self) -> str:
        links = "".join(
            f'<hyperlink ref="{address}" r:id="rId{number}"/>' for number, address in enumerate(self._linked_cells, 1)
        )
        return f"<hyperlinks>{links}</hyperlinks>" if links else ""


def _cell(address: str, style: int, value: object) -> str:
    if isinstance(value, datetime):
        value = xlsx.day_number(value)
    if isinstance(value, _NUMBERS) and not isinstance(value, bool):
        return f'<c r="{address}" s="{style}"><v>{value!s}</v></c>'
    text = xlsx.cell_text(str(value))
    return f'<c r="{address}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
