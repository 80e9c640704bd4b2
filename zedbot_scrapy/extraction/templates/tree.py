"""A page as templates see it: elements with their marks, and the visible texts in order."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import regex
from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import INLINE_TAGS, STRUCK_TAGS, UNSHOWN_TAGS, text_of, tidy
from zedbot_scrapy.values.split_amounts import price_text_of
from zedbot_scrapy.wrapper.template.grammar import TEXT

MAX_DEPTH = 80
"""An element this deep is read as one text, which bounds every recursion over a tree."""

_SEPARATORS = " ,;:|/\\·•>»›<«‹-–—()[]."
_SIGN = r"[A-Za-z]{0,3}\p{Sc}?"
# Stored templates depend on which elements count as one text, so this form is fixed. `values` reads the amount.
_AMOUNT = regex.compile(rf"(?=.*\p{{Sc}}|.*\d[.,]\d\d\b){_SIGN} ?\d{{1,3}}(?:[., ]?\d{{3}})*(?:[.,]\d\d)? ?{_SIGN}")
_AMOUNT_PARTS = 4
_LONGEST_AMOUNT = 20
_PASSING_STATE = re.compile(r"(?:.*[-_])?(?:odd|even|alt|first|last|active|selected|current)", re.IGNORECASE)


class Span(NamedTuple):
    """A run of a tree's texts."""

    start: int
    end: int


Found: TypeAlias = dict[str, "Span | list[Found]"]
UNNUMBERED = "+"
"""Begins the key of a list that has no number. Each slot in such a list gives a list of texts."""


@dataclass(eq=False)
class TreeNode:
    """An element or a text of the tree."""

    tree: "TextTree" = field(repr=False)
    tag: str
    marks: frozenset[str]
    span: Span
    children: list["TreeNode"]
    names: slice
    """The part of the tree's `names` that lies inside."""

    @property
    def plain_marks(self) -> tuple[str, ...]:
        """In order, and without those that hold a number, which is often the record's own."""
        return _plain(self.marks)

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(self.tree.texts[self.span.start : self.span.end])

    @cached_property
    def shape(self) -> frozenset[str]:
        """The tags and marks inside."""
        return frozenset(self.tree.names[self.names])


class TextTree:
    """The title and the body's content under one root. Texts that only separate others get no node."""

    def __init__(self, page: Page) -> None:
        self.texts: list[str] = []
        self.names: list[str] = []
        self._spaced: list[str] = []
        self._struck: set[int] = set()
        self._spans: dict[int, Span] = {}
        self._space = ""
        title = page.root.css_first("head > title")
        body = page.tree.body
        children = [] if title is None else [self._element(title, "title", 1)]
        if body is not None:
            children += self._children(body, 1)
        self.root = TreeNode(self, "html", frozenset(), Span(0, len(self.texts)), children, slice(None))

    def text(self, span: Span) -> str:
        """Struck text, such as an old price, yields to any other."""
        live = tidy("".join(self._spaced[n] for n in range(*span) if n not in self._struck))
        return live if live.strip(_SEPARATORS) else tidy("".join(self._spaced[span.start : span.end]))

    def before(self, span: Span) -> int | None:
        """The position of the text that a reader meets just before the span."""
        return next((n for n in range(span.start - 1, -1, -1) if self.texts[n].strip(_SEPARATORS)), None)

    def span_of(self, element: LexborNode) -> Span | None:
        return self._spans.get(element.mem_id)

    def _element(self, element: LexborNode, tag: str, depth: int) -> TreeNode:
        attributes = element.attributes
        marks = marks_of(attributes.get("class"), attributes.get("id"))
        name = re.sub(r"[^\w:-]", "-", tag) if not tag.isalnum() else tag
        self.names += (name, *marks)
        first_text = len(self.texts)
        first_name = len(self.names)
        edge = "" if tag in INLINE_TAGS else " "
        self._space += edge
        children = self._children(element, depth + 1) if depth < MAX_DEPTH else self._text(text_of(element))
        amount = self._amount_in_parts(element, children, first_text)
        if amount:
            self._space = " " if self._spaced[first_text][0].isspace() else ""
            del self.texts[first_text:], self._spaced[first_text:], self.names[first_name:]
            children = self._text(amount)
        self._space += edge
        span = Span(first_text, len(self.texts))
        self._spans[element.mem_id] = span
        if tag in STRUCK_TAGS:
            self._struck.update(range(*span))
        return TreeNode(self, name, marks, span, children, slice(first_name, len(self.names)))

    def _amount_in_parts(self, element: LexborNode, children: list[TreeNode], start: int) -> str | None:
        """A sign, whole units and cents in elements of their own are one value. A slot for each would misread it."""
        parts = range(start, len(self.texts))
        if not 1 < len(parts) <= _AMOUNT_PARTS or not self._struck.isdisjoint(parts):
            return None
        if sum(len(self.texts[n]) for n in parts) > _LONGEST_AMOUNT:
            return None
        if any(child.tag in ("a", "li", "td") for child in children):
            return None
        text = price_text_of(element)
        return text if _AMOUNT.fullmatch(text) else None

    def _children(self, parent: LexborNode, depth: int) -> list[TreeNode]:
        children = []
        run = ""
        for child in parent.iter(include_text=True):
            tag = child.tag or "-"
            if tag == "-text":
                run += child.text_content or ""
            elif tag not in UNSHOWN_TAGS and not tag.startswith("-"):
                children += self._text(run)
                children.append(self._element(child, tag.lower(), depth))
                run = ""
        return children + self._text(run)

    def _text(self, raw: str) -> list[TreeNode]:
        text = "" if not raw or raw.isspace() else tidy(raw)
        if not text:
            self._space = self._space[:1] or raw[:1]
            return []
        self.texts.append(text)
        self._spaced.append(self._space + raw)
        self._space = ""
        span = Span(len(self.texts) - 1, len(self.texts))
        return [TreeNode(self, TEXT, frozenset(), span, [], slice(0))] if text.strip(_SEPARATORS) else []


_trees: WeakKeyDictionary[Page, TextTree] = WeakKeyDictionary()


def tree_of(page: Page) -> TextTree:
    """Made once a page, since the layouts of a wrapper ask in turn."""
    if page not in _trees:
        _trees[page] = TextTree(page)
    return _trees[page]


@lru_cache(maxsize=4096)
def marks_of(classes: str | None, identifier: str | None) -> frozenset[str]:
    """An element's classes and id as in CSS, without those that only tell its place in a list."""
    marks = [f".{name}" for name in (classes or "").split()] + [f"#{identifier or ''}"]
    return frozenset(m for m in marks if re.fullmatch(r"[\w-]{1,60}", m[1:]) and not _PASSING_STATE.fullmatch(m[1:]))


@lru_cache(maxsize=4096)
def _plain(marks: frozenset[str]) -> tuple[str, ...]:
    return tuple(sorted(mark for mark in marks if not any(map(str.isdigit, mark))))
