"""Which shops compete with mine, and the names by which a reader knows them."""

from collections import Counter
from collections.abc import Collection

from zedbot_scrapy.monitor.catalogue.own_shop import own_shop
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.market import shops_without_prices
from zedbot_scrapy.store.overview import Shop, list_shops
from zedbot_scrapy.store.terms import read_terms
from zedbot_scrapy.urls.resolving import is_public


def list_competitors(database: Database) -> dict[int, Shop]:
    """Return every shop whose records have prices, but for the user's own and the ignored."""
    own = own_shop(database)
    ignored = {shop_id for shop_id, terms in read_terms(database).items() if terms.is_ignored}
    left_out = ignored | shops_without_prices(database)
    others = [shop for shop in list_shops(database) if not own.includes(shop.id, shop.host)]
    return {shop.id: shop for shop in others if shop.id not in left_out}


def shop_names(known: Collection[Shop]) -> dict[int, str]:
    """Name each shop as the user does, or else by its host or its wrapper, where no other shop has the same."""
    uses = Counter(word for shop in known for word in {shop.host, shop.name})
    return {shop.id: shop.settings.title or _shortest_name(shop, uses) for shop in known}


def _shortest_name(shop: Shop, uses: Counter[str]) -> str:
    if uses[shop.host] == 1 and is_public(f"//{shop.host}"):
        return shop.host
    return shop.name if uses[shop.name] == 1 else shop.label
