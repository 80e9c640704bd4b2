"""The bytes of a feed or a sheet, gunzipped where they are gzipped, and within the limits."""

import gzip
import io
import zlib
from pathlib import Path
from typing import IO, Any

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError

GZIP_MAGIC = b"\x1f\x8b"
HEAD_BYTES = 2**18
"""How much of a file is looked at to tell its format."""


def open_file(path: Path) -> io.BufferedReader:
    try:
        return io.BufferedReader(io.FileIO(path), HEAD_BYTES)
    except OSError as error:
        raise ZedBotError(f"{path}: {error.strerror}.") from None


def unpacked(stream: IO[bytes], name: str) -> io.BufferedReader:
    """The result's `peek` shows the first HEAD_BYTES. Closing it leaves `stream` open."""
    packed = _Bounded(stream, name)
    reader: io.BufferedReader = io.BufferedReader(packed, HEAD_BYTES)
    if not reader.peek().startswith(GZIP_MAGIC):
        return reader
    return io.BufferedReader(_Bounded(gzip.GzipFile(fileobj=reader), name, packed), HEAD_BYTES)


class _Bounded(io.RawIOBase):
    def __init__(self, stream: IO[bytes] | gzip.GzipFile, name: str, packed: "_Bounded | None" = None) -> None:
        self._stream = stream
        self._name = name
        self._packed = packed
        self._size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise ZedBotError(f"{self._name}: the gzip file is cut short or damaged. Get it again.") from None
        self._size += len(data)
        if self._size > limits.DATA_FILE_BYTES:
            raise ZedBotError(f"{self._name}: larger than the limit of {limits.DATA_FILE_BYTES // 2**30} GiB.")
        if self._packed and self._size > max(limits.DATA_ENTRY_BYTES, self._packed._size * limits.COMPRESSION_RATIO):
            raise ZedBotError(f"{self._name}: unpacks to over {limits.COMPRESSION_RATIO} times its size, the limit.")
        buffer[: len(data)] = data
        return len(data)
