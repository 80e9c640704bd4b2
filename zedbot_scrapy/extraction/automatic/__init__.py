"""Read a product from a page with no wrapper."""

from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.values import Context, Unreadable, read_value
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import price_text_of, text_of


@dataclass(frozen=True, slots=True)
class Reading:
    values: dict[str, Any]
    score: float
    evidence: dict[str, list[str]] = field(default_factory=dict)
    nodes: dict[str, LexborNode] = field(default_factory=dict)


class ShopMemory:
    def to_json(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ShopMemory":
        return cls()


def read_product(page: Page, context: Context, memory: ShopMemory | None = None) -> Reading:
    values: dict[str, Any] = {}
    nodes = {}
    if (title := page.root.css_first("h1")) is not None:
        values["name"], nodes["name"] = text_of(title), title
    prices = page.root.css('[class*="price" i]')
    for node in prices:
        try:
            values["price"], nodes["price"] = read_value("money", price_text_of(node), context), node
            values["currency"] = read_value("currency", price_text_of(node), context)
        except Unreadable:
            continue
        break
    return Reading(values, float("name" in values and "price" in values), {}, nodes)
