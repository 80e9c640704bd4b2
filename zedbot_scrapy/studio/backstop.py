"""Prepare a taught price for layouts that no sample page shows, as the learner does."""

from collections.abc import Sequence

from zedbot_scrapy.learning.induction import Example
from zedbot_scrapy.learning.safeguards import backed_price
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.scopes import PageScope
from zedbot_scrapy.wrapper.editing import alternatives, with_child
from zedbot_scrapy.wrapper.schema import Field


def with_backed_price(root: Json, schema: Field, pages: Sequence[PageScope]) -> Json:
    """Return a copy of a product's root rule, which reads the same prices on these pages."""
    rules = alternatives(root.get("children", {}).get("price"))
    is_whole_page = not schema.multiple and not root.keys() & {"selector", "xpath", "json", "within"}
    if not rules or not is_whole_page or "Product" not in schema.itemtypes:
        return root
    field = schema.children.get("price")
    if field is None or field.type != "money" or field.multiple:
        return root
    read = {page: page.read(schema, field, rules).values.get("price") for page in pages}
    shown = {page: price for page, price in read.items() if price is not None}
    examples = [Example(page.opened.page, {"price": float(price)}) for page, price in shown.items()]
    backed = backed_price(rules, examples, pages[0].locale, checked=len(examples))
    holds = all(page.read(schema, field, backed).values.get("price") == price for page, price in shown.items())
    return with_child(root, "price", backed) if holds else root
