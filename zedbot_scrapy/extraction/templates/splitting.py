"""Split token sequences at the n-grams that each has exactly once.

Learning splits five pages against each other; reading splits one page against the template.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import lt
from weakref import WeakKeyDictionary

from zedbot_scrapy.extraction.templates.tree import TextTree, TreeNode
from zedbot_scrapy.wrapper.template.grammar import TEXT
from zedbot_scrapy.wrapper.template.notation import opening_tag, words

LONGEST = 6
SHORTEST = 2
"""The lengths of the n-grams that are tried, in tokens."""
_MAX_ROUNDS = 20
_MARKS_IN_TAG = 3
_VOID_TAGS = frozenset({"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"})

Column = tuple[int, ...]
"""One token's position in each of the sequences."""
Sequences = Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class Tokens:
    """A page as a row of tags and words."""

    tokens: list[str]
    places: list[int]
    """For a word, the position of its text in the tree; for a tag, that of the next text."""
    ends: list[int]
    """For each token, the closing tag of the element that the page is in just after it."""


_tokenized: WeakKeyDictionary[TextTree, Tokens] = WeakKeyDictionary()


def tokenize(tree: TextTree) -> Tokens:
    if tree in _tokenized:
        return _tokenized[tree]
    found = Tokens([], [], [])

    def add(node: TreeNode) -> list[int]:
        """Returns the positions that lie directly in the node's parent."""
        first = len(found.tokens)
        if node.tag == TEXT:
            put(words(tree.texts[node.span.start]), node.span.start)
            return list(range(first, len(found.tokens)))
        put([opening_tag(node.tag, node.plain_marks[:_MARKS_IN_TAG])], node.span.start)
        if node.tag not in _VOID_TAGS:
            for position in [first, *(position for child in node.children for position in add(child))]:
                found.ends[position] = len(found.tokens)
            put([f"</{node.tag}>"], node.span.end)
        return [len(found.tokens) - 1]

    def put(tokens: list[str], place: int) -> None:
        found.tokens.extend(tokens)
        found.places.extend([place] * len(tokens))
        found.ends.extend([0] * len(tokens))

    add(tree.root)
    found.ends[-1] = len(found.tokens) - 1
    return _tokenized.setdefault(tree, found)


def is_tag(token: str) -> bool:
    return len(token) > 1 and token[0] == "<"


def split(sequences: Sequences, low: Column | None = None, high: Column | None = None) -> list[Column]:
    """The columns of every landmark that lies between two bounds, in order."""
    columns: list[Column] = []
    pending = [(low or (-1,) * len(sequences), high or tuple(map(len, sequences)), LONGEST, 0)]
    while pending:
        low, high, size, rounds = pending.pop()
        if size < SHORTEST or rounds > _MAX_ROUNDS:
            continue
        found = _landmarks(sequences, low, high, size)
        if found:
            columns += found
            gaps = zip([low, *found], [*found, high], strict=True)
            pending += [(left, right, size, rounds + 1) for left, right in gaps if right[0] - left[0] > SHORTEST]
        else:
            pending.append((low, high, size - 1, rounds))
    return sorted(columns)


def _landmarks(sequences: Sequences, low: Column, high: Column, size: int) -> list[Column]:
    if any(end - start <= size for start, end in zip(low, high, strict=True)):
        return []
    places = [_unique(tokens, start + 1, end, size) for tokens, start, end in zip(sequences, low, high, strict=True)]
    shared = set(places[0]).intersection(*places[1:])
    starts = sorted(tuple(place[gram] for place in places) for gram in shared)
    for sequence in range(1, len(sequences)):
        starts = _in_order(starts, sequence)
    columns = [low]
    for start in starts:
        for offset in range(size):
            column = tuple([position + offset for position in start])
            if _precedes(columns[-1], column):
                columns.append(column)
    return columns[1:]


def _unique(tokens: Sequence[str], start: int, end: int, size: int) -> dict[tuple[str, ...], int]:
    places: dict[tuple[str, ...], int] = {}
    for position, gram in enumerate(zip(*(tokens[start + n : end] for n in range(size)), strict=False), start):
        places[gram] = -1 if gram in places else position
    return {gram: position for gram, position in places.items() if position >= 0}


def _in_order(columns: list[Column], sequence: int) -> list[Column]:
    """The longest selection whose positions rise in one of the sequences."""
    tails: list[int] = []
    lengths = []
    for column in columns:
        length = bisect_left(tails, column[sequence])
        lengths.append(length)
        tails[length : length + 1] = [column[sequence]]
    kept: list[Column] = []
    for column, length in zip(reversed(columns), reversed(lengths), strict=True):
        if length == len(tails) - len(kept) - 1:
            kept.append(column)
    return kept[::-1]


def grow(sequences: Sequences, columns: list[Column]) -> list[Column]:
    """Extend each landmark over the tags that go on alike around differing text. These are too common to be unique."""
    grown: list[Column] = []
    ahead = [tuple(map(len, sequences)), *reversed(columns)]
    last: Column = (-1,) * len(sequences)
    while ahead:
        if all(b - a == 1 for a, b in zip(last, ahead[-1], strict=True)):
            last = ahead.pop()
            grown.append(last)
            continue
        for column in _alike(sequences, last, 1):
            # An element's own end outranks a landmark that took the end of a later element like it.
            if sequences[0][column[0]].startswith("</"):
                _drop_overtaken_tags(ahead, column, sequences[0])
            if not _precedes(column, ahead[-1]):
                break
            last = column
            grown.append(last)
        behind = []
        for column in _alike(sequences, ahead[-1], -1):
            if not _precedes(last, column):
                break
            behind.append(column)
        last = ahead.pop()
        grown += [*reversed(behind), last]
    return grown[:-1]


def _drop_overtaken_tags(ahead: list[Column], column: Column, tokens: Sequence[str]) -> None:
    while len(ahead) > 1 and not _precedes(column, ahead[-1]) and is_tag(tokens[ahead[-1][0]]):
        ahead.pop()


def _precedes(one: Column, other: Column) -> bool:
    return all(map(lt, one, other))


def _alike(sequences: Sequences, start: Column, step: int) -> Iterator[Column]:
    """Walk all sequences from a column for as long as their tags agree; yield the tags and the equal texts."""
    here = start
    while True:
        texts = [_text_from(tokens, position + step, step) for tokens, position in zip(sequences, here, strict=True)]
        if texts.count(texts[0]) == len(texts):
            yield from (tuple(position + step * n for position in here) for n in range(1, len(texts[0]) + 1))
        here = tuple(position + step * (len(text) + 1) for position, text in zip(here, texts, strict=True))
        tags = {tokens[n] if 0 <= n < len(tokens) else None for tokens, n in zip(sequences, here, strict=True)}
        if len(tags) > 1 or None in tags:
            return
        yield here


def _text_from(tokens: Sequence[str], position: int, step: int) -> list[str]:
    text = []
    while 0 <= position < len(tokens) and not is_tag(tokens[position]):
        text.append(tokens[position])
        position += step
    return text
