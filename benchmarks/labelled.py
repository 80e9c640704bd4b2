"""Labelled pages, and how a reading of one is judged."""

import json
import lzma
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from zedbot_scrapy.extraction.automatic import Reading, read_product
from zedbot_scrapy.extraction.automatic.weights import Weights
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.values import Context

FIELDS = ("name", "price", "sku", "availability")
GONE = ("OutOfStock", "SoldOut", "Discontinued")


@dataclass(frozen=True)
class LabelledPage:
    source: str
    site: str
    url: str
    html: str
    is_product: bool
    truth: dict[str, list[str]]
    """The accepted values by field. An empty list means that the page has none."""

    def read(self, weights: Weights | None = None) -> Reading:
        page = Page(self.url, self.html)
        return read_product(page, Context.of(page), weights=weights)


def read_lines(path: Path) -> list[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def labelled_pages(data: Path) -> list[LabelledPage]:
    pages = []
    for name in ("products", "pages"):
        for row in read_lines(data / f"{name}.jsonl.xz"):
            source = f"{name}, no markup" if row.get("id", "").endswith("-bare") else name
            pages.append(
                LabelledPage(source, row["site"], row["url"], row["html"], row.get("kind") != "other", row["truth"])
            )
    return pages


def is_right(field: str, value: str | None, accepted: list[str]) -> bool:
    if field == "availability":  # The labels tell only whether it can be had, and read silence as in stock.
        return (value in GONE) == (accepted[0] in GONE)
    if value is None:
        return not accepted
    if field == "name":
        return any(_is_near(value, other) for other in accepted)
    key = Decimal if field == "price" else lambda text: "".join(text.split())
    return key(value) in map(key, accepted)


def _is_near(*names: str) -> bool:
    """One name is a good part of the other, as a heading is of a window's title."""
    short, long = sorted(("".join(filter(str.isalnum, name.casefold())) for name in names), key=len)
    return short in long and 4 * len(short) >= len(long)


def outcomes(page: LabelledPage, reading: Reading) -> dict[str, str]:
    """For each labelled field, and for whether the page gives a `record`."""
    values = reading.values if reading.as_product.margin >= 0 else {}
    found = {"record": _outcome(bool(values) == page.is_product, bool(values), page.is_product)}
    for field in (field for field in FIELDS if field in page.truth):
        value, accepted = values.get(field), page.truth[field]
        found[field] = _outcome(
            is_right(field, value, accepted), bool(value) or field == "availability", bool(accepted)
        )
    return found


def outcome(field: str, value: str | None, accepted: list[str]) -> str:
    return _outcome(is_right(field, value, accepted), bool(value), bool(accepted))


def _outcome(is_correct: bool, is_given: bool, is_expected: bool) -> str:
    if is_correct:
        return "right" if is_given else "rightly blank"
    return "missed" if not is_given else "wrong" if is_expected else "invented"


def f1(tally: Counter[str]) -> float:
    errors = 2 * tally["wrong"] + tally["missed"] + tally["invented"]
    return 2 * tally["right"] / max(2 * tally["right"] + errors, 1)
