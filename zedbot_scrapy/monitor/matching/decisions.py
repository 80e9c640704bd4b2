"""Confirm, reject and link matches."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.identity.sameness import Description
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.catalogue.products import read_my_products
from zedbot_scrapy.monitor.matching.candidates import confirmed, settled
from zedbot_scrapy.monitor.matching.features import split_dimensions, unshared_words
from zedbot_scrapy.monitor.matching.names import ParsedName
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.matches import Candidate, Decision, outdate, read_candidates, replace_candidates
from zedbot_scrapy.store.monitor_settings import changing
from zedbot_scrapy.store.offers import StoredOffer, stored_offers
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.values.match_reasons import MatchedBy, Objection, Reason
from zedbot_scrapy.values.quantities import PACK_DIMENSIONS

_LINKED = Reason(MatchedBy.USER, Objection.LITTLE_EVIDENCE)


class PairAnswer(NamedTuple):
    """What the user says of one product and one offer. It is stored as a `Decision`."""

    my_product_id: int
    offer: OfferKey
    is_match: bool | None
    """None takes a decision back."""


class IfTaken(StrEnum):
    """What to do when an offer is confirmed for another of my products already."""

    ASK = "ask"
    """Share it among sizes of one product, and refuse anything else."""
    SHARE = "share"
    MOVE = "move"


class Effect(StrEnum):
    """What a confirmation does to another of my products that had the offer."""

    SHARED = "shared"
    MOVED = "moved"
    """Its confirmation has become a rejection."""
    BACK_IN_REVIEW = "back_in_review"
    """It had a sure match."""


@dataclass(frozen=True, slots=True)
class SideEffect:
    effect: Effect
    my_id: str
    offer_name: str


@dataclass(frozen=True, slots=True)
class Decided:
    """How many pairs were decided each way, and the other products that this bears on."""

    confirmed: int = 0
    rejected: int = 0
    undone: int = 0
    side_effects: list[SideEffect] = field(default_factory=list)


def decide(
    database: Database,
    pair_answers: Sequence[PairAnswer],
    *,
    by: str | None,
    if_taken: IfTaken = IfTaken.ASK,
    group: str | None = None,
) -> Decided:
    """Take all of the answers or none. Confirming a pair that was never proposed links it."""
    mine = read_my_products(database, {pair.my_product_id for pair in pair_answers})
    offers = stored_offers(database, {pair.offer for pair in pair_answers})
    for pair in pair_answers:
        if pair.offer not in offers or pair.my_product_id not in mine:
            cause = f"The offer {pair.offer}, or your product, is no longer in the database."
            raise ZedBotError(cause, code="no-such-pair")
    at = now()
    with changing(database) as connection:
        stored = read_candidates(connection, {key.product_id for key in offers})
        edit = _Edit(stored, if_taken)
        # A "no" may free an offer for a "yes" that stands before it.
        for pair in sorted(pair_answers, key=lambda pair: pair.is_match is True):
            offer = offers[pair.offer]
            product = mine[pair.my_product_id]
            if pair.is_match is None:
                edit.undo(pair)
            else:
                decision = Decision(pair.is_match, at, by, offer.description, description_of(product), group)
                edit.record(offer, pair.my_product_id, product.id, decision)
        replace_candidates(connection, edit.changed, settled(edit.changed))
        outdate(connection, edit.changed)
    answers = [pair.is_match for pair in pair_answers]
    return Decided(answers.count(True), answers.count(False), answers.count(None), edit.side_effects())


def description_of(product: Article) -> Description:
    """My id is left out, since it is the very thing that may pass to another product."""
    return Description(product.name, gtin=product.gtin, mpn=product.mpn, brand=product.brand)


def can_share(offer: str, one: str, other: str) -> bool:
    """Say whether an offer may stand for two products: their names are alike, and its own names neither size."""
    first = ParsedName(Article("", one))
    second = ParsedName(Article("", other))
    stated = ParsedName(Article("", offer)).stated.keys() & PACK_DIMENSIONS
    if not stated.isdisjoint(split_dimensions(first, second).conflicting):
        return False
    shared = len(first.words) - len(unshared_words(first, second))
    return 2 * shared >= min(len(first.words), len(second.words))


class _Edit:
    """The candidates of some pages' offers, while pair_answers change them."""

    def __init__(self, stored: dict[OfferKey, list[Candidate]], if_taken: IfTaken) -> None:
        self._stored = stored
        self._if_taken = if_taken
        self._effects: dict[tuple[OfferKey, int], SideEffect] = {}
        self._keys_by_page: dict[int, list[OfferKey]] = {}
        for key in stored:
            self._keys_by_page.setdefault(key.product_id, []).append(key)
        self.changed: dict[OfferKey, list[Candidate]] = {}

    def side_effects(self) -> list[SideEffect]:
        return list(self._effects.values())

    def undo(self, pair: PairAnswer) -> None:
        """A decision passes between a page and its variants, so it is taken back from both."""
        for key in self._keys_by_page.get(pair.offer.product_id, ()):
            is_sibling = key != pair.offer and key.variant_id and pair.offer.variant_id
            candidate = self._find(key, pair.my_product_id)
            if candidate and candidate.decision and not is_sibling:
                self._put(replace(candidate, decision=None))

    def record(self, offer: StoredOffer, my_product_id: int, my_id: str, decision: Decision) -> None:
        candidate = self._find(offer.key, my_product_id)
        if candidate is None:
            candidate = Candidate(offer.key, offer.shop_id, my_product_id, my_id, 0.0, _LINKED)
        if decision.is_match and not candidate.answer:
            self._make_room(offer, candidate, decision)
        self._effects.pop((offer.key, my_product_id), None)
        self._put(replace(candidate, decision=decision))

    def _make_room(self, offer: StoredOffer, new: Candidate, decision: Decision) -> None:
        others = [each for each in self._of(offer.key) if each.my_product_id != new.my_product_id]
        for other in others:
            if other.status is MatchStatus.SURE and other.decision is None:
                self._note(Effect.BACK_IN_REVIEW, other, offer)
        for other in confirmed(others):
            assert other.decision is not None
            if self._if_taken is IfTaken.MOVE:
                rejection = replace(decision, is_match=False, product=other.decision.product)
                self._put(replace(other, decision=rejection))
                self._note(Effect.MOVED, other, offer)
                continue
            is_shared = self._if_taken is IfTaken.SHARE
            if not is_shared and not can_share(offer.name, decision.product.name, other.decision.product.name):
                raise ZedBotError(
                    f"The offer {offer.name!r} is confirmed for your product {other.my_id}, "
                    f"{other.decision.product.name!r}, and {new.my_id} does not look like another size of that.",
                    code="offer-taken",
                    details={"offer": str(offer.key), "my_id": other.my_id},
                )
            self._note(Effect.SHARED, other, offer)

    def _note(self, effect: Effect, other: Candidate, offer: StoredOffer) -> None:
        self._effects[offer.key, other.my_product_id] = SideEffect(effect, other.my_id, offer.name)

    def _of(self, key: OfferKey) -> list[Candidate]:
        return self.changed.get(key) or self._stored.get(key, [])

    def _find(self, key: OfferKey, my_product_id: int) -> Candidate | None:
        return next((each for each in self._of(key) if each.my_product_id == my_product_id), None)

    def _put(self, candidate: Candidate) -> None:
        others = [each for each in self._of(candidate.key) if each.my_product_id != candidate.my_product_id]
        self.changed[candidate.key] = [*others, candidate]
