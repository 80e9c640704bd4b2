"""Keep the user's decisions true to the two things that they were about, as pages and products change."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from zedbot_scrapy.identity.codes import padded_gtin
from zedbot_scrapy.identity.sameness import Description, is_same_thing
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.candidates import settled
from zedbot_scrapy.monitor.matching.decisions import description_of
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.matches import (
    Candidate,
    Decision,
    decided_candidates,
    outdate,
    read_candidates,
    replace_candidates,
)
from zedbot_scrapy.store.monitor_settings import changing
from zedbot_scrapy.store.offers import StoredOffer, stored_offers
from zedbot_scrapy.values.match_reasons import MatchedBy, Objection, Reason

_INHERITED = Reason(MatchedBy.USER, Objection.VARIANTS_CHANGED)


class OpenQuestion(NamedTuple):
    """A confirmed offer has given way to others on its page, and nothing says which of those it is."""

    candidates: list[Candidate]


class _Revision(NamedTuple):
    candidate: Candidate
    replaces: Decision | None


def revise_decisions(
    database: Database, mine: Mapping[int, Article], listed: Collection[OfferKey]
) -> list[OpenQuestion]:
    """Suspend the decisions of which a side has become another product, and hand on those of a page to its variants."""
    decided = [each for each in decided_candidates(database) if each.my_product_id in mine]
    successors = _successors({each.key for each in decided}, listed)
    keys = {each.key for each in decided}.union(*successors.values())
    offers = stored_offers(database, keys)
    answers = {(each.key, each.my_product_id): each.answer for each in decided}
    revisions = []
    questions = []
    for candidate in decided:
        assert candidate.decision is not None
        if candidate.key not in offers:
            continue
        heirs = [offers[key] for key in successors.get(candidate.key, ()) if key in offers]
        lapse = _lapse(candidate.decision, mine[candidate.my_product_id], [offers[candidate.key], *heirs])
        if lapse is not candidate.decision.lapse:
            revised = replace(candidate, decision=replace(candidate.decision, lapse=lapse))
            revisions.append(_Revision(revised, candidate.decision))
        if lapse or not heirs:
            continue
        if candidate.decision.is_match and any(answers.get((heir.key, candidate.my_product_id)) for heir in heirs):
            continue
        chosen = _chosen_heirs(candidate.key, candidate.decision, heirs)
        for heir in chosen:
            if (heir.key, candidate.my_product_id) not in answers:
                decision = replace(candidate.decision, offer=heir.description, lapse=None)
                revisions.append(_Revision(replace(candidate, key=heir.key, decision=decision), None))
                answers[heir.key, candidate.my_product_id] = decision.is_match
        if candidate.decision.is_match and not chosen:
            questions.append(OpenQuestion(list(_to_ask(candidate, heirs))))
    if revisions:
        _store(database, revisions)
    return questions


def _successors(decided: Collection[OfferKey], listed: Collection[OfferKey]) -> dict[OfferKey, list[OfferKey]]:
    """Find the variants that are listed in the place of a decided page, or the page in the place of a variant."""
    pages = {key.product_id for key in decided if key not in listed}
    if not pages:
        return {}
    by_page = defaultdict(list)
    for key in listed:
        if key.product_id in pages:
            by_page[key.product_id].append(key)
    return {
        key: [other for other in by_page[key.product_id] if not (key.variant_id and other.variant_id)]
        for key in decided
        if key not in listed
    }


def _lapse(decision: Decision, product: Article, offers: Sequence[StoredOffer]) -> Objection | None:
    """A page that has gained variants may show the codes of any one of them, so each of these may be the offer."""
    if not is_same_thing(decision.product, description_of(product)):
        return Objection.PRODUCT_CHANGED
    if not any(is_same_thing(decision.offer, offer.description) for offer in offers):
        return Objection.OFFER_CHANGED
    return None


def _chosen_heirs(key: OfferKey, decision: Decision, heirs: Sequence[StoredOffer]) -> Sequence[StoredOffer]:
    """A page's rejection is that of all its variants. Anything else passes only to what is plainly the same."""
    is_of_page = not key.variant_id
    if is_of_page and not decision.is_match:
        return heirs
    same = [heir for heir in heirs if is_same_thing(decision.offer, heir.description)]
    if not decision.is_match or (is_of_page and len(heirs) == 1):
        return same
    coded = [heir for heir in same if _share_a_code(decision.offer, heir.description)]
    return coded if len(coded) == 1 else []


def _share_a_code(one: Description, other: Description) -> bool:
    if one.gtin and other.gtin:
        return padded_gtin(one.gtin) == padded_gtin(other.gtin)
    return bool(one.sku) and one.sku == other.sku


def _to_ask(confirmed: Candidate, heirs: Sequence[StoredOffer]) -> Iterator[Candidate]:
    # The page may as well show none of the variants that were.
    confidence = 1 / (len(heirs) + 1)
    for heir in heirs:
        yield replace(confirmed, key=heir.key, confidence=confidence, reason=_INHERITED, decision=None)


def _store(database: Database, revisions: Sequence[_Revision]) -> None:
    """A decision that the user has made in the meantime stays as it is."""
    with changing(database) as connection:
        stored = read_candidates(connection, {revision.candidate.key.product_id for revision in revisions})
        changed: dict[OfferKey, list[Candidate]] = {}
        for candidate, replaces in revisions:
            by_product = {each.my_product_id: each for each in changed.get(candidate.key, stored[candidate.key])}
            old = by_product.get(candidate.my_product_id)
            if (old.decision if old else None) == replaces:
                by_product[candidate.my_product_id] = candidate
                changed[candidate.key] = list(by_product.values())
        replace_candidates(connection, changed, settled(changed))
        outdate(connection, changed)
