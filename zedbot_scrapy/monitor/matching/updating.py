"""Match what is new since the last time, and store it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.monitor.matching.candidates import WORTH_A_LOOK, confirmed, settled
from zedbot_scrapy.monitor.matching.matcher import match_offers
from zedbot_scrapy.monitor.matching.model import Weights, shipped_weights
from zedbot_scrapy.monitor.matching.nearby import nearby_offers
from zedbot_scrapy.monitor.matching.pairing import UserDecision
from zedbot_scrapy.monitor.matching.queue import order_queue
from zedbot_scrapy.monitor.matching.upkeep import OpenQuestion, revise_decisions
from zedbot_scrapy.monitor.offers import read_offers
from zedbot_scrapy.store import matches
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.listed_offers import ListedOffer, listed_offers
from zedbot_scrapy.store.matches import Candidate
from zedbot_scrapy.store.monitor_settings import changing, get_setting
from zedbot_scrapy.store.rows import batches
from zedbot_scrapy.store.watching import MatchStatus

_WORTH_KEEPING = 0.05
"""A runner-up with this confidence is offered when the first is rejected."""
_CONTEXT = 5_000
"""So many earlier offers are judged along with the new, for the frequencies of words and the shops' match rates."""
_MANY_PRODUCTS = 0.1
"""With this share of the catalogue changed, finding the offers that it bears on saves nothing."""

_Products = Mapping[int, Article]
_Offers = Mapping[OfferKey, ListedOffer]
_Found = dict[OfferKey, list[Candidate]]


def update_matches(
    database: Database, shop_ids: Iterable[int], *, everything: bool = False, weights: Weights | None = None
) -> int:
    """Return the number of offers that were judged. Stopped at any point, it loses nothing."""
    source = get_setting(database, "source")
    changed = matches.unmatched_products(database)
    mine = read_my_products(database)
    offers = {offer.key: offer for shop_id in shop_ids for offer in listed_offers(database, shop_id)}
    questions = revise_decisions(database, mine, offers)
    known = matches.fingerprints(database)
    if everything or len(changed) > len(mine) * _MANY_PRODUCTS:
        due = set(offers)
    else:
        due = _new_or_outdated(database, offers, known)
        due |= _touched(database, [mine[number] for number in changed & mine.keys()], offers)
    questions = [each for each in questions if any(candidate.key in due for candidate in each.candidates)]
    due.update(candidate.key for each in questions for candidate in each.candidates)

    for keys in batches(known.keys() - offers.keys()):
        with changing(database) as connection:
            matches.withdraw_offers(connection, keys)
    found = _judge(database, mine, offers, due, weights or shipped_weights()) if due else {}
    _add_questions(found, questions)
    for keys in batches(sorted(due)):
        _store(database, [offers[key] for key in keys], found)
    order_queue(database, mine)
    if changed:
        with changing(database) as connection:
            matches.mark_products_matched(connection, source)
    return len(due)


def _new_or_outdated(database: Database, offers: _Offers, known: Mapping[OfferKey, int]) -> set[OfferKey]:
    due = {key for key, offer in offers.items() if known.get(key) != offer.fingerprint}
    if matches.OUTDATED in known.values():  # New decisions may settle others that wait.
        due |= matches.offers_in_review(database) & offers.keys()
    return due


def _touched(database: Database, new: Sequence[Article], offers: _Offers) -> set[OfferKey]:
    """Find the offers that my new, changed and removed products bear on."""
    touched = matches.offers_of_unmatched_products(database) & offers.keys()
    if not new:
        return touched
    by_shop = defaultdict(list)
    for offer in offers.values():
        by_shop[offer.shop_id].append(offer)
    for own in by_shop.values():
        touched |= nearby_offers(new, own)
    return touched


def _judge(database: Database, mine: _Products, offers: _Offers, due: set[OfferKey], weights: Weights) -> _Found:
    decided = [each for each in matches.decided_candidates(database) if each.answer is not None]
    articles = read_offers(database, due | _context(offers, due) | {each.key for each in decided}, whole=False)
    decisions = [
        UserDecision(each.my_id, articles[each.key], bool(each.answer)) for each in decided if each.key in articles
    ]
    new = [article for key, article in articles.items() if key in due]
    earlier = [article for key, article in articles.items() if key not in due]
    numbers = {product.id: number for number, product in mine.items()}
    keys = {article.id: key for key, article in articles.items()}
    products = list(mine.values())
    found: _Found = {}
    for match in match_offers(products, new, weights, decisions=decisions, earlier=earlier, likely_only=True):
        key = keys[match.offer.id]
        if match.confidence < (_WORTH_KEEPING if key in found else WORTH_A_LOOK):
            continue
        candidate = Candidate(
            key=key,
            shop_id=offers[key].shop_id,
            my_product_id=numbers[match.product.id],
            my_id=match.product.id,
            confidence=match.confidence,
            reason=match.reason,
            status=MatchStatus.SURE if match.is_sure else MatchStatus.SPARE,
            worth=match.confidence,
        )
        found.setdefault(key, []).append(candidate)
    return found


def _context(offers: _Offers, due: set[OfferKey]) -> set[OfferKey]:
    """Take an even sample of the other offers, and the rivals of the new ones: their namesakes and their siblings."""
    if len(due) == len(offers):
        return set()
    names = {(offers[key].shop_id, offers[key].name) for key in due}
    pages = {key.product_id for key in due}
    context = set(islice(offers, 0, None, len(offers) // _CONTEXT + 1))
    for key, offer in offers.items():
        if key.product_id in pages or (offer.shop_id, offer.name) in names:
            context.add(key)
    return context


def _add_questions(found: _Found, questions: Sequence[OpenQuestion]) -> None:
    """Ask about each of the page's offers, unless the matcher proposes one of them for the product."""
    for question in questions:
        product = question.candidates[0].my_product_id
        firsts = [found[each.key][0] for each in question.candidates if each.key in found]
        if any(first.my_product_id == product for first in firsts):
            continue
        for candidate in question.candidates:
            others = [each for each in found.get(candidate.key, ()) if each.my_product_id != product]
            found[candidate.key] = [*others, candidate]


def _store(database: Database, offers: Sequence[ListedOffer], found: _Found) -> None:
    with changing(database) as connection:
        stored = matches.read_candidates(connection, {offer.key.product_id for offer in offers})
        judged = [offer.key for offer in offers if offer.key in stored or offer.key in found]
        merged = {key: _merged(stored.get(key, []), found.get(key, [])) for key in judged}
        matches.replace_candidates(connection, merged.keys() & stored.keys(), settled(merged))
        matches.store_fingerprints(connection, {offer.key: offer.fingerprint for offer in offers})


def _merged(old: Sequence[Candidate], new: Sequence[Candidate]) -> Sequence[Candidate]:
    """Decisions stay, also those that were made while the offers were being judged."""
    if not old:
        return new
    if confirmed(old):
        return old
    merged = {each.my_product_id: each for each in new}
    for each in old:
        if each.answer is not None:
            merged[each.my_product_id] = each
        elif each.decision:
            # What the matcher made of the two as they were says nothing of them as they are.
            judged = merged.get(each.my_product_id) or replace(each, confidence=0.0)
            merged[each.my_product_id] = replace(judged, decision=each.decision)
    return list(merged.values())
