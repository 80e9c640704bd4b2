"""What the shop says of a product away from the product's own page: in a tile, an endpoint or a sitemap."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, Self

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.locate import locate_entries
from zedbot_scrapy.extraction.located import Located
from zedbot_scrapy.extraction.refine import refine
from zedbot_scrapy.identity.variants import variants_of
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import ancestors
from zedbot_scrapy.sources.tile_text import TileText, read_tile_text, significant_digits
from zedbot_scrapy.sources.tiles import Tile, priceless_tiles
from zedbot_scrapy.urls.address import Address, digest, parse_address
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.values.availability import OUT_OF_STOCK
from zedbot_scrapy.values.offer import Offer, OfferSource
from zedbot_scrapy.wrapper.rule import Rule

_TILE_FIELDS = ("price", "regular_price", "availability")
"""The currency is not among them, since a sign such as $ says too little. Another sign is another wording."""
_VARIANT_TRAITS = ("name", "sku", "gtin")
_NO_OFFER = Offer()


@dataclass(frozen=True, slots=True)
class Appearance:
    """How a product looks in one source, as hashes that a later night can compare. `TileText` explains them."""

    source: OfferSource
    title: int = 0
    amounts: int = 0
    structure: int = 0
    wording: int = 0

    @classmethod
    def from_json(cls, values: Sequence[Any]) -> Self:
        source, *hashes = values
        return cls(OfferSource(source), *map(shared, hashes))

    def to_json(self) -> list[Any]:
        return [self.source.value, self.title, self.amounts, self.structure, self.wording]


@dataclass(frozen=True, slots=True)
class Sighting:
    """One tile, one entry of an endpoint, or one entry of a sitemap."""

    key: int
    """The key of its link to the product."""
    url: str
    seen_at: datetime
    appearance: Appearance
    shown: str = ""
    """The significant digits of each of its amounts, parted by spaces. They need no rule to be read."""
    offer: Offer = _NO_OFFER
    """As far as an endpoint or a rule for tiles tells it."""
    labels: int = 0
    """Equal for tiles that put the same words beside their amounts."""
    record: Mapping[str, Any] | None = None
    """An endpoint's whole entry. Only what identifies and prices its variants is stored."""

    @property
    def source(self) -> OfferSource:
        return self.appearance.source

    @property
    def variants(self) -> Sequence[Mapping[str, Any]]:
        return variants_of(self.record) if self.record else ()

    def shows(self, price: Decimal | None) -> bool:
        return price is not None and significant_digits(price) in self.shown.split()

    @classmethod
    def from_json(cls, values: Mapping[str, Any], seen_at: datetime) -> Self:
        return cls(
            key=values["key"],
            url=values["url"],
            seen_at=seen_at,
            appearance=Appearance.from_json(values["appearance"]),
            shown=sys.intern(values.get("shown", "")),
            offer=shared(Offer.from_json(values["offer"])) if "offer" in values else _NO_OFFER,
            labels=shared(values.get("labels", 0)),
            record={"variants": values["variants"]} if "variants" in values else None,
        )

    def to_json(self) -> dict[str, Any]:
        variants = [{name: each.get(name) for name in (*_VARIANT_TRAITS, "price")} for each in self.variants]
        optional = {"shown": self.shown, "offer": self.offer.to_json(), "labels": self.labels, "variants": variants}
        stated = {name: value for name, value in optional.items() if value}
        return {"key": self.key, "url": self.url, "appearance": self.appearance.to_json(), **stated}


def shared(value: Any) -> Any:
    """An equal value that is in memory already. A large shop repeats its prices and wordings many thousand times."""
    return _first_seen(value, repr(value))


@lru_cache(maxsize=8192)
def _first_seen(value: Any, spelling: str) -> Any:
    """The spelling keeps 9.9 and 9.90 apart."""
    return value


def sight_lastmod(key: int, lastmod: str, at: datetime) -> Sighting:
    return Sighting(key, "", at, Appearance(OfferSource.SITEMAP, wording=shared(digest(lastmod))))


def sight_record(record: Mapping[str, Any], key: int, at: datetime) -> Sighting:
    """Its title covers the names and codes of its variants, so one that comes or goes makes a new title."""
    entries = [record, *variants_of(record)]
    offers = [Offer.from_json(entry) for entry in entries]
    # The entry's own codes are those of its first variant in stock, and change when that sells out.
    traits = [[entry.get(name) for name in _VARIANT_TRAITS] for entry in entries[1:] or entries]
    appearance = Appearance(
        OfferSource.ENDPOINT,
        title=digest(record.get("name"), traits),
        amounts=digest([offer.to_json() for offer in offers]),
    )
    shown = _joined(significant_digits(offer.price) for offer in offers if offer.price)
    return Sighting(key, record["url"], at, appearance, shown, offers[0], record=record)


def sight_tiles(
    page: Page,
    tiles: Sequence[Tile],
    layouts: Sequence[Rule],
    locale: str | None,
    key_of: Callable[[Address], int],
    at: datetime,
) -> list[Sighting]:
    """Each of a listing's tiles, with its offer where one of the layouts reads it."""
    found = {tile.node.mem_id: _FoundTile(tile.node, tile.address, _NO_OFFER) for tile in tiles}
    for tile in _read_by_rules(page, tiles, layouts, locale):
        found[tile.node.mem_id] = tile
    priced_count = len(found)
    for priceless in priceless_tiles(page, tiles):
        found.setdefault(priceless.node.mem_id, _FoundTile(priceless.node, priceless.address, _NO_OFFER))
    texts = [read_tile_text(tile.node, tile.address.url) for tile in found.values()]
    needs_stock = bool(layouts) or len(found) > priced_count
    sold_out = _sold_out(texts, Context.of(page, locale)) if needs_stock else set()
    sightings = {}
    for number, (tile, text) in enumerate(zip(found.values(), texts, strict=True)):
        if number >= priced_count and number not in sold_out:  # It may be a banner.
            continue
        offer = tile.offer
        if number in sold_out and offer.availability is None:
            offer = replace(offer, availability=OUT_OF_STOCK)
        appearance = Appearance(
            OfferSource.LISTING, text.title, text.amounts, shared(text.structure), shared(text.wording)
        )
        key = key_of(tile.address)
        sightings[key, appearance] = Sighting(
            key, tile.address.url, at, appearance, _joined(text.shown), shared(offer), shared(text.labels)
        )
    return list(sightings.values())


@dataclass(frozen=True, slots=True)
class _FoundTile:
    node: LexborNode
    address: Address
    offer: Offer


def _read_by_rules(
    page: Page, tiles: Sequence[Tile], layouts: Sequence[Rule], locale: str | None
) -> Iterator[_FoundTile]:
    """A tile that is also found with no rules keeps those bounds, so that it looks the same with rules and without."""
    tiles_within = defaultdict(list)
    for tile in tiles if layouts else ():
        for outer in ancestors(tile.link):
            tiles_within[outer.mem_id].append(tile)
    for layout in layouts:
        for entry in locate_entries(page, layout, locale):
            node = entry.group.node
            # A loose selector may match a whole row, in which one product's link would get another's price.
            if node is None or len(tiles_within[node.mem_id]) > 1:
                continue
            within = tiles_within[node.mem_id]
            read = _read_entry(entry, within[0].node if within else node)
            if read:
                yield read


def _read_entry(entry: Located, node: LexborNode) -> _FoundTile | None:
    values = refine(entry).values
    if "url" not in values or "price" not in values:
        return None
    offer = Offer.from_json({name: values.get(name) for name in _TILE_FIELDS})
    return _FoundTile(node, parse_address(values["url"]), offer)


def _sold_out(texts: Sequence[TileText], context: Context) -> set[int]:
    """The positions of the tiles that say so, which one may do for the first time, in a place that no rule reads.

    Where all of them do, the theme holds the words in every tile and hides them by its style.
    """
    lines = {line for text in texts for line in text.lines}
    notices = {line for line in lines if read_stated("availability", line, context) == OUT_OF_STOCK}
    saying = {number for number, text in enumerate(texts) if not notices.isdisjoint(text.lines)}
    return set() if len(saying) == len(texts) else saying


def _joined(digits: Iterable[str]) -> str:
    return sys.intern(" ".join(sorted(set(digits))))
