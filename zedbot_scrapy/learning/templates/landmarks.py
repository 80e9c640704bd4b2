"""Inferlink's template learner: what pages share once each splits them, and the rest are the slots."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import lt

from zedbot_scrapy.extraction.templates.landmarks import read_landmarks
from zedbot_scrapy.extraction.templates.splitting import Column, Tokens, grow, is_tag, split, tokenize
from zedbot_scrapy.extraction.templates.tree import Found, TextTree
from zedbot_scrapy.learning.templates.labels import Labels, leading_label
from zedbot_scrapy.wrapper.template import notation
from zedbot_scrapy.wrapper.template.landmarks import GAP, Landmarks, parse_landmarks

SAMPLE_SIZE = 5
_CONTEXTS = (16, 100, 600)
"""The tokens kept on each side of a slot. A page that repeats a block needs more to tell the copies apart."""


@dataclass(frozen=True, slots=True)
class _Stretch:
    """The tokens of one page that lie between two landmarks."""

    tree: TextTree
    page: Tokens
    start: int
    end: int

    @property
    def tokens(self) -> Sequence[str]:
        return self.page.tokens[self.start : self.end]

    def token_at(self, offset: int) -> str:
        return self.page.tokens[self.start + offset]

    def end_of_element(self, offset: int) -> int:
        """The offset of the closing tag of the element in which a token stands."""
        return self.page.ends[max(self.start + offset, 0)] - self.start

    def follows_a_tag(self, offset: int, reach: int) -> bool:
        position = self.start + offset
        return any(map(is_tag, self.page.tokens[max(position - reach, 0) : position]))

    def between(self, left: int, right: int) -> "_Stretch":
        return replace(self, start=self.start + left + 1, end=self.start + right)

    def text_at(self, offset: int) -> str:
        return self.tree.texts[self.page.places[self.start + offset]]

    def labels(self) -> set[str]:
        offsets = (n for n, token in enumerate(self.tokens) if not is_tag(token))
        return {leading_label(text) or text for text in set(map(self.text_at, offsets))}


def learn_landmarks(trees: Sequence[TextTree], labels: Labels) -> Landmarks:
    """Every gap has a slot."""
    pages = []
    for tree in trees:
        page = tokenize(tree)
        pages.append(_Stretch(tree, page, 0, len(page.tokens)))
    tokens = tuple(_decompose(pages, labels))
    return Landmarks(tokens, {n: str(n) for n, token in enumerate(tokens) if token == GAP})


def _decompose(stretches: Sequence[_Stretch], labels: Labels) -> Iterator[str]:
    sequences = [stretch.tokens for stretch in stretches]
    found = grow(sequences, [column for column in split(sequences) if _is_fixed(column, stretches, labels)])
    columns = [column for column in found if _is_fixed(column, stretches, labels)]
    before_all = tuple(-1 for _ in sequences)
    after_all = tuple(map(len, sequences))
    for left, right in pairwise(_with_ends([before_all, *columns, after_all], stretches)):
        inner = list(map(_Stretch.between, stretches, left, right))
        if any(stretch.end > stretch.start for stretch in inner):
            sharing = _sharing_a_row(inner, labels)
            if 1 < len(sharing) < len(inner):
                yield from _decompose(sharing, labels)
            else:
                yield GAP
        yield from sequences[0][right[0] : right[0] + 1]


def _is_fixed(column: Column, stretches: Sequence[_Stretch], labels: Labels) -> bool:
    """Five values often share a word by chance. Within a text that varies, only a leading label is a landmark."""
    if is_tag(stretches[0].token_at(column[0])):
        return True
    texts = {stretch.text_at(n) for n, stretch in zip(column, stretches, strict=True)}
    if len(texts) == 1 and texts <= labels.fixed:
        return True
    label, *others = set(map(leading_label, texts))
    if label is None or others:
        return False
    size = len(notation.words(label))
    return all(stretch.follows_a_tag(n, size) for n, stretch in zip(column, stretches, strict=True))


def _with_ends(columns: Sequence[Column], stretches: Sequence[_Stretch]) -> Iterator[Column]:
    """Add the end of the element in which a gap begins, so that a slot keeps to its element."""
    yield columns[0]
    for left, right in pairwise(columns):
        while True:
            end = tuple(map(_Stretch.end_of_element, stretches, left))
            closers = set(map(_Stretch.token_at, stretches, end))
            if len(closers) > 1 or end == left or not all(map(lt, end, right)):
                break
            yield end
            left = end
        yield right


def _sharing_a_row(stretches: Sequence[_Stretch], labels: Labels) -> list[_Stretch]:
    """The stretches that hold the commonest label. A row that only some pages have is learned from those pages."""
    held = [stretch.labels() & labels.recurring for stretch in stretches]
    counts = Counter(label for each in held for label in sorted(each))
    partial = [label for label in counts if counts[label] < len(stretches)]
    best = max(partial, key=counts.__getitem__, default=None)
    return [stretch for stretch, each in zip(stretches, held, strict=True) if best in each]


def write_landmarks(landmarks: Landmarks, numbers: Mapping[str, str], readings: Mapping[TextTree, Found]) -> list[str]:
    """The stored form, with the given slots renumbered and no more tokens than it takes to find them as before."""
    slots = {position: numbers[slot] for position, slot in landmarks.slots.items() if slot in numbers}
    for context in _CONTEXTS:
        kept = {position + offset for position in slots for offset in range(-context, context + 1)}
        lines = notation.in_lines(_pieces(landmarks.tokens, slots, kept))
        shorter = parse_landmarks(" ".join(lines))
        if all(_reads_alike(read_landmarks(shorter, page)[0], found, numbers) for page, found in readings.items()):
            break
    return lines


def _reads_alike(found: Found, before: Found, numbers: Mapping[str, str]) -> bool:
    alike = [found.get(number) == before.get(slot) for slot, number in numbers.items()]
    return sum(alike) >= 0.9 * len(alike)


def _pieces(tokens: Sequence[str], slots: Mapping[int, str], kept: set[int]) -> Iterator[str]:
    last = "<html>"
    for position, original in enumerate(tokens):
        token = original if position in kept else GAP
        if token == GAP:
            if last != GAP:
                yield notation.field(slots.get(position))
        elif is_tag(token):
            yield token
        else:
            is_word = token[0].isalnum() or token[0] == "_"
            yield f" {token}" if is_word and not is_tag(last) else notation.escape(token)
        last = token
