"""A user's list of product pages: text, CSV or XLSX, with the addresses in any column."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from zedbot_scrapy import vocabulary
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.sheets import NoHeaderError, Row, heading_key, open_sheet
from zedbot_scrapy.urls.kinds import is_picture
from zedbot_scrapy.urls.resolving import absolute_url

_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_SEPARATED = re.compile(r"""[\s;|"]|,https?:|,$""", re.IGNORECASE)
_WITHOUT_SCHEME = re.compile(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?/\S*", re.IGNORECASE)


def read_watch_list(source: str) -> list[str]:
    """`source` is a file's name, or the addresses themselves with white space between them."""
    if _ADDRESS.match(source):
        urls = [_address(text, "The watch list") for text in source.split()]
    else:
        urls = list(_addresses_in(Path(source)))
    pages = [url for url in dict.fromkeys(urls) if not is_picture(url)]
    if not pages:
        raise ZedBotError(f"{source}: there is no address in it that begins with https://.")
    return pages


def _addresses_in(path: Path) -> Iterator[str]:
    try:
        with open_sheet(path, _as_first_line, links=True) as sheet:
            # A list need not be a table, so its first line and its wider rows count too.
            wider: list[Row] = []
            for row in chain([sheet.header], sheet.rows(wider.append), wider):
                yield from _addresses_of(row, sheet.where(row))
    except NoHeaderError:
        raise ZedBotError(f'{path}: there is no column "URL", and no address that begins with https://.') from None


def _addresses_of(row: Row, where: str) -> Iterator[str]:
    for column, cell in enumerate(row.cells):
        text = row.links.get(column, cell)
        if _ADDRESS.match(text) or _WITHOUT_SCHEME.fullmatch(text):
            yield _address(text, where)


def _as_first_line(cells: Sequence[str]) -> int:
    """A list needs no header. One that has it shows its separator better than a line with an address does."""
    if any(_ADDRESS.match(cell) and not _SEPARATED.search(cell) for cell in cells):
        return 1
    if any(_ADDRESS.search(cell) for cell in cells):
        return 0
    headings = {heading_key(word) for word in vocabulary.words("column url")}
    is_header = any(heading_key(cell) in headings for cell in cells)
    return 1 + len(cells) if is_header else 0


def _address(text: str, where: str) -> str:
    url = absolute_url("", text) if _ADDRESS.match(text) else None
    if url is None:
        raise ZedBotError(f"{where}: {text[:100]!r} is not a web address. Begin each with https://.")
    return url
