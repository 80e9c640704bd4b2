"""Which shops compete with mine, and the names by which a reader knows them."""

from collections import Counter
from collections.abc import Collection

from sqlalchemy import select

from zedbot_scrapy.monitor.own_shop import own_shop
from zedbot_scrapy.monitor.terms import read_terms
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.overview import Shop, list_shops
from zedbot_scrapy.store.tables.crawls import shops
from zedbot_scrapy.urls.resolving import is_public


def list_competitors(database: Database) -> dict[int, Shop]:
    """Every shop whose records have prices, but for the user's own, the ignored and the replaced."""
    own = own_shop(database)
    left_out = {shop_id for shop_id, terms in read_terms(database).items() if terms.is_ignored}
    with database.read() as connection:
        fields = connection.execute(select(shops.c.id, shops.c.field_names))
        unpriced = {shop_id for shop_id, names in fields if names and "price" not in names}
    priced = [shop for shop in list_shops(database) if shop.id not in unpriced]
    left_out |= _replaced(priced)
    return {shop.id: shop for shop in priced if shop.id not in left_out and not own.includes(shop.id, shop.host)}


def _replaced(known: Collection[Shop]) -> set[int]:
    """Those that were crawled by address until a wrapper took over their host. One shop must not rank twice."""
    wrapped = {shop.host: shop.last_run.id for shop in known if shop.last_run.has_wrapper_file and shop.products}
    return {s.id for s in known if not s.last_run.has_wrapper_file and s.last_run.id < wrapped.get(s.host, 0)}


def shop_names(known: Collection[Shop]) -> dict[int, str]:
    """The shortest that a reader knows each by: its host, or else its wrapper's name, or else both."""
    uses = Counter(word for shop in known for word in {shop.host, shop.name})
    choices = {shop.id: [shop.host] * is_public(f"//{shop.host}") + [shop.name] for shop in known}
    return {shop.id: next((word for word in choices[shop.id] if uses[word] == 1), shop.label) for shop in known}
