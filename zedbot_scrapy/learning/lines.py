"""Cut a part out of one line of a list's entry, in a way that holds for the other entries' lines."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from zedbot_scrapy.learning.names import FieldHints
from zedbot_scrapy.learning.patterns import RegexCut, cuts, escape

_SEPARATORS = (",", ";", "|", "·", "•", "/", " - ", " – ", " — ")
_PIECE_COST = 1.0
_NEIGHBOUR_COST = 1.5
_FROM_START_COST = 0.1
"""Where both ends are as near, the end wins: an address gains a floor or a unit at its start."""
_COST_A_PIECE = 0.2
_OWN_WORD_COST = 6.0
_OTHER_SHAPE_COST = 3.0
_CODE = r"[^\s\d]*\d"
"""The start of a word with a digit in it, such as a postal code."""


def line_cuts(line: str, part: str, hints: FieldHints) -> Iterator[RegexCut]:
    """Yield patterns that take the part out of the line: by the words around it, and by its place alone."""
    start = line.find(part)
    if start < 0:
        return
    yield from cuts(line, start, start + len(part), hints)
    for cut in _by_place(line, part):
        found = re.search(cut.pattern, line)
        if found and found[1].strip() == part:
            yield cut


def own_words_cost(pattern: str, hints: FieldHints, other_entries: Sequence[str]) -> float:
    """Return the cost of words in a pattern that the other entries' texts lack. A label may be missing from some."""
    literal = re.sub(r"\\[a-zA-Z]|\(\?:", " ", pattern)
    if ":" in literal or hints.names_field(literal):
        return 0.0
    words = re.findall(r"[^\W\d_]+", literal)
    if not words:
        return 0.0
    if not other_entries:
        return _OWN_WORD_COST / 2
    lacking = [text for text in other_entries if any(word not in text for word in words)]
    return _OWN_WORD_COST * len(lacking) / len(other_entries)


def other_shape_cost(part: str, other_values: Sequence[Any]) -> float:
    """Return the cost of values that have digits where the part has none, or none where it has some."""
    unlike = [value for value in other_values if value is not None and _has_digit(str(value)) != _has_digit(part)]
    return _OTHER_SHAPE_COST * len(unlike) / max(len(other_values), 1)


def _by_place(line: str, part: str) -> Iterator[RegexCut]:
    """Yield patterns that count the pieces between separators, from either end of the line."""
    yield from _within_piece(line, part, ".", "^", "$", _NEIGHBOUR_COST)
    for separator in _SEPARATORS:
        pieces = line.split(separator)
        mark = escape(separator)
        inside = f"[^{mark}]" if len(separator) == 1 else f"(?:(?!{mark}).)"
        for before, piece in enumerate(pieces):
            if len(pieces) == 1 or part not in piece:
                continue
            after = len(pieces) - before - 1
            opening = "^" + _repeated(f"{inside}*{mark}", before)
            cost = _PIECE_COST + _FROM_START_COST + _COST_A_PIECE * before
            yield from _within_piece(piece, part, inside, opening, f"(?:{mark}|$)", cost)
            closing = _repeated(f"{mark}{inside}*", after) + "$"
            cost = _PIECE_COST + _COST_A_PIECE * after
            yield from _within_piece(piece, part, inside, mark if before else f"(?:^|{mark})", closing, cost)


def _within_piece(piece: str, part: str, inside: str, opening: str, closing: str, cost: float) -> Iterator[RegexCut]:
    """Yield a pattern for a part that fills its piece, or that stands beside a code there."""
    before, _, after = piece.strip().partition(part)
    if not before and not after:
        yield RegexCut(rf"{opening}\s*({inside}+){closing}", cost)
    elif not before and re.match(rf"\s+{_CODE}", after) and not _has_digit(part):
        yield RegexCut(rf"{opening}\s*({inside}+?)\s+{_CODE}{inside}*{closing}", cost + _COST_A_PIECE)
    elif not after and re.search(r"\d\S*\s+$", before) and not _has_digit(part):
        yield RegexCut(rf"{opening}{inside}*\d\S*\s+({inside}+){closing}", cost + _COST_A_PIECE)


def _repeated(pattern: str, times: int) -> str:
    return pattern * times if times < 2 else f"(?:{pattern}){{{times}}}"


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
