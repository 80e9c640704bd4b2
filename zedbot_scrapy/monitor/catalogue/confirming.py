"""Turn the links that came with the catalogue into decisions, once their pages have been read."""

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.matching.decisions import IfTaken, Ruling, decide
from zedbot_scrapy.monitor.matching.linking import OfferFinder
from zedbot_scrapy.store.brought_links import BroughtLink, LinkState, delete_links, read_links, set_link_states
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.matches import decided_candidates

_DECIDER = "the catalogue"


def confirm_links(database: Database) -> None:
    """Confirm each link once, so that a later rejection holds. Call it after matching, which chooses among variants."""
    with database.read() as connection:
        links = read_links(connection)
    withdrawn = [link for link in links if link.state is LinkState.WITHDRAWN]
    waiting = [link for link in links if link.state is LinkState.WAITING and link.is_listed]
    if not withdrawn and not waiting:
        return
    finder = OfferFinder(database)
    confirmed = {(each.my_product_id, each.key) for each in decided_candidates(database) if each.answer}
    rulings = []
    for link in withdrawn:
        undoing = _rulings(finder, link, None)
        rulings += [ruling for ruling in undoing if (ruling.my_product_id, ruling.offer) in confirmed]
    found = []
    for link in waiting:
        confirming = _rulings(finder, link, True)
        if confirming:
            rulings += confirming
            found.append(link)
    if rulings:
        decide(database, rulings, by=_DECIDER, if_taken=IfTaken.SHARE)
    with database.write() as connection:
        delete_links(connection, (link.id for link in withdrawn))
        set_link_states(connection, (link.id for link in found), LinkState.CONFIRMED)


def _rulings(finder: OfferFinder, link: BroughtLink, is_match: bool | None) -> list[Ruling]:
    try:
        return finder.rulings(link.my_product_id, link.url, is_match)
    except ZedBotError:
        return []  # The page has not been read, or it has variants of which none is plainly mine.
