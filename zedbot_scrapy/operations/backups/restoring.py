"""Bring a backup back, without losing what it replaces."""

import filecmp
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.files import replacing
from zedbot_scrapy.operations.backups.archive import DATABASE, Manifest, read_manifest, unpack
from zedbot_scrapy.operations.backups.taking import back_up, dated_path, engine_of, scratch_folder
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.store import postgresql_dumps, sqlite_copies
from zedbot_scrapy.store.database import secrets_folder
from zedbot_scrapy.store.migrations.upgrade import latest_revision
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.wrapper import files


@dataclass(frozen=True, slots=True)
class Restored:
    taken_at: datetime
    files: int
    """How many wrappers, kept pages, schemas and secrets were written."""
    has_secrets: bool
    replaced: Path | None
    """Where the workspace's earlier content is kept, if it had any."""


@dataclass(frozen=True, slots=True)
class _File:
    """A file of the backup that the workspace lacks, or has with other content."""

    copy: Path
    target: Path
    is_secret: bool


@configured
def restore(workspace: Workspace, source: Path, *, replace: bool = False) -> Restored:
    """Restore the database and the user's files. All of the backup is checked before anything is changed."""
    manifest = read_manifest(source)
    _check_fit(workspace, source, manifest)
    with scratch_folder(workspace) as scratch:
        members = unpack(source, Path(scratch))
        changes = _changed_files(workspace, members)
        replaced = _make_room(workspace, changes, replace=replace)
        _restore_database(workspace, members[PurePosixPath(DATABASE)])
        for file in changes:
            with replacing(file.target, private=file.is_secret) as stream:
                stream.write(file.copy.read_bytes())
    has_secrets = any(name.parts[0] == "secrets" for name in members)
    return Restored(manifest.taken_at, len(changes), has_secrets, replaced)


def _check_fit(workspace: Workspace, source: Path, manifest: Manifest) -> None:
    if manifest.revision > latest_revision():
        raise ZedBotError(f"{source} was written by ZedBot {manifest.version}, which is newer. Upgrade ZedBot.")
    engine = engine_of(workspace)
    if manifest.engine != engine:
        cause = f"{source} is a backup of {manifest.engine}, and ZEDBOT_DATABASE names {engine}."
        raise ZedBotError(f"{cause} Restore it to a database of its own kind.", code="other-engine")


def _changed_files(workspace: Workspace, members: Mapping[PurePosixPath, Path]) -> list[_File]:
    folders = {
        "wrappers": files.user_folders("wrappers")[0],
        "schemas": files.user_folders("schemas")[0],
        "secrets": secrets_folder(workspace.configuration.database),
    }
    changes = []
    for name, content in members.items():
        kind, *rest = name.parts
        if kind not in folders or not rest:
            continue
        target = folders[kind].joinpath(*rest)
        if not target.is_file() or not filecmp.cmp(content, target, shallow=False):
            changes.append(_File(content, target, is_secret=kind == "secrets"))
    return changes


def _make_room(workspace: Workspace, changes: Sequence[_File], *, replace: bool) -> Path | None:
    """Keep what the backup would overwrite, and return where. Without `replace`, refuse to overwrite anything."""
    file = workspace.database_file
    is_damaged = file is not None and file.exists() and not sqlite_copies.is_intact(file)
    has_data = is_damaged or (workspace.has_database and not workspace.database.is_empty())
    overwritten = [change for change in changes if change.target.exists()]
    if not has_data and not overwritten:
        return None
    if not replace:
        cause = (
            "The database already holds data." if has_data else f"{overwritten[0].target} differs from the backup's."
        )
        raise ZedBotError(cause, parameter="replace", advice="Back the present state up and replace it")
    damaged = None
    if file is not None and is_damaged:
        workspace.close()
        damaged = dated_path(workspace, "damaged", ".db")
        sqlite_copies.set_aside(file, damaged)
    for shop in list_shops(workspace.database):
        if shop.is_held:
            raise ZedBotError(f"{shop.label} is being crawled. Stop the crawl, or wait for it.", code="shop-busy")
    with_secrets = any(change.is_secret for change in overwritten)
    kept = back_up(workspace, dated_path(workspace, "before-restore"), with_secrets=with_secrets)
    return damaged or kept.path


def _restore_database(workspace: Workspace, copy: Path) -> None:
    if workspace.database_file is None:
        url = workspace.database.url
        workspace.close()
        postgresql_dumps.load_dump(copy, url)
    else:
        workspace.close()
        sqlite_copies.copy_back(copy, workspace.database_file)
    workspace.require_database()  # Opening it upgrades a backup of an earlier release.
