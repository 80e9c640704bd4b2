"""The visible page as a flat list of texts, each with the element that holds it and what its markup hints at."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from operator import attrgetter

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.automatic.words import hints_of
from zedbot_scrapy.page.text import INLINE_TAGS, UNSHOWN_TAGS, tidy
from zedbot_scrapy.vocabulary import table

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_SKIPPED = UNSHOWN_TAGS | {"textarea", "datalist", "object", "link", "meta"}
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_STREAMED = re.compile(r"\w*S:[0-9a-f]+")
"""React sends a page's later parts hidden under such an id, and a script moves them into place."""
_NAMES = ("id", "itemprop", "role", *table("attributes")["test_hook"])
_RARER_NAMES = frozenset({"style", "hidden", *_NAMES})
_MENUS = frozenset({"nav", "footer", "ul"})
_ASIDES = frozenset({"chrome", "related", "review", "popup"})
# An element that was never closed holds the rest of the page.
_TRAIL = "[class*=rumb], [id*=rumb]"
_OF_A_PRODUCT = f"h1, main, [class*=price i], {_TRAIL}"
_NOT_IN_MENUS = f"{_OF_A_PRODUCT}, article, table, form[method=post i], [class*=pagination]"
_NUMBER = attrgetter("number")
_NO_HINTS: frozenset[str] = frozenset()


@dataclass(eq=False, slots=True)
class Box:
    """An element. Its texts are `Outline.texts[start:end]`, and its descendants are numbered up to `last`."""

    node: LexborNode = field(repr=False)
    tag: str
    parent: "Box | None" = field(repr=False)
    attributes: dict[str, str | None]
    hints: frozenset[str]
    number: int
    start: int
    end: int = 0
    last: int = 0
    size: int = 0
    """How many texts it holds."""

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""

    def lineage(self) -> Iterator["Box"]:
        """This box, then its ancestors."""
        box: Box | None = self
        while box is not None:
            yield box
            box = box.parent

    def near(self, levels: int = 3) -> Iterator["Box"]:
        """This box and the closest ones around it, which themes use to wrap one thing."""
        return islice(self.lineage(), levels)

    def is_near(self, hint: str, levels: int = 3) -> bool:
        return any(hint in box.hints for box in self.near(levels))

    def holds(self, other: "Box") -> bool:
        return self.number <= other.number <= self.last

    def shared_with(self, other: "Box") -> "Box":
        """The smallest box that holds both."""
        box = self
        while box.parent is not None and not box.number <= other.number <= box.last:
            box = box.parent
        return box

    def closest(self, *tags: str) -> "Box | None":
        box: Box | None = self
        while box is not None and box.tag not in tags:
            box = box.parent
        return box


@dataclass(eq=False, slots=True)
class Text:
    """One shown text."""

    text: str
    box: Box
    index: int
    line: int
    """Texts that no block parts share a line."""


class Outline:
    """A page's shown texts and elements in order, with indexes by tag and by hint."""

    def __init__(self, root: LexborNode, stated_name: str | None = None) -> None:
        """Once a main heading has shown the `stated_name`, the blocks of other products need not be read."""
        self._stated_name = stated_name
        self._is_named = False
        self._by_hint: dict[str, list[Box]] = defaultdict(list)
        self.texts: list[Text] = []
        self.boxes: list[Box] = []
        self._by_tag: dict[str, list[Box]] = defaultdict(list)
        self._line = 0
        body = root.css_first("body") or root
        # A body's classes describe the whole site, so they hint at nothing.
        self.body = Box(body, "body", None, body.attributes, _NO_HINTS, -1, 0)
        self._enter(self.body)
        for box in filter(attrgetter("hints"), self.boxes):
            for hint in box.hints:
                self._by_hint[hint].append(box)

    def tagged(self, *tags: str) -> list[Box]:
        return sorted([box for tag in tags for box in self._by_tag.get(tag, ())], key=_NUMBER)

    def inside(self, box: Box, tag: str) -> list[Box]:
        """The elements of one kind in the box, itself included."""
        boxes = self._by_tag.get(tag, [])
        return boxes[bisect_left(boxes, box.number, key=_NUMBER) : bisect_right(boxes, box.last, key=_NUMBER)]

    def children(self, box: Box) -> Iterator[Box]:
        number = box.number + 1
        while number <= box.last:
            child = self.boxes[number]
            yield child
            number = child.last + 1

    def with_attribute(self, *names: str) -> list[Box]:
        wanted = frozenset(names)
        return [box for box in self.boxes if not wanted.isdisjoint(box.attributes)]

    def hinted(self, hint: str) -> list[Box]:
        return self._by_hint.get(hint, [])

    def within(self, box: Box) -> list[Text]:
        return self.texts[box.start : box.end]

    def words(self, box: Box) -> str:
        """The box's texts, parted by spaces: good for matching words, not for showing."""
        return self.texts[box.start].text if box.size == 1 else " ".join(text.text for text in self.within(box))

    def line_of(self, text: Text, reach: int = 8) -> list[Text]:
        """The texts on the same line, as far as `reach` to either side."""
        around = self.texts[max(text.index - reach, 0) : text.index + reach + 1]
        return [other for other in around if other.line == text.line]

    def control_of(self, label: Box) -> Box | None:
        """The input that a label holds, or that stands right before it."""
        inside = self.inside(label, "input")
        if inside:
            return inside[-1]
        before = self.boxes[label.number - 1]
        return before if label.number > 0 and before.tag == "input" else None

    def labels_checkbox(self, label: Box) -> bool:
        control = self.control_of(label)
        return control is not None and control.get("type") == "checkbox"

    def _enter(self, parent: Box) -> None:
        texts = self.texts
        boxes = self.boxes
        by_tag = self._by_tag
        for node in parent.node.iter(include_text=True, skip_empty=True):
            tag = node.tag or "-comment"
            if tag == "-text":
                text = tidy(node.text_content or "")
                if text:
                    texts.append(Text(text, parent, len(texts), self._line))
            elif tag not in _SKIPPED:
                attributes = node.attributes
                is_plain = _RARER_NAMES.isdisjoint(attributes)  # As most elements are, so it is worth the short cut.
                hints = hints_of(tag, attributes.get("class")) if is_plain else _hints(tag, attributes)
                box = Box(node, tag, parent, attributes, hints, len(boxes), len(texts))
                boxes.append(box)
                by_tag[tag].append(box)
                is_block = tag not in INLINE_TAGS
                self._line += is_block
                if hints and not hints.isdisjoint(_ASIDES) and self._is_beside_the_point(box):
                    box.end = box.start
                    box.last = box.number
                else:
                    self._enter(box)
                self._line += is_block
        parent.end = len(texts)
        parent.last = len(boxes) - 1
        parent.size = len(texts) - parent.start
        if parent.tag == "h1" and self.words(parent) == self._stated_name:
            self._is_named = True

    def _is_beside_the_point(self, box: Box) -> bool:
        """Such blocks are most of many a page and say nothing of its product, so they are not entered."""
        if "related" in box.hints and self._is_named:
            return box.node.css_first(_TRAIL) is None
        if "review" in box.hints and box.tag == "form":
            return box.node.css_first("textarea") is not None and box.node.css_first(_OF_A_PRODUCT) is None
        if "popup" in box.hints:
            return box.node.css_first("img, input") is None and not box.node.text(strip=True)
        return _is_only_a_menu(box)


def _is_only_a_menu(box: Box) -> bool:
    if box.tag not in _MENUS or box.hints & {"chrome", "breadcrumbs", "paging"} != {"chrome"}:
        return False
    return box.node.css_first(_OF_A_PRODUCT if box.tag == "footer" else _NOT_IN_MENUS) is None


def _hints(tag: str, attributes: dict[str, str | None]) -> frozenset[str]:
    get = attributes.get
    hints = hints_of(tag, get("class"), *filter(None, map(get, _NAMES)))
    style = get("style")
    if style:
        hints |= _style_hints(style)
    return hints | {"hidden"} if "hidden" in attributes and not _STREAMED.fullmatch(get("id") or "") else hints


@lru_cache(maxsize=1024)
def _style_hints(style: str) -> frozenset[str]:
    if _UNSEEN_STYLE.search(style):
        return frozenset({"hidden"})
    return frozenset({"struck"}) if "line-through" in style else _NO_HINTS
