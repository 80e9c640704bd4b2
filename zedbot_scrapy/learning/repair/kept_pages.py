"""Hold a mended wrapper to the pages that the user keeps for `zedbot test`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from zedbot_scrapy.extraction.fixtures import Difference, Fixture, differences, records_of
from zedbot_scrapy.health.evidence import Fields
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import Wrapper


@dataclass(frozen=True, slots=True)
class KeptPages:
    conflicts: list[tuple[Fixture, Difference]]
    """Each forbids the repair."""
    outdated: list[Fixture]
    """They show a design that the shop has left behind, and the mended wrapper no longer reads them alike."""


def try_kept_pages(
    old: Wrapper, mended: Wrapper, fixtures: Iterable[Fixture], fetch: Callable[[list[str]], Mapping[str, Page]]
) -> KeptPages:
    """A new rule may miss on an old design. It may not misread one, nor miss on a page that the shop still serves.

    A guard knows one design only, so whether a page must give no record is judged as the shop serves it today.
    """
    changed = [fixture for fixture in fixtures if _is_changed(old, mended, fixture)]
    today = fetch([fixture.page.url for fixture in changed])
    conflicts = []
    for fixture in changed:
        losses = _misreadings(old, mended, fixture)
        page = today.get(fixture.page.url)
        if page:
            losses += _losses_today(old, mended, fixture, page)
        conflicts += [(fixture, loss) for loss in losses]
    return KeptPages(conflicts, changed)


def _is_changed(old: Wrapper, mended: Wrapper, fixture: Fixture) -> bool:
    records = records_of(mended, fixture.page)
    return records != fixture.records and records != records_of(old, fixture.page)


def _misreadings(old: Wrapper, mended: Wrapper, fixture: Fixture) -> list[Difference]:
    """Wrong records and wrong core values on the page as it was kept."""
    if not fixture.records:
        return []
    fields = Fields.of(old)
    wrong = [loss for loss in _losses(old, mended, fixture, fixture.page) if loss.found is not None]
    return [loss for loss in wrong if not loss.field or fields.is_core(loss.field)]


def _losses_today(old: Wrapper, mended: Wrapper, fixture: Fixture, page: Page) -> list[Difference]:
    losses = list(_losses(old, mended, fixture, page))
    if not fixture.records:
        return losses
    return [loss for loss in losses if loss.expected is not None]


def _losses(old: Wrapper, mended: Wrapper, fixture: Fixture, page: Page) -> Iterator[Difference]:
    """Where the old wrapper reads what the fixture expects, and the mended one does not."""
    before = list(differences(fixture.records, records_of(old, page)))
    for miss in differences(fixture.records, records_of(mended, page)):
        if not any(miss.record == known.record and miss.field.startswith(known.field) for known in before):
            yield miss
