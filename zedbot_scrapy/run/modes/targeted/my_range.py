"""The user's catalogue, as a targeted run looks for it in a shop."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from zedbot_scrapy.identity.records import product_slug
from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.matching.titles import TitleScorer
from zedbot_scrapy.planning.candidates import Candidate, Shortlist
from zedbot_scrapy.planning.walk import RangeTerms
from zedbot_scrapy.sources.names import NamedPage
from zedbot_scrapy.urls.address import digest, parse_address

_FOUND_CHANCE = 0.4
"""A page with a lower chance has not paid. This only steers the crawl: the matcher decides what matches."""
_QUERY_WORDS = 4
"""Most shops find only what has every word, and a name's later words are those that shops differ in."""


class Likeness(NamedTuple):
    """The user's product that a name is nearest to."""

    product: int
    worth: float
    is_found: bool


class MyRange:
    """The matcher's index of the catalogue, and the words by which a shop may list its products."""

    def __init__(self, products: Mapping[int, MyProduct]) -> None:
        """`products` are by their numbers."""
        self.numbers = list(products)
        self._products = products
        self._scorer = TitleScorer(list(products.values()))
        self.terms = RangeTerms(term for product in products.values() for term in _terms_of(product))

    def compare(self, names: Iterable[str]) -> Iterator[Likeness | None]:
        """The model's chance alone misses offers that it knows too little of, so the similarity counts as much."""
        for match in self._scorer.score(names):
            if match is None:
                yield None
            else:
                worth = (match.chance + min(match.similarity, 1)) / 2
                yield Likeness(self.numbers[match.product], worth, match.chance >= _FOUND_CHANCE)

    def found_in(self, names: Iterable[str]) -> list[int]:
        """The numbers of the user's products that these names and codes are likely to be of."""
        return sorted({each.product for each in self.compare(names) if each and each.is_found})

    def shortlist(
        self, pages: Sequence[NamedPage], shortlist: Shortlist, key_of: Callable[[str], int | None]
    ) -> list[NamedPage]:
        """Put the pages that are worth it on the list, and return them. `key_of` is None for one that is left out."""
        added = []
        for page, likeness in zip(pages, self.compare(page.name for page in pages), strict=True):
            if likeness is None or not shortlist.has_room(likeness.product, likeness.worth):
                continue
            key = key_of(page.url)
            if key is not None:
                shortlist.add(Candidate(likeness.worth, key, page.url, likeness.product, identity_of(page)))
                added.append(page)
        return added

    def query_for(self, number: int) -> str:
        """What to type into a shop's search."""
        product = self._products[number]
        return product.mpn or " ".join(product.name.split()[:_QUERY_WORDS])


def identity_of(page: NamedPage) -> int:
    """A shop may list one product under each category's path, with the same name and the same end of its address."""
    return digest(page.name, product_slug(parse_address(page.url)))


def _terms_of(product: MyProduct) -> list[str]:
    """With no brand given, a name's first word mostly is one."""
    brand = product.brand or product.name.partition(" ")[0]
    return [brand, *(product.category or "").split(">")]
