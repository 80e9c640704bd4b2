"""Learn rules for a listing's tiles, with no labels: the products' own pages say what each tile should read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.locate import locate_field
from zedbot_scrapy.extraction.refine import refine
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.tile_text import LASTING_CLASS, may_show
from zedbot_scrapy.sources.tiles import Tile
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.wrapper.editing import RuleJson
from zedbot_scrapy.wrapper.rule import compile_field
from zedbot_scrapy.wrapper.schema import Field

_TileRule = str | RuleJson

_FIELDS = ("url", "price", "regular_price", "availability")
_SAMPLES_A_FORM = 16
"""Generous, since many tiles may turn out to be dead."""
_SAMPLES_A_PAGE = 3
_MOST_SAMPLES = 240
_LONGEST_SAMPLE = 20_000
_EXAMPLES_A_FORM = 4
_EXAMPLES_FOR_CANDIDATES = 12
_LONGEST_VALUE = 80
_MOST_ALTERNATIVES = 4
_RIGHT_A_WRONG = 3
"""A rule may be wrong on some tiles, since a quick run reads the page wherever the two disagree."""


class TileSample(NamedTuple):
    """One tile of a listing. It is a tuple, since a run's journal stores it as a list."""

    selector: str
    form: str
    """Equal for tiles that are built alike. One on sale, or sold out, has another."""
    key: int
    url: str
    html: str
    base_url: str
    language: str | None


class TileSampler:
    """Keeps a few tiles of each form, to learn from once their products' pages are read."""

    def __init__(self) -> None:
        self._taken: Counter[str] = Counter()
        self._keys: set[tuple[str, int]] = set()

    def take(self, page: Page, tiles: Sequence[Tile], keys: Sequence[int]) -> list[TileSample]:
        if self._taken.total() >= _MOST_SAMPLES:
            return []
        samples = []
        on_page = Counter[str]()
        in_row = Counter(tile.node.parent.mem_id for tile in tiles if tile.node.parent)
        for tile, key in zip(tiles, keys, strict=True):
            # One with no other beside it may have been taken together with its row.
            if tile.node.parent is None or in_row[tile.node.parent.mem_id] < 2:
                continue
            form = f"{_tag(tile.node)} {len(tile.node.css('*'))}"
            has_enough = self._taken[form] >= _SAMPLES_A_FORM or on_page[form] >= _SAMPLES_A_PAGE
            if has_enough or (form, key) in self._keys:
                continue
            self._taken[form] += 1
            on_page[form] += 1
            self._keys.add((form, key))
            html = tile.node.html or ""
            if len(html) <= _LONGEST_SAMPLE:
                selector = _selector_of(tile.node)
                samples.append(TileSample(selector, form, key, tile.address.url, html, page.base_url, page.language))
        return samples


@dataclass(frozen=True, slots=True)
class _Example:
    """A tile on a page of its own, and what its product's page says."""

    page: Page
    tile: LexborNode
    context: Context
    truth: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class _Tally:
    """How one rule fares on the examples that earlier rules leave blank."""

    rule: _TileRule
    right: int
    wrong: int
    blank: frozenset[int]
    """The numbers of the examples on which it finds nothing either."""


def learn_tiles(
    samples: Iterable[tuple[TileSample, Mapping[str, Any]]], schema: Field, locale: str | None
) -> list[RuleJson]:
    """Each sample comes with its product's record. Returns the rules of each layout that shows the right prices."""
    examples: defaultdict[str, list[_Example]] = defaultdict(list)
    forms = Counter[tuple[str, str]]()
    for sample, record in samples:
        if forms[sample.selector, sample.form] >= _EXAMPLES_A_FORM:
            continue
        example = _example(sample, record, locale)
        if example is not None:
            forms[sample.selector, sample.form] += 1
            examples[sample.selector].append(example)
    layouts = []
    for selector, tiles in examples.items():
        learned = {name: _alternatives(schema, name, tiles) for name in _FIELDS}
        if learned["url"] and learned["price"]:
            children = {name: rules for name, rules in learned.items() if rules}
            layouts.append({"selector": selector, "children": children})
    return layouts


def _example(sample: TileSample, record: Mapping[str, Any], locale: str | None) -> _Example | None:
    """Return None for a tile that does not show its page's price, since no rule could be right on it."""
    tag = sample.form.partition(" ")[0]
    page = Page(sample.base_url, f"<table>{sample.html}" if tag in ("tr", "td") else sample.html)
    context = Context(sample.base_url, locale or sample.language, stated=locale is not None)
    tile = page.root.css_first(f"body {tag}")
    if tile is None or "price" not in record or not may_show(tile.text(), record["price"]):
        return None
    return _Example(page, tile, context, {**record, "url": sample.url})


def _alternatives(schema: Field, name: str, examples: Sequence[_Example]) -> list[_TileRule]:
    """Return a decision list: the surest rule first, then the surest for the tiles on which that finds nothing."""
    telling = [example for example in examples if name in example.truth][:_EXAMPLES_FOR_CANDIDATES]
    candidates = {repr(rule): rule for example in telling for rule in _candidates(name, example)}
    marked = [(rule, _marks(schema, name, rule, examples)) for rule in candidates.values()]
    chosen: list[_TileRule] = []
    left = frozenset(range(len(examples)))
    while len(chosen) < _MOST_ALTERNATIVES:
        tallies = [_tally(rule, marks, left) for rule, marks in marked]
        fit = [tally for tally in tallies if tally.right > _RIGHT_A_WRONG * tally.wrong]
        if not fit:
            break
        surest = max(fit, key=lambda tally: (-tally.wrong / tally.right, tally.right))
        chosen.append(surest.rule)
        left = surest.blank
    return chosen


def _tally(rule: _TileRule, marks: Sequence[bool | None], left: frozenset[int]) -> _Tally:
    counts = Counter(marks[number] for number in left)
    blank = frozenset(number for number in left if marks[number] is None)
    return _Tally(rule, right=counts[True], wrong=counts[False], blank=blank)


def _marks(schema: Field, name: str, rule: Any, examples: Sequence[_Example]) -> list[bool | None]:
    """Return whether the rule is right on each example, or None where it finds nothing."""
    compiled = compile_field(schema, schema.children[name], rule)
    marks = []
    for example in examples:
        value = refine(locate_field(example.page, compiled, example.tile, example.context)).values.get(name)
        marks.append(None if value is None else _is_same(name, value, example.truth.get(name)))
    return marks


def _is_same(name: str, value: str, truth: Any) -> bool:
    return parse_address(value).key == parse_address(truth).key if name == "url" else bool(value == truth)


def _candidates(name: str, example: _Example) -> Iterator[_TileRule]:
    if name == "url" and example.tile.tag == "a":
        yield "@href"
    for node in example.tile.css("a[href]" if name == "url" else "*"):
        if node.mem_id == example.tile.mem_id or not _may_hold(name, node, example):
            continue
        has_own_and_inner_text = node.text(deep=False).strip() not in ("", node.text().strip())
        for selector in _selectors(node, example.tile):
            yield selector
            if name == "price" and has_own_and_inner_text:
                yield {"within": selector, "selector": "."}


def _may_hold(name: str, node: LexborNode, example: _Example) -> bool:
    if name == "url":
        url = read_stated(name, node.attrs.sget("href"), example.context)
        return url is not None and _is_same(name, url, example.truth[name])
    text = node.attrs.sget("content") or node.text(strip=True)
    if name == "availability":
        return 0 < len(text) <= _LONGEST_VALUE and read_stated(name, text, example.context) is not None
    return len(text) <= _LONGEST_VALUE and may_show(text, example.truth[name])


def _selectors(node: LexborNode, tile: LexborNode) -> Iterator[str]:
    """Yield the plainest first, since the first of equals wins."""
    steps = [*_class_steps(node), _tag(node)]
    yield from steps
    outer = node.parent
    while outer is not None and outer.mem_id != tile.mem_id:
        for step in _class_steps(outer) or [_tag(outer)]:
            yield f"{step} {steps[0]}"
        outer = outer.parent


def _selector_of(tile: LexborNode) -> str:
    """Name it by its first class that its siblings share too, or else its place under its parent."""
    beside = tile.parent.iter() if tile.parent else ()
    sibling = next((node for node in beside if node.is_element_node and node.mem_id != tile.mem_id), tile)
    names = sorted(_classes(tile), key=lambda name: name not in _classes(sibling))
    if names or tile.parent is None:
        return _with_first_class(tile, names)
    return f"{_with_first_class(tile.parent, _classes(tile.parent))} > {_tag(tile)}"


def _with_first_class(node: LexborNode, names: Sequence[str]) -> str:
    return f"{_tag(node)}.{names[0]}" if names else _tag(node)


def _class_steps(node: LexborNode) -> list[str]:
    return [f".{name}" for name in _classes(node)[:2]]


def _classes(node: LexborNode) -> list[str]:
    return [name for name in node.attrs.sget("class").split() if LASTING_CLASS.fullmatch(name)]


def _tag(node: LexborNode) -> str:
    """A page may make up a name that no selector can spell."""
    return node.tag if node.tag and re.fullmatch("[a-z][a-z0-9-]*", node.tag) else "*"
