"""What a node shows, as one line of text."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

UNSHOWN_TAGS = frozenset({"script", "style", "noscript", "template", "svg", "iframe", "-comment"})
STRUCK_TAGS = frozenset({"del", "s", "strike"})
_STRUCK_STYLE = "line-through"
STRUCK = ", ".join([*sorted(STRUCK_TAGS), f"[style*={_STRUCK_STYLE}]"])
"""A selector for what is crossed out."""
_INLINE_TAG_NAMES = (
    "a abbr b bdi bdo big cite code data em font i ins kbd label "
    "mark nobr q small span strong sub sup time tt u var wbr"
)
INLINE_TAGS = STRUCK_TAGS | set(_INLINE_TAG_NAMES.split())

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff\ud800-\udfff]")
RAISED = "\x02"
"""Stands among a node's pieces where a `<sup>` begins. `tidy` drops it."""


def tidy(text: str) -> str:
    """Collapse white space, and drop characters that cannot be seen or stored."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())


def text_of(node: LexborNode) -> str:
    """The node's text without scripts and styles; blocks are parted by a space."""
    return tidy("".join(pieces_of(node, UNSHOWN_TAGS)))


def own_text_of(node: LexborNode) -> str:
    """The text directly inside the node or, where it has none, its whole text."""
    return tidy(node.text(deep=False, separator=" ")) or text_of(node)


def ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    """The node, then each element around it."""
    while node is not None and not node.is_document_node:
        yield node
        node = node.parent


def descendants(node: LexborNode, skipped: frozenset[str] = frozenset()) -> Iterator[LexborNode]:
    """The node and all below it, texts too, in document order. Elements with a `skipped` tag are not entered."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if current.tag not in skipped:
            pending.extend(list(current.iter(include_text=True))[::-1])


def is_struck(node: LexborNode) -> bool:
    return any(map(_strikes, ancestors(node)))


def _strikes(node: LexborNode) -> bool:
    return node.tag in STRUCK_TAGS or _STRUCK_STYLE in node.attrs.sget("style")


def pieces_of(node: LexborNode, skipped: frozenset[str], *, with_struck: bool = True) -> Iterator[str]:
    """The texts within the node, with a space at each edge of a block. None waits in the list for a block's end."""
    pending: list[LexborNode | None] = [*node.iter(include_text=True)]
    pending.reverse()
    while pending:
        current = pending.pop()
        if current is None:
            yield " "
            continue
        tag = current.tag
        if tag == "-text":
            yield current.text_content or ""
        elif tag not in skipped and (with_struck or not _strikes(current)):
            if tag not in INLINE_TAGS:
                yield " "
                pending.append(None)
            elif tag == "sup":
                yield RAISED
            pending.extend(list(current.iter(include_text=True))[::-1])
