"""RoadRunner's union-free regular expression. Its tags always balance, so it is held as a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from zedbot_scrapy.wrapper.template import notation

TEXT = "#text"
FIELD = "#field"
LIST = "#list"
MAX_NESTING = 200


@dataclass(frozen=True, slots=True, eq=False)
class Term:
    """An element, or by its tag a constant TEXT, a FIELD, or a LIST that repeats its children."""

    tag: str
    children: tuple["Term", ...] = ()
    marks: frozenset[str] = frozenset()
    text: str = ""
    slot: str | None = None
    optional: int = 0
    """Zero for a term that every page has. Neighbours with the same number come and go together."""
    texts: frozenset[str] = field(init=False)
    shape: frozenset[str] = field(init=False)
    """The tags and marks inside."""

    def __post_init__(self) -> None:
        texts = {self.text} if self.text else set()
        shape: set[str] = set()
        for child in self.children:
            texts |= child.texts
            shape.update(child.shape, child.marks, [child.tag])
        object.__setattr__(self, "texts", frozenset(texts))
        object.__setattr__(self, "shape", frozenset(shape - {TEXT, FIELD, LIST}))


def walk(terms: Sequence[Term]) -> Iterator[Term]:
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        yield term
        pending += reversed(term.children)


def print_grammar(terms: Sequence[Term]) -> Iterator[str]:
    """The pieces of the notation, in order."""
    for optional, run in groupby(terms, lambda term: term.optional):
        together = list(run)
        if not optional:
            for term in together:
                yield from _print_term(term)
        elif [term.tag for term in together] == [LIST]:
            yield from _print_list(together[0], "*")
        else:
            yield "("
            for term in together:
                yield from _print_term(term)
            yield ")?"


def _print_term(term: Term) -> Iterator[str]:
    if term.tag == TEXT:
        yield notation.escape(term.text)
    elif term.tag == FIELD:
        yield notation.field(term.slot)
    elif term.tag == LIST:
        yield from _print_list(term, "+")
    elif term.children:
        yield notation.opening_tag(term.tag, term.marks)
        yield from print_grammar(term.children)
        yield f"</{term.tag}>"
    else:
        yield notation.opening_tag(term.tag, term.marks, empty=True)


def _print_list(term: Term, operator: str) -> Iterator[str]:
    yield "("
    yield from print_grammar(term.children)
    yield f"){operator}={term.slot}" if term.slot else f"){operator}"


class _Open(NamedTuple):
    """An element or a bracket that is not closed yet, and what has been read within it."""

    term: Term
    children: list[Term]


def parse_grammar(source: str) -> Term:
    """Raises ValueError unless the source is one <html> element in which all tags and brackets balance."""
    top = _Open(Term(""), [])
    opened = [top]
    for number, lexeme in enumerate(notation.lexemes(source), 1):
        match lexeme.lastgroup:
            case "text":
                opened[-1].children.append(Term(TEXT, text=notation.unescape(lexeme["text"])))
            case "field":
                opened[-1].children.append(Term(FIELD, slot=lexeme["slot"]))
            case "open" if lexeme["empty"]:
                opened[-1].children.append(Term(lexeme["tag"].lower(), marks=notation.marks_in(lexeme)))
            case "open":
                opened.append(_Open(Term(lexeme["tag"].lower(), marks=notation.marks_in(lexeme)), []))
            case "begin":
                opened.append(_Open(Term(LIST), []))
            case "close":
                term = _close(opened, lexeme["close"][2:-1].lower(), lexeme["close"])
                opened[-1].children.append(term)
            case _:
                term = _close(opened, LIST, lexeme["end"])
                opened[-1].children.extend(_bracketed(term, lexeme["operator"], lexeme["list"], number))
        if len(opened) > MAX_NESTING:
            raise ValueError(f"it nests deeper than the limit of {MAX_NESTING}.")
    if len(opened) > 1:
        raise ValueError(f"{_shown(opened[-1].term)} is never closed.")
    if [term.tag for term in top.children] != ["html"]:
        raise ValueError("it must begin with <html> and end with </html>.")
    return top.children[0]


def _close(opened: list[_Open], tag: str, closer: str) -> Term:
    if len(opened) == 1:
        raise ValueError(f"{closer} closes nothing.")
    term, children = opened.pop()
    if term.tag != tag:
        raise ValueError(f"{closer} stands where {_shown(term)} is open.")
    return replace(term, children=tuple(children))


def _bracketed(term: Term, operator: str, slot: str | None, number: int) -> list[Term]:
    if not term.children:
        raise ValueError("a pair of brackets is empty.")
    if operator != "?":
        return [replace(term, slot=slot, optional=number if operator == "*" else 0)]
    if slot is not None:
        raise ValueError(f")?={slot} is no list, so it cannot have a number.")
    return [replace(child, optional=number) for child in term.children]


def _shown(term: Term) -> str:
    return "a bracket" if term.tag == LIST else f"<{term.tag}>"
