"""Find where a value stands within a scope: in text, across child elements, or in an attribute."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate, islice
from typing import Any
from unicodedata import normalize

from selectolax.lexbor import LexborNode

from zedbot_scrapy.learning.selectors import SelectorFinder, ancestry, common_ancestor
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.items import scalar_text
from zedbot_scrapy.page.text import UNSHOWN_TAGS, descendants, text_of, tidy
from zedbot_scrapy.values import Context, Unreadable, Value, read_value
from zedbot_scrapy.values.amounts import find_amounts
from zedbot_scrapy.values.money import format_money
from zedbot_scrapy.values.split_amounts import price_text_of

_MOST = 60
_MOST_MENTIONS = 20 * _MOST
_SHORT = 120
# Any of these reads as an availability, so finding one says nothing.
_FLAG = re.compile(r"true|false|-?\d+")
_LOOK_ALIKES = str.maketrans("‘’“”–—", "''\"\"--")


def squeeze(text: str) -> str:
    """Text as it is compared: without spaces, letter case or typographic marks."""
    return normalize("NFC", tidy(text)).replace(" ", "").lower().translate(_LOOK_ALIKES)


@dataclass(frozen=True, slots=True)
class ExampleValue:
    """An example's value: as the user gave it, and as a rule of its type would read it."""

    text: str
    type: str
    value: Value

    @classmethod
    def read(cls, given: Any, leaf_type: str, context: Context) -> "ExampleValue":
        """Read a value as the user gave it. Raises Unreadable."""
        text = normalize("NFC", scalar_text(given) or "")
        if not isinstance(given, str):
            context = context.for_machines
        return cls(tidy(text), leaf_type, read_value(leaf_type, text, context))

    @property
    def is_typed(self) -> bool:
        """Whether the value is read out of a text, and is not the text itself."""
        return self.type not in ("text", "html", "url")

    @property
    def is_numeric(self) -> bool:
        return self.type in ("money", "number")

    def equals(self, value: Any) -> bool:
        if self.type == "text" and isinstance(value, str):
            return squeeze(value) == squeeze(str(self.value))
        return bool(value == self.value)

    def is_read_from(self, text: str, context: Context) -> bool:
        try:
            return self.equals(read_value(self.type, text, context))
        except Unreadable:
            return False

    @property
    def trace(self) -> str:
        """Characters that any spelling of the value contains, for ruling texts out quickly."""
        text = str(self.value)
        match self.type:
            case "money" | "number":
                return text.partition(".")[0][-3:]
            case "date":
                return text[2:4]
            case "gtin":
                return text[-1]
            case "availability" | "currency":
                return ""
            case "url":
                text = text.rstrip("/").rpartition("/")[2]
        return max(re.findall("[a-zA-Z0-9]+", text), key=len, default="").lower()

    def span_in(self, text: str, context: Context) -> tuple[int, int] | None:
        """Where the value stands in a longer text, as whole words."""
        if self.is_numeric:
            for amount in find_amounts(text, context):
                if self.value in (format_money(amount.value), float(amount.value)):
                    return amount.start, amount.end
            return None
        letters = squeeze(self.text)
        if not letters:
            return None
        kept = [at for at, character in enumerate(text) if character != " "]
        plain = "".join(text[at].lower()[0] for at in kept).translate(_LOOK_ALIKES)
        for found in re.finditer(re.escape(letters), plain):
            start = kept[found.start()]
            end = kept[found.end() - 1] + 1
            if not _splits_word(text, start) and not _splits_word(text, end):
                return start, end
        return None


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A place that holds a value: an element's text, or one of its attributes."""

    node: LexborNode
    attribute: str | None = None


class ScopeView:
    """One scope of one page, indexed for searching."""

    def __init__(
        self, page: Page, context: Context, scope: LexborNode | None = None, known: Sequence[str] = ()
    ) -> None:
        self.page = page
        self.context = context
        self.scope = scope or page.root
        self.known = known
        """The values that the example gives. They are data, so none of them is a label."""
        self.finder = SelectorFinder(self.scope)
        self.is_page = self.scope.tag == "html"

    @classmethod
    def of(
        cls, page: Page, locale: str | None, scope: LexborNode | None = None, known: Sequence[str] = ()
    ) -> "ScopeView":
        return cls(page, Context.of(page, locale), scope, known)

    def occurrences(self, wanted: ExampleValue) -> list[Occurrence]:
        """The innermost elements that hold the value, text before attributes."""
        nodes = self._typed(wanted) if wanted.is_typed else self._literal(wanted.text)
        shown = {node.mem_id: Occurrence(node) for node in nodes}
        in_text = list(shown.values())[:_MOST]
        in_attributes = list(self._in_attributes(wanted))[:_MOST]
        return in_text + in_attributes

    def shown_text(self, node: LexborNode, wanted: ExampleValue) -> str:
        return price_text_of(node) if wanted.type == "money" else text_of(node)

    def nearest_text(self, text: str) -> str | None:
        texts = {tidy(node.text_content or "")[:200] for node, _ in self._texts}
        # A high cut-off is much quicker, and mostly enough.
        for cutoff in (0.6, 0.0):
            near = get_close_matches(text[:200], texts, n=1, cutoff=cutoff)
            if near:
                return near[0]
        return None

    @cached_property
    def attributes(self) -> list[tuple[LexborNode, str, str]]:
        return [
            (node, name, value)
            for node in self.scope.css("*")
            for name, value in node.attributes.items()
            if value and name not in ("class", "style", "d", "width", "height")
        ]

    @cached_property
    def _texts(self) -> list[tuple[LexborNode, str]]:
        texts = []
        for node in descendants(self.scope, UNSHOWN_TAGS):
            text = node.text_content if node.is_text_node else None
            if text and text.strip():
                texts.append((node, squeeze(text)))
        return texts

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        """All texts as one, and where each of them ends in it."""
        texts = [text for _, text in self._texts]
        return "".join(texts), list(accumulate(map(len, texts)))

    def _literal(self, text: str) -> Iterator[LexborNode]:
        letters = squeeze(text)
        if not letters:
            return
        whole, ends = self._joined
        for found in islice(re.finditer(re.escape(letters), whole), _MOST_MENTIONS):
            first, first_text = self._texts[bisect_right(ends, found.start())]
            last, _ = self._texts[bisect_right(ends, found.end() - 1)]
            holder = common_ancestor([first.parent or first, last.parent or last], self.scope)
            is_whole = len(letters) == len(first_text)
            if is_whole or ExampleValue(text, "text", text).span_in(text_of(holder), self.context):
                yield holder

    def _typed(self, wanted: ExampleValue) -> Iterator[LexborNode]:
        trace = wanted.trace
        for node, squeezed in self._texts:
            if trace not in squeezed or len(squeezed) > _SHORT or node.parent is None:
                continue
            if wanted.type == "availability" and _FLAG.fullmatch(squeezed):
                continue
            holder = self._holder_of(node.parent, wanted)
            if holder is not None:
                yield holder

    def _holder_of(self, element: LexborNode, wanted: ExampleValue) -> LexborNode | None:
        """The element that shows the value. An amount may be split over several, so it is looked for above too."""
        reach = 3 if wanted.type == "money" else 1
        for holder in [*ancestry(element, self.scope), self.scope][:reach]:
            text = self.shown_text(holder, wanted)
            if wanted.is_read_from(text[: 4 * _SHORT], self.context) or wanted.span_in(text, self.context):
                return holder
            if len(text) > _SHORT:
                break
        return None

    def _in_attributes(self, wanted: ExampleValue) -> Iterator[Occurrence]:
        trace = wanted.trace
        machine = self.context.for_machines
        longest = 40 if wanted.is_typed else 2 * len(str(wanted.value)) + 200
        for node, name, value in self.attributes:
            if len(value) > longest or trace not in value.lower():
                continue
            if wanted.is_numeric and is_wordy(value):
                continue
            if wanted.type == "availability" and _FLAG.fullmatch(value.lower()):
                continue
            is_found = wanted.is_read_from(value, machine)
            if not is_found and wanted.type == "text" and _describes_page(node, name):
                is_found = wanted.span_in(tidy(value), machine) is not None
            if is_found:
                yield Occurrence(node, name)


def is_wordy(text: str) -> bool:
    """Whether a text has more letters than a number with its currency's code."""
    return sum(map(str.isalpha, text)) > 3


def _describes_page(node: LexborNode, name: str) -> bool:
    if name == "href":
        return node.attrs.get("rel") == "canonical"
    return node.tag == "meta" and name == "content"


def _splits_word(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    if len(pair) < 2:
        return False
    if pair.isdigit():
        return True
    return pair.isalpha() and pair.isascii() and not pair[1].isupper()
