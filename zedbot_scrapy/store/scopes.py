"""Each shop's scope, and the pages of it that are watched."""

from collections.abc import Iterable
from enum import StrEnum

from sqlalchemy import Connection, delete, exists, insert, select

from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.store.tables.crawls import shops
from zedbot_scrapy.store.tables.scopes import feed_shops, scopes, watched_pages
from zedbot_scrapy.urls.resolving import site_of


class ShopScope(StrEnum):
    """How much of a shop is read when every shop is crawled."""

    WHOLE = "whole"
    MINE = "mine"
    """Only what may match the user's catalogue."""
    WATCH_LIST = "watch_list"


class PageOrigin(StrEnum):
    """Who asked for a page to be watched. Each keeps its own list."""

    WATCH_LIST = "watch_list"
    CATALOGUE = "catalogue"


def scope_of(database: Database, host: str) -> ShopScope | None:
    """Return None for a host that was never crawled."""
    with database.read() as connection:
        stored = connection.scalar(select(scopes.c.scope).where(scopes.c.host == host))
    return None if stored is None else ShopScope(stored)


def set_scope(database: Database, host: str, scope: ShopScope) -> None:
    with database.write() as connection:
        connection.execute(delete(scopes).where(scopes.c.host == host))
        connection.execute(insert(scopes).values(host=host, scope=scope))


def watch_pages(database: Database, urls: Iterable[str], origin: PageOrigin) -> None:
    """Add pages of any shops to those that are watched."""
    with database.write() as connection:
        _add_pages(connection, urls, origin)


def replace_watched_pages(database: Database, urls: Iterable[str], origin: PageOrigin) -> None:
    """Make these the only pages that one origin watches."""
    with database.write() as connection:
        connection.execute(delete(watched_pages).where(watched_pages.c.origin == origin))
        _add_pages(connection, urls, origin)


def watched_urls(database: Database, host: str, origin: PageOrigin | None = None) -> list[str]:
    query = select(watched_pages.c.url).where(watched_pages.c.host == host).distinct().order_by(watched_pages.c.url)
    if origin is not None:
        query = query.where(watched_pages.c.origin == origin)
    with database.read() as connection:
        return list(connection.scalars(query))


def watched_hosts(database: Database) -> list[str]:
    query = select(watched_pages.c.host).distinct().order_by(watched_pages.c.host)
    with database.read() as connection:
        return list(connection.scalars(query))


def forget_scope(connection: Connection, shop_id: int) -> None:
    """Delete a shop's feed, and the scope and the watched pages of its host, unless another shop lies on that."""
    connection.execute(delete(feed_shops).where(feed_shops.c.shop_id == shop_id))
    host = connection.scalar(select(shops.c.host).where(shops.c.id == shop_id))
    if connection.scalar(select(exists().where(shops.c.host == host, shops.c.id != shop_id))):
        return
    connection.execute(delete(scopes).where(scopes.c.host == host))
    connection.execute(delete(watched_pages).where(watched_pages.c.host == host))


def _add_pages(connection: Connection, urls: Iterable[str], origin: PageOrigin) -> None:
    known = set(connection.scalars(select(watched_pages.c.url).where(watched_pages.c.origin == origin)))
    new = set(map(storable, urls)) - known
    if new:
        rows = [{"host": site_of(url), "origin": origin, "url": url} for url in sorted(new)]
        connection.execute(insert(watched_pages), rows)
