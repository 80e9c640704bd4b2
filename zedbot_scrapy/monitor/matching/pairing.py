"""Set each offer against the products that it might be."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching import rules
from zedbot_scrapy.monitor.matching.codes import CodeIndex, SameCode, barcode
from zedbot_scrapy.monitor.matching.features import Comparison, compare
from zedbot_scrapy.monitor.matching.index import Rarity
from zedbot_scrapy.monitor.matching.learning import Example
from zedbot_scrapy.monitor.matching.names import ParsedName
from zedbot_scrapy.monitor.matching.search import MOST_NAMES, NAMES_AT_ONCE, Neighbour, ProductName, ProductSearch
from zedbot_scrapy.values.match_reasons import MatchedBy

_SAMPLE = 5_000
"""Word frequencies, other names and examples are taken from at most so many offers. More would only add time."""
_MOST_WITH_ONE_CODE = 10
"""A code on more products than this is a placeholder."""


@dataclass(frozen=True, slots=True)
class UserDecision:
    """The user's word on a pair. Of two on the same pair, the later holds."""

    product_id: str
    offer: Article
    is_match: bool


class Pair(NamedTuple):
    """A product, under one of its names, compared with an offer."""

    product: int
    name: ParsedName
    comparison: Comparison


class PairedOffer(NamedTuple):
    """An offer with the products that it might be."""

    name: ParsedName
    pairs: list[Pair]
    same_code: MatchedBy | None
    """The kind of code by which they were found, if they were not found by their names."""


class Pairing:
    """A catalogue, indexed by its codes and names, with what the user has decided about it."""

    def __init__(
        self, products: Sequence[Article], offers: Sequence[Article], decisions: Sequence[UserDecision]
    ) -> None:
        self._names = [ParsedName(product) for product in products]
        self._codes = CodeIndex(products)
        self._decisions: dict[tuple[str | None, str], dict[int, bool]] = defaultdict(dict)
        numbers = {product.id: number for number, product in enumerate(products)}
        decided = {}
        for decision in decisions:
            if decision.product_id in numbers:
                self._decisions[decision.offer.key][numbers[decision.product_id]] = decision.is_match
                decided[decision.offer.key] = decision.offer
        self._answered = list(_sample(list(decided.values())))
        if any(self._codes.barcodes):
            self._answered += _sample([offer for offer in offers if offer.gtin and offer.key not in decided])

        self._rarity = Rarity(self._names + [ParsedName(offer) for offer in _sample(offers)])
        own_names = [ProductName(number, name) for number, name in enumerate(self._names)]
        self._search = ProductSearch(own_names + list(self._other_names()), self._rarity)

    def confirmed(self, offer: Article) -> list[int]:
        """Return the products for which the user has confirmed the offer."""
        decisions = self._decisions.get(offer.key)
        return [product for product, is_match in decisions.items() if is_match] if decisions else []

    def pairs(self, offers: Sequence[Article], *, likely_only: bool = False) -> Iterator[PairedOffer]:
        """Yield, for each offer, the products with its code, or else the nearest by name that nothing rules out."""
        for name, neighbours in self._with_neighbours(offers, rules.LEAST_OF_RUNNER_UP if likely_only else 0):
            same = self._same_code(name.article)
            if same:
                neighbours = [Neighbour(number, self._names[number]) for number in same.numbers]
            else:
                if likely_only:
                    neighbours = [each for each in neighbours if not rules.is_hopeless(each, name)]
                neighbours = [each for each in neighbours if self._may_be(each.product, name.article)]
            pairs = [Pair(each.product, each.name, self._compare(each, name)) for each in neighbours]
            yield PairedOffer(name, pairs, same.matched_by if same else None)

    def examples(self) -> Iterator[Example]:
        for name, neighbours in self._with_neighbours(self._answered):
            own = self._products_of(name.article)
            for each in neighbours:
                if own or not self._may_be(each.product, name.article):
                    yield Example(self._compare(each, name), each.product in own)

    def _compare(self, neighbour: Neighbour, offer: ParsedName) -> Comparison:
        return compare(neighbour.name, offer, self._rarity, neighbour.lead)

    def _with_neighbours(
        self, offers: Sequence[Article], least_of_runner_up: float = 0.0
    ) -> Iterator[tuple[ParsedName, list[Neighbour]]]:
        for start in range(0, len(offers), NAMES_AT_ONCE):
            names = [ParsedName(offer) for offer in offers[start : start + NAMES_AT_ONCE]]
            yield from zip(names, self._search.nearest(names, least_of_runner_up), strict=True)

    def _same_code(self, offer: Article) -> SameCode | None:
        for same in self._codes.same_code(offer):
            possible = [number for number in same.numbers if not self._is_rejected(number, offer)]
            if possible and len(same.numbers) <= _MOST_WITH_ONE_CODE:
                return SameCode(same.matched_by, possible)
        return None

    def _is_rejected(self, product: int, offer: Article) -> bool:
        decisions = self._decisions.get(offer.key)
        return decisions is not None and decisions.get(product) is False

    def _may_be(self, product: int, offer: Article) -> bool:
        return not self._codes.has_other_barcode(product, barcode(offer)) and not self._is_rejected(product, offer)

    def _products_of(self, offer: Article) -> list[int]:
        """Return what the offer is known to be, by a decision or by its barcode."""
        confirmed = self.confirmed(offer)
        if confirmed:
            return confirmed
        same = self._same_code(offer)
        if same and same.matched_by is MatchedBy.BARCODE and len(same.numbers) == 1:
            return same.numbers
        return []

    def _other_names(self) -> Iterator[ProductName]:
        """What one competitor calls a product finds it at the next competitor's too."""
        taken = Counter[int]()
        for offer in self._answered:
            products = self._products_of(offer)
            # A page for several sizes is no name for any one of them.
            if len(products) != 1 or taken[products[0]] == MOST_NAMES - 1:
                continue
            taken[products[0]] += 1
            name = ParsedName(offer)
            name.inherit(self._names[products[0]])
            yield ProductName(products[0], name)


def _sample(offers: Sequence[Article]) -> Sequence[Article]:
    return offers[:: len(offers) // _SAMPLE + 1]
