"""Choose the slots that hold data, by what they read on the sample pages."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from zedbot_scrapy.extraction.templates.tree import Found, Span, TextTree
from zedbot_scrapy.learning.templates.labels import Label, Labels

_LEAST_SHARE = 0.1
_TOKEN = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\S*\d)(?=\S*[a-z])[\w+/=]{24,}", re.I | re.A)
_TIMESTAMP = re.compile(
    r"\d{4}.*\d:\d\d:\d\d|\d:\d\d:\d\d.*\d{4}|\d{4}-\d\d-\d\dT\d\d:|(?<![\d.])\d\.\d{3,} ?m?s(ec\w*)?\b"
)

Entries = Sequence[tuple[int, Found]]
"""What a template found, each with the number of its page: once a page, or once a round of a list."""


@dataclass(frozen=True, slots=True, eq=False)
class Slot:
    """A place in a template whose text varies, with what it read on the sample pages."""

    key: str
    values: tuple[tuple[int, str], ...]
    """Each with the number of its page. A list has its first slot's."""
    spans: tuple[tuple[int, Span], ...]
    label: Label | None
    always: bool
    """Every page, or every round of its list, has it."""
    children: tuple["Slot", ...] = ()


def choose_slots(entries: Entries, trees: Sequence[TextTree], labels: Labels, *, listed: bool = False) -> list[Slot]:
    """Return the slots that hold data, in the order of the page."""
    fewest_pages = 1 if listed else 2
    slots = []
    for key in sorted({key for _, entry in entries for key in entry}, key=int):
        places = [(page, entry[key]) for page, entry in entries if key in entry]
        spans = _filled_spans(places)
        if len(spans) < _LEAST_SHARE * len(entries) or len({page for page, _ in spans}) < fewest_pages:
            continue
        label = _agreed([labels.beside(trees[page], span) for page, span in spans])
        always = len(spans) == len(entries)
        rounds = [(page, entry) for page, place in places if isinstance(place, list) for entry in place]
        if rounds:
            children = choose_slots(rounds, trees, labels, listed=True)
            if children and not _is_same_on_each_page(children):
                own_label = None if children[0].label else label
                slots.append(Slot(key, children[0].values, spans, own_label, always, tuple(children)))
        else:
            values = tuple((page, trees[page].text(span)) for page, span in spans)
            if _is_data(values, is_announced=listed or label is not None):
                slots.append(Slot(key, values, spans, label, always))
    return slots


def _filled_spans(places: Sequence[tuple[int, Span | list[Found]]]) -> tuple[tuple[int, Span], ...]:
    spans = [(page, _first_span(place)) for page, place in places]
    return tuple((page, span) for page, span in spans if span and span.end > span.start)


def _first_span(place: Span | list[Found]) -> Span | None:
    if isinstance(place, Span):
        return place
    spans = (_first_span(inner) for entry in place for inner in entry.values())
    return next(filter(None, spans), None)


def _agreed(labels: Sequence[Label | None]) -> Label | None:
    """The label that most values have. It is firm only if the rest have another one, and not its plural."""
    text, times = Counter(label.text if label else None for label in labels).most_common(1)[0]
    if text is None or times < max(2, 0.6 * len(labels)):
        return None
    label = next(label for label in labels if label and label.text == text)
    others = [other for other in labels if other is None or other.text != text]
    are_unlike = all(other and other.text[:4] != text[:4] for other in others)
    return Label(text, reach=0, firm=label.firm and are_unlike)


def _is_data(values: Sequence[tuple[int, str]], *, is_announced: bool) -> bool:
    texts = {text for _, text in values}
    if len(texts) < 2 or all(_TOKEN.fullmatch(text.rpartition(" ")[2]) for text in texts):
        return False
    if not all(len(text) < 100 and _TIMESTAMP.search(text) for text in texts):
        return True
    # A labelled or listed time is a fact about the subject, unless all are of one day: the day of the crawl.
    return is_announced and len({re.sub(r"\d+:[\d:.]+|\d\.\d{3,}|[AP]M", "", text) for text in texts}) > 1


def _is_same_on_each_page(children: Sequence[Slot]) -> bool:
    """A menu varies from round to round, but not from page to page."""
    pages: dict[int, list[str]] = {}
    for child in children:
        for page, text in child.values:
            pages.setdefault(page, []).append(text)
    return len(pages) > 1 and len(set(map(tuple, pages.values()))) == 1
