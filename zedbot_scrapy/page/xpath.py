"""XPath on the HTML5 tree, through an lxml copy that is made only when a rule needs it."""

import re
from contextlib import suppress
from typing import Any

from selectolax.lexbor import LexborNode

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Mirrors:
    """The lxml twins of one page's nodes."""

    def __init__(self) -> None:
        self._elements: dict[int, Any] = {}
        self._nodes: dict[Any, LexborNode] = {}

    def select(self, query: str, scope: LexborNode) -> list[LexborNode | str]:
        from parsel import Selector

        if scope.mem_id not in self._elements:
            top = scope
            while top.parent is not None and top.parent.is_element_node:
                top = top.parent
            self._copy(top)
        results = Selector(root=self._elements[scope.mem_id], type="html").xpath(query)
        return [self._nodes[found.root] if found.root in self._nodes else found.get() for found in results]

    def _copy(self, top: LexborNode) -> None:
        from lxml.html import Element

        def twin(node: LexborNode) -> Any:
            element = Element(re.sub(r"[^\w:-]", "_", node.tag or "_"))
            for name, value in node.attributes.items():
                with suppress(ValueError):  # HTML allows attribute names that lxml does not.
                    element.set(name, _NOT_XML.sub(" ", value or ""))
            self._elements[node.mem_id] = element
            self._nodes[element] = node
            return element

        pending = [(top, twin(top))]
        while pending:
            node, element = pending.pop()
            last = None
            for child in node.iter(include_text=True):
                if child.is_element_node:
                    last = twin(child)
                    element.append(last)
                    pending.append((child, last))
                elif child.text_content:
                    text = _NOT_XML.sub(" ", child.text_content)
                    if last is None:
                        element.text = (element.text or "") + text
                    else:
                        last.tail = (last.tail or "") + text


def check_xpath(query: str) -> None:
    """Raises ValueError for what is no XPath."""
    from parsel import Selector

    try:
        Selector(text="<p></p>").xpath(query)
    except ValueError:
        raise ValueError(f"{query!r} is not valid XPath 1.0. Check its brackets, quotes and functions.") from None
