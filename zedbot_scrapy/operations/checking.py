"""Try each shop's wrapper on a few pages that its last healthy run read."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from zedbot_scrapy.errors import Problem, ZedBotError
from zedbot_scrapy.extraction.automatic import ShopMemory
from zedbot_scrapy.health.evidence import Answer
from zedbot_scrapy.health.spot_check import SpotCheck
from zedbot_scrapy.health.verdict import Finding, worst
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.run.baseline import load_known
from zedbot_scrapy.run.fetching import fetch
from zedbot_scrapy.store.overview import Shop, find_shops

_SHOPS_AT_ONCE = 6


@dataclass(frozen=True, slots=True)
class CheckedShop:
    label: str
    has_failed: bool
    pages_tried: int = 0
    pages_read: int = 0
    findings: tuple[Finding, ...] = ()
    problem: Problem | None = None
    """Why it could not be checked."""


def check_shops(workspace: Workspace, names: Sequence[str] = (), pages: int = 8) -> Iterator[CheckedShop]:
    """Check the named shops, or all, and yield each result as it comes. Nothing is stored."""
    database = workspace.database
    typed_names = {shop.id: name for name in names for shop in find_shops(database, [name])}
    shops = find_shops(database, names)
    with ThreadPoolExecutor(_SHOPS_AT_ONCE) as pool:
        yield from pool.map(lambda shop: _check_shop(workspace, shop, pages, typed_names.get(shop.id, "")), shops)


@configured
def _check_shop(workspace: Workspace, shop: Shop, pages: int, typed_name: str) -> CheckedShop:
    try:
        known = load_known(workspace.database, shop, pages, typed_name)
        check = SpotCheck(known.wrapper, known.memory and ShopMemory.from_json(known.memory))
        for result in fetch(list(known.pages), known.wrapper, known.delay):
            if result.page is None:
                check.add_failure(result.url, result.status, result.fault or "")
            else:
                check.add_page(result.url, result.page, known.pages[result.url])
    except ZedBotError as error:
        # A shop that nobody asked for, and that has no verdict yet, may still be in its first crawl.
        has_failed = bool(typed_name) or shop.health is not None
        return CheckedShop(shop.label, has_failed, problem=error.problem)
    findings = tuple(check.findings(has_same_rules=known.has_same_rules))
    return CheckedShop(
        label=shop.label,
        has_failed=not worst(findings).is_sound,
        pages_tried=len(known.pages),
        pages_read=check.pages.counts[Answer.READ],
        findings=findings,
    )
