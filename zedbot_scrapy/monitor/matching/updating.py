"""Match what is new since the last time, and store it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select, update

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.candidates import (
    WORTH_A_LOOK,
    Candidate,
    confirmed,
    read_candidates,
    write_candidates,
)
from zedbot_scrapy.monitor.matching.decisions import OUTDATED
from zedbot_scrapy.monitor.matching.matcher import match_offers
from zedbot_scrapy.monitor.matching.model import shipped_weights
from zedbot_scrapy.monitor.matching.nearby import nearby_offers
from zedbot_scrapy.monitor.matching.pairing import UserDecision
from zedbot_scrapy.monitor.matching.wording import explain_pair
from zedbot_scrapy.monitor.my_products import catalogue_source, read_my_products
from zedbot_scrapy.monitor.offers import ListedOffer, OfferKey, listed_offers, read_offers
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.monitor_settings import changing
from zedbot_scrapy.store.rows import BATCH, storable
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.watching import MatchStatus

_WORTH_KEEPING = 0.05
"""The confidence of a runner-up that is offered when the first is rejected."""
_CONTEXT = 5_000
"""Earlier offers that are judged along with the new, for the frequencies of words and the shops' match rates."""
_MANY_PRODUCTS = 0.1
"""With this share of the catalogue changed, finding the offers that it bears on saves nothing."""
_NOT_MATCHED = ~my_products.c.is_matched
_SAME_OFFER = [matched_offers.c[name] == bindparam(name) for name in OfferKey._fields]

Offers = Mapping[OfferKey, ListedOffer]


def update_matches(database: Database, shop_ids: Iterable[int], *, everything: bool = False) -> int:
    """Returns the number of offers that were judged. Stopped at any point, it loses nothing."""
    source = catalogue_source(database)
    with database.read() as connection:
        changed = set(connection.scalars(select(my_products.c.id).where(_NOT_MATCHED)))
        known = {OfferKey(*row[:2]): row.fingerprint for row in connection.execute(select(matched_offers))}
    mine = read_my_products(database)
    offers = {offer.key: offer for shop_id in shop_ids for offer in listed_offers(database, shop_id)}
    if everything or len(changed) > len(mine) * _MANY_PRODUCTS:
        due = set(offers)
    else:
        due = {key for key, offer in offers.items() if known.get(key) != offer.fingerprint}
        due |= _touched(database, [mine[number] for number in changed & mine.keys()], offers)
        if OUTDATED in known.values():  # New decisions may settle others that wait.
            due |= _offers_with(database, matches.c.status == MatchStatus.REVIEW) & offers.keys()
    _withdraw(database, known.keys() - offers.keys())
    found = _judge(database, mine, offers, due) if due else {}
    for keys in _batches(sorted(due)):
        with changing(database) as connection:
            _store(connection, {key: found.get(key, ()) for key in keys})
            connection.execute(delete(matched_offers).where(*_SAME_OFFER), [key._asdict() for key in keys])
            rows = [key._asdict() | {"fingerprint": offers[key].fingerprint} for key in keys]
            connection.execute(insert(matched_offers), rows)
    if changed:
        with changing(database) as connection:
            if catalogue_source(database) == source:  # Nothing has been loaded in the meantime.
                connection.execute(update(my_products).where(_NOT_MATCHED).values(is_matched=True))
    return len(due)


def _touched(database: Database, new: Sequence[Article], offers: Offers) -> set[OfferKey]:
    """The offers that my new, changed and removed products bear on."""
    keys = _offers_with(database, matches.c.my_product_id.in_(select(my_products.c.id).where(_NOT_MATCHED)))
    by_shop = defaultdict(list)
    for offer in offers.values() if new else ():
        by_shop[offer.shop_id].append(offer)
    return (keys & offers.keys()).union(*(nearby_offers(new, own) for own in by_shop.values()))


def _offers_with(database: Database, condition: ColumnElement[bool]) -> set[OfferKey]:
    with database.read() as connection:
        return {OfferKey(*row) for row in connection.execute(select(*matches.c[OfferKey._fields]).where(condition))}


def _withdraw(database: Database, gone: Collection[OfferKey]) -> None:
    """Nobody need review an offer that is gone. Its sure match stays, for its history and for its return."""
    undecided = [matches.c[name] == bindparam(name) for name in OfferKey._fields]
    for keys in _batches(gone):
        rows = [key._asdict() for key in keys]
        with changing(database) as connection:
            connection.execute(delete(matched_offers).where(*_SAME_OFFER), rows)
            connection.execute(delete(matches).where(*undecided, matches.c.status == MatchStatus.REVIEW), rows)


def _judge(
    database: Database, mine: Mapping[int, Article], offers: Offers, due: set[OfferKey]
) -> dict[OfferKey, list[Candidate]]:
    query = select(*matches.c["product_id", "variant_id", "my_product_id", "decision"])
    with database.read() as connection:
        decided = connection.execute(query.where(matches.c.decision.is_not(None)).order_by(matches.c.decided_at)).all()
    articles = read_offers(database, due | _context(offers, due) | {OfferKey(*row[:2]) for row in decided}, whole=False)
    decisions = [
        UserDecision(mine[row.my_product_id].id, articles[key], row.decision)
        for row in decided
        if row.my_product_id in mine and (key := OfferKey(*row[:2])) in articles
    ]
    new = [article for key, article in articles.items() if key in due]
    earlier = [article for key, article in articles.items() if key not in due]
    numbers = {product.id: number for number, product in mine.items()}
    keys = {article.id: key for key, article in articles.items()}
    found: dict[OfferKey, list[Candidate]] = {}
    for match in match_offers(
        list(mine.values()), new, shipped_weights(), decisions=decisions, earlier=earlier, likely_only=True
    ):
        key = keys[match.offer.id]
        if match.confidence >= (_WORTH_KEEPING if key in found else WORTH_A_LOOK):
            verdict = (
                match.confidence,
                match.is_sure,
                storable(explain_pair(match.product, match.offer, match.reason)),
            )
            found.setdefault(key, []).append(Candidate(numbers[match.product.id], offers[key].shop_id, *verdict))
    return found


def _context(offers: Offers, due: set[OfferKey]) -> set[OfferKey]:
    """An even sample of the other offers, and those that are rivals to the new: their namesakes and their siblings."""
    names, pages = {(offers[key].shop_id, offers[key].name) for key in due}, {key.product_id for key in due}
    rivals = (key for key, offer in offers.items() if key.product_id in pages or (offer.shop_id, offer.name) in names)
    return {*islice(offers, 0, None, len(offers) // _CONTEXT + 1), *rivals}


def _store(connection: Connection, found: Mapping[OfferKey, Sequence[Candidate]]) -> None:
    """Decisions stay, also those that were made while the offers were being judged."""
    stored, changed = read_candidates(connection, found), {}
    for key, new in found.items():
        old = stored.get(key, [])
        kept = [each for each in old if each.decision is not None]
        decided = {each.my_product_id for each in kept}
        if confirmed(old):
            changed[key] = old
        elif old or new:
            changed[key] = kept + [each for each in new if each.my_product_id not in decided]
    write_candidates(connection, changed)


def _batches(keys: Iterable[OfferKey]) -> Iterator[list[OfferKey]]:
    rest = iter(keys)
    while batch := list(islice(rest, BATCH)):
        yield batch
