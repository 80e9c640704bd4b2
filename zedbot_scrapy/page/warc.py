"""Read the pages in a WARC file."""

import re
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import brotli
from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from zedbot_scrapy import limits
from zedbot_scrapy.errors import PageError
from zedbot_scrapy.page.document import Page, within_limit

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


def read_warc(path: Path, on_error: Callable[[PageError], None]) -> Iterator[Page]:
    with path.open("rb") as stream:
        records = ArchiveIterator(stream)
        try:
            for entry in records:
                try:
                    if _holds_page(entry):
                        yield _archived_page(entry)
                    elif not _is_whole(entry):
                        raise PageError(f"{path}: a record is cut short, and is left out.")
                except PageError as error:
                    on_error(error)
            is_cut = records.offset < path.stat().st_size  # warcio ends without a word where headers are cut.
        except ArchiveLoadFailed:
            raise PageError(f"{path}: this is not a readable WARC file, or it is cut short.") from None
        except (AttributeError, EOFError, zlib.error):  # It trips over a header that lacks its fields.
            is_cut = True
    if is_cut:
        raise PageError(f"{path}: a record is cut short or damaged, so the rest is left out.")


def _holds_page(entry: Any) -> bool:
    headers = entry.http_headers
    if not entry.length or entry.rec_type != "response":
        return False
    if headers is None or headers.get_statuscode() != "200":
        return False
    return "html" in headers.get_header("Content-Type", "text/html").lower()


def _is_whole(entry: Any) -> bool:
    if entry.length is None or (entry.rec_type == "response" and not entry.length):
        return False
    while entry.raw_stream.read(limits.PAGE_BYTES):
        pass
    return not entry.raw_stream.limit


def _archived_page(entry: Any) -> Page:
    """A price may have lost its last digits in a record that was cut short, so that gives no page."""
    url = entry.rec_headers.get_header("WARC-Target-URI", "")
    headers = entry.http_headers
    body = within_limit(entry.raw_stream.read(limits.PAGE_BYTES + 1), url)
    declared = headers.get_header("Content-Length", "").strip()
    encoding = headers.get_header("Content-Encoding", "").strip().lower()
    is_short = declared.isdecimal() and len(body) < int(declared)
    if entry.raw_stream.limit or is_short or entry.rec_headers.get_header("WARC-Truncated"):
        raise PageError(f"{url}: its WARC record is cut short, and is left out.")
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        body = _unchunked(body, url)
    return Page.from_bytes(url, _decoded(body, encoding, url), headers.get_header("Content-Type"))


def _unchunked(body: bytes, url: str) -> bytes:
    if re.match(rb"[0-9a-fA-F]+[;\r]", body) and not re.search(rb"\r\n0+\r\n(?:.+\r\n)*(?:\r\n)?$", body[-1000:]):
        raise PageError(f"{url}: its WARC record is cut short, and is left out.")
    return bytes(ChunkedDataReader(BytesIO(body)).read())


def _decoded(body: bytes, encoding: str, url: str) -> bytes:
    try:
        if encoding == "br":
            unpacker = brotli.Decompressor()
            content = unpacker.process(body, output_buffer_limit=limits.PAGE_BYTES + 1)
            is_whole = unpacker.is_finished()
        elif encoding in ("gzip", "x-gzip", "deflate"):
            inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            content = inflater.decompress(body, limits.PAGE_BYTES + 1)
            is_whole = inflater.eof
        else:
            content = body
            is_whole = encoding in ("", "identity")
    except (zlib.error, brotli.error):
        content = body
        is_whole = body.lstrip().startswith(b"<")  # Some archivers unpack a body and keep its header.
    within_limit(content, url)
    if not is_whole:
        raise PageError(f"{url}: its WARC record cannot be unpacked from {encoding!r}, and is left out.")
    return bytes(content)
