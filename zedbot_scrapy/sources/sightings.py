"""What the shop says of a product away from the product's own page: in a tile, an endpoint or a sitemap."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.extraction.locate import locate_entries
from zedbot_scrapy.extraction.located import Located
from zedbot_scrapy.extraction.refine import refine
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.tiles import Tile, ancestor_ids
from zedbot_scrapy.urls.address import Address, digest, parse_address
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.values.offer import OfferSource
from zedbot_scrapy.wrapper.rule import Rule

OFFER_KEYS = ("price", "regular_price", "currency", "availability")
_NOT_DIGITS = re.compile(r"\D+")
_DIGITS = re.compile(r"[\d.,\s]+")


@dataclass(frozen=True, slots=True)
class Sighting:
    source: str
    key: int
    """Of the link to the product."""
    url: str
    mark: int
    """It changes when anything that the source says of the product does."""
    digits: str = ""
    """All that it shows, which tell whether it has a given price even where no rule reads one."""
    offer: Mapping[str, Any] = field(default_factory=dict)
    """The fields of a record, as far as it gives them."""
    wording: str = ""
    """Equal for tiles that put their price in the same words."""

    def to_json(self) -> list[Any]:
        offer = {name: self.offer[name] for name in OFFER_KEYS if name in self.offer}
        return [self.source, self.key, self.url, self.mark, self.digits, offer, self.wording]


def digits_of(text: str) -> str:
    return _NOT_DIGITS.sub("", text)


def may_show(digits: str, price: object) -> bool:
    """Whether a text with these digits can hold the price, however it writes amounts."""
    whole, _, cents = str(price).partition(".")
    return f"{whole}{cents.rstrip('0')}".lstrip("0") in digits


def prices_of(record: Mapping[str, Any]) -> list[str]:
    """Its own price first, and then its variants'."""
    prices = (entry.get("price") for entry in (record, *record.get("variants", ())))
    return [price for price in prices if price] if record.get("price") else []


def sight_lastmod(key: int, lastmod: str) -> Sighting:
    return Sighting(OfferSource.SITEMAP, key, "", digest(lastmod))


def sight_record(record: Mapping[str, Any], key: int) -> Sighting:
    offers = [[entry.get(name) for name in OFFER_KEYS] for entry in (record, *record.get("variants", ()))]
    digits = digits_of("".join(prices_of(record)))
    return Sighting(OfferSource.ENDPOINT, key, record["url"], digest(offers), digits, record)


def sight_tiles(
    page: Page, tiles: Sequence[Tile], layouts: Sequence[Rule], locale: str | None, key_of: Callable[[Address], int]
) -> list[Sighting]:
    """Each of a listing's tiles, with its offer where one of the layouts reads it."""
    around = Counter(outer for tile in tiles for outer in ancestor_ids(tile.link)) if layouts else Counter[int]()
    # A loose selector may match a whole row, in which one product's link would get another's price.
    entries = (entry for layout in layouts for entry in locate_entries(page, layout, locale))
    single = (entry for entry in entries if entry.group.node is not None and around[entry.group.node.mem_id] <= 1)
    read = [sighting for entry in single if (sighting := _read(entry, key_of))]
    plain = [_sighting(tile.node, tile.address, key_of) for tile in tiles]
    return list({(sighting.key, sighting.mark): sighting for sighting in (*plain, *read)}.values())


def _read(located: Located, key_of: Callable[[Address], int]) -> Sighting | None:
    refined, node = refine(located), located.group.node
    if node is None or not {"url", "price"} <= refined.values.keys():
        return None
    shown = next(n.raw.text for n in refined.notes if n.rule.path == "price" and n.raw and n.reason is None)
    # A sign such as $ says too little. A change of currency changes the mark.
    offer = {name: value for name, value in refined.values.items() if name in OFFER_KEYS and name != "currency"}
    offer = _stock_in_words(node, located.context) | offer
    return _sighting(node, parse_address(refined.values["url"]), key_of, offer, _DIGITS.sub("", shown))


def _stock_in_words(node: LexborNode, context: Context) -> dict[str, str]:
    """A tile may say "Sold out" for the first time, in a place for which no rule was learned."""
    pieces = node.text(separator="\n", strip=True).splitlines()
    states = (read_stated("availability", piece, context) for piece in pieces if piece)
    return {"availability": "OutOfStock"} if "OutOfStock" in states else {}


def _sighting(
    node: LexborNode, address: Address, key_of: Callable[[Address], int], offer: Any = None, wording: str = ""
) -> Sighting:
    text = node.text(strip=True)
    return Sighting(
        OfferSource.LISTING, key_of(address), address.url, digest(text), digits_of(text), offer or {}, wording
    )
