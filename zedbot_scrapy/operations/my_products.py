"""List the user's own products, and what they can be filtered by."""

from dataclasses import dataclass

from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.competitors import list_competitors, shop_names
from zedbot_scrapy.monitor.my_products import list_brands, read_my_products
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import gaps


@dataclass(frozen=True, slots=True)
class NumberedProduct:
    number: int
    """The number by which positions and decisions name it. Its `id` is the user's own."""
    product: MyProduct


@dataclass(frozen=True, slots=True)
class NamedShop:
    id: int
    name: str


@dataclass(frozen=True, slots=True)
class FilterChoices:
    brands: list[str]
    competitors: list[NamedShop]


def products_after(
    workspace: Workspace, after: int, limit: int, *, text: str = "", brand: str = ""
) -> list[NumberedProduct]:
    """Return the products whose numbers follow `after`, for paging by a cursor."""
    if not workspace.has_database:
        return []
    numbers = gaps.products_after(workspace.database, gaps.Selection(text=text, brand=brand), after, limit)
    found = read_my_products(workspace.database, numbers)
    return [NumberedProduct(number, found[number]) for number in numbers if number in found]


def filter_choices(workspace: Workspace) -> FilterChoices:
    if not workspace.has_database:
        return FilterChoices([], [])
    names = shop_names(list_competitors(workspace.database).values())
    competitors = [NamedShop(shop_id, name) for shop_id, name in names.items()]
    return FilterChoices(list_brands(workspace.database), sorted(competitors, key=lambda shop: shop.name))
