"""Find the texts that are set like labels: `Weight:`, a table's row heading, the first of a pair."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from zedbot_scrapy.extraction.templates.tree import Span, TextTree, TreeNode

_COLONS = (":", "：")
_FIRM_TAGS = frozenset({"th", "dt", "label"})
_HEADING_TAGS = frozenset({"b", "strong", "h2", "h3", "h4", "h5", "h6"})
_LONGEST = 40
_LEADING = re.compile(r"[^\W\d][^:：]{0,29}(?::(?=\s)|：)")


@dataclass(frozen=True, slots=True)
class Label:
    text: str
    reach: int
    """The position of the first text that it says nothing about."""
    firm: bool
    """Its colon or its tag leaves no doubt. A bold or leading text may as well be a value."""
    setting: tuple[str, ...] = ()
    """The tags and marks of its element and of that one's parent."""


class Labels:
    """The labels of some pages of one type."""

    def __init__(self, trees: Sequence[TextTree]) -> None:
        self._found = {tree: _labels_on(tree) for tree in trees}
        pages = Counter(text for found in self._found.values() for text in {label.text for label in found.values()})
        firm = {label.text for found in self._found.values() for label in found.values() if label.firm}
        least_if_firm = max(2, len(trees) / 4)
        least = max(2, len(trees) * 0.6)
        values = {text for text in _in_fixed_settings(self._found.values()) - firm if pages[text] < len(trees)}
        frequent = {text for text, count in pages.items() if count >= (least_if_firm if text in firm else least)}
        self.recurring = frequent - values
        shown = Counter(text for tree in trees for text in tree.root.texts)
        self.fixed = self.recurring | {text for text, count in shown.items() if count >= 0.9 * len(trees)}
        """The texts that belong to the template."""
        self._places = {
            tree: sorted(n for n, label in found.items() if label.firm or label.text in self.recurring)
            for tree, found in self._found.items()
        }

    def heading(self, node: TreeNode) -> str | None:
        """The label of a row: one that begins the node and is the only one in it."""
        places = self._places[node.tree]
        first = bisect_left(places, node.span.start)
        if [place for place in places[first : first + 2] if place < node.span.end] != [node.span.start]:
            return None
        return self._found[node.tree][node.span.start].text

    def within(self, node: TreeNode) -> set[str]:
        """The labels of the template that lie in the node."""
        places = self._places[node.tree]
        found = self._found[node.tree]
        inside = places[bisect_left(places, node.span.start) : bisect_left(places, node.span.end)]
        return {found[place].text for place in inside} & self.recurring

    def beside(self, tree: TextTree, span: Span) -> Label | None:
        """The label that a value begins with, or else the one just before it."""
        found = self._found[tree]
        own = found.get(span.start)
        if own and own.firm and own.text in self.recurring:
            return own
        before = tree.before(span)
        label = None if before is None else found.get(before)
        return label if label and span.end <= label.reach else None


def leading_label(text: str) -> str | None:
    """The `Weight:` of `Weight: 3 kg`."""
    found = _LEADING.match(text)
    return found[0] if found and found.end() < len(text) else None


def _in_fixed_settings(pages: Collection[Mapping[int, Label]]) -> set[str]:
    """Texts whose place every page fills once, as with a title. One that some pages lack was replaced, not left out."""
    settings = [Counter(label.setting for label in page.values()) for page in pages]
    labels = (label for page in pages for label in page.values())
    return {label.text for label in labels if all(counts[label.setting] == 1 for counts in settings)}


def _labels_on(tree: TextTree) -> dict[int, Label]:
    labels = {}
    for position, text in enumerate(tree.texts):
        leading = leading_label(text)
        if leading:
            labels[position] = Label(leading, reach=position + 1, firm=True)
    pending = [tree.root]
    while pending:
        parent = pending.pop()
        shown = [child for child in parent.children if child.span.end > child.span.start]
        pending += shown
        for child in shown[:-1]:
            found = _as_label(child, parent, leads_pair=len(shown) == 2)
            if found:
                labels.setdefault(child.span.start, found)
    return labels


def _as_label(node: TreeNode, parent: TreeNode, *, leads_pair: bool) -> Label | None:
    start, end = node.span
    text, following = node.tree.texts[start : start + 2]
    length = 2 if following in _COLONS else 1
    if end - start > length or len(text) > _LONGEST:
        return None
    if not any(map(str.isalpha, text)) or leading_label(text):
        return None
    firm = text.endswith(_COLONS) or following.startswith(_COLONS) or node.tag in _FIRM_TAGS
    is_row_heading = leads_pair and node.tag == "td"
    is_link = node.tag == "a" or "a" in node.shape
    may_lead = leads_pair and not is_link and node.tag not in ("title", "h1", "option")
    if not firm and not may_lead and node.tag not in _HEADING_TAGS:
        return None
    setting = (parent.tag, *parent.plain_marks, node.tag, *node.plain_marks)
    return Label(text, parent.span.end, firm or is_row_heading, setting)
