"""Microdata and RDFa through extruct, reshaped as JSON-LD."""

from typing import Any
from urllib.parse import urljoin

import lxml.html
from extruct.rdfa import RDFaExtractor
from extruct.utils import parse_xmldom_html
from extruct.w3cmicrodata import MicrodataExtractor

from zedbot_scrapy.page.items import Shown

_LINKS = {"a": "href", "link": "href", "img": "src"}
_UNSCOPED_ITEMS = "//*[@itemprop][@itemtype or starts-with(@itemprop, 'is')][not(@itemscope)][.//*[@itemprop]]"
_RDFA_VALUES = ("content", "resource", "href", "src", "about", "datetime")
_FAULTS = (ValueError, RecursionError, AssertionError, lxml.etree.LxmlError)


class _Microdata(MicrodataExtractor):  # type: ignore[misc]
    def _extract_property_value(self, node: Any, *args: Any, **options: Any) -> Any:
        if node.tag in _LINKS and not node.get(_LINKS[node.tag]) and node.get("itemscope") is None:
            # extruct would give the page's own address.
            return node.get("content") or (_shown("", node) if node.tag == "img" else "")
        value = super()._extract_property_value(node, *args, **options)
        return _shown(value, node) if node.tag == "img" and isinstance(value, str) else value

    def _extract_textContent(self, node: Any) -> str:
        # extruct does not say whether a value was visible text, and `1.299` depends on it.
        if len(node) or node.tag in ("script", "style"):
            return _shown(super()._extract_textContent(node), node)
        words = (node.text or "").split()  # Spares extruct's slow copy.
        return _shown(" ".join(words), node)


def _shown(text: str, node: Any) -> Shown:
    shown = Shown(text)
    if node.tag == "img" or _is_split_price(node):
        shown.html = lxml.html.tostring(node, encoding="unicode", with_tail=False)
    return shown


def _is_split_price(node: Any) -> bool:
    if not len(node):
        return False
    name = node.get("itemprop") or node.get("property", "")
    return "price" in name.lower()


def read_microdata(fragment: str, base_url: str) -> list[Any]:
    try:
        document = lxml.html.document_fromstring(fragment)
        for node in document.xpath(_UNSCOPED_ITEMS):  # Else a related product's values would be its owner's.
            node.set("itemscope", "")
        return [_from_microdata(item) for item in _Microdata().extract_items(document, base_url)]
    except _FAULTS:
        return []


def _from_microdata(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_microdata(entry) for entry in value]
    if not isinstance(value, dict):
        return value
    if "properties" not in value:
        return value.get("value")
    properties = {name: _from_microdata(entry) for name, entry in value["properties"].items()}
    return {"@type": value.get("type"), "@id": value.get("id"), **properties}


def read_rdfa(fragment: str, base_url: str) -> list[Any]:
    """A flat list of items, which refer to each other by id."""
    try:
        document = parse_xmldom_html(f'<div vocab="http://schema.org/">{fragment}</div>'.encode(), "utf-8")
        places, shown = _mark_values(document, base_url)
        items = RDFaExtractor().extract_items(document, base_url)
    except _FAULTS:
        return []

    def place(entry: dict[str, Any]) -> int:
        return places.get(entry.get("@value") or entry.get("@id", ""), 0)

    for item in items:
        for name, values in item.items():
            if not name.startswith("@"):
                values[:] = [shown.get(entry.get("@value", ""), entry) for entry in sorted(values, key=place)]
    return sorted(items, key=place)


def _mark_values(document: Any, base_url: str) -> tuple[dict[str, int], dict[str, Shown]]:
    """A graph keeps neither the page's order nor what was visible, so each item and text gets a key to find it by."""
    places = {}
    shown = {}
    for at, node in enumerate(document.xpath("//*[@property or @typeof or @rel]")):
        key = next(filter(None, map(node.get, _RDFA_VALUES)), None)
        if not key:
            key = f"urn:value:{at}"
            if node.get("typeof"):
                node.set("resource", key)
            elif node.get("property"):
                node.set("content", key)
            shown[key] = _shown("".join(node.itertext()), node)
        places[key if node.get("content") else urljoin(base_url, key)] = at
    return places, shown
