"""What a rule with no selector reads from a page's markup."""

import re
from collections.abc import Callable, Sequence

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.items import Item
from zedbot_scrapy.page.text import text_of, tidy
from zedbot_scrapy.values import Context
from zedbot_scrapy.values.markup_offers import CODE_PROPERTIES, OFFER_TYPES, ordinary, ordinary_offers
from zedbot_scrapy.wrapper.rule import Rule

_OWN_FILTER = re.compile(r"\[(?!!?priceType)")


def markup_values(page: Page, rule: Rule, scope_item: Callable[[], Item | None]) -> Sequence[Item | str]:
    """A single value comes from the ordinary offer. A list, or a path that picks its own offer, sees them all."""
    field = rule.field
    if not rule.path or (rule.children and not field.itemprops):
        return page.markup.of_type(field.itemtypes)
    item = _other_item(page, rule) if field.itemtypes and not rule.children else scope_item()
    if not item:
        return []
    for path in field.itemprops:
        sees_all = field.multiple or _OWN_FILTER.search(path)
        values = item.get(path) if sees_all else ordinary(item, page).get(path)
        if values:
            return values
    return []


def _other_item(page: Page, rule: Rule) -> Item | None:
    """A leaf with its own itemtype reads another item of the page."""
    items = page.markup.own(rule.field.itemtypes)
    if OFFER_TYPES.issuperset(rule.field.itemtypes) and not rule.field.multiple:
        items = ordinary_offers(Item(properties={"offers": [*items]}), page)
    return next(iter(items), None)


def subject_of(page: Page, types: Sequence[str]) -> Item | None:
    """The item that the page is about. Shops also mark a category, or its first tile, as a product."""
    item = page.markup.main(types)
    if item is None or "Product" not in item.types:
        return item
    if not _sums_up(item) and not _may_be_tile(page, item):
        return item
    from zedbot_scrapy.extraction.automatic import read_product  # Slow, and so kept for the doubtful.

    return None if read_product(page, Context.of(page)).is_listing else item


def _sums_up(product: Item) -> bool:
    is_range = any("AggregateOffer" in offer.types for offer in product.items("offers"))
    return is_range and product.properties.keys().isdisjoint((*CODE_PROPERTIES, "hasVariant"))


def _may_be_tile(page: Page, product: Item) -> bool:
    """The window title and the main heading are another's, and the name stands in a lower one or in a link."""
    name = tidy(product.text("name") or "").casefold()
    headings = page.markup.headings
    if product.text("url"):
        return False
    if any(name in heading or heading in name for heading in headings if heading):
        return False
    title = page.root.css_first("title")
    if title is not None and name in tidy(title.text()).casefold():
        return False
    is_lower_heading = bool(headings) and any(text_of(node).casefold() == name for node in page.root.css("h2, h3, h4"))
    return is_lower_heading or page.links_away_as(name)
