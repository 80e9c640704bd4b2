"""The user's wrapper files: list them, choose where a new one goes, save one, and convert one of 2016."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import urlsplit

from zedbot_scrapy.errors import WrapperError, ZedBotError
from zedbot_scrapy.extraction import fixtures
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.editing import RuleJson
from zedbot_scrapy.wrapper.loading import Wrapper, load_wrapper
from zedbot_scrapy.wrapper.original import import_file
from zedbot_scrapy.wrapper.rewriting import rewrite_object
from zedbot_scrapy.wrapper.sharing import check_saving

_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
_saving = Lock()


class WouldOverwrite(ZedBotError):
    """Saving would replace a wrapper, or a version of one, that the user has not seen."""

    code = "would-overwrite"


@dataclass(frozen=True, slots=True)
class ListedWrapper:
    """The values are as the file has them, unchecked."""

    name: str
    start_urls: Any = None
    dataset: Any = None
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class WrapperList:
    folder: Path
    wrappers: tuple[ListedWrapper, ...]
    schemas: tuple[str, ...]
    """The names of the schemas that a wrapper in this folder may use."""


@dataclass(frozen=True, slots=True)
class OpenedWrapper:
    content: RuleJson
    revision: str | None
    """It changes whenever the file does. A shipped wrapper has none."""


@dataclass(frozen=True, slots=True)
class SavedWrapper:
    name: str
    path: Path
    revision: str | None
    passed: tuple[str, ...]
    """The addresses of the kept pages that still give their records."""
    failed: int


@dataclass(frozen=True, slots=True)
class ImportNote:
    """A rule that was left out or changed."""

    rule: str
    reason: str


@dataclass(frozen=True, slots=True)
class ImportedWrapper:
    path: Path
    fields: tuple[str, ...]
    notes: tuple[ImportNote, ...]


@configured
def list_wrappers(workspace: Workspace) -> WrapperList:
    """List the wrappers in the first of the user's folders, which is the one that new ones are saved in."""
    listed = []
    for name, path in _own_files().items():
        try:
            data = files.read_object(path)
        except WrapperError as error:
            listed.append(ListedWrapper(name, fault=str(error)))
        else:
            listed.append(ListedWrapper(name, data.get("start_urls"), data.get("dataset")))
    schemas = files.available("schemas", [_folder().parent / "schemas"])
    return WrapperList(_folder(), tuple(listed), tuple(sorted(schemas)))


@configured
def open_wrapper(workspace: Workspace, name: str) -> OpenedWrapper:
    file = files.available("wrappers").get(name)
    if file is None:
        raise ZedBotError(f"There is no wrapper named {name!r} in {_folder()}.", code="not-found")
    revision = _revision_of(name)  # Taken first, so that a change in between is seen when the wrapper is saved.
    return OpenedWrapper(files.read_object(file), revision)


@configured
def save_wrapper(
    workspace: Workspace,
    name: str,
    content: RuleJson,
    *,
    revision: str | None = None,
    replace: bool = False,
    keep_layout: bool = True,
) -> SavedWrapper:
    """Check a wrapper and save it. `revision` is that of the file as the user last saw it under this name.

    With `keep_layout`, what has not changed stays as the file's author wrote it.
    """
    name = name.strip().lower().removesuffix(".json")
    if not _NAME.fullmatch(name) or files.is_path(name):
        raise ZedBotError("A name has up to 64 letters, digits, dots and hyphens, such as my-shop.", parameter="name")
    draft = load_wrapper(content, name=name, folders=[_folder()], schema_folders=[_folder().parent / "schemas"])
    check_saving(draft)
    with _saving:
        existing = _own_files().get(name)
        if existing and not replace:
            _check_revision(name, existing, revision)
        path = existing or _folder() / f"{name}.json"
        if keep_layout:
            rewrite_object(path, content)
        else:
            files.write_object(path, content)
        saved_revision = _revision_of(name)
    wrapper = load_wrapper(path)
    passed = _passing_pages(wrapper)
    return SavedWrapper(name, path, saved_revision, passed, len(fixtures.kept_paths(wrapper)) - len(passed))


@configured
def import_wrapper(
    workspace: Workspace, old: Path, output: Path | None = None, *, encoding: str = "utf-8", force: bool = False
) -> ImportedWrapper:
    """Convert a wrapper of the 2016 ZedBot, and write it."""
    imported = import_file(old, encoding)
    path = output or default_path(imported.wrapper.get("start_urls", [""])[0])
    check_free(path, force=force)
    files.write_object(path, imported.wrapper)
    notes = tuple(ImportNote(rule, reason) for rule, reason in imported.notes)
    return ImportedWrapper(path, tuple(imported.wrapper["children"]), notes)


def load_saved(name: str) -> Wrapper:
    path = _own_files().get(name)
    if path is None:
        raise ZedBotError(f"There is no wrapper named {name!r} in {_folder()}. Save it first.", code="not-found")
    return load_wrapper(path)


def default_path(url: str) -> Path:
    """Return the file in which a crawl finds a shop's wrapper by its host."""
    host = (urlsplit(url).hostname or "shop").removeprefix("www.")
    return Path("wrappers", re.sub(r"[^\w.-]", "-", host) + ".json")


def check_free(path: Path, *, force: bool) -> None:
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise ZedBotError(f"{path} is a folder.", code="output-is-folder", details={"file": str(path / "shop.json")})
    if os.path.lexists(path) and not force:
        raise ZedBotError(f"{path} exists already.", code="wrapper-exists")


def _folder() -> Path:
    return files.user_folders("wrappers")[0].resolve()


def _own_files() -> dict[str, Path]:
    paths = sorted(_folder().glob("[!.]*"))
    return {files.name_of(path): path for path in paths if path.suffix.lower() == ".json" and path.is_file()}


def _revision_of(name: str) -> str | None:
    try:
        return hashlib.sha256(_own_files()[name].read_bytes()).hexdigest()
    except (KeyError, OSError):
        return None


def _check_revision(name: str, path: Path, revision: str | None) -> None:
    if revision is None:
        raise WouldOverwrite(f"There is already a wrapper named {name}.")
    if revision != _revision_of(name):
        raise WouldOverwrite(f"{path} has been changed since you opened it, in an editor or another tab.")


def _passing_pages(wrapper: Wrapper) -> tuple[str, ...]:
    passed = []
    for path in fixtures.kept_paths(wrapper):
        with suppress(ZedBotError):  # A page that cannot be read counts as failed, and the test says why.
            fixture = fixtures.read_fixture(path)
            if fixtures.records_of(wrapper, fixture.page) == fixture.records:
                passed.append(fixture.page.url)
    return tuple(passed)
