"""Which shops need a person's attention. The morning mail and the studio's home page name the same ones."""

from collections.abc import Sequence

from zedbot_scrapy.monitor.troubles import TroubledShop, troubled_shops
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.overview import find_shops


def shops_needing_attention(workspace: Workspace, names: Sequence[str] = ()) -> list[TroubledShop]:
    """Return those of the named shops, or of all, that are not sound or have missed a night."""
    troubled = troubled_shops(workspace.database)
    if not names:
        return troubled
    named = {shop.id for shop in find_shops(workspace.database, names)}
    return [shop for shop in troubled if shop.id in named]
