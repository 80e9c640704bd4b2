"""A table, whatever file it came from."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError

HeaderScore = Callable[[Sequence[str]], int]
"""How well a line's cells would do as the header, such as the number of known headings. 0 is not at all."""

_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d\d")
# What people type, and our own export writes, to keep a spreadsheet from reading a cell as a number or a formula.
_GUARDED = re.compile(r"""="(.*)"|'([\d=+@-].*)""", re.DOTALL)
# The apostrophe of `'90s jacket` belongs to the text.
_SHORT_YEAR = re.compile(r"'\d\d(?:s\b|\s+[^\W\d])")


class NoHeaderError(ZedBotError):
    """No line would do as the header. The caller knows which columns it needs, and should say so."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name}: no header row in the first {limits.HEADER_LINES} lines.")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    """Where the row begins, as an editor or a spreadsheet counts."""
    cells: Sequence[str]
    """Trimmed, and one for each column of the header."""
    numbers: frozenset[int] = frozenset()
    """The columns that a workbook holds as numbers. Their decimal mark is a point."""
    links: Mapping[int, str] = field(default_factory=dict)
    """The targets of a workbook's hyperlinks, by column."""
    is_cut: bool = False
    """The file ends within this row, before its last column."""


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    """The file, and the worksheet where there are several."""
    header: Row
    body: Iterable[Row]
    separator: str | None = None
    other_worksheets: tuple[str, ...] = ()
    """Worksheets that have a header too, and are not read."""

    def where(self, row: Row) -> str:
        return f"{self.name}, line {row.line}"

    def rows(self, on_overflow: Callable[[Row], None] | None = None) -> Iterator[Row]:
        """Yield the rows below the header, once, less empty ones and repeats of the header.

        A row with more cells than columns has slipped, so it is an error, unless `on_overflow` takes it.
        """
        for count, row in enumerate(self.body):
            if count >= limits.DATA_FILE_ENTRIES:
                raise ZedBotError(f"{self.name}: more rows than the limit of {limits.DATA_FILE_ENTRIES:,}. Split it.")
            if len(row.cells) == len(self.header.cells):
                if any(row.cells) and not self._repeats_header(row):
                    yield row
            elif on_overflow:
                on_overflow(row)
            else:
                way_out = f"Put a value that holds {self.separator!r} in quotes."
                raise ZedBotError(f"{self.where(row)}: more cells than columns. {way_out}")

    def _repeats_header(self, row: Row) -> bool:
        pairs = zip(row.cells, self.header.cells, strict=True)
        return not row.links and all(cell.lower() == heading.lower() for cell, heading in pairs)


def heading_key(heading: str) -> str:
    """Return a heading without its case, accents, spaces and punctuation: `Art.-Nr.` is `artnr`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading.casefold())))


def is_rounded(cell: str) -> bool:
    """Whether a spreadsheet has shortened a long number, as in 4.00638E+12."""
    return _SCIENTIFIC.fullmatch(cell) is not None


def as_typed(cell: str) -> str:
    cell = cell.strip()
    if not cell.startswith(("'", "=")) or _SHORT_YEAR.match(cell):
        return cell
    guarded = _GUARDED.fullmatch(cell)
    if guarded is None:
        return cell
    return guarded[1] or guarded[2] or ""
