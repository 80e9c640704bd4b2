"""ZedBot turns web shops into clean product records.

The names in `__all__` are the library's whole public surface. They import their machinery when called,
so that importing the package stays quick.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zedbot_scrapy.api import changes, crawl, load, positions
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.frontier.strategy import Strategy

if TYPE_CHECKING:
    from zedbot_scrapy.wrapper.loading import Wrapper

__all__ = ["Strategy", "ZedBotError", "changes", "crawl", "extract", "learn", "load", "load_wrapper", "positions"]
__version__ = "0.2.0"


def load_wrapper(source: str | Path | Mapping[str, Any]) -> "Wrapper":
    """Load and check a wrapper, given its name, its path or its content."""
    from zedbot_scrapy.wrapper import loading

    return loading.load_wrapper(source)


def extract(
    html: str | bytes,
    url: str,
    wrapper: "Wrapper | str | Path | Mapping[str, Any] | None" = None,
    *,
    threshold: float | None = None,
) -> list[dict[str, Any]]:
    """Return the records on one page. With no wrapper, the automatic extractor reads it."""
    from zedbot_scrapy.extraction.records import extract_records
    from zedbot_scrapy.page.document import Page
    from zedbot_scrapy.wrapper.loading import Wrapper, automatic_wrapper

    if not isinstance(wrapper, Wrapper):
        wrapper = automatic_wrapper() if wrapper is None else load_wrapper(wrapper)
    page = Page(url, html) if isinstance(html, str) else Page.from_bytes(url, html)
    return extract_records(page, wrapper, threshold)


def learn(
    examples: Iterable[Mapping[str, Any]],
    *,
    unlabelled: Sequence[Mapping[str, Any]] = (),
    schema: str = "product",
    locale: str | None = None,
) -> dict[str, Any]:
    """Return the JSON of a wrapper learned from examples, each `{"url", "html", "values"}`.

    `unlabelled` pages, each `{"url", "html"}`, help to choose between rules. A value that no rule reproduces gives
    a warning. Raises ZedBotError if no field is learned.
    """
    import warnings

    from zedbot_scrapy.learning.examples import example_from, page_from
    from zedbot_scrapy.learning.induction import induce
    from zedbot_scrapy.learning.safeguards import skipping_lookalikes, with_safeguards
    from zedbot_scrapy.wrapper.schema import load_schema

    root = load_schema(schema)
    taught = [example_from(row, f"example {number}", root) for number, row in enumerate(examples, 1)]
    others = [page_from(row, f"unlabelled page {number}") for number, row in enumerate(unlabelled, 1)]
    learned = with_safeguards(induce(taught, unlabelled=others, schema=schema, locale=locale), taught)
    learned = skipping_lookalikes(learned, taught)
    if learned.wrapper is None:
        raise ZedBotError("\n".join(["No field was learned.", *learned.complaints]))
    for complaint in learned.complaints:
        warnings.warn(complaint, stacklevel=2)
    return learned.wrapper
