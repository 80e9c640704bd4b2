"""Stream the entries of a feed that is a table, and notice when it was cut short."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from typing import IO

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.feeds.entries import Entry
from zedbot_scrapy.sources.feeds.formats import columns
from zedbot_scrapy.sources.sheets import NoHeaderError, Row, Sheet, open_sheet
from zedbot_scrapy.sources.unpacking import GZIP_MAGIC

_AMOUNT = re.compile(r"\D*?([\d.,' ]*?\d)(?:[.,](\d{0,2}))?(?![\d.,])(.*)", re.DOTALL)
_ENOUGH_ROWS = 5
"""So many amounts show how long the shortest is."""


def has_header(head: bytes) -> bool:
    """Whether a body's first bytes have the headings of a table of offers."""
    whole_characters = head[: len(head) // 2 * 2]  # As UTF-16 needs.
    text = whole_characters.removeprefix(codecs.BOM_UTF8)
    if not text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"PK")):
        text = text.decode(errors="ignore").encode()
    try:
        with open_sheet(io.BytesIO(text), columns.header_score):
            return True
    except ZedBotError:
        return False


def entries(stream: IO[bytes], name: str, encoding: str, on_overflow: Callable[[Row], None]) -> Iterator[Entry]:
    ends_in_mid_line = _ends_in_mid_line(stream)
    try:
        with open_sheet(stream, columns.header_score, name=name, encoding=encoding, links=True) as sheet:
            yield from _entries(sheet, on_overflow, ends_in_mid_line=ends_in_mid_line)
    except NoHeaderError:
        raise ZedBotError(
            f"{name}: this is no feed of a known format, and its first {limits.HEADER_LINES} lines have no header "
            "with a name, a price, and a link or a shop."
        ) from None
    except ZedBotError as error:
        if error.parameter != "encoding":
            raise
        raise ZedBotError(f"{name}: the table is not {encoding.upper()}. Save it as CSV UTF-8.") from None


def _ends_in_mid_line(stream: IO[bytes]) -> bool:
    """An archive or a workbook shows by itself whether it is whole."""
    is_packed = stream.read(2) in (GZIP_MAGIC, b"PK")
    size = stream.seek(0, io.SEEK_END)
    stream.seek(max(size - 2, 0))
    last_character = stream.read().rstrip(b"\0")  # UTF-16 has a zero in each line break.
    stream.seek(0)
    return not is_packed and not last_character.endswith((b"\n", b"\r", b'"'))


def _entries(sheet: Sheet, on_overflow: Callable[[Row], None], *, ends_in_mid_line: bool) -> Iterator[Entry]:
    table = columns.columns_of(sheet.header.cells)
    may_be_cut = ends_in_mid_line and table.ends_in_amount
    amounts = _AmountShapes()
    last: Row | None = None
    for row in sheet.rows(on_overflow):
        if row.is_cut:
            raise ZedBotError(f"{sheet.where(row)}: the feed is cut short. Get it again.")
        if may_be_cut and last is not None:
            amounts.add(last.cells[-1])
        last = row
        yield table.read_row(row)
    if last is not None and amounts.looks_cut(last.cells[-1]):
        raise ZedBotError(
            f"{sheet.where(last)}: the feed seems cut short, within the amount {last.cells[-1]!r}. "
            "Get it again, or end it with a line break if it is whole."
        )


class _AmountShapes:
    """The least that each amount of a column has had: of digits, of decimals, and of text after it."""

    def __init__(self) -> None:
        self._rows = 0
        self._blanks = 0
        self._digits = limits.ID_LENGTH
        self._decimals = limits.ID_LENGTH
        self._ending = limits.ID_LENGTH

    def add(self, cell: str) -> None:
        amount = _AMOUNT.fullmatch(cell[: limits.ID_LENGTH])
        if amount is None:
            self._blanks += 1
            return
        self._rows += 1
        self._digits = min(self._digits, len(amount[1]))
        self._decimals = min(self._decimals, len(amount[2] or ""))
        self._ending = min(self._ending, len(amount[3]))

    def looks_cut(self, cell: str) -> bool:
        if not self._rows:
            return False
        amount = _AMOUNT.fullmatch(cell[: limits.ID_LENGTH])
        if amount is None:
            return not self._blanks
        if len(amount[3]) < self._ending:
            return True
        if amount[3]:  # What follows the amount shows that it is whole.
            return False
        if len(amount[2] or "") < self._decimals:
            return True
        return not amount[2] and self._rows >= _ENOUGH_ROWS and len(amount[1]) < self._digits
