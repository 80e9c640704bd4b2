"""How far a class, an id or a key can be trusted to mean the same on a shop's other pages.

Trust is a cost: about 1 for a name that a person chose, and 4 or more for one that is likely to change.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from zedbot_scrapy.vocabulary import table

_WORDS = table("selector_words")
_STATES = frozenset(_WORDS["states"])
_STYLING = frozenset(_WORDS["styling"])
ELSEWHERE = frozenset(_WORDS["elsewhere"])
SALE = frozenset(_WORDS["sale"])
NOTICES = _WORDS["notices"]

CHOSEN = 1.2
"""A name that a person chose for what the element is: `product-price`."""
STYLING = 3.0
"""A name for how it looks: `text-lg`."""
GENERATED = 4.0
"""A name that a build tool made up: `css-1x2y3z`."""
PASSING = 7.0
"""A name for one product or one state: `post-1042`, `is-active`."""

_LONGEST_NAME = 80
_PIECE = re.compile(r"[^\W_]+")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_HASH = re.compile(r"\d[a-zA-Z]+\d|^\d+[a-zA-Z]{3}|[a-zA-Z]\d+[a-zA-Z]|[A-Z]{2}[a-z]{1,2}[A-Z]|[a-z][A-Z][a-z]?[A-Z]")
_TOOL_PREFIX = re.compile(r"(?:css|sc|jsx|jss|svelte|emotion|ng|ember|yui)[-_\d]|_")


@dataclass(frozen=True, slots=True)
class FieldHints:
    """What is known of the value that a selector is for."""

    words: frozenset[str] = frozenset()
    """Words that name its field."""
    rivals: frozenset[str] = frozenset()
    """Words that name a look-alike, such as the old price."""
    value: str = ""
    known: tuple[str, ...] = ()
    """The record's other values."""

    @classmethod
    def for_field(cls, name: str, value: str = "", known: Sequence[str] = ()) -> "FieldHints":
        own = [word for word in words_of(name) if len(word) > 2]
        words = set(own)
        for key in (name, "_".join(own)):
            words.update(_WORDS.get(f"field {key}", ()))
        rivals = _WORDS.get(f"rival {name}", ())
        return cls(frozenset(words), frozenset(rivals), value, tuple(known))

    def names_field(self, text: str) -> bool:
        words = words_of(text)
        joined = "".join(words)
        if not self.words.isdisjoint(words):
            return True
        # Names run words together, as in `productprice`. A short word would be found by chance.
        return any(word in joined for word in self.words if len(word) > 4)

    def names_rival(self, text: str) -> bool:
        return not self.rivals.isdisjoint(words_of(text))

    def repeats_value(self, text: str) -> bool:
        value = _letters(self.value)
        return len(value) > 2 and value in _letters(text)

    def is_data(self, text: str) -> bool:
        """Whether a text that might pass for a label holds one of the record's values, or is a part of one."""
        if self.repeats_value(text):
            return True
        own = _letters(text)
        others = [_letters(value) for value in self.known]
        if own in others:
            return True
        if any(other in own for other in others if len(other) > 4):
            return True
        if len(own) <= 5 or text.endswith(":") or self.names_field(text):
            return False
        return any(own in other for other in others if len(other) < _LONGEST_NAME)


NO_HINTS = FieldHints()


@lru_cache(maxsize=8192)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(text))


def name_cost(name: str, hints: FieldHints = NO_HINTS) -> float:
    if hints.repeats_value(name):
        return PASSING
    cost = _own_cost(name)
    if hints.names_rival(name):
        return cost + 1.5
    return cost - 0.7 if hints.names_field(name) else cost


def stem_of(name: str) -> str | None:
    """The chosen start of a name that ends in a hash or a number: `price-` of `price-1042`."""
    changing = next((piece for piece in _PIECE.finditer(name) if _changes(piece[0])), None)
    if changing is None:
        return None
    numbered = re.fullmatch(r"([a-zA-Z]{4,})\d+", changing[0])
    stem = name[: changing.start()]
    if numbered:
        stem += numbered[1]
    return stem if len(stem) > 4 and _own_cost(stem) == CHOSEN else None


def _letters(text: str) -> str:
    return "".join(words_of(text))


@lru_cache(maxsize=8192)
def _own_cost(name: str) -> float:
    words = words_of(name)
    if not words or len(name) > _LONGEST_NAME or _is_state(words):
        return PASSING
    if all(map(_is_styling, words)):
        return STYLING if name.islower() or len(words) < 3 else GENERATED
    if _is_generated(name):
        return GENERATED
    if any(word.isdigit() for word in words):
        return PASSING if re.search(r"\d{3}|[-_]\d+$", name) else STYLING
    return STYLING if "--" in name else CHOSEN


def _is_state(words: Sequence[str]) -> bool:
    if "".join(words) in _STATES or words[-1] in ("odd", "even"):
        return True
    return len(words) > 1 and words[0] in ("is", "has", "no")


def _is_styling(word: str) -> bool:
    if word in _STYLING:
        return True
    return len(word) < (3 if word.isdigit() else 2)


def _is_generated(name: str) -> bool:
    if _TOOL_PREFIX.match(name) or any(map(_is_hash, _PIECE.findall(name))):
        return True
    return all(len(word) < 3 for word in words_of(name))


def _changes(piece: str) -> bool:
    return _is_hash(piece) or any(map(str.isdigit, piece))


def _is_hash(piece: str) -> bool:
    if re.fullmatch(r"[a-z]?(?=.*\d)(?=.*[a-f])[0-9a-f]{6,}", piece):
        return True
    if len(piece) <= 3 or not piece.isascii():
        return False
    has_short_words = len(piece) < 3 * len(words_of(piece))
    return has_short_words and _HASH.search(piece) is not None
