"""Turn the links that came with the catalogue into decisions, once their pages have been read."""

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.matching.decisions import OfferFinder, Ruling, decide
from zedbot_scrapy.store.brought_links import BroughtLink, LinkState, delete_links, read_links, set_link_states
from zedbot_scrapy.store.database import Database


def confirm_links(database: Database) -> None:
    """Confirm each link once, so that a later rejection holds. Call it after matching, which chooses among variants."""
    with database.read() as connection:
        links = read_links(connection)
    withdrawn = [link for link in links if link.state is LinkState.WITHDRAWN]
    waiting = [link for link in links if link.state is LinkState.WAITING and link.is_listed]
    if not withdrawn and not waiting:
        return
    finder = OfferFinder(database)
    found = _offers_at(finder, waiting)
    rulings = [Ruling(link.my_product_id, offer, None) for link, offer in _offers_at(finder, withdrawn).items()]
    rulings += [Ruling(link.my_product_id, offer, True) for link, offer in found.items()]
    if rulings:
        decide(database, rulings)
    with database.write() as connection:
        delete_links(connection, (link.id for link in withdrawn))
        set_link_states(connection, (link.id for link in found), LinkState.CONFIRMED)


def _offers_at(finder: OfferFinder, links: list[BroughtLink]) -> dict[BroughtLink, OfferKey]:
    found = {}
    for link in links:
        try:
            found[link] = finder.find(link.url, link.my_product_id)
        except ZedBotError:
            continue  # The page has not been read, or it has variants of which none is plainly mine.
    return found
