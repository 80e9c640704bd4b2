from zedbot_scrapy.store import scopes
from zedbot_scrapy.store.forgetting import forget_shop
from zedbot_scrapy.store.scopes import PageOrigin, ShopScope
from zedbot_scrapy.store.shops import ShopKey, ensure_shop

LAMP = "https://www.a.example/lamp"
RUG = "https://a.example/rug"
VASE = "https://b.example/vase"


def test_each_origin_keeps_its_own_pages_until_the_shop_is_forgotten(database):
    scopes.watch_pages(database, [LAMP, LAMP], PageOrigin.WATCH_LIST)
    scopes.watch_pages(database, [LAMP], PageOrigin.WATCH_LIST)
    scopes.replace_watched_pages(database, [LAMP, RUG], PageOrigin.CATALOGUE)
    assert scopes.watched_urls(database, "a.example") == [RUG, LAMP]
    scopes.replace_watched_pages(database, [VASE], PageOrigin.CATALOGUE)
    assert scopes.watched_urls(database, "a.example") == [LAMP]

    scopes.set_scope(database, "a.example", ShopScope.WHOLE)
    scopes.set_scope(database, "a.example", ShopScope.WATCH_LIST)
    assert scopes.scope_of(database, "a.example") is ShopScope.WATCH_LIST
    forget_shop(database, ensure_shop(database, ShopKey("a", "a.example")))
    assert scopes.scope_of(database, "a.example") is None
    assert scopes.watched_hosts(database) == ["b.example"]
