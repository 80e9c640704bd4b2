"""Take backups, and keep the last few of each night in the workspace."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from zedbot_scrapy import __version__
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.backups.archive import DATABASE, Engine, Manifest, read_manifest, write_archive
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.store import postgresql_dumps, sqlite_copies
from zedbot_scrapy.store.database import own_folder, secrets_folder
from zedbot_scrapy.store.migrations.upgrade import latest_revision
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.wrapper import files

KEPT_BACKUPS = 7
_ROUTINE = "zedbot"
"""The start of the names of those backups that are deleted in their turn."""


@dataclass(frozen=True, slots=True)
class Backup:
    path: Path
    taken_at: datetime
    size: int
    """In bytes."""


@configured
def back_up(workspace: Workspace, target: Path, *, with_secrets: bool = False) -> Backup:
    """Write the database, the wrappers with their kept pages, and the schemas to one file.

    The key to the channels' credentials and the tokens of feeds stay out unless `with_secrets` is set, so that a
    backup which goes astray gives neither away.
    """
    database = workspace.require_database()
    _check_target(target)
    members = _user_files(workspace)
    if with_secrets:
        members |= _files_in(secrets_folder(workspace.configuration.database), "secrets")
    manifest = Manifest(
        version=__version__,
        revision=latest_revision(),
        engine=engine_of(workspace),
        taken_at=datetime.now(UTC),
    )
    with scratch_folder(workspace) as scratch:
        copy = Path(scratch, DATABASE)
        if workspace.database_file is None:
            postgresql_dumps.dump(database.url, copy)
        else:
            sqlite_copies.copy_to_file(workspace.database_file, copy)
        write_archive(target, manifest, {DATABASE: copy} | members)
    return Backup(target, manifest.taken_at, target.stat().st_size)


def keep_backup(workspace: Workspace, keep: int = KEPT_BACKUPS) -> Backup:
    """Add a backup to the workspace's folder of backups, and then delete all but the last `keep` of its kind."""
    backup = back_up(workspace, dated_path(workspace, _ROUTINE))
    routine = sorted(backups_folder(workspace).glob(f"{_ROUTINE}-????-??-??-??????.zip"), reverse=True)
    for old in routine[max(keep, 1) :]:
        old.unlink(missing_ok=True)
    return backup


def list_backups(workspace: Workspace) -> list[Backup]:
    """Return the backups in the workspace's folder, newest first."""
    backups = []
    for path in backups_folder(workspace).glob("*.zip"):
        try:
            backups.append(Backup(path, read_manifest(path).taken_at, path.stat().st_size))
        except ZedBotError:
            continue  # It is some other file.
    return sorted(backups, key=lambda backup: backup.taken_at, reverse=True)


def backups_folder(workspace: Workspace) -> Path:
    return workspace.configuration.backups or own_folder(workspace.configuration.database) / "backups"


def dated_path(workspace: Workspace, kind: str, suffix: str = ".zip") -> Path:
    return backups_folder(workspace) / f"{kind}-{datetime.now(UTC):%Y-%m-%d-%H%M%S}{suffix}"


def engine_of(workspace: Workspace) -> Engine:
    return "PostgreSQL" if workspace.database_file is None else "SQLite"


def scratch_folder(workspace: Workspace) -> TemporaryDirectory[str]:
    """A folder for a copy of the database. The system's own is often in memory, and too small."""
    folder = own_folder(workspace.configuration.database)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(prefix=".backup-", dir=folder)
    except OSError as error:
        raise ZedBotError(f"{folder} cannot be written: {error.strerror}.", code="cannot-write") from None


def _check_target(target: Path) -> None:
    """A slip of the hand must not put a backup in the place of the database or of any other file."""
    if not target.exists():
        return
    try:
        read_manifest(target)
    except ZedBotError:
        raise ZedBotError(f"{target} exists, and is not a backup. Choose another name.", code="file-exists") from None


def _user_files(workspace: Workspace) -> dict[str, Path]:
    """Each file by its name in the archive. Of two with one name, the one that ZedBot uses is taken."""
    members = {}
    for shop in list_shops(workspace.database):
        origin = Path(shop.last_run.wrapper_origin)
        if shop.last_run.has_wrapper_file and origin.is_file() and not files.is_shipped(shop.name, str(origin)):
            members[f"wrappers/{origin.name}"] = origin  # It may have been given by its path, outside the folders.
    for folder in reversed(files.user_folders("wrappers")):
        members |= _files_in(folder, "wrappers")
    for folder in reversed(files.user_folders("schemas")):
        members |= _files_in(folder, "schemas")
    return members


def _files_in(folder: Path, prefix: str) -> dict[str, Path]:
    members = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        is_hidden = any(part.startswith((".", "__")) for part in name.parts)
        if path.is_file() and not is_hidden:
            members[f"{prefix}/{name.as_posix()}"] = path
    return members
