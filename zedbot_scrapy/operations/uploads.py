"""Load a catalogue that a user sends: it is kept in the database, tried until its columns are right, and loaded."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.monitor.catalogue.reading import ColumnSample, sample_columns
from zedbot_scrapy.operations.catalogue import FileLoad, LoadChoices, checked_address, downloaded, load_stream
from zedbot_scrapy.operations.jobs import Job, start_job
from zedbot_scrapy.operations.jobs.kinds import JobKind
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.sources.unpacking import HEAD_BYTES
from zedbot_scrapy.store import uploads
from zedbot_scrapy.store.database import now
from zedbot_scrapy.store.uploads import StoredUpload
from zedbot_scrapy.urls.tokens import masked

_KEPT = timedelta(hours=12)
"""A file that nobody has loaded within a working day is deleted when the next one comes."""


@dataclass(frozen=True, slots=True)
class Sent:
    upload: str
    """The key by which the file is tried and loaded."""


@dataclass(frozen=True, slots=True)
class UploadRequest:
    upload: str
    choices: LoadChoices


@dataclass(frozen=True, slots=True)
class TriedUpload:
    """What a file would do. One that is refused still shows its headings, since choosing one is often the way out."""

    headings: Sequence[ColumnSample]
    load: FileLoad | None = None
    problem: Problem | None = None


@dataclass(frozen=True, slots=True)
class LoadedUpload:
    load: FileLoad
    message: str


def send_file(workspace: Workspace, name: str, content: bytes) -> Sent:
    uploads.delete_old_uploads(workspace.database, now() - _KEPT)
    return Sent(uploads.add_upload(workspace.database, name, content))


def try_upload(workspace: Workspace, request: UploadRequest) -> TriedUpload:
    upload = _sent(workspace, request.upload)
    return _try(workspace, lambda: _opened(upload), upload.name, request.choices)


def try_address(workspace: Workspace, address: str, choices: LoadChoices) -> TriedUpload:
    """Do the same with the file at an address. It raises only if that cannot be had."""
    url = checked_address(address)
    with downloaded(workspace, url) as opened:
        return _try(workspace, opened, masked(url), choices)


def load_upload(workspace: Workspace, request: UploadRequest, watcher: Watcher) -> LoadedUpload:
    upload = _sent(workspace, request.upload)
    watcher.progress(f"Loading {upload.name}.")
    load = load_stream(workspace, _opened(upload), upload.name, request.choices)
    uploads.delete_upload(workspace.database, request.upload)
    return LoadedUpload(load, f"Loaded: {load.loaded}")


LOAD = JobKind("load", load_upload, UploadRequest, LoadedUpload)


def start_load(workspace: Workspace, request: UploadRequest, *, started_by: str) -> Job[LoadedUpload]:
    return start_job(workspace, LOAD, request, started_by=started_by, subject="the catalogue")


def _try(workspace: Workspace, opened: Callable[[], io.BufferedReader], name: str, choices: LoadChoices) -> TriedUpload:
    headings: Sequence[ColumnSample] = []
    try:
        headings = sample_columns(opened(), name, choices.reading)
        return TriedUpload(headings, load=load_stream(workspace, opened(), name, replace(choices, dry_run=True)))
    except ZedBotError as error:
        return TriedUpload(headings, problem=error.problem)


def _sent(workspace: Workspace, key: str) -> StoredUpload:
    upload = uploads.get_upload(workspace.require_database(), key)
    if upload is None:
        raise ZedBotError("This file is no longer kept. Choose it again.", code="not-found")
    return upload


def _opened(upload: StoredUpload) -> io.BufferedReader:
    return io.BufferedReader(io.BytesIO(upload.content), HEAD_BYTES)
