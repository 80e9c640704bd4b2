"""What class names hint at, and how alike two product names are."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise

from zedbot_scrapy.vocabulary import table

ALIKE = 0.7
SOMEWHAT_ALIKE = 0.5
"""Shares of common words: one product's name with a word added or dropped, and with the shop's name added."""

_CLASS_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# `hidden-xs` and `overflow-hidden` hide nothing on a desktop, and `visually-hidden` text is still meant to be read.
_HIDING = re.compile(r"(?:[a-z]{1,3}-|\w+--)?(?:hidden|hide)|d-none|none|invisible|display-?none", re.I)
_SHOWING = re.compile(r"\bd-(?:sm|md|lg|xl)-(?!none)|\b(?:sm|md|lg|xl):(?:block|flex|inline|grid|table)")
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")


_HINTS: dict[str, set[str]] = defaultdict(set)
for _hint, _listed in table("class_names").items():
    for _word in _listed:
        _HINTS[_word].add(_hint)


@lru_cache(maxsize=8192)
def hints_of(tag: str, classes: str | None, *names: str | None) -> frozenset[str]:
    """What an element's tag, classes and other names say that it is."""
    hints = frozenset(_HINTS.get(f"<{tag}>", ()))
    for name in (*(classes or "").split(), *names):
        if name:
            hints |= _name_hints(name)
    if "own" in hints:  # A product's footer or menu is not the shop's.
        hints -= {"chrome", "own"}
    return hints - {"hidden"} if "hidden" in hints and _SHOWING.search(classes or "") else hints


@lru_cache(maxsize=8192)
def _name_hints(name: str) -> frozenset[str]:
    if _HIDING.fullmatch(name):
        return frozenset({"hidden"})
    if ":" in name:  # A utility class for a state, such as `disabled:opacity-50`.
        return frozenset()
    words = " ".join(_CLASS_WORD.findall(name)).lower().replace("price", " price ").split()
    if words and words[0] in ("has", "no", "not", "with"):
        return frozenset()
    return frozenset().union(*filter(None, map(_HINTS.get, (*words, *map(" ".join, pairwise(words))))))


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@lru_cache(maxsize=4096)
def _word_set(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


def likeness(first: str, second: str) -> float:
    """The share of two names' words that both have."""
    ours = _word_set(first)
    theirs = _word_set(second)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours and theirs else 0


def same_name(first: str, second: str) -> bool:
    """Whether two names may be one product's: they are alike, or one only adds a brand, a variant or the shop."""
    ours = _word_set(first)
    theirs = _word_set(second)
    if ours.isdisjoint(theirs):
        return False
    return ours <= theirs or theirs <= ours or likeness(first, second) >= ALIKE
