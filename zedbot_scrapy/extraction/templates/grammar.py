"""Read a page with a RoadRunner grammar. What the grammar does not foresee is passed over."""

from collections.abc import Sequence
from dataclasses import dataclass

from zedbot_scrapy.extraction.templates.siblings import likeness, line_up
from zedbot_scrapy.extraction.templates.tree import UNNUMBERED, Found, TextTree, TreeNode
from zedbot_scrapy.wrapper.template.grammar import FIELD, LIST, TEXT, Term

# The worth of pairing a text with a term: a label outweighs several fields, and a required term wins a tie.
_SAME_TEXT = 3.0
_A_FIELD = 0.5
_OTHER_TEXT = 0.1
_REQUIRED = 0.1


@dataclass(frozen=True, slots=True)
class _FlatTerm:
    """A term among its siblings, with the lists around it opened."""

    term: Term
    lists: tuple[Term, ...]
    """The lists among its siblings that hold it, outermost first."""


def read_grammar(grammar: Term, tree: TextTree) -> tuple[Found, float]:
    """The slots, and the share of the kinds of required term that the page has."""
    found: Found = {}
    met: set[Term] = set()
    _read(grammar, tree.root, found, met)
    required = _required(grammar)
    kinds = {(term.tag, term.marks, term.text) for term in required}
    kinds_met = {(term.tag, term.marks, term.text) for term in required if term in met}
    return found, len(kinds_met) / len(kinds) if kinds else 1.0


def _required(grammar: Term) -> list[Term]:
    required = []
    pending = list(grammar.children)
    while pending:
        term = pending.pop()
        if term.optional:
            continue
        pending += term.children
        if term.tag != LIST:
            required.append(term)
    return required


def _read(term: Term, node: TreeNode, found: Found, met: set[Term]) -> None:
    if term.tag != TEXT or term.text in node.texts:
        met.add(term)
    if term.tag == FIELD:
        if term.slot is not None:
            found[term.slot] = node.span
    elif [child.tag for child in term.children] == [FIELD]:  # A field alone in its element takes all of it.
        _read(term.children[0], node, found, met)
    elif len(term.children) == len(node.children) and all(map(_is_exact, term.children, node.children)):
        for inner, child in zip(term.children, node.children, strict=True):
            _read(inner, child, found, met)
    elif term.children:
        _read_siblings(term.children, node.children, found, met)


def _is_exact(term: Term, node: TreeNode) -> bool:
    """Where all siblings are, there is no mismatch to solve."""
    wanted = FIELD if node.tag == TEXT and not term.text else node.tag
    if term.tag != wanted or term.optional:
        return False
    return term.marks == node.marks and (not term.texts or term.texts <= node.texts)


def _read_siblings(terms: Sequence[Term], nodes: Sequence[TreeNode], found: Found, met: set[Term]) -> None:
    places: list[_FlatTerm] = []
    loops: list[range] = []
    _flatten(terms, (), places, loops)
    entries: list[Found] = [found]
    last = -1
    for n, child in line_up(places, loops, nodes, _worth):
        lists = places[n].lists
        shared = sum(a is b for a, b in zip(lists, places[last].lists, strict=False)) if last >= 0 else 0
        if n <= last:  # Going back begins a new round of the innermost list.
            shared = max(shared - 1, 0)
        del entries[shared + 1 :]
        for repeated in lists[len(entries) - 1 :]:
            entries.append(_new_entry(entries[-1], repeated.slot or f"{UNNUMBERED}{id(repeated)}"))
        _read(places[n].term, nodes[child], entries[-1], met)
        last = n


def _flatten(terms: Sequence[Term], lists: tuple[Term, ...], places: list[_FlatTerm], loops: list[range]) -> None:
    for term in terms:
        if term.tag == LIST:
            start = len(places)
            _flatten(term.children, (*lists, term), places, loops)
            loops.append(range(start, len(places)))
        else:
            places.append(_FlatTerm(term, lists))


def _new_entry(parent: Found, slot: str) -> Found:
    entry: Found = {}
    entries = parent.setdefault(slot, [])
    if isinstance(entries, list):
        entries.append(entry)
    return entry


def _worth(place: _FlatTerm, node: TreeNode) -> float:
    term = place.term
    if node.tag != TEXT:
        worth = likeness(term, node) if term.tag == node.tag else 0.0
    elif term.tag == TEXT:
        worth = _SAME_TEXT if term.text in node.texts else _OTHER_TEXT
    else:
        worth = _A_FIELD if term.tag == FIELD else 0.0
    return worth + _REQUIRED if worth and not term.optional else worth
