"""A page's links, and where on the page each stands."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from zedbot_scrapy import limits
from zedbot_scrapy.page.document import Page

_LINKS = 'a[href], area[href], link[rel="next"][href], meta[http-equiv="refresh" i][content*="url=" i]'


def links_of(page: Page) -> Iterator[tuple[str, LexborNode]]:
    for node in page.root.css(_LINKS)[: limits.LINKS_PER_PAGE]:
        href = node.attrs.get("href")
        if href is None:
            href = node.attrs.sget("content").partition("=")[2].strip("'\" ")
        if href and href[0] != "#":
            yield href, node


def place_of(node: LexborNode) -> str:
    """The node's XPath without positions, which the links of one menu or one grid share."""
    tags = []
    current: LexborNode | None = node
    while current is not None:
        tag = current.tag
        if tag == "html":
            break
        tags.append(tag or "")
        current = current.parent
    return "/".join(reversed(tags))
