"""Split the text of a slot at the words that all its values share, as in `Posted by Kiln Works, last seen in May`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from zedbot_scrapy.extraction.templates.splitting import Column, split
from zedbot_scrapy.wrapper.template.notation import WORD

_LEAST_VALUES = 3
_LONGEST_VALUE = 200


@dataclass(frozen=True, slots=True)
class Piece:
    before: str
    """The landmark before it, or nothing at the start of the text."""
    pattern: str


def pieces_of(values: Sequence[str]) -> list[Piece]:
    """The stretches between the landmarks that hold a word. Shared digits and punctuation belong to the value."""
    values = list(dict.fromkeys(values))
    if len(values) < _LEAST_VALUES or any(len(value) > _LONGEST_VALUE for value in values):
        return []
    landmarks = [text for text in _landmarks(values) if re.search(r"[^\W\d]{2}", text)]
    if not landmarks:
        return []
    pieces = []
    for before, after in pairwise(["", *landmarks, ""]):
        pattern = f"{_literal(before) or '^'}(.+?){_literal(after) or '$'}"
        matches = [re.search(pattern, value) for value in values]
        found = {match[1].strip() if match else "" for match in matches}
        if all(found) and len(found) > 1:
            pieces.append(Piece(before, pattern))
    return pieces


def _landmarks(values: Sequence[str]) -> list[str]:
    """The runs of words that all values share, as the first one spells them."""
    runs: list[list[Column]] = []
    for column in split([WORD.findall(value) for value in values]):
        # Within one landmark, every value moves on by a token at each step.
        if runs and all(now == before + 1 for now, before in zip(column, runs[-1][-1], strict=True)):
            runs[-1].append(column)
        else:
            runs.append([column])
    words = list(WORD.finditer(values[0]))
    landmarks = []
    for run in runs:
        first = words[run[0][0]]
        last = words[run[-1][0]]
        landmarks.append(values[0][first.start() : last.end()])
    return landmarks


def _literal(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")
