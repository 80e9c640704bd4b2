"""Read XLSX workbooks, a row at a time."""

import posixpath
import re
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, time
from itertools import islice
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from lxml import etree
from openpyxl import load_workbook
from openpyxl.packaging.relationship import get_dependents
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.sources.sheets.rows import HeaderScore, NoHeaderError, Row, Sheet, as_typed

# openpyxl has no error of its own for a damaged file. Both XML parsers' errors are SyntaxErrors.
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError, TypeError)
_LINK_FORMULA = re.compile(r'\s*HYPERLINK\(\s*"([^"]+)"\s*[,)]', re.IGNORECASE)
_ROW = f"{{{SHEET_MAIN_NS}}}row"
_FORMULA = f"{{{SHEET_MAIN_NS}}}f"
_HYPERLINK = f"{{{SHEET_MAIN_NS}}}hyperlink"
# XML cannot hold control characters, so a workbook writes a carriage return as _x000D_.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][\dA-Fa-f])_")
# A sheet of notes may well have a line that reads like one or two headings.
_CONVINCING_SCORE = 3

_Links = Mapping[int, Mapping[int, str]]
"""Targets, by line and column."""


@dataclass(frozen=True, slots=True)
class _Table:
    """A worksheet that has a header."""

    worksheet: Any
    header: Row
    score: int


@contextmanager
def open_workbook(
    stream: IO[bytes], name: str, header_score: HeaderScore, title: str | None, links: bool
) -> Iterator[Sheet]:
    """Open the worksheet that is named, or else the first visible table. A formula gives its last saved result."""
    with _reading(name):
        archive = ZipFile(stream)
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            limit = f"{limits.WORKBOOK_BYTES // 2**20} MiB"
            raise ZedBotError(f"{name}: the workbook unpacks to more than the limit of {limit}. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which are not read.
            workbook = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with archive, closing(workbook):
        worksheets = _chosen(workbook.worksheets, title, name)
        tables = list(filter(None, (_table(sheet, name, header_score) for sheet in worksheets)))
        if not tables:
            raise NoHeaderError(name)
        table = max(tables, key=lambda each: min(each.score, _CONVINCING_SCORE))
        worksheet = table.worksheet
        header = table.header
        with _reading(name):
            targets = _links(archive, worksheet._worksheet_path) if links else {}
        yield Sheet(
            f"{name}, sheet {worksheet.title!r}" if len(workbook.worksheets) > 1 else name,
            replace(header, links=targets.get(header.line, {})),
            islice(_rows(worksheet, name, len(header.cells), targets), header.line, None),
            other_worksheets=tuple(other.worksheet.title for other in tables if other is not table),
        )


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise ZedBotError(f"{name}: this is no XLSX workbook, or it is damaged. Save it as XLSX or CSV.") from None


def _chosen(worksheets: Sequence[Any], title: str | None, name: str) -> list[Any]:
    if title is None:
        return [sheet for sheet in worksheets if sheet.sheet_state == "visible"]
    named = [sheet for sheet in worksheets if sheet.title.casefold() == title.casefold()]
    if not named:
        others = suggestion(title, (sheet.title for sheet in worksheets))
        raise ZedBotError(f"{name}: no sheet is named {title!r}. {others}")
    return named


def _table(worksheet: Any, name: str, header_score: HeaderScore) -> _Table | None:
    worksheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
    head = islice(_rows(worksheet, name, None, {}), limits.HEADER_LINES)
    best = max(head, key=lambda row: header_score(row.cells), default=None)
    score = header_score(best.cells) if best else 0
    return _Table(worksheet, best, score) if best and score else None


def _rows(worksheet: Any, name: str, width: int | None, links: _Links) -> Iterator[Row]:
    with _reading(name):
        for line, cells in enumerate(worksheet.iter_rows(max_col=width), 1):
            numbers = frozenset(column for column, cell in enumerate(cells) if type(cell.value) in (int, float))
            yield Row(line, [_text(cell) for cell in cells], numbers, links.get(line, {}))


def _text(cell: Any) -> str:
    value = cell.value
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            # A spreadsheet keeps 15 digits. A longer number is rounded, and its exponent shows that.
            digits = f"{value:.15G}"
            has_leading_zeros = digits.isdigit() and not cell.number_format.strip("0")
            return digits.zfill(len(cell.number_format)) if has_leading_zeros else digits
        case datetime():
            return value.date().isoformat() if value.time() == time() else value.isoformat()
    text = _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), str(value))
    return as_typed(text.replace("\r\n", "\n").replace("\r", "\n"))


def _links(archive: ZipFile, path: str) -> _Links:
    """openpyxl reads hyperlinks only with the whole workbook in memory."""
    relations = posixpath.join(posixpath.dirname(path), "_rels", posixpath.basename(path) + ".rels")
    targets = {}
    if relations in archive.namelist():
        targets = {relation.Id: relation.Target for relation in get_dependents(archive, relations)}
    links: dict[int, dict[int, str]] = defaultdict(dict)
    with archive.open(path) as xml:
        for _, element in etree.iterparse(xml, tag=(_ROW, _FORMULA, _HYPERLINK), resolve_entities=False):
            place, target = _link_in(element, targets)
            if place and target:
                line, column = coordinate_to_tuple(place.partition(":")[0])
                links[line][column - 1] = target
            element.clear()
    return links


def _link_in(element: Any, targets: Mapping[str, str]) -> tuple[str | None, str | None]:
    """Return the cell and the target of a hyperlink, or of a formula that makes one."""
    if element.tag == _HYPERLINK:
        return element.get("ref"), targets.get(element.get(f"{{{REL_NS}}}id"))
    formula = _LINK_FORMULA.match(element.text or "") if element.tag == _FORMULA else None
    if formula is None:
        return None, None
    return element.getparent().get("r"), formula[1]
