"""Replace a file so that a reader, and a kill, leave the old content or the new one and never a part."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedWriter
from pathlib import Path

from zedbot_scrapy.errors import ZedBotError

_OWNER_ONLY = 0o600


class Replacement:
    """A draft beside a file, which takes the file's place once it is whole. The file's mode is kept."""

    def __init__(self, path: str | Path, mark: str | None = None, *, follow_link: bool = True) -> None:
        """A `mark` names the draft, so that a resumed writer uses the one that its kill left behind."""
        self.target = Path(os.path.realpath(path) if follow_link else path)
        self.draft = self.target.with_name(f".{self.target.name}.{mark or uuid.uuid4().hex[:8]}.tmp")

    def open(self, *, append: bool = False) -> BufferedWriter:
        """Open the draft. To `append`, it begins as a copy of the file."""
        self.target.parent.mkdir(parents=True, exist_ok=True)
        if append:
            shutil.copyfile(self.target, self.draft)
        stream = self.draft.open("ab") if append else self.draft.open("wb")
        if self.target.exists():
            shutil.copymode(self.target, self.draft)
        return stream

    def finish(self) -> None:
        self.draft.replace(self.target)

    def discard(self) -> None:
        self.draft.unlink(missing_ok=True)


def is_device(path: str | Path) -> bool:
    """Whether the path names something that is not a file, such as a pipe, and so cannot be replaced."""
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113 - these never raise


@contextmanager
def replacing(path: Path, *, private: bool = False, follow_link: bool = True) -> Iterator[BufferedWriter]:
    """Yield a stream whose content becomes the file's when the block ends without an error.

    Only its owner can read a `private` file. Without `follow_link`, a symbolic link is itself replaced.
    """
    try:
        if follow_link and is_device(path):
            with path.open("wb") as stream:
                yield stream
            return
        replacement = Replacement(path, follow_link=follow_link)
        try:
            with replacement.open() as stream:
                if private:
                    replacement.draft.chmod(_OWNER_ONLY)
                yield stream
            replacement.finish()
        finally:
            replacement.discard()
    except OSError as error:
        raise ZedBotError(f"{path} cannot be written: {error.strerror}.", code="cannot-write") from None
