"""The price that a listing shows for each product, where its tile shows just one amount and no words with it."""

from collections.abc import Iterator

from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.values.money import format_money


def tile_prices(visible: VisiblePage) -> Iterator[tuple[str, str]]:
    """Each such tile's address, with its amount."""
    for amount in visible.amounts:
        tile = _tile_around(visible, amount)
        if tile is None or len(visible.amounts_in(tile)) > 1 or not _is_bare(visible, amount):
            continue
        links = visible.links_away(tile)
        url = absolute_url(visible.page.base_url, links[0].get("href")) if links else None
        if url:
            yield url, format_money(amount.value)


def _tile_around(visible: VisiblePage, amount: ShownAmount) -> Box | None:
    """The closest element that is a card."""
    for box in amount.box.lineage():
        if "card" not in visible.zones(box):
            return None
        if visible.links_away(box):
            return box
    return None


def _is_bare(visible: VisiblePage, amount: ShownAmount) -> bool:
    if amount.before or amount.after or "struck" in visible.zones(amount.box):
        return False
    line = visible.outline.line_of(amount.text)
    return all(amount.first <= text.index <= amount.last or text.box.closest("a") for text in line)
