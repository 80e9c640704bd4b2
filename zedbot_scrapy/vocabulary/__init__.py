"""Every word list, and the ways to look for its words in a text.

Each file maps a kind to its words, parted by ", ". `languages/` has one file a language, in lower case, where `stem*`
takes any ending and `N` is a number. The other files belong to no language. `languages/en.json` has every kind.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from importlib.resources.abc import Traversable

_SPACED_LETTER = "[A-Za-zÀ-ÖØ-öø-\u06ffḀ-ỿ]"
WORD_EDGE = f"(?!(?<={_SPACED_LETTER}){_SPACED_LETTER})"
"""A pattern for anywhere but inside a word. Chinese and Japanese put no space between words, so it holds there."""

_WILDCARDS = {r"\*": r"\w*", "N": "[0-9]+", "'": "['’]"}
_remembered = lru_cache(maxsize=4096)
"""A shop repeats its wording on every page."""


@cache
def table(name: str) -> Mapping[str, tuple[str, ...]]:
    """A file's words by kind, in their order. `languages` is all of them, as `lang` is often a theme's default."""
    folder = files(__package__)
    sources: list[Traversable] = (
        list(folder.joinpath(name).iterdir()) if name == "languages" else [folder / f"{name}.json"]
    )
    merged: dict[str, dict[str, None]] = defaultdict(dict)
    for file in sorted(sources, key=lambda file: file.name):
        for kind, listed in json.loads(file.read_bytes()).items():
            merged[kind] |= dict.fromkeys(listed.split(", "))
    return {kind: tuple(listed) for kind, listed in merged.items()}


@cache
def words(kind: str, name: str = "languages") -> frozenset[str]:
    return frozenset(table(name)[kind])


@cache
def pattern(*kinds: str) -> re.Pattern[str]:
    """Matches phrases as whole words of lower-case text, in a group named for the first kind that fits."""
    groups = "|".join(f"(?P<{kind.replace(' ', '_')}>{phrases(kind)})" for kind in kinds)
    return re.compile(f"{WORD_EDGE}(?:{groups}){WORD_EDGE}")


def phrases(kind: str) -> str:
    """A pattern for any of a kind's phrases."""
    options = any_of(words(kind))
    for wildcard, meaning in _WILDCARDS.items():
        options = options.replace(wildcard, meaning)
    return options


def any_of(texts: Iterable[str]) -> str:
    """A pattern with the longest texts first, grouped by initial so that few are tried at each place."""
    rests = defaultdict(list)
    for text in sorted(texts, key=lambda text: (-len(text), text)):
        rests[text[0]].append(re.escape(text[1:]))
    return "|".join(f"{re.escape(initial)}(?:{'|'.join(listed)})" for initial, listed in rests.items())


@_remembered
def says(kind: str, text: str) -> bool:
    return bool(text) and pattern(kind).search(text.lower()) is not None


@_remembered
def opens_with(kind: str, text: str) -> bool:
    return pattern(kind).match(text.lower().lstrip(" (*+")) is not None


@_remembered
def is_phrase(kind: str, text: str) -> bool:
    """The text is one of the kind's phrases and no more, as a label is."""
    return pattern(kind).fullmatch(text.lower().strip(" :：.!*")) is not None
