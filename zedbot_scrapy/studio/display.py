"""A page as inert data, from which the browser builds its view. A shop's HTML is never parsed there."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from zedbot_scrapy.studio.open_pages import OpenPage

_LEFT_OUT = frozenset(
    {"script", "noscript", "template", "meta", "base", "title", "iframe", "frame", "object", "embed", "audio"}
    | {"set", "animate"}  # In SVG these rewrite attributes.
)
# Besides those that act or navigate, `name` goes because it shadows the document's own properties.
_DROPPED_ATTRIBUTES = frozenset(
    {"name", "action", "formaction", "ping", "target", "autofocus", "autoplay", "contenteditable", "accesskey"}
    | {"tabindex", "inert", "disabled", "integrity", "crossorigin", "referrerpolicy", "xlink:href", "href"}
)
_FOCUSABLE = frozenset({"a", "area", "button", "input", "select", "textarea", "summary", "video"})
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")


class ShownText(NamedTuple):
    number: int
    parent: int
    text: str


class ShownElement(NamedTuple):
    number: int
    parent: int | None
    tag: str
    attributes: dict[str, str]


def display(opened: OpenPage) -> list[ShownText | ShownElement]:
    """List the nodes in document order. They are tuples, which JSON writes as compactly as many thousands need."""
    rows: list[ShownText | ShownElement] = [ShownElement(0, None, "html", _attributes(opened.page.root))]
    shown = {0}
    for number, node in enumerate(opened.nodes):
        parent = None if node.parent is None else opened.numbers.get(node.parent.mem_id)
        if parent is None or parent not in shown:
            continue
        if node.is_text_node:
            rows.append(ShownText(number, parent, node.text_content or ""))
        elif node.is_element_node and _is_shown(node):
            rows.append(ShownElement(number, parent, node.tag or "", _attributes(node)))
            shown.add(number)
    return rows


def _is_shown(node: LexborNode) -> bool:
    if node.tag == "link":
        relations = node.attrs.sget("rel").lower().split()
        return "alternate" not in relations and ("stylesheet" in relations or node.attrs.get("as") == "style")
    return node.tag not in _LEFT_OUT


def _attributes(node: LexborNode) -> dict[str, str]:
    given = {name: value or "" for name, value in node.attributes.items()}
    kept = {
        name: value for name, value in given.items() if name not in _DROPPED_ATTRIBUTES and not name.startswith("on")
    }
    # The rest does what the shop's scripts would have done to make the page look right.
    if node.tag == "link":
        is_deferred = "onload" in given
        return {
            "rel": "stylesheet",
            "href": given.get("href", ""),
            "media": "" if is_deferred else kept.get("media", ""),
        }
    lazy_sources = [given[name] for name in _LAZY_SOURCES if given.get(name)]
    if node.tag == "img" and lazy_sources:
        kept |= {"src": lazy_sources[0], "srcset": ""}
    if node.tag == "a":
        kept |= {"href": "about:blank", "draggable": "false"}
    target = given.get("href") or given.get("xlink:href", "")
    if node.tag == "use" and target.startswith("#"):
        kept["href"] = target
    if node.tag == "details":
        kept["open"] = ""
    if node.tag in _FOCUSABLE:
        kept["tabindex"] = "-1"
    return kept
