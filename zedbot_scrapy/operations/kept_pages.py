"""Keep pages beside a wrapper, and check the wrapper against them offline."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.extraction import fixtures
from zedbot_scrapy.extraction.records import Record
from zedbot_scrapy.operations.pages import Pages
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.loading import Wrapper, load_wrapper


@dataclass(frozen=True, slots=True)
class KeptPage:
    path: Path
    url: str
    records: tuple[Record, ...]
    """From now on they count as right."""


@dataclass(frozen=True, slots=True)
class KeptPages:
    folder: Path
    pages: tuple[KeptPage, ...]
    failed_pages: int = 0


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UPDATED = "updated"
    UNREADABLE = "could not be read"


@dataclass(frozen=True, slots=True)
class PageCheck:
    """How one kept page fared, or one wrapper that cannot be loaded."""

    outcome: Outcome
    path: Path | None = None
    url: str | None = None
    differences: tuple[str, ...] = ()
    problem: Problem | None = None


@dataclass(frozen=True, slots=True)
class WrapperChecks:
    checks: tuple[PageCheck, ...]
    untested: tuple[str, ...]
    """The wrappers for which no page is kept."""
    lacks_pages: bool
    """Whether nothing was checked at all, or a wrapper that was named has no pages."""

    @property
    def has_passed(self) -> bool:
        if self.lacks_pages:
            return False
        return all(check.outcome in (Outcome.PASSED, Outcome.UPDATED) for check in self.checks)


@configured
def keep_pages(
    workspace: Workspace, name: str, sources: Sequence[str], watcher: Watcher, url: str | None = None
) -> KeptPages:
    """Keep the pages of some addresses or files, with the records that the wrapper gives today."""
    wrapper = load_wrapper(name)
    pages = Pages(sources, watcher, wrapper, url)
    kept = keep_loaded_pages(workspace, wrapper, pages)
    return KeptPages(kept.folder, kept.pages, pages.failures)


@configured
def keep_loaded_pages(workspace: Workspace, wrapper: Wrapper, pages: Iterable[Page]) -> KeptPages:
    kept = [KeptPage(each.path, each.page.url, tuple(each.records)) for each in fixtures.keep_pages(wrapper, pages)]
    return KeptPages(fixtures.folder_of(wrapper), tuple(kept))


@configured
def check_wrappers(workspace: Workspace, names: Sequence[str] = (), *, update: bool = False) -> WrapperChecks:
    """Check the named wrappers, or all of the user's. With `update`, today's records become the right ones."""
    checks = []
    untested = []
    for name in names or _own_wrappers():
        try:
            wrapper = load_wrapper(name)
        except ZedBotError as error:
            checks.append(PageCheck(Outcome.UNREADABLE, problem=error.problem))
            continue
        paths = fixtures.kept_paths(wrapper)
        checks += [_check_page(wrapper, path, update=update) for path in paths]
        if not paths:
            untested.append(name)
    return WrapperChecks(tuple(checks), tuple(untested), lacks_pages=not checks or bool(names and untested))


def _check_page(wrapper: Wrapper, path: Path, *, update: bool) -> PageCheck:
    try:
        fixture = fixtures.read_fixture(path)
    except ZedBotError as error:
        return PageCheck(Outcome.UNREADABLE, path, problem=error.problem)
    found = fixtures.differences(fixture.records, fixtures.records_of(wrapper, fixture.page))
    if not found:
        return PageCheck(Outcome.PASSED, path, fixture.page.url)
    if update:
        fixtures.store_records(wrapper, path, fixture.page)
    differences = tuple(fixtures.describe(each, is_one_of_many=len(fixture.records) > 1) for each in found)
    return PageCheck(Outcome.UPDATED if update else Outcome.FAILED, path, fixture.page.url, differences)


def _own_wrappers() -> list[str]:
    """Name those in the user's folders, and any that only has pages there: a shipped one, or one that was lost."""
    names = set()
    for folder in files.user_folders("wrappers"):
        for path in [*folder.glob("[!.]*"), *folder.glob("platforms/[!.]*")]:
            if path.suffix.lower() in (".json", fixtures.SUFFIX):
                names.add(path.stem.lower())
    return sorted(names)
