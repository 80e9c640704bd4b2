"""Give loose text and flat lists elements to select. Both work on copies, so the page stays as it was."""

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.css import Css

TEXT_CLASS = "zedbot_text"


def textify(node: LexborNode) -> LexborNode:
    """A copy in which each text directly inside the node is a `span.zedbot_text`."""
    copy = node.clone()
    for child in list(copy.iter(include_text=True)):
        text = (child.text_content or "").strip()
        if text:
            span = node.parser.create_node("span")
            span.attrs["class"] = TEXT_CLASS
            span.insert_child(child.text_content or text)
            child.replace_with(span)
    return copy


def unflatten(node: LexborNode, separator: Css) -> list[LexborNode]:
    """One `div` for each separator, holding copies of it and of its siblings up to the next."""
    starts = separator.all(node)
    boundaries = {start.mem_id for start in starts}
    groups = []
    for start in starts:
        group = node.parser.create_node("div")
        group.insert_child(start)
        sibling = start.next
        while sibling is not None and sibling.mem_id not in boundaries:
            group.insert_child(sibling)
            sibling = sibling.next
        groups.append(group)
    return groups
