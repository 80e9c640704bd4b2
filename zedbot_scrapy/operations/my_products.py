"""List the user's own products."""

from dataclasses import dataclass

from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store import gaps
from zedbot_scrapy.values.catalogue_filter import WHOLE_CATALOGUE, CatalogueFilter


@dataclass(frozen=True, slots=True)
class NumberedProduct:
    number: int
    """The number by which positions and decisions name it. Its `id` is the user's own."""
    product: MyProduct


def products_after(
    workspace: Workspace, after: int, limit: int, *, text: str = "", only: CatalogueFilter = WHOLE_CATALOGUE
) -> list[NumberedProduct]:
    """Return the products whose numbers follow `after`, for paging by a cursor."""
    if not workspace.has_database:
        return []
    numbers = gaps.products_after(workspace.database, gaps.Selection(text=text, only=only), after, limit)
    found = read_my_products(workspace.database, numbers)
    return [NumberedProduct(number, found[number]) for number in numbers if number in found]
