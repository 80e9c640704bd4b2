"""Learn the layout for one type of page: its template, and a rule for each slot that holds data."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.extraction.records import Record, extract_records
from zedbot_scrapy.extraction.templates import find_slots, match_tree, signs_of
from zedbot_scrapy.extraction.templates.tree import TextTree, tree_of
from zedbot_scrapy.learning.templates.labels import Labels
from zedbot_scrapy.learning.templates.landmarks import SAMPLE_SIZE, learn_landmarks, write_landmarks
from zedbot_scrapy.learning.templates.naming import number_slots, write_rules
from zedbot_scrapy.learning.templates.recognition import recognise
from zedbot_scrapy.learning.templates.roadrunner import learn_grammar, write_grammar
from zedbot_scrapy.learning.templates.slots import Slot, choose_slots
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.editing import RuleJson
from zedbot_scrapy.wrapper.loading import load_wrapper
from zedbot_scrapy.wrapper.schema import load_schema
from zedbot_scrapy.wrapper.template import parse_template
from zedbot_scrapy.wrapper.template.grammar import Term
from zedbot_scrapy.wrapper.template.landmarks import Landmarks

Method = Literal["roadrunner", "landmarks"]
T = TypeVar("T")

_SIGNS = 4
"""One alone might turn up on an unusual page of the right type, and lose it."""


@dataclass(frozen=True, slots=True)
class Layout:
    rule: RuleJson
    trees: Sequence[TextTree]
    records: Sequence[Record]
    """What the rule reads on the pages that it was learned from."""


def sample(pages: Sequence[T], size: int) -> list[T]:
    """Seeded, so that the same pages always give the same template."""
    numbers = random.Random(0).sample(range(len(pages)), min(size, len(pages)))
    return [pages[number] for number in sorted(numbers)]


def learn_layout(pages: Sequence[Page], method: Method) -> Layout:
    """Learn from pages of one type. Raises ZedBotError, with the reason, where they give no template."""
    trees = [tree_of(page) for page in pages]
    labels = Labels(trees)
    pattern: Term | Landmarks
    if method == "roadrunner":
        pattern = learn_grammar(trees, labels)
    else:
        pattern = learn_landmarks(sample(trees, SAMPLE_SIZE), labels)
    readings = {tree: find_slots(pattern, tree)[0] for tree in trees}
    slots = choose_slots(list(enumerate(readings.values())), trees, labels)
    if not slots:
        raise ZedBotError("no text varies from page to page")
    numbers = number_slots(slots)
    template: RuleJson = {}
    if isinstance(pattern, Term):
        template["grammar"] = write_grammar(pattern, numbers)
    else:
        template["landmarks"] = write_landmarks(pattern, numbers, readings)
    guards = {numbers[key]: label for key, label in _firm_labels(slots)}
    if guards:
        template["labels"] = guards
    try:
        parse_template(template)
    except ValueError as error:
        raise ZedBotError(str(error).rstrip(".")) from None
    schema = load_schema("product")
    recognised = recognise(slots, pages, trees, schema)
    children = write_rules(slots, numbers, schema, recognised, with_pieces=method == "landmarks")
    rule = {"children": children, "template": template}
    wrapper = load_wrapper(rule)
    records = [next(iter(extract_records(page, wrapper)), {}) for page in pages]
    if 2 * sum(map(bool, records)) <= len(pages):
        raise ZedBotError("the pages have too little in common")
    return Layout(rule, trees, records)


def _firm_labels(slots: Sequence[Slot]) -> Iterator[tuple[str, str]]:
    for slot in slots:
        yield from _firm_labels(slot.children)
        if slot.label and slot.label.firm and not slot.children:
            yield slot.key, slot.label.text


def tell_apart(layout: Layout, others: Sequence[Layout]) -> RuleJson:
    """The layout's rule, with the signs of each other type whose pages its template would also accept."""
    template = parse_template(layout.rule["template"])
    own = {sign for tree in layout.trees for sign in signs_of(tree)}
    unless: list[list[str]] = []
    for other in others:
        if other is layout or not any(match_tree(template, tree) for tree in sample(other.trees, 3)):
            continue
        signs = _surest_signs(other, own)
        if signs and signs not in unless:
            unless.append(signs)
    if not unless:
        return layout.rule
    return layout.rule | {"template": layout.rule["template"] | {"unless": unless}}


def _surest_signs(layout: Layout, excluded: set[str]) -> list[str]:
    """What nearly all of the layout's pages have. Classes and ids come before texts."""
    seen = Counter(sign for tree in layout.trees for sign in signs_of(tree) - excluded)
    sure = [sign for sign, pages in seen.items() if pages >= 0.9 * len(layout.trees) and len(sign) < 60]
    sure.sort(key=lambda sign: (-seen[sign], not sign.startswith((".", "#")), sign))
    return sure[:_SIGNS]
