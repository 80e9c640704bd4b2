"""Add to a record what its page states of the offer's terms, whichever rules have read the price."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.refine import VARIANTS, Refined
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.items import Item
from zedbot_scrapy.page.text import ancestors, text_of, tidy
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.values.markup_offers import offers_of
from zedbot_scrapy.values.markup_terms import marked_terms
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.values.offer import Offer
from zedbot_scrapy.values.worded_terms import NO_TERMS, days_to_ship, worded_terms

TERMS = ("condition", "pack", "tax_included", "payment", "valid_until", "delivery_days", "price_doubt")
"""The fields that a product's record may have without a rule for them."""

_LONGEST_TAG = 160
"""Characters in a price tag with its labels and notes."""
_LONGEST_NOTE = 80
_MOST_NOTES = 2
"""The first may be the label of an amount in the second."""
_NOT_IN_A_TAG = "h1, script, style, select, button, [hidden], [style*=none]"


@dataclass(frozen=True, slots=True)
class _MarkedOffer:
    """One offer in the page's markup."""

    price: Decimal | None
    sku: str | None
    terms: Offer


def with_terms(refined: Refined) -> dict[str, Any]:
    """The record's values, and its terms after them. A wrapper's own rule for a term wins."""
    values = refined.values
    located = refined.located
    price = amount_of(values.get("price"))
    if price is None or "Product" not in located.rule.field.itemtypes:
        return values
    worded = _worded(refined, price)
    # On a page of many records, the markup may be another's.
    marked = [] if located.rule.field.multiple else _marked_offers(located.page, located.context)
    terms = _agreed_terms(marked, values).to_json()
    if worded is not NO_TERMS:
        terms |= worded.to_json()
    added = {name: terms[name] for name in TERMS if name in terms and name not in located.rule.children}
    completed = values | added
    if isinstance(values.get(VARIANTS), list):
        shared = Offer(tax_included=worded.tax_included)
        completed[VARIANTS] = [_variant(each, marked, shared, values.get("currency")) for each in values[VARIANTS]]
    return completed


def _variant(variant: Any, marked: list[_MarkedOffer], shared: Offer, currency: str | None) -> Any:
    if not isinstance(variant, dict) or "price" not in variant:
        return variant
    terms = _agreed_terms(marked, variant).updated_by(shared)
    if terms.currency == currency:
        terms = replace(terms, currency=None)
    return variant | {name: value for name, value in terms.to_json().items() if name not in variant}


def _agreed_terms(marked: list[_MarkedOffer], values: Mapping[str, Any]) -> Offer:
    """The terms that all of the markup's offers at this price have, or the one's with this SKU."""
    price = amount_of(values.get("price"))
    at_price = [offer for offer in marked if offer.price == price]
    meant = [offer for offer in at_price if offer.sku and offer.sku == values.get("sku")] or at_price
    if len(meant) <= 1:
        return meant[0].terms if meant else NO_TERMS
    distinct = {offer.terms for offer in meant}
    first, *others = (terms.to_json() for terms in distinct)
    shared = {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}
    return Offer.from_json(shared)


def _marked_offers(page: Page, context: Context) -> list[_MarkedOffer]:
    if "offers" not in page.html:  # A wrapper may not need the markup otherwise, and reading it takes time.
        return []
    product = page.markup.main(("Product", "ProductGroup"))
    if product is None:
        return []
    members = [product, *product.items("hasVariant")[: limits.VARIANTS]]
    return [_marked_offer(offer, member, context) for member in members for offer in offers_of(member)]


def _marked_offer(offer: Item, product: Item, context: Context) -> _MarkedOffer:
    price = read_stated("money", offer.text("price") or offer.text("lowPrice"), context)
    currency = read_stated("currency", offer.text("priceCurrency"), context)
    terms = marked_terms(offer, product, currency)
    return _MarkedOffer(amount_of(price), offer.text("sku") or product.text("sku"), terms)


def _worded(refined: Refined, price: Decimal) -> Offer:
    terms = NO_TERMS
    tag = refined.node_of("price")
    if tag is not None:
        former = amount_of(refined.values.get("regular_price"))
        terms = worded_terms(tuple(_texts_around(tag)), price, former, refined.located.context.anywhere)
    notice = refined.node_of("availability")
    days = None if notice is None else days_to_ship(text_of(notice)[:_LONGEST_TAG])
    return terms if days is None else replace(terms, delivery_days=days)


def _texts_around(price: LexborNode) -> Iterator[str]:
    """The texts of the largest element that is still only a price tag, and of the short notes right after it."""
    tag = price
    for outer in ancestors(price.parent):
        if not _is_short_and_plain(outer, _LONGEST_TAG):
            break
        tag = outer
    yield from _lines(tag)
    for note in islice(_shown_after(tag), _MOST_NOTES):
        if not _is_short_and_plain(note, _LONGEST_NOTE):
            break
        yield from _lines(note)


def _shown_after(node: LexborNode) -> Iterator[LexborNode]:
    sibling = node.next
    while sibling is not None:
        if not sibling.is_comment_node and sibling.text(strip=True):
            yield sibling
        sibling = sibling.next


def _is_short_and_plain(node: LexborNode, most_characters: int) -> bool:
    if node.is_element_node and node.css_first(_NOT_IN_A_TAG) is not None:
        return False
    return len(node.text(strip=True)) <= most_characters


def _lines(node: LexborNode) -> list[str]:
    lines = map(tidy, node.text(separator="\0").split("\0"))
    return [line for line in lines if line]
