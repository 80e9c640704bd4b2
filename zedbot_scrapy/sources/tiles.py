"""Find a listing's tiles with no rules: the small blocks that each hold a price and a link to its product."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import ancestors
from zedbot_scrapy.urls.address import Address, parse_address
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.values.currency import SIGN

_PRICE_TAGS = "[class*=price i]"
_NOT_LISTED = ("nav", "footer", "select", "script", "style")
_LISTS = ("body", "main", "ul", "ol", "tbody")
_NONZERO = re.compile(r"[1-9]")
_LONGEST_PRICE_TAG = 80
_MOST_TILE_WORDS = 200
_MOST_TILE_TARGETS = 6
"""Beside its product, a tile may link to its brand, its reviews and its colours."""
_SIGNS_TRIED = 2


@dataclass(frozen=True, slots=True)
class Tile:
    """One product's block in a listing, with its main link."""

    node: LexborNode
    link: LexborNode
    address: Address


def find_tiles(page: Page, links: Mapping[int, Address]) -> list[Tile]:
    """`links` has the page that each of the page's links leads to, by the link's `mem_id`."""
    cores = {}
    for tag in _price_tags(page):
        core = _closest_with_link(tag, links)
        if core is not None:
            cores[core.mem_id] = core
    holders = Counter(outer.mem_id for core in cores.values() for outer in ancestors(core.parent))
    tiles = {}
    for core in cores.values():
        if core.mem_id not in holders:  # Around other tiles, it is a list with a price filter or a total.
            tile = _tile(_widened(core, holders, links), links)
            tiles[tile.node.mem_id] = tile
    return list(tiles.values())


def priceless_tiles(page: Page, tiles: Sequence[Tile]) -> list[Tile]:
    """The blocks that stand in a row with tiles and have no price, as those of sold-out products may."""
    priced = {tile.node.mem_id for tile in tiles}
    rows = {tile.node.parent.mem_id: tile.node for tile in tiles if tile.node.parent is not None}
    found = []
    for example in rows.values():
        assert example.parent is not None
        for node in example.parent.iter():
            if node.tag != example.tag or node.mem_id in priced:
                continue
            urls = {link.mem_id: absolute_url(page.base_url, link.attrs.sget("href")) for link in node.css("a[href]")}
            links = {link: parse_address(url) for link, url in urls.items() if url}
            if links and _is_small(node, _anchors(node, links), links):
                found.append(_tile(node, links))
    return found


def _price_tags(page: Page) -> Iterator[LexborNode]:
    """Elements that a class calls a price or, on a page with too few of those, that hold a currency sign."""
    body = page.tree.body or page.root
    named = [node for node in body.css(_PRICE_TAGS) if _shows_amount(node)]
    yield from named
    if len(named) < 2:
        for sign, _ in Counter(SIGN.findall(body.text(separator=" "))).most_common(_SIGNS_TRIED):
            for node in body.css(f":lexbor-contains({css_string(sign)}):not({', '.join(_NOT_LISTED)})"):
                if _shows_amount(node) or (node.parent is not None and _shows_amount(node.parent)):
                    yield node


def _shows_amount(node: LexborNode) -> bool:
    text = node.text(strip=True)
    return len(text) <= _LONGEST_PRICE_TAG and _NONZERO.search(text) is not None


def _closest_with_link(tag: LexborNode, links: Mapping[int, Address]) -> LexborNode | None:
    node: LexborNode | None = tag
    while node is not None and node.tag not in ("body", *_NOT_LISTED):
        anchors = _anchors(node, links)
        if anchors:
            is_bare_link = node.tag == "a" and node.css_first("img") is None and _shows_amount(node)
            if not is_bare_link:  # That may be a step of a price filter, unless its tile says otherwise.
                return node if _is_small(node, anchors, links) else None
        node = node.parent
    return None


def _widened(node: LexborNode, holders: Mapping[int, int], links: Mapping[int, Address]) -> LexborNode:
    """The largest small element around one tile and no other."""
    for outer in ancestors(node.parent):
        if outer.tag in _LISTS or holders[outer.mem_id] > 1:
            break
        if not _is_small(outer, _anchors(outer, links), links):
            break
        node = outer
    return node


def _tile(node: LexborNode, links: Mapping[int, Address]) -> Tile:
    """Its product is the page that most of its links lead to, or else the pictured one, or else the first."""
    anchors = _anchors(node, links)
    counts = Counter(links[anchor.mem_id].key for anchor in anchors)
    link = max(anchors, key=lambda anchor: (counts[links[anchor.mem_id].key], anchor.css_first("img") is not None))
    return Tile(node, link, links[link.mem_id])


def _anchors(node: LexborNode, links: Mapping[int, Address]) -> list[LexborNode]:
    return [anchor for anchor in node.css("a[href]") if anchor.mem_id in links]


def _is_small(node: LexborNode, anchors: list[LexborNode], links: Mapping[int, Address]) -> bool:
    if len({links[anchor.mem_id].segments for anchor in anchors}) > _MOST_TILE_TARGETS:
        return False
    return len(node.text(separator=" ").split()) <= _MOST_TILE_WORDS or node.css_first("script") is not None
