"""What `check` and `repair` start from: a shop's wrapper today, and the pages of its baseline."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.health.evidence import Record
from zedbot_scrapy.learning.repair.wrapper_file import current_wrapper
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.evidence import baseline_of, baseline_pages
from zedbot_scrapy.store.overview import Shop
from zedbot_scrapy.store.runs import last_run
from zedbot_scrapy.wrapper.loading import Wrapper, load_wrapper


@dataclass(frozen=True, slots=True)
class Known:
    wrapper: Wrapper
    has_same_rules: bool
    pages: Mapping[str, list[Record]]
    other_pages: list[str]
    """They gave no record."""
    memory: Any
    """What a crawl with no wrapper has learned of the shop, as JSON."""
    delay: float | None = None
    """The one that the user has set for the shop."""


def load_known(database: Database, shop: Shop, pages: int, reference: str = "") -> Known:
    """`reference` is the name as typed, which may be the path of the shop's wrapper."""
    baseline = baseline_of(database, shop.id)
    run = last_run(database, shop.id)
    if baseline is None or run is None:
        raise ZedBotError(f"{shop.label} has had no healthy run, so none of its pages are known. Crawl it to its end.")
    if reference.lower().endswith(".json") and Path(reference).is_file():
        wrapper = load_wrapper(reference)
    else:
        wrapper = current_wrapper(shop.name, run.wrapper_origin, run.wrapper)
    has_same_rules = all(wrapper.data.get(key) == baseline.wrapper.get(key) for key in ("children", "layouts"))
    return Known(
        wrapper=wrapper,
        has_same_rules=has_same_rules,
        pages=baseline_pages(database, baseline, pages),
        other_pages=baseline.profile.get("other_pages", []),
        memory=run.learned.get("memory"),
        delay=shop.settings.delay,
    )
