"""The word lists: phrases that pages show, by language, and words that class names are made of."""

import json
import re
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise

from zedbot_scrapy.page.text import WORD_EDGE

_DATA = files(__package__)
_CLASS_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# `hidden-xs` and `overflow-hidden` hide nothing on a desktop, and `visually-hidden` text is still meant to be read.
_HIDING = re.compile(
    r"(?:(?:is|u|js|a|aok|ng|w|uk|tw)-|\w+--)?(?:hidden|hide)|d-none|none|invisible|display-?none", re.I
)
_SHOWING = re.compile(r"\bd-(?:sm|md|lg|xl)-(?!none)|\b(?:sm|md|lg|xl):(?:block|flex|inline|grid|table)")
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")


def _read_phrases() -> dict[str, set[str]]:
    """Every language counts on every page, since a page's `lang` is often a theme's default."""
    phrases = defaultdict(set)
    for file in _DATA.joinpath("phrases").iterdir():
        for kind, listed in json.loads(file.read_bytes()).items():
            phrases[kind].update(listed.split(", "))
    return dict(phrases)


def _read_hints() -> dict[str, frozenset[str]]:
    hints: dict[str, frozenset[str]] = {}
    for hint, listed in json.loads(_DATA.joinpath("hints.json").read_bytes()).items():
        for word in listed.split(", "):
            hints[word] = hints.get(word, frozenset()) | {hint}
    return hints


_PHRASES = _read_phrases()
_HINTS = _read_hints()


@cache
def pattern(kind: str) -> re.Pattern[str]:
    """Matches the kind's phrases as whole words of lower-case text. `stem*` takes any ending."""
    return re.compile(f"{WORD_EDGE}(?:{_phrases(kind)}){WORD_EDGE}")


def _phrases(kind: str) -> str:
    """Grouped by initial, so that the engine tries few of them at each place."""
    by_initial = defaultdict(list)
    for phrase in sorted(_PHRASES[kind], key=lambda phrase: (-len(phrase), phrase)):
        by_initial[phrase[0]].append(re.escape(phrase[1:]).replace(r"\*", r"\w*"))
    return "|".join(f"{re.escape(initial)}(?:{'|'.join(rests)})" for initial, rests in by_initial.items())


@cache
def label_pattern(kinds: tuple[str, ...]) -> re.Pattern[str]:
    """Matches a label at the start of a text, in a group named for its kind."""
    labels = "|".join(f"(?P<{kind}>{_phrases(kind)})" for kind in kinds)
    return re.compile(rf"(?:{labels}){WORD_EDGE}(?=\.? ?(?:[:：#№-]|\S*\d|$))")


def says(kind: str, text: str) -> bool:
    return bool(text) and pattern(kind).search(text.lower()) is not None


def opens_with(kind: str, text: str) -> bool:
    return pattern(kind).match(text.lower().lstrip(" (*+")) is not None


def is_phrase(kind: str, text: str) -> bool:
    """The text is one of the kind's phrases and no more, as a label is."""
    return pattern(kind).fullmatch(text.lower().strip(" :：.!*")) is not None


@lru_cache(maxsize=8192)
def hints_of(tag: str, classes: str | None, *names: str | None) -> frozenset[str]:
    """What an element's tag, classes and other names say that it is."""
    hints = _HINTS.get(f"<{tag}>", frozenset())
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
    return frozenset().union(*(_HINTS[key] for key in (*words, *map(" ".join, pairwise(words))) if key in _HINTS))


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


@lru_cache(maxsize=256)
def _word_set(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


def likeness(first: str, second: str) -> float:
    """The share of two names' words that both have."""
    ours, theirs = _word_set(first), _word_set(second)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours and theirs else 0


def same_name(first: str, second: str) -> bool:
    """Whether two names may be one product's: they are alike, or one only adds a brand, a variant or the shop."""
    ours, theirs = _word_set(first), _word_set(second)
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours or likeness(first, second) >= 0.7)
