"""An offer's texts, as any format of feed has them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from lxml.etree import _Element as Element

from zedbot_scrapy.sources.sheets import heading_key

GOOGLE_NAMESPACE = "http://base.google.com/ns/1.0"
_PROSE = frozenset({"description", "desc", "summary", "content", "title", "name"})
"""The elements whose text may be marked up."""


@dataclass(frozen=True, slots=True)
class Instalments:
    """The payments that a feed names beside the price."""

    months: str
    amount: str
    down_payment: str = ""


@dataclass(slots=True, kw_only=True)
class Entry:
    """One offer's texts. Each is empty where the feed does not state it."""

    line: int
    name: str
    url: str
    price: str
    """What a buyer pays, unless a sale is on."""
    shop: str = ""
    sku: str = ""
    gtin: str = ""
    mpn: str = ""
    brand: str = ""
    description: str = ""
    category: str = ""
    images: Sequence[str] = ()
    group: str = ""
    options: Mapping[str, str] = field(default_factory=dict)
    """Colour, size and the like."""
    currency: str = ""
    old_price: str = ""
    sale_price: str = ""
    sale_start: str = ""
    sale_end: str = ""
    cost: str = ""
    tax_included: bool | None = None
    tax_to_add: str = ""
    """The rate of tax that the amounts lack."""
    availability: str = ""
    stock: str = ""
    dispatch_time: str = ""
    """The time until it ships, as a number of days or in words."""
    condition: str = ""
    pack: str = ""
    instalments: Instalments | None = None
    needs_subscription: bool = False
    valid_from: str = ""
    valid_until: str = ""
    seen_at: str = ""
    """When the price was noted, in a sheet that says so."""
    updated_at: str = ""
    """When the entry was last written. The latest one dates the feed."""


class Fields:
    """The texts of a table's row or of an element's children, by their keys."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._texts: dict[str, list[str]] = {}
        for key, text in pairs:
            if text:
                self._texts.setdefault(key, []).append(text)

    @classmethod
    def of(cls, element: Element) -> Self:
        """What is nested deeper, such as the price of shipping, is left out. Google's elements come first."""
        children = [child for child in element if isinstance(child.tag, str)]
        children.sort(key=lambda child: GOOGLE_NAMESPACE not in child.tag)
        return cls((key_of(child.tag), text_of(child)) for child in children)

    def first(self, *keys: str) -> str:
        for key in keys:
            if key in self._texts:
                return self._texts[key][0]
        return ""

    def every(self, *keys: str) -> list[str]:
        return [text for key in keys for text in self._texts.get(key, ())]


@lru_cache(maxsize=1024)
def key_of(tag: str) -> str:
    """Return an element's name without its namespace, case and punctuation."""
    return heading_key(tag.rpartition("}")[2])


def text_of(element: Element) -> str:
    if len(element):
        return "".join(element.itertext()).strip() if key_of(element.tag) in _PROSE else ""
    is_atom_link = element.text is None and element.get("rel", "alternate") == "alternate"
    if is_atom_link:
        return str(element.get("href", ""))
    return str(element.text or "").strip()


def child_named(element: Element, *keys: str) -> Element | None:
    for child in element:
        if isinstance(child.tag, str) and key_of(child.tag) in keys:
            return child
    return None
