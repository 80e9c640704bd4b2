"""A backup's file: a ZIP archive with a manifest, the database, and the user's own files."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, ValidationError

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.files import replacing

Engine = Literal["SQLite", "PostgreSQL"]
DATABASE = "database"
_MANIFEST = "zedbot-backup.json"
_FASTEST = 1
"""A night's backup of a large database should not take minutes. Higher levels gain little on it."""


class Manifest(BaseModel):
    """What a backup says of itself."""

    version: str
    """The ZedBot that wrote it."""
    revision: str
    """The database's last migration."""
    engine: Engine
    taken_at: datetime


def write_archive(target: Path, manifest: Manifest, members: Mapping[str, Path]) -> None:
    """Write it whole or not at all, for its owner's eyes only. `members` has each file by its name in the archive."""
    with (
        replacing(target, private=True) as stream,
        ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=_FASTEST, strict_timestamps=False) as archive,
    ):
        archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
        for name, path in members.items():
            archive.write(path, name)


def read_manifest(source: Path) -> Manifest:
    with _opened(source) as archive:
        return Manifest.model_validate_json(archive.read(_MANIFEST))


def unpack(source: Path, folder: Path) -> dict[PurePosixPath, Path]:
    """Return each file by its name in the archive. Unpacking checks every checksum, and writes only within `folder`."""
    with _opened(source) as archive:
        archive.getinfo(DATABASE)
        archive.extractall(folder)
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {PurePosixPath(path.relative_to(folder).as_posix()): path for path in paths}


@contextmanager
def _opened(source: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(source) as archive:
            yield archive
    except OSError as error:
        raise ZedBotError(f"{source} cannot be unpacked: {error.strerror}.", code="bad-backup") from None
    except (BadZipFile, KeyError, ValidationError, EOFError, zlib.error, RuntimeError):
        raise ZedBotError(f"{source} is not a backup of ZedBot's, or it is damaged.", code="bad-backup") from None
