"""A page's JSON-LD, microdata and RDFa as one graph of items."""

import html
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.items import Item, Shown, scalar_text, short_name
from zedbot_scrapy.page.scripts import read_json
from zedbot_scrapy.page.text import ancestors, text_of, tidy

_MAX_DEPTH = 40
_ABOUT_THE_PAGE = ("mainEntity", "about", "itemOffered", "object")
_OTHER_PRODUCTS = ("isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "isConsumableFor", "addOn")
_OWNER_OF = {"itemOffered": "offers", "itemReviewed": "review"}


class Markup:
    def __init__(
        self, root: LexborNode, base_url: str, own_urls: Sequence[str] = (), added: Iterable[str] = ()
    ) -> None:
        """`added` has the JSON-LD blocks that scripts put into the page. They may repeat those that it has."""
        self._root = root
        self._base_url = base_url
        self._own_urls = [_bare(url) for url in own_urls]
        self._by_id: dict[str, Item] = {}
        self.items: list[Item] = []
        """Every item, nested ones too."""
        self.top: list[Item] = []
        """The items that stand on their own."""
        blocks = [script.text() for script in root.css('script[type*="ld+json" i]')]
        blocks += [block for block in dict.fromkeys(added) if block not in blocks]
        for block in blocks:
            self.top += self._items(read_json(block))
        self.top += self._items(self._microdata())
        if not self.of_type({"Product"}):
            self.top += self._rdfa()
        self.top = list(dict.fromkeys(self.top))
        for item in self.items:
            self._link_back(item)

    def of_type(self, types: Collection[str]) -> list[Item]:
        return [item for item in self.items if not item.types.isdisjoint(types)]

    def own(self, types: Collection[str]) -> list[Item]:
        """The same, less those that describe a related product."""
        relating = (item for item in self.items if not item.properties.keys().isdisjoint(_OTHER_PRODUCTS))
        related = [inner for item in relating for name in _OTHER_PRODUCTS for inner in item.items(name)]
        others = {part for item in related for part in (item, *item.items("offers")) if item not in self.top}
        return [item for item in self.of_type(types) if item not in others]

    def main(self, types: Collection[str]) -> Item | None:
        """The item that the page is about. Among several that nothing tells apart, there is none."""
        subjects = [value for item in self.top for name in _ABOUT_THE_PAGE for value in item.properties.get(name, ())]
        items = [item for item in self.of_type(types) if item in self.top or item in subjects]
        named = [item for item in items if self._name(item) and self._name(item) in self.headings]
        if len(named) == 1:
            return named[0]
        here = [item for item in items if self._is_here(item)]
        if named:
            return _fullest([item for item in named if item in here] or named)
        candidates = here or [item for item in items if not (self._own_urls and item.text("url"))]
        if len({self._name(item) for item in candidates}) != 1:
            return None
        return _fullest(candidates)

    @cached_property
    def headings(self) -> set[str]:
        return {text_of(heading).casefold() for heading in self._root.css("h1")}

    @staticmethod
    def _name(item: Item) -> str:
        return tidy(item.text("name") or "").casefold()

    def _is_here(self, item: Item) -> bool:
        urls = (item.text("url"), *item.get("offers.url"), item.id)
        return any(self._resolve(url) in self._own_urls for url in urls if isinstance(url, str))

    def _resolve(self, url: str) -> str:
        try:
            return "" if url.startswith("#") else _bare(urljoin(self._base_url, url))
        except ValueError:
            return ""

    def _microdata(self) -> list[Any]:
        root = self._root
        scopes = root.css("[itemscope]")
        # Properties inside an element belong to the item around it.
        outer = next((node for node in ancestors(root) if node.is_element_node and "itemscope" in node.attrs), root)
        if outer is not root:
            fragments = [f'<div itemscope itemtype="{html.escape(outer.attrs.sget("itemtype"))}">{root.html}</div>']
        elif scopes and root.css_first("[itemref]") is not None:
            fragments = [root.html or ""]
        else:
            fragments = _outermost(scopes)
        if not fragments:
            return []
        from zedbot_scrapy.page.microdata import read_microdata  # extruct is slow to import.

        items = [item for fragment in fragments for item in read_microdata(fragment, self._base_url)]
        return items if outer is root else items[::-1]

    def _rdfa(self) -> list[Item]:
        """Reading RDFa is slow, so only a product's element is read."""
        fragments = _outermost(self._root.css('[typeof*="Product"]'))
        if not fragments:
            return []
        from zedbot_scrapy.page.microdata import read_rdfa

        items = self._items(read_rdfa("".join(fragments), self._base_url))
        nested = {value for item in items for name in item.properties for value in item.items(name)}
        return [item for item in items if item not in nested]

    def _items(self, data: Any) -> list[Item]:
        return [value for value in self._values(data, 0) if isinstance(value, Item)]

    def _values(self, data: Any, depth: int) -> list[Item | str]:
        if isinstance(data, Shown):
            return [data] if data or data.html else []
        if not isinstance(data, (dict, list)):
            text = scalar_text(data)
            return [_unescaped(text)] if text else []
        if depth > _MAX_DEPTH:
            return []
        if isinstance(data, list):
            return [value for entry in data for value in self._values(entry, depth + 1)]
        for container in ("@value", "@list", "@set"):
            if container in data:
                return self._values(data[container], depth + 1)
        graph = self._values(data["@graph"], depth + 1) if "@graph" in data else []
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
            if name.startswith("@"):
                continue
            is_plain = type(value) is str and value and "&" not in value  # As most are, so it is worth the short cut.
            values: list[Item | str] = [value] if is_plain else self._values(value, depth + 1)
            if values:
                item.properties.setdefault(short_name(name), []).extend(values)
        return item

    @staticmethod
    def _link_back(item: Item) -> None:
        """An offer or a review that names its subject belongs to that subject too."""
        for name, inverse in _OWNER_OF.items():
            for subject in item.properties.get(name, ()):
                if isinstance(subject, Item):
                    key = "aggregateRating" if "AggregateRating" in item.types else inverse
                    values = subject.properties.setdefault(key, [])
                    if item not in values:
                        values.append(item)


def _fullest(items: Sequence[Item]) -> Item:
    return max(items, key=lambda item: len(item.properties))


def _unescaped(text: str) -> str:
    """Templates escape JSON's texts as if they were HTML. In an address, `&copy=1;` is meant as it stands."""
    if "&" in text and ";" in text and "://" not in text:
        return html.unescape(text)
    return text


def _outermost(nodes: Sequence[LexborNode]) -> list[str]:
    """The HTML of those that are inside no other."""
    ids = {node.mem_id for node in nodes}
    return [node.html or "" for node in nodes if ids.isdisjoint(outer.mem_id for outer in ancestors(node.parent))]


def _bare(url: str) -> str:
    return url.partition("#")[0].partition("://")[2].removeprefix("www.").rstrip("/")
