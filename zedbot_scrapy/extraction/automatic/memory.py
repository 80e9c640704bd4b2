"""What a crawl learns about a shop that no single page can tell."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.automatic.outline import Box, Outline
from zedbot_scrapy.extraction.automatic.tile_prices import tile_prices
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.votes import Ballot, OpenVotes, is_settled, kind_of, tally_of

TILE_VOTE = "tile"
"""A question that no page answers, so that a page which asks it waits for the listings."""

_LEAST_PAGES = 5
_TEMPLATE_SHARE = 0.7
_LEAST_REPEATS = 3
_MOST_VOTES = 1_000
"""Then older votes count half, so that a shop can change its ways."""
_KEY_TEXTS = 8
_KEY_LEVELS = 4


@dataclass(frozen=True, slots=True)
class Observation:
    """What one page can teach, as digests."""

    texts: tuple[str, ...]
    is_product: bool
    product: str
    layout: str | None
    votes: Mapping[str, bool]
    open_votes: OpenVotes
    tiles: Mapping[str, str]
    """On a page that is no product's, the one amount of each tile, by its address."""


@dataclass(slots=True)
class ShopMemory:
    """What the pages of a shop have shown so far. It holds short digests, and forgets the oldest of a full table."""

    pages: int = 0
    other_pages: int = 0
    """How many of the pages were no product's."""
    texts: dict[str, list[int]] = field(default_factory=dict)
    """For a heading or an amount in its place: on how many pages it stood, and how many of those were no product's."""
    products: dict[str, str] = field(default_factory=dict)
    """For a product: the layout of the page that it was first read from."""
    votes: dict[str, list[int]] = field(default_factory=dict)
    """The `Tallies` of the pages' votes."""
    tiles: dict[str, str] = field(default_factory=dict)
    """The amount on each product's tile, by its address. It is not stored, since it holds only for one night."""

    def to_json(self) -> dict[str, Any]:
        """A copy. No entry of a table is ever changed in place, so the entries are shared."""
        return {
            "pages": self.pages,
            "other_pages": self.other_pages,
            "texts": dict(self.texts),
            "products": dict(self.products),
            "votes": dict(self.votes),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ShopMemory":
        return cls(data["pages"], data["other_pages"], data["texts"], data["products"], data.get("votes", {}))

    def is_template(self, key: str) -> bool:
        # A shop may sell everything at one price, so a text must have stood on most other kinds of page too.
        pages, without_product = self.texts.get(key, (0, 0))
        is_on_others = without_product >= max(_LEAST_REPEATS, self.other_pages / 2)
        return is_on_others and pages >= max(_LEAST_PAGES, _TEMPLATE_SHARE * self.pages)

    def tile_price(self, url: str) -> str | None:
        return self.tiles.get(_digest(url))

    def is_second_layout(self, seen: Observation) -> bool:
        """Whether the page repeats a product that a page of another layout has shown."""
        return seen.layout is not None and self.products.get(seen.product, seen.layout) != seen.layout

    def awaits_votes(self, open_votes: OpenVotes) -> bool:
        """Whether votes that are still to come could change a page's record."""
        return not all(is_settled(questions, self.votes) for questions in open_votes)

    def learn(self, seen: Observation | None) -> OpenVotes:
        """Add what one page showed. Returns its open votes, if it should be read again when others have voted."""
        if seen is None:
            return ()
        for question, is_yes in seen.votes.items():
            self._count_vote(question, is_yes)
        self.pages += 1
        if not seen.is_product:
            self.other_pages += 1
        for key in seen.texts:
            self._count_text(key, seen.is_product)
        if seen.layout is not None and seen.product not in self.products:
            _keep(self.products, seen.product, seen.layout, limits.REMEMBERED_PRODUCTS)
        for url, price in seen.tiles.items():
            _keep(self.tiles, _digest(url), price, limits.REMEMBERED_PRODUCTS)
        return seen.open_votes if self.awaits_votes(seen.open_votes) else ()

    def _count_vote(self, question: str, is_yes: bool) -> None:
        answers, ayes = tally_of(question, self.votes)
        if answers >= _MOST_VOTES:
            answers //= 2
            ayes //= 2
        if is_yes:
            ayes += 1
        _keep(self.votes, question, [answers + 1, ayes], limits.REMEMBERED_TEXTS)

    def _count_text(self, key: str, is_product: bool) -> None:
        pages, without_product = self.texts.get(key, (0, 0))
        if not is_product:
            without_product += 1
        _keep(self.texts, key, [pages + 1, without_product], limits.REMEMBERED_TEXTS)


@dataclass(frozen=True, slots=True)
class TemplateTexts:
    """Asks the memory about one page's headings and amounts, and keeps the keys that it asked about."""

    outline: Outline
    memory: ShopMemory | None
    asked: dict[str, None] = field(default_factory=dict)

    def includes(self, box: Box) -> bool:
        if self.memory is None:
            return False
        words = [text.text for text in self.outline.texts[box.start : min(box.end, box.start + _KEY_TEXTS)]]
        key = _digest(words, *map(kind_of, box.near(_KEY_LEVELS)))
        self.asked[key] = None
        return self.memory.is_template(key)


def observe(
    visible: VisiblePage, template: TemplateTexts, ballot: Ballot, values: Mapping[str, Any], *, is_product: bool
) -> Observation:
    product = _digest(*map(values.get, ("name", "price", "sku", "gtin")))
    layout = _layout_key(visible.outline, visible.title) if is_product and visible.title else None
    votes = ballot.on_layout | (ballot.on_places if is_product else {})
    tiles = {} if is_product else dict(tile_prices(visible))
    return Observation(tuple(template.asked), is_product, product, layout, votes, tuple(ballot.open_votes), tiles)


def _layout_key(outline: Outline, title: Box) -> str:
    """Where the title stands, and which forms ask for a message."""
    forms = {kind_of(form).decode() for form in outline.tagged("form") if form.node.css_first("textarea") is not None}
    return _digest([kind_of(box).decode() for box in title.lineage() if box.parent is not None], sorted(forms))


def _digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(errors="replace"), digest_size=6).hexdigest()


def _keep(table: dict[str, Any], key: str, value: object, most: int) -> None:
    """Make an entry the newest of its table."""
    table.pop(key, None)
    table[key] = value
    if len(table) > most:
        del table[next(iter(table))]
