"""Write a feed's file beside it, and put it in place only once it is whole."""

import os
from pathlib import Path
from typing import IO, Any

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage

from zedbot_scrapy.files import Replacement, is_device


class DraftFileStorage(FileFeedStorage):
    """A kill therefore leaves the old file or the new one, and never half a row."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._replacement: Replacement | None = None
        self._held: IO[bytes] | None = None

    @property
    def draft(self) -> Path | None:
        return self._replacement.draft if self._replacement else None

    def open(self, spider: Spider) -> IO[bytes]:
        if is_device(self.path):
            return super().open(spider)
        self._replacement = Replacement(self.path, str(getattr(spider, "run_id", os.getpid())))
        is_appending = "a" in self.write_mode
        if is_appending:
            self._held = _lock(self._replacement.target)
        return self._replacement.open(append=is_appending)

    def store(self, file: IO[bytes]) -> None:
        try:
            file.close()
            if self._replacement is not None:
                self._replacement.finish()
        finally:
            self.discard()

    def discard(self) -> None:
        if self._replacement is not None:
            self._replacement.discard()
        if self._held is not None:
            self._held.close()


def _lock(path: Path) -> IO[bytes] | None:
    """Several shops' crawls may append to one file. Each replaces it, so the lock must be on the latest."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    if os.name != "posix":
        return None
    import fcntl

    while True:
        file = path.open("rb")
        fcntl.flock(file, fcntl.LOCK_EX)
        if os.path.samestat(os.fstat(file.fileno()), path.stat()):
            return file
        file.close()
