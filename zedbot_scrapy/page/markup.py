"""A page's JSON-LD and microdata as one graph of items."""

import html
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.items import Item, Shown, scalar_text, short_name
from zedbot_scrapy.page.scripts import read_json
from zedbot_scrapy.page.text import text_of, tidy

_MAX_DEPTH = 40
_ABOUT_THE_PAGE = ("mainEntity", "about", "itemOffered", "object")
_OWNER_OF = {"itemOffered": "offers", "itemReviewed": "review"}


class Markup:
    def __init__(self, root: LexborNode, base_url: str, own_urls: Sequence[str] = ()) -> None:
        self._root, self._base_url, self._own_urls = root, base_url, [_bare(url) for url in own_urls]
        self._by_id: dict[str, Item] = {}
        self.items: list[Item] = []
        """Every item, nested ones too."""
        self.top: list[Item] = []
        """The items that stand on their own."""
        for script in root.css('script[type*="ld+json" i]'):
            self.top += self._items(read_json(script.text()))
        self.top += self._items(self._microdata())
        self.top = list(dict.fromkeys(self.top))
        for item in self.items:
            self._link_back(item)
        for item in self.items:
            for values in item.properties.values():
                if len(values) > 1 and any(isinstance(value, Item) and "Offer" in value.types for value in values):
                    values.sort(key=self._distance)
            if "hasVariant" in item.properties:
                item.properties["hasVariant"].sort(key=self._distance)

    def of_type(self, types: Collection[str]) -> list[Item]:
        return [item for item in self.items if not item.types.isdisjoint(types)]

    def main(self, types: Collection[str]) -> Item | None:
        """The item that the page is about. Among several that nothing tells apart, there is none."""
        subjects = [value for item in self.top for name in _ABOUT_THE_PAGE for value in item.properties.get(name, ())]
        items = [item for item in self.of_type(types) if item in self.top or item in subjects]
        named = [item for item in items if self._name(item) and self._name(item) in self._headings]
        if len(named) == 1:
            return named[0]
        here = [item for item in items if self._distance(item) < len(self._own_urls)]
        if agreed := [item for item in named if item in here] or named:
            return max(agreed, key=lambda item: len(item.properties))
        candidates = here or [item for item in items if not (self._own_urls and item.text("url"))]
        if len({self._name(item) for item in candidates}) != 1:
            return None
        return max(candidates, key=lambda item: len(item.properties))

    @cached_property
    def _headings(self) -> set[str]:
        return {text_of(heading).casefold() for heading in self._root.css("h1")}

    @staticmethod
    def _name(item: Item) -> str:
        return tidy(item.text("name") or "").casefold()

    def _distance(self, value: Item | str) -> int:
        """0 for an item that claims the fetched address, 1 for the canonical one, and more for neither."""
        if isinstance(value, Item):
            claimed = {self._resolve(url) for url in (value.text("url"), value.text("offers.url"), value.id) if url}
            for distance, url in enumerate(self._own_urls):
                if url in claimed:
                    return distance
        return len(self._own_urls)

    def _resolve(self, url: str) -> str:
        try:
            return "" if url.startswith("#") else _bare(urljoin(self._base_url, url))
        except ValueError:
            return ""

    def _microdata(self) -> list[Any]:
        scopes = self._root.css("[itemscope]")
        if not scopes:
            return []
        from zedbot_scrapy.page.microdata import read_microdata  # extruct is slow to import.

        if self._root.css_first("[itemref]") is not None:
            outermost = [self._root]
        else:
            inside = {scope.mem_id for scope in scopes}
            outermost = [scope for scope in scopes if not self._within(scope, inside)]
        return [item for scope in outermost for item in read_microdata(scope.html or "", self._base_url)]

    @staticmethod
    def _within(node: LexborNode, others: set[int]) -> bool:
        ancestor = node.parent
        while ancestor is not None and ancestor.mem_id not in others:
            ancestor = ancestor.parent
        return ancestor is not None

    def _items(self, data: Any) -> list[Item]:
        return [value for value in self._values(data, 0) if isinstance(value, Item)]

    def _values(self, data: Any, depth: int) -> list[Item | str]:
        if depth > _MAX_DEPTH:
            return []
        if isinstance(data, list):
            return [value for entry in data for value in self._values(entry, depth + 1)]
        if not isinstance(data, dict):
            text = scalar_text(data)
            escaped = text and not isinstance(text, Shown) and "&" in text and ";" in text and "://" not in text
            return [] if not text else [html.unescape(text) if escaped else text]
        for container in ("@value", "@list", "@set"):
            if container in data:
                return self._values(data[container], depth + 1)
        graph = self._values(data.get("@graph"), depth + 1)
        return graph if graph and "@type" not in data else [self._item(data, depth), *graph]

    def _item(self, data: dict[str, Any], depth: int) -> Item:
        key = data.get("@id") if isinstance(data.get("@id"), str) else None
        declared = data.get("@type")
        names = declared if isinstance(declared, list) else [declared]
        types = frozenset(short_name(name) for name in names if isinstance(name, str))
        item = self._by_id.get(key or "")
        # Shops reuse one id for a product and its breadcrumb, or for all offers; only a bare reference is the same.
        if item is None or (item.properties and not all(name.startswith("@") for name in data)):
            item = Item(id=key)
            self.items.append(item)
            if key and (types or key not in self._by_id):
                self._by_id[key] = item
        item.types |= types
        for name, value in data.items():
            if not name.startswith("@") and (values := self._values(value, depth + 1)):
                item.properties.setdefault(short_name(name), []).extend(values)
        return item

    @staticmethod
    def _link_back(item: Item) -> None:
        """An offer or a review that names its subject belongs to that subject too."""
        for name, inverse in _OWNER_OF.items():
            for subject in item.properties.get(name, ()):
                if isinstance(subject, Item):
                    key = "aggregateRating" if "AggregateRating" in item.types else inverse
                    if item not in (values := subject.properties.setdefault(key, [])):
                        values.append(item)


def _bare(url: str) -> str:
    return url.partition("#")[0].partition("://")[2].removeprefix("www.").rstrip("/")
