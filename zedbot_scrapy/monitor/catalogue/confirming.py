"""Turn the links that came with the catalogue into decisions, once their pages have been read."""

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.matching.decisions import IfTaken, PairAnswer, decide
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
    pair_answers = []
    for link in withdrawn:
        undoing = _pair_answers(finder, link, None)
        pair_answers += [pair for pair in undoing if (pair.my_product_id, pair.offer) in confirmed]
    found = []
    for link in waiting:
        confirming = _pair_answers(finder, link, True)
        if confirming:
            pair_answers += confirming
            found.append(link)
    if pair_answers:
        decide(database, pair_answers, by=_DECIDER, if_taken=IfTaken.SHARE)
    with database.write() as connection:
        delete_links(connection, (link.id for link in withdrawn))
        set_link_states(connection, (link.id for link in found), LinkState.CONFIRMED)


def _pair_answers(finder: OfferFinder, link: BroughtLink, is_match: bool | None) -> list[PairAnswer]:
    try:
        return finder.pair_answers(link.my_product_id, link.url, is_match)
    except ZedBotError:
        return []  # The page has not been read, or it has variants of which none is plainly mine.
