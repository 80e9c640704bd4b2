"""Try to mend a shop's wrapper on its known pages as they are today."""

from collections.abc import Mapping
from difflib import unified_diff
from functools import partial
from pathlib import Path
from typing import Any

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.fixtures import describe, kept_paths, read_fixture
from zedbot_scrapy.learning.repair.kept_pages import try_kept_pages
from zedbot_scrapy.learning.repair.mending import Repair, repair
from zedbot_scrapy.learning.repair.proof import KnownPage
from zedbot_scrapy.learning.repair.wrapper_file import load_draft
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run.baseline import Known
from zedbot_scrapy.run.fetching import fetch
from zedbot_scrapy.urls.resolving import site_of
from zedbot_scrapy.wrapper.editing import without
from zedbot_scrapy.wrapper.files import to_json
from zedbot_scrapy.wrapper.specs import PRIVATE_KEYS


def attempt_repair(known: Known, label: str) -> Repair:
    wrapper = known.wrapper
    if wrapper.is_automatic:
        raise ZedBotError(f"{label} is read automatically, so it has no rules to repair.", code="no-rules")
    results = {result.url: result for result in fetch([*known.pages, *known.other_pages], wrapper, known.delay)}
    pages = {url: result.page for url, result in results.items() if result.page}
    known_pages = [KnownPage(pages[url], stored, wrapper) for url, stored in known.pages.items() if url in pages]
    if not known_pages:
        first = results[next(iter(known.pages))]
        raise ZedBotError(f"No known page could be fetched ({first.url}: {first.fault}). Nothing was changed.")
    others = [pages[url] for url in known.other_pages if url in pages]
    return repair(wrapper, known_pages, others, partial(load_draft, wrapper))


def respect_kept_pages(known: Known, mended: dict[str, Any], destination: Path) -> list[str]:
    """Refuse a repair that misreads a kept page. Returns the addresses of those that only show an old design.

    A platform's wrapper keeps pages of other shops. They are never fetched, and do not bind a copy for this shop.
    """
    old = known.wrapper
    sites = set(map(site_of, known.pages))
    is_copy = destination.resolve() != Path(old.origin).resolve()

    def is_foreign(url: str) -> bool:
        return url.startswith("http") and site_of(url) not in sites

    def fetch_own(urls: list[str]) -> dict[str, Page]:
        own = [url for url in urls if site_of(url) in sites]
        return {each.url: each.page for each in fetch(own, old) if each.page}

    fixtures = [each for each in map(read_fixture, kept_paths(old)) if not (is_copy and is_foreign(each.page.url))]
    kept = try_kept_pages(old, load_draft(old, mended), fixtures, fetch_own)
    if kept.conflicts:
        fixture, difference = kept.conflicts[0]
        raise ZedBotError(
            f"The new rules misread {fixture.path} ({describe(difference)}). Nothing was changed. "
            "If that page no longer matters, delete it and its .json file, and repair again."
        )
    return [fixture.page.url for fixture in kept.outdated]


def difference(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """Two wrappers as a unified diff, without its heading."""
    old = to_json(without(dict(before), PRIVATE_KEYS)).splitlines()
    new = to_json(without(dict(after), PRIVATE_KEYS)).splitlines()
    return list(unified_diff(old, new, "before", "after", n=1, lineterm=""))[2:]
