"""Patterns that cut a value out of a longer text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from zedbot_scrapy.learning.names import FieldHints
from zedbot_scrapy.learning.steps import label_cost

_KEPT = 4
_LABEL = re.compile(r"(?:[^\W\d_][\w.'-]*\W{0,3}){1,3}\Z")
_AMOUNT = r"(\d(?:[\d.,' ]*\d)?)"


@dataclass(frozen=True, slots=True)
class RegexCut:
    """A pattern, and its cost: the lower, the likelier it holds on other pages."""

    pattern: str
    cost: float
    label: str | None = None
    """The words that the pattern expects before the value, if they look like a label."""


def escape(text: str) -> str:
    """Unlike `re.escape`, this leaves spaces and hyphens readable."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def cuts(text: str, start: int, end: int, hints: FieldHints, *, numeric: bool = False) -> list[RegexCut]:
    """Patterns whose group is `text[start:end]`, the likeliest to hold on other pages first."""
    before = text[:start]
    value = text[start:end]
    after = text[end:]
    found = {}
    for opening in _openings(before, hints):
        open_start = not opening.pattern
        bodies = [RegexCut(_AMOUNT, 0.0)] if numeric else _bodies(value, after, open_start=open_start)
        for body in bodies:
            pattern = opening.pattern + body.pattern
            match = re.search(pattern, text)
            if match and match[1].strip() == value.strip():
                found[pattern] = RegexCut(pattern, opening.cost + body.cost, opening.label)
        if numeric and open_start:
            found |= {cut.pattern: cut for cut in _by_next_word(after)}
    if not numeric:
        found |= {cut.pattern: cut for cut in _by_shape(text, value)}
    return sorted(found.values(), key=lambda cut: cut.cost)[:_KEPT]


def _by_next_word(after: str) -> Iterator[RegexCut]:
    word = re.match(r"\W*[^\W\d]+", after)
    if word:
        yield RegexCut(_AMOUNT + escape(word[0]), 2.0)


def _by_shape(text: str, value: str) -> Iterator[RegexCut]:
    """A pattern for texts that are built like the value, if that says enough: a date, a phone number, a code."""
    runs = re.findall(r"\d+|[^\W\d_]+|.", value)
    if not 4 < len(runs) < 12 or sum(map(str.isdigit, runs)) < 2:
        return
    pattern = "(" + "".join(map(_run_pattern, runs)) + ")"
    match = re.search(pattern, text)
    if match and match[1] == value:
        yield RegexCut(pattern, 2.2)


def _run_pattern(run: str) -> str:
    if run.isdigit():
        return r"\d+"
    if run.isalpha():
        return r"\w+"
    return escape(run)


def _openings(before: str, hints: FieldHints) -> Iterator[RegexCut]:
    """Patterns for what stands before the value."""
    if not before.strip():
        yield RegexCut("^", 0.3)
        return
    yield from _label_openings(before, hints)
    mark = re.search(r"[^\w\s]\s*\Z", before)
    if mark:
        cost = 2.4 if re.search(r"\w", before) else 0.6
        yield RegexCut(escape(mark[0].strip()) + r"\s*", cost)
    yield RegexCut("", 3.0)
    yield RegexCut(escape(before[-30:]), 6.0)


def _label_openings(before: str, hints: FieldHints) -> Iterator[RegexCut]:
    label = _LABEL.search(before[-60:])
    if label is None:
        return
    words = label[0].strip()
    is_whole = not re.search(r"\w", before[: -len(label[0])])
    space = r"\s*" if label[0].endswith(" ") or words.endswith(":") else ""
    cost = label_cost(words, hints)
    if cost is None:
        yield RegexCut(escape(words) + space, 5.0)
    else:
        if is_whole:
            cost = min(cost, 2.0)
        yield RegexCut(escape(words) + space, 0.7 * cost, words)
    last = re.search(r"[^\W\d]+\W*\Z", label[0])
    if last and not is_whole:
        word = last[0].strip()
        cost = label_cost(word, hints) or 6.0
        yield RegexCut(escape(word) + space, 0.7 * cost + 0.3)


def _bodies(value: str, after: str, *, open_start: bool) -> Iterator[RegexCut]:
    """Patterns for the value and what follows it. With `open_start`, nothing marks where it begins."""
    if not after.strip():
        yield RegexCut(r"(\S+)$" if open_start else "(.+)", 0.0)
    elif not open_start:
        yield from _bodies_before(value, after)
    if not value.isdigit():
        return
    if open_start:
        yield RegexCut(rf"(\d{{{min(len(value), 5)},}})", 0.5)
    else:
        yield RegexCut(r"(\d+)", 1.0)


def _bodies_before(value: str, after: str) -> Iterator[RegexCut]:
    mark = re.match(r"\s*[^\w\s]", after)
    if mark:
        yield RegexCut(f"(.+?)(?:{escape(mark[0])}|$)", 0.6)  # On another page, nothing may follow.
        yield RegexCut(f"(.+){escape(mark[0])}", 0.9)
    if " " not in value and after[0] == " ":
        yield RegexCut(r"(\S+)", 0.7 if any(map(str.isdigit, value)) else 2.0)
    word = re.match(r"\W*[^\W\d]+:?", after)
    if word:
        yield RegexCut(f"(.+?)(?:{escape(word[0])}|$)", 0.8 if word[0].endswith(":") else 2.2)
    yield RegexCut(f"(.+?){escape(after[:30])}", 5.0)
