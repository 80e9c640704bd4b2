"""Among the offers and prices in schema.org markup, the ordinary one: what a guest pays today for one new item."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from enum import IntEnum
from itertools import islice

from zedbot_scrapy import limits
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.items import Item
from zedbot_scrapy.urls.address import parse_address
from zedbot_scrapy.urls.kinds import choices_in
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.values.money import amount_of

OFFER_TYPES = frozenset({"Offer", "AggregateOffer"})
CODE_PROPERTIES = ("sku", "mpn", "gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn")
TRAITS = ("color", "size", "material", "pattern")

_CHARGES = frozenset({"DeliveryChargeSpecification", "PaymentChargeSpecification", "OfferForLease"})
_PAID_PRICES = ("SalePrice", "", "RegularPrice")
_NOT_NEW = ("used", "refurbished", "damaged")
_PIECES = ("", "c62", "h87", "ea", "each", "piece", "pc", "pcs", "item", "unit")
"""UN/CEFACT's codes for one item, and what shops write in their place."""
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Choice(IntEnum):
    """How a page singles out one of its variants, the surest way last."""

    NONE = 0
    FORM = 1
    PATH = 2
    QUERY = 3


def ordinary(item: Item, page: Page) -> Item:
    """A copy of a product with only its ordinary offer and its chosen variant, or of an offer with only that price.

    So any path into it, such as `offers.price` or `offers.availability`, speaks of the same offer.
    """
    item.ordinary = item.ordinary or _ordinary(item, page)
    return item.ordinary


def _ordinary(item: Item, page: Page) -> Item:
    if not item.types.isdisjoint(OFFER_TYPES) and "offers" not in item.properties:
        return _priced(item) or item
    changes: dict[str, list[Item | str]] = {}
    if item.items("offers"):
        changes["offers"] = [*_one_offer(item, page)]
    for variant in _chosen(item.items("hasVariant")[: limits.VARIANTS], "offers", page):
        variant = variant.but({"offers": [*_one_offer(variant, page)]})
        changes["hasVariant"] = [variant]
        if choice_of(page, variant, *variant.items("offers")) >= Choice.PATH:
            own = variant.properties
            changes |= {name: own[name] for name in ("offers", *CODE_PROPERTIES) if own.get(name)}
    return item.but(changes) if changes else item


def _one_offer(product: Item, page: Page) -> list[Item]:
    offers = ordinary_offers(product, page)
    if not product.get("offers.offers"):
        return _chosen(offers, "itemOffered", page)
    # Of a range, the low end. Paths written for an AggregateOffer still lead to it.
    offers.sort(key=lambda offer: _amount(offer) or Decimal("Infinity"))
    chosen = _chosen(offers, "itemOffered", page)
    return [offer.but({"offers": [offer]}) for offer in chosen]


def _chosen(items: list[Item], other_half: str, page: Page) -> list[Item]:
    """The variant that the page singles out, or else the first."""
    if len(items) <= 1:
        return items
    return [max(items, key=lambda item: choice_of(page, item, *item.items(other_half)[:1]))]


def offers_of(product: Item) -> list[Item]:
    """Every offer at which a guest can buy the product, each with its ordinary `price`."""
    priced = map(_priced, islice(_flat_offers(product), limits.VARIANTS))
    return [offer for offer in priced if offer is not None]


def ordinary_offers(product: Item, page: Page) -> list[Item]:
    """The product's offers with the fewest drawbacks, in the page's order, each with its ordinary `price`.

    A used or a tax-free one stands where there is no better, or where the URL asks for it.
    """
    offers = offers_of(product)
    priced = [offer for offer in offers if "price" in offer.properties]
    if len(offers) < 2 or not priced:
        return offers
    # A variant may have no price of its own. An offer with only a `lowPrice` sums up the others.
    unpriced = [offer for offer in offers if offer.properties.keys().isdisjoint(("price", "lowPrice"))]
    fewest = min(map(_drawbacks, priced))
    return [each for each in priced + unpriced if _drawbacks(each) <= fewest or choice_of(page, each) is Choice.QUERY]


def _flat_offers(product: Item) -> Iterator[Item]:
    """An offer inside an AggregateOffer inherits what it does not state, such as the currency."""
    for outer in product.items("offers"):
        inner = outer.items("offers")
        if not inner:
            yield outer
        has_prices = any("price" in offer.properties or "priceSpecification" in offer.properties for offer in inner)
        shared = {name: values for name, values in outer.properties.items() if name != "price" or not has_prices}
        yield from (offer.but(shared | offer.properties) for offer in inner)


def _priced(offer: Item) -> Item | None:
    """The offer with the best of its prices as its own; None if no guest can buy at it."""
    if _is_closed(offer):
        return None
    if "priceSpecification" not in offer.properties:
        return offer
    listed = [price for price in offer.items("priceSpecification") if not _is_closed(price)]
    best = _best_price(offer, listed)
    if len(listed) > 1:
        listed.sort(key=lambda price: (price is not best, *_drawbacks(price)))
    terms = {name: values for name, values in best.properties.items() if name not in ("name", "url", "description")}
    currency = offer.get("priceCurrency") or offer.get("priceSpecification.priceCurrency")
    return offer.but({"priceCurrency": currency, **terms, "priceSpecification": [*listed]})


def _best_price(offer: Item, listed: list[Item]) -> Item:
    """Of the offer's own price and its specifications: the fewest drawbacks, then a sale's, then the offer's own."""
    payable = [price for price in listed if "price" in price.properties and price.term("priceType") in _PAID_PRICES]
    own = _amount(offer)
    # A specification of the offer's own amount says what kind of price that is, and so stands for it.
    if "price" in offer.properties and (own is None or own not in map(_amount, payable)):
        payable.append(Item(properties={"price": offer.properties["price"]}))
    if len(payable) > 1:
        payable.sort(
            key=lambda each: (*_drawbacks(each), _PAID_PRICES.index(each.term("priceType")), _amount(each) != own)
        )
    return payable[0] if payable else Item()


def _amount(priced: Item) -> Decimal | None:
    return amount_of(priced.text("price"))


def _is_closed(terms: Item) -> bool:
    """A charge, a part of the price, a lease or a members' price is never the product's price."""
    if terms.types & _CHARGES or "validForMemberTier" in terms.properties:
        return True
    if terms.term("priceComponentType") not in ("", "Subscription"):
        return True
    return terms.term("businessFunction") == "LeaseOut" or "leaseLength" in terms.properties


def _drawbacks(terms: Item) -> tuple[bool, ...]:
    """What sets an offer or a price apart from the ordinary one, the gravest first."""
    least = amount_of(terms.text("eligibleQuantity.minValue") or terms.text("eligibleQuantity.value")) or 1
    return (
        not terms.properties.keys().isdisjoint(("billingDuration", "billingStart", "priceComponentType")),
        _is_per_measure(terms),
        terms.term("itemCondition").lower().startswith(_NOT_NEW),
        least > 1 or "eligibleTransactionVolume" in terms.properties,
        terms.term("eligibleCustomerType") not in ("", "Enduser"),
        _is_out_of_date(terms),
        terms.term("valueAddedTaxIncluded").lower() in ("false", "0"),
    )


def _is_per_measure(price: Item) -> bool:
    """With a `valueReference`, the quantity is the pack's own, and so is the price."""
    quantity = next(iter(price.items("referenceQuantity")), price)
    unit = (quantity.term("unitCode") or quantity.term("unitText")).lower()
    is_several = quantity is not price and (amount_of(quantity.text("value")) or 1) != 1
    return "valueReference" not in quantity.properties and (unit not in _PIECES or is_several)


def _is_out_of_date(terms: Item) -> bool:
    today = date.today().isoformat()
    start = _DATE.match(terms.text("validFrom") or "")
    if start and start[0] > today:
        return True
    ends = _texts([terms], "validThrough", "priceValidUntil")
    return any(_DATE.match(end) and end < today for end in ends)


def choice_of(page: Page, *variant: Item) -> Choice:
    """How the page singles out a variant, given as its product, its offer or both."""
    urls = (absolute_url(page.base_url, text) for text in _texts(variant, "url"))
    links = [url for url in urls if url]
    traits = _texts(variant, *TRAITS)
    codes = _texts(variant, "sku")
    names = _texts(variant, "name")
    chosen = choices_in(page.url)
    asked = list(filter(None, map(choices_in, links)))
    if asked:
        if any(choices.items() <= chosen.items() for choices in asked):
            return Choice.QUERY
    elif chosen and (_all_named(traits, chosen.values()) or not set(codes).isdisjoint(chosen.values())):
        return Choice.QUERY
    elif any(parse_address(url).key == parse_address(page.url).key for url in links):
        return Choice.PATH
    labels = [traits, *([text] for text in (*codes, *names))]
    return Choice.FORM if page.selections and any(_all_named(each, page.selections) for each in labels) else Choice.NONE


def _texts(items: Iterable[Item], *properties: str) -> list[str]:
    texts = (item.text(name) for item in items for name in properties)
    return [text for text in texts if text]


def _all_named(traits: list[str], choices: Iterable[str]) -> bool:
    """`1000` and `1000-ml` both name the size "1000 ml"."""
    named = {re.sub(r"[\W_]", "", choice.casefold()) for choice in choices}
    forms = ({re.sub(r"[\W_]", "", trait.casefold()), re.sub(r"(?<=\d) ?[^\W\d]+$", "", trait)} for trait in traits)
    return bool(traits) and all(not named.isdisjoint(form) for form in forms)
