"""What one fetch of a targeted run has shown. It is stored with the link, so that a resumed run has it too."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, Self

from selectolax.lexbor import LexborNode

from zedbot_scrapy.frontier.frontier import Frontier
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import links_of, place_of
from zedbot_scrapy.planning.walk import Lead, RangeTerms, Rank, may_be_listing
from zedbot_scrapy.sources.listings import read_listing
from zedbot_scrapy.sources.names import NamedPage, name_in_address, name_of_tile
from zedbot_scrapy.sources.search_form import search_prefix
from zedbot_scrapy.sources.tiles import find_tiles
from zedbot_scrapy.urls.address import Address, digest, parse_address
from zedbot_scrapy.urls.kinds import UrlKind, kinds_of
from zedbot_scrapy.urls.paging import is_view, position_of


class Errand(StrEnum):
    """Why a page was asked for."""

    ENDPOINT = "endpoint"
    SITEMAP = "sitemap"
    LISTING = "listing"
    SEARCH = "search"
    CANDIDATE = "candidate"
    WATCHED = "watched"


@dataclass(frozen=True, slots=True)
class Finds:
    """The names and links of a source, or what an opened page turned out to be."""

    errand: Errand
    key: int
    url: str
    """Both are those of the link that was asked for, before any redirect."""
    names: Sequence[NamedPage] = ()
    """Of a sitemap's, only the candidates and a few samples."""
    entries: int = 0
    named_entries: int = 0
    leads: Sequence[Lead] = ()
    pages_of_listing: int = 0
    """How many pages the listing says that it has."""
    search_prefix: str | None = None
    has_record: bool = False
    found: Sequence[int] = ()
    """The numbers of the user's products that its record is likely to be."""
    pay: float = 0.0
    """How much its record speaks for opening more pages."""
    failure: str | None = None
    """The cause, where it may pass."""
    is_forbidden: bool = False

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        stored = cls(**values)
        names = [NamedPage(*name) for name in values["names"]]
        leads = [Lead(Rank(rank), *rest) for rank, *rest in values["leads"]]
        return replace(stored, errand=Errand(stored.errand), names=names, leads=leads)

    def to_json(self) -> dict[str, Any]:
        return asdict(replace(self, names=(), leads=())) | {"names": self.names, "leads": self.leads}


def with_listing(finds: Finds, page: Page, frontier: Frontier, terms: RangeTerms) -> Finds:
    """Add the products that a page names, and its links that may lead to more."""
    anchors = _anchors(page, frontier)
    tiles = find_tiles(page, {node.mem_id: address for node, address in anchors})
    names = {tile.address.key: name_of_tile(tile) for tile in tiles}
    own_series = position_of(parse_address(page.url)).series
    leads = []
    for node, address in anchors:
        if address.key in names:
            continue
        label = " ".join(node.text(separator=" ").split())
        key = frontier.addresses.key(address)
        position = position_of(address)
        if position.series == own_series:
            if (position.number or 0) > 1:
                leads.append(Lead(Rank.NEXT_PAGE, key, address.url, own_series))
        elif UrlKind.PRODUCT in kinds_of(address.url):  # A shop may show guests no prices in its lists.
            names[address.key] = NamedPage(address.url, max(label, name_in_address(address.url), key=len))
        elif may_be_listing(address):
            rank = Rank.MINE if terms.are_named_by(f"{label} {address.tail}") else Rank.OTHER
            leads.append(Lead(rank, key, address.url, digest(place_of(node), address.shape, rank)))
    entries = list({tile.address.key for tile in tiles} or names)
    total = read_listing(page, tiles, entries, [address for _, address in anchors]).total if entries else 0
    return replace(
        finds,
        names=list(names.values()),
        named_entries=len(names),
        leads=leads,
        pages_of_listing=math.ceil(total / len(entries)) if entries else 0,
        search_prefix=search_prefix(page),
    )


def _anchors(page: Page, frontier: Frontier) -> list[tuple[LexborNode, Address]]:
    anchors = []
    for href, node in links_of(page):
        address = frontier.scope.resolve(page.base_url, href)
        if address is None or is_view(address) or frontier.addresses.languages.is_copy(address):
            continue
        if not frontier.scope.refuses_link(address, node):
            anchors.append((node, address))
    return anchors
