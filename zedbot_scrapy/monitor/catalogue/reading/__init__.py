"""Read the user's catalogue, or a file of offers: CSV, XLSX or a seller's feed."""

from io import BufferedReader
from pathlib import Path

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.reading.feed import read_feed
from zedbot_scrapy.monitor.catalogue.reading.file import CatalogueFile, FieldReading
from zedbot_scrapy.monitor.catalogue.reading.options import ReadingOptions
from zedbot_scrapy.monitor.catalogue.reading.sheet import ColumnSample, read_sheet, sample_sheet
from zedbot_scrapy.sources.feeds import is_xml_feed
from zedbot_scrapy.sources.unpacking import HEAD_BYTES, open_file, unpacked

__all__ = [
    "CatalogueFile",
    "ColumnSample",
    "FieldReading",
    "ReadingOptions",
    "read_catalogue",
    "read_catalogue_from",
    "sample_columns",
]


def read_catalogue(path: Path, options: ReadingOptions | None = None) -> CatalogueFile:
    """Read the whole file, or raise a ZedBotError that names the line and the way out."""
    with open_file(path) as stream:
        return read_catalogue_from(stream, str(path), options or ReadingOptions())


def read_catalogue_from(stream: BufferedReader, name: str, options: ReadingOptions) -> CatalogueFile:
    options = options.checked()
    _check_size(stream, name)
    read = read_feed if is_xml_feed(stream.peek()) else read_sheet
    catalogue = read(stream, name, options)
    if not catalogue.entries:
        raise ZedBotError(f"{name}: the file holds no product that is on sale.")
    return catalogue


def sample_columns(stream: BufferedReader, name: str, options: ReadingOptions) -> list[ColumnSample]:
    """Return the headings to choose from. A feed in XML has none."""
    return [] if is_xml_feed(stream.peek()) else sample_sheet(stream, name, options)


def _check_size(stream: BufferedReader, name: str) -> None:
    """A catalogue is held in memory, so its limit is lower than a feed's. A pipe cannot be measured first."""
    if not stream.seekable():
        return
    content = unpacked(stream, name)
    size = 0
    while chunk := content.read(HEAD_BYTES):
        size += len(chunk)
        if size > limits.CATALOGUE_BYTES:
            limit = f"{limits.CATALOGUE_BYTES // 2**20} MiB"
            raise ZedBotError(f"{name}: larger than the limit of {limit}. Export it without its descriptions.")
    stream.seek(0)
