"""Microdata through extruct, reshaped as JSON-LD."""

from typing import Any

import lxml.html
from extruct.w3cmicrodata import MicrodataExtractor
from selectolax.lexbor import LexborHTMLParser

from zedbot_scrapy.page.items import Shown
from zedbot_scrapy.page.text import price_text_of


class _Extractor(MicrodataExtractor):  # type: ignore[misc]
    def _extract_textContent(self, node: Any) -> str:
        if len(node) and "price" in node.get("itemprop", "").lower():
            body = LexborHTMLParser(lxml.html.tostring(node, encoding="unicode", with_tail=False)).body
            return Shown(price_text_of(body) if body is not None else "")
        # extruct does not say whether a value was visible text, and `1.299` depends on it.
        return Shown(super()._extract_textContent(node))


def read_microdata(fragment: str, base_url: str) -> list[Any]:
    try:
        items = _Extractor().extract_items(lxml.html.document_fromstring(fragment), base_url)
    except (ValueError, RecursionError, AssertionError, lxml.etree.LxmlError):
        return []
    return [_as_json_ld(item) for item in items]


def _as_json_ld(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_json_ld(entry) for entry in value]
    if not isinstance(value, dict):
        return value
    if "properties" not in value:
        return value.get("value")
    properties = {name: _as_json_ld(entry) for name, entry in value["properties"].items()}
    return {"@type": value.get("type"), "@id": value.get("id"), **properties}
