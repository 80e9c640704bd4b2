"""What a listing says that it has."""

import pytest

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.sources.listings import read_listing
from zedbot_scrapy.sources.tiles import find_tiles
from zedbot_scrapy.urls.address import parse_address

HOME = "http://shop.test"


def listing(addition="", path="/garden/tool-{}"):
    tiles = "".join(f'<li><a href="{path.format(n)}">Garden tool {n}</a> <b>€ {n}.50</b></li>' for n in range(11, 23))
    page = Page(f"{HOME}/garden", f"<main><ul>{tiles}</ul>{addition}</main>")
    links = {node.mem_id: parse_address(HOME + node.attrs["href"]) for node in page.root.css("a")}
    found = find_tiles(page, links)
    assert len(found) == 12
    return read_listing(page, found, [tile.address.key for tile in found], links.values())


@pytest.mark.parametrize(
    ("addition", "total"),
    [
        ("<p>112 produktów</p>", 112),
        ("<p>1 120 produktów</p>", 1120),
        ("<p>112 112 produktów</p>", 112),
        ("<p><span>112</span> <span>112 produktów</span></p>", 112),
        ("<p>12 von 140</p>", 140),
        ("<p>12/140</p>", 140),
        ("<p>Zobrazeno 12 / 140</p>", 140),
        ("<p>Showing 1 to 12 of 140 products (12 pages)</p>", 140),
        ('<a href="/garden?page=3">3</a>', 25),
        ("<p>ul. Długa 12/140</p>", 0),
        ("<p>Rue de la Paix 12, 75002 Paris</p>", 0),
        ("<address><p>12 rue de Lille 59000</p></address>", 0),
        ("<footer><p>80 products</p></footer>", 0),
    ],
)
def test_a_total_is_told_from_other_numbers(addition, total):
    assert listing(addition).total == total


def test_a_tile_whose_address_looks_like_a_page_number_is_no_later_page():
    found = listing(path="/garden/p/{}")
    assert not found.has_next
    assert found.total == 0
