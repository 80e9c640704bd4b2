"""Keep the competitors' addresses that a file brings, and have their pages watched."""

from collections.abc import Collection, Mapping, Sequence

from zedbot_scrapy.store.brought_links import (
    BroughtLink,
    LinkState,
    add_links,
    delete_links,
    read_links,
    set_link_states,
)
from zedbot_scrapy.store.database import Database, Transaction
from zedbot_scrapy.store.my_products import numbers_by_id
from zedbot_scrapy.store.scopes import PageOrigin, replace_watched_pages
from zedbot_scrapy.urls.resolving import site_of

Links = Mapping[str, Sequence[str]]
"""Competitors' addresses, by my product's id."""


def update_links(connection: Transaction, links: Links, my_ids: Collection[str]) -> None:
    """Take a file's links. It speaks for its own products at the shops that it names, and for no others."""
    if not links:
        return
    numbers = numbers_by_id(connection)
    sites = {site_of(url) for urls in links.values() for url in urls}
    stored = [link for link in read_links(connection) if link.state is not LinkState.WITHDRAWN]
    spoken_for = [link for link in stored if link.my_id in my_ids and site_of(link.url) in sites]
    withdraw_links(connection, [link for link in spoken_for if link.url not in links.get(link.my_id, ())])
    known = {(link.my_id, link.url) for link in stored}
    new = [(my_id, url) for my_id, urls in links.items() for url in urls if (my_id, url) not in known]
    add_links(connection, ((numbers[my_id], url) for my_id, url in new if my_id in numbers))


def withdraw_links(connection: Transaction, links: Sequence[BroughtLink]) -> None:
    delete_links(connection, (link.id for link in links if link.state is LinkState.WAITING))
    set_link_states(connection, (link.id for link in links if link.state is LinkState.CONFIRMED), LinkState.WITHDRAWN)


def forget_links(connection: Transaction, numbers: Collection[int]) -> None:
    """Drop the links of ids that have passed to other products. Their matches return to review by themselves."""
    if numbers:
        delete_links(connection, (link.id for link in read_links(connection) if link.my_product_id in numbers))


def current_links(database: Database) -> list[BroughtLink]:
    with database.read() as connection:
        links = read_links(connection)
    return [link for link in links if link.is_listed and link.state is not LinkState.WITHDRAWN]


def watch_links(database: Database) -> None:
    replace_watched_pages(database, (link.url for link in current_links(database)), PageOrigin.CATALOGUE)
