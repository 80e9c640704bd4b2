"""List and set what each shop's prices leave out."""

from dataclasses import dataclass

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.numbers import typed_currency
from zedbot_scrapy.monitor.reports.wording import terms_words
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.overview import find_shop, list_shops
from zedbot_scrapy.store.terms import read_terms, write_terms
from zedbot_scrapy.values.shop_terms import MINE, Terms

MY_NAME = "mine"
"""The name by which the user's own terms are asked for."""


@dataclass(frozen=True, slots=True)
class ShopTerms:
    shop_id: int
    shop: str
    terms: Terms
    words: str
    is_competitor: bool
    name: str
    """The shop as the report names it, where `shop` is as the commands do."""


def list_terms(workspace: Workspace) -> list[ShopTerms]:
    """Return the user's own terms, and then each shop's."""
    database = workspace.database
    stored = read_terms(database)
    competitors = list_competitors(database)
    shops = list_shops(database)
    labels = {MINE: MY_NAME} | {shop.id: shop.label for shop in shops}
    names = {MINE: "My shop"} | shop_names(shops)
    listed = []
    for shop_id, label in labels.items():
        terms = stored.get(shop_id, Terms())
        listed.append(ShopTerms(shop_id, label, terms, terms_words(terms), shop_id in competitors, names[shop_id]))
    return listed


def get_terms(workspace: Workspace, shop: int | str) -> ShopTerms:
    """Return the terms of a shop, given by its id or its name."""
    if isinstance(shop, str):
        shop = MINE if shop.strip().lower() == MY_NAME else find_shop(workspace.database, shop).id
    for found in list_terms(workspace):
        if found.shop_id == shop:
            return found
    raise ZedBotError("There is no such shop.", code="not-found")


def set_terms(workspace: Workspace, shop: int | str, terms: Terms) -> ShopTerms:
    """Replace a shop's terms."""
    shop_id = get_terms(workspace, shop).shop_id
    _check(terms)
    if shop_id == MINE and terms.is_ignored:
        raise ZedBotError("Your own prices cannot be ignored.")
    write_terms(workspace.database, shop_id, terms)
    return get_terms(workspace, shop_id)


def _check(terms: Terms) -> None:
    for name, amount in (("tax", terms.tax), ("delivery", terms.delivery), ("free_from", terms.free_from)):
        if amount is not None and (not amount.is_finite() or amount < 0):
            raise ZedBotError(f"An amount must be zero or more, not {amount}.", parameter=name)
    if terms.is_net and terms.tax is None:
        raise ZedBotError("Give the rate of the tax that its prices leave out.", parameter="tax")
    if terms.tax is not None and terms.tax >= 100:
        raise ZedBotError(f"A tax of {terms.tax}% is too high. Give the rate in percent, such as 19.", parameter="tax")
    if terms.free_from is not None and terms.delivery is None:
        raise ZedBotError("Free delivery needs a delivery charge.", parameter="delivery", advice="Give the charge")
    if terms.currency is not None and typed_currency(terms.currency, "The currency") != terms.currency:
        raise ZedBotError("Give the currency's code in capitals, such as EUR.", parameter="currency")
