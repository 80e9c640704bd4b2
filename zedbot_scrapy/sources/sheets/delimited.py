"""Read CSV and TSV, whatever their separator."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.sheets.rows import HeaderScore, NoHeaderError, Row, Sheet, as_typed

# The first wins a tie, so that a single column keeps its commas.
_SEPARATORS = "\t;,|"
_SPACE_AFTER_QUOTE = re.compile(r'" +(?=[\t;,|]|$)')


@dataclass(frozen=True, slots=True)
class _Header:
    """A line that may be the header, as one separator splits it."""

    row: Row
    separator: str
    last_line: int
    """A heading may hold a line break."""


def read_delimited(content: io.BufferedReader, name: str, header_score: HeaderScore, encoding: str) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.DATA_ENTRY_BYTES))
    lines = _lines(content, name, encoding)
    head = list(islice(lines, limits.HEADER_LINES))
    header = max(_headers(head), key=lambda each: header_score(each.row.cells), default=None)
    if header is None or not header_score(header.row.cells):
        raise NoHeaderError(name)
    below = chain(head[header.last_line :], lines)
    rows = _rows(below, header.last_line + 1, header.separator, len(header.row.cells), name)
    return Sheet(name, header.row, rows, header.separator)


def _lines(content: io.BufferedReader, name: str, encoding: str) -> Iterator[str]:
    if content.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    try:
        text = io.TextIOWrapper(content, encoding)
        while line := text.readline(limits.DATA_ENTRY_BYTES):
            if len(line) == limits.DATA_ENTRY_BYTES:
                raise ZedBotError(f"{name}: a line is longer than the limit of {len(line) // 2**20} MiB.")
            yield line.removeprefix("\ufeff")
    except LookupError:
        raise ZedBotError(
            f"The encoding {encoding!r} is unknown.",
            parameter="encoding",
            advice="Name one such as utf-8 or utf-16",
            example="windows-1252",
        ) from None
    except UnicodeError:
        raise ZedBotError(
            f"{name}: the file is not {encoding.upper()}.",
            parameter="encoding",
            advice="Save it as CSV UTF-8, or name its encoding",
            example="windows-1252",
        ) from None


def _headers(head: Sequence[str]) -> Iterator[_Header]:
    """Yield each line under each separator."""
    for start in range(len(head)):
        for separator in _SEPARATORS:
            reader = csv.reader(head[start:], delimiter=separator, skipinitialspace=True)
            try:
                cells = [as_typed(cell) for cell in next(reader)]
            except csv.Error:
                continue
            last_line = start + reader.line_num
            if reader.line_num == 1 or _is_well_quoted(head[start:last_line], separator):
                yield _Header(Row(start + 1, cells), separator, last_line)


def _rows(lines: Iterable[str], line: int, separator: str, width: int, name: str) -> Iterator[Row]:
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for text in lines:
            taken.append(text)
            yield text

    try:
        for raw in csv.reader(taking(), delimiter=separator, skipinitialspace=True):
            # A stray quote would swallow the rows below it without a word.
            if _may_be_open(taken, raw) and not _is_well_quoted(taken, separator):
                raise csv.Error("a cell runs past the end of its line")
            is_cut = len(raw) < width and not taken[-1].endswith("\n")
            yield Row(line, _fitted([as_typed(cell) for cell in raw], width, separator), is_cut=is_cut)
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise ZedBotError(f"{name}, line {line}: {error}. Look for an open quote, or a file cut short.") from None


def _may_be_open(lines: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether a row spans lines, or may have ended only because the file did."""
    if len(lines) > 1 or not lines[0].endswith("\n"):
        return True
    return bool(cells) and cells[-1].endswith("\n")


def _is_well_quoted(lines: Sequence[str], separator: str) -> bool:
    closed_up = (_SPACE_AFTER_QUOTE.sub('"', line) for line in lines)
    try:
        list(csv.reader(closed_up, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _fitted(cells: list[str], width: int, separator: str) -> list[str]:
    """Return as many cells as there are columns, unless the row has slipped."""
    if len(cells) <= width:
        return cells + [""] * (width - len(cells))
    has_slipped = any(cells[width:]) or (separator == "," and _has_split_amount(cells))
    return cells if has_slipped else cells[:width]


def _has_split_amount(cells: Sequence[str]) -> bool:
    """Whether two cells look like `9,50` or `1,299.00` without its quotes."""
    return any(
        re.fullmatch(r"\D{0,3}\d+", whole) and re.fullmatch(r"\d\d|\d{3}\.\d\d", rest)
        for whole, rest in pairwise(cells)
    )
