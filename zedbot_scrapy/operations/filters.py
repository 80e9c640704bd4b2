"""List what the user's products can be filtered by, and refuse a filter that names what none has."""

from collections.abc import Sequence
from dataclasses import dataclass

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.monitor.catalogue.products import list_brands, list_labels
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.filtering import admits_any
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter

_MOST_NAMES = 100
_GREATEST_STOCK = 10**15


@dataclass(frozen=True, slots=True)
class NamedShop:
    id: int
    name: str


@dataclass(frozen=True, slots=True)
class FilterChoices:
    brands: list[str]
    categories: list[str]
    tags: list[str]
    competitors: list[NamedShop]


def filter_choices(workspace: Workspace) -> FilterChoices:
    if not workspace.has_database:
        return FilterChoices([], [], [], [])
    database = workspace.database
    names = shop_names(list_competitors(database).values())
    competitors = [NamedShop(shop_id, name) for shop_id, name in names.items()]
    competitors.sort(key=lambda shop: shop.name)
    labels = list_labels(database)
    return FilterChoices(list_brands(database), labels.categories, labels.tags, competitors)


def check_filter(database: Database, only: CatalogueFilter) -> None:
    """A mistyped name would silently leave out all products."""
    _check_sizes(only)
    for brand in only.brands:
        if not admits_any(database, CatalogueFilter(brands=(brand,))):
            raise _unknown("brand", brand, list_brands(database))
    for category in only.categories:
        if not admits_any(database, CatalogueFilter(categories=(category,))):
            raise _unknown("category", category, list_labels(database).categories)
    for tag in only.tags:
        if not admits_any(database, CatalogueFilter(tags=(tag,))):
            raise _unknown("tag", tag, list_labels(database).tags)


def _check_sizes(only: CatalogueFilter) -> None:
    if len(only.brands) + len(only.categories) + len(only.tags) > _MOST_NAMES:
        raise ZedBotError(f"Name at most {_MOST_NAMES} brands, categories and tags.")
    for bound in (only.min_stock, only.max_stock):
        if bound is not None and abs(bound) > _GREATEST_STOCK:
            raise ZedBotError(f"No product has a stock of {bound}.")
    if only.min_stock is None or only.max_stock is None:
        return
    if only.min_stock > only.max_stock:
        raise ZedBotError(f"No stock is at least {only.min_stock} and at most {only.max_stock}.")


def _unknown(what: str, name: str, known: Sequence[str]) -> ZedBotError:
    way_out = suggestion(name, known) if known else f"The catalogue names no {what}."
    return ZedBotError(f"None of your products has the {what} {name!r}. {way_out}")
