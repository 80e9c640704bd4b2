"""RoadRunner (Crescenzi, Mecca and Merialdo, 2001): generalise one page by the others into a grammar.

The search goes one level of the tree at a time. A square is therefore a run of whole siblings, and
the mismatches inside squares are solved when their contents are generalised in turn.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from zedbot_scrapy.extraction.templates.tree import TextTree, TreeNode
from zedbot_scrapy.learning.templates.labels import Labels
from zedbot_scrapy.learning.templates.squares import MAX_PARTS, ChildGrammar, Loop, Part, Place, places_in
from zedbot_scrapy.wrapper.template.grammar import FIELD, LIST, TEXT, Term, print_grammar, walk
from zedbot_scrapy.wrapper.template.notation import in_lines

MAX_LISTS = 8
"""The most lists within one another."""
_MAX_SAMPLES = 200
"""The most instances of one element that shape its grammar."""
_STRAY_TERMS = 3
_PROSE_LENGTH = 80
_MARKS_KEPT = 4
_TEXT_KEPT = 80

_Round = list[tuple[Place, TreeNode]]
"""The nodes that one pass over some parts has met."""


def learn_grammar(trees: Sequence[TextTree], labels: Labels) -> Term:
    """Every field and list has a slot."""
    return _Learner(labels).element([tree.root for tree in trees], 0)


@dataclass(frozen=True, slots=True)
class _Learner:
    labels: Labels
    numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def element(self, nodes: Sequence[TreeNode], lists: int) -> Term:
        first = nodes[0]
        if first.tag == TEXT:  # A string mismatch is a field.
            is_constant = all(node.texts == first.texts for node in nodes)
            return Term(TEXT, text=min(first.texts)) if is_constant else self._field()
        nodes = nodes[:: len(nodes) // _MAX_SAMPLES + 1]
        marks = first.marks.intersection(*(node.marks for node in nodes))
        return Term(first.tag, self._content(nodes, lists), frozenset(sorted(marks)[:_MARKS_KEPT]))

    def _field(self) -> Term:
        return Term(FIELD, slot=str(next(self.numbers)))

    def _content(self, nodes: Sequence[TreeNode], lists: int) -> tuple[Term, ...]:
        if not any(node.children for node in nodes):
            return ()
        kinds = {(child.tag, child.marks) for node in nodes for child in node.children}
        if len(kinds) == 1 and all(len(node.children) == 1 for node in nodes):  # No tag mismatch, so no search.
            terms: tuple[Term, ...] = (self.element([node.children[0] for node in nodes], lists),)
        else:
            terms = self._generalised(nodes, lists)
        return (self._field(),) if not terms or self._is_unexplained(terms, nodes) else terms

    def _generalised(self, nodes: Sequence[TreeNode], lists: int) -> tuple[Term, ...]:
        """Nothing where the search runs past its bounds."""
        wrapper = ChildGrammar(self.labels)
        for node in nodes:
            wrapper.generalise(node.children)
            if len(wrapper.parts) > MAX_PARTS and node is not nodes[0]:
                return ()
        if lists >= MAX_LISTS and any(isinstance(part, Loop) for part in wrapper.parts):
            return ()
        rounds = [[(place, node.children[n]) for n, place in wrapper.match(node.children)] for node in nodes]
        return self._terms(wrapper.parts, rounds, lists)

    def _terms(self, parts: Sequence[Part], rounds: Sequence[_Round], lists: int) -> tuple[Term, ...]:
        owner = {place: part for part in parts for place in places_in([part])}
        met: dict[Part, dict[int, _Round]] = defaultdict(lambda: defaultdict(list))
        for n, pairs in enumerate(rounds):
            for place, node in pairs:
                met[owner[place]][n].append((place, node))
        terms = []
        # Parts that are present in the same rounds form one optional. Those of every round have the number 0.
        optionals = {tuple(range(len(rounds))): 0}
        for part in parts:
            if part not in met:
                continue
            if isinstance(part, Loop):
                inner = [each for pairs in met[part].values() for each in _rounds_of(part, pairs)]
                term = Term(LIST, self._terms(part.parts, inner, lists + 1), slot=str(next(self.numbers)))
            else:
                term = self.element([node for pairs in met[part].values() for _, node in pairs], lists)
            present_in = tuple(met[part])
            optional = optionals.setdefault(present_in, len(optionals))
            terms.append(replace(term, optional=optional))
        return tuple(terms)

    def _is_unexplained(self, terms: Sequence[Term], nodes: Sequence[TreeNode]) -> bool:
        """Free text, whose tags are its author's and not the template's."""
        inside = list(walk(terms))
        if nodes[0].tag == "html" or not any(term.optional or term.tag == LIST for term in inside):
            return False
        if any(map(_is_named_box, inside)) or any(map(_has_records, inside)):
            return False
        if 2 * sum(bool(self.labels.within(node)) for node in nodes) > len(nodes):
            return False
        if sum(map(_is_stray, inside)) > _STRAY_TERMS:
            return True
        lengths = [len(text) for node in nodes for text in node.texts]
        prose = sum(length for length in lengths if length > _PROSE_LENGTH)
        return 2 * prose > sum(lengths)


def _is_named_box(term: Term) -> bool:
    """Whether it is an element with a class or an id, and with content, that every page has."""
    return bool(term.marks and term.children) and not term.optional


def _is_stray(term: Term) -> bool:
    """Whether it is fixed content that only some pages have."""
    if not term.optional or _slots([term]):
        return False
    return bool(term.children or term.text)


def _has_records(term: Term) -> bool:
    """Whether it is a list whose every round has several fields, each in an element."""
    if term.tag != LIST or any(child.tag == FIELD for child in term.children):
        return False
    fields = 0
    pending = list(term.children)
    while pending:
        inner = pending.pop()
        if inner.optional:
            continue
        if inner.tag == FIELD:
            fields += 1
        pending += inner.children
    return fields > 1


def _rounds_of(loop: Loop, pairs: _Round) -> list[_Round]:
    order = {place: n for n, part in enumerate(loop.parts) for place in places_in([part])}
    rounds: list[_Round] = []
    last = len(loop.parts)
    for place, node in pairs:
        if order[place] < last or (order[place] == last and loop.parts[last] is place):
            rounds.append([])
        rounds[-1].append((place, node))
        last = order[place]
    return rounds


def _slots(terms: Sequence[Term]) -> list[str]:
    return [term.slot for term in walk(terms) if term.slot is not None]


def write_grammar(grammar: Term, numbers: Mapping[str, str]) -> list[str]:
    """The stored form, with the given slots renumbered, and without the parts of the page that hold none."""
    return in_lines(print_grammar([_pruned(grammar, numbers)]))


def _pruned(term: Term, numbers: Mapping[str, str]) -> Term:
    if term.tag == TEXT:
        return term if len(term.text) <= _TEXT_KEPT else Term(FIELD, optional=term.optional)
    if term.tag != LIST and term.children and numbers.keys().isdisjoint(_slots([term])):
        return _stub(term)
    wanted = [not numbers.keys().isdisjoint(_slots([child])) for child in term.children]
    tags = {child.tag for child, is_wanted in zip(term.children, wanted, strict=True) if is_wanted}
    # A sibling stays if it could be mistaken for a wanted one, or tells where one stands.
    keeps_all = not tags or not tags.isdisjoint({LIST, FIELD})
    children = []
    for position, child in enumerate(term.children):
        is_near = any(wanted[max(position - 1, 0) : position + 2])
        if keeps_all or is_near or child.tag in tags:
            children.append(_pruned(child, numbers))
    return replace(term, children=tuple(children), slot=numbers.get(term.slot or ""))


def _stub(term: Term) -> Term:
    """An element with just the way to its first text, which is enough to know it by."""
    child = next((child for child in term.children if child.texts and not child.optional), None)
    if child is None or child.tag == LIST or len(child.text) > _TEXT_KEPT:
        return replace(term, children=())
    return replace(term, children=(child if child.tag == TEXT else _stub(child),))
