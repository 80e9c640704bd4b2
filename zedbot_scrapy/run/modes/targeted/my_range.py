"""The user's catalogue, as a targeted run looks for it in a shop."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from zedbot_scrapy.identity.records import product_slug
from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.matching.titles import TitleScorer, TitleSieve
from zedbot_scrapy.planning.candidates import Likeness
from zedbot_scrapy.planning.shortlist import Entry, Shortlist
from zedbot_scrapy.planning.walk import RangeTerms
from zedbot_scrapy.sources.names import NamedPage
from zedbot_scrapy.urls.address import digest, parse_address

_LEAST_SIMILARITY = 0.1
"""A name with less in common with any product is not looked at again."""
_QUERY_WORDS = 4
"""Most shops find only what has every word, and a name's later words are those that shops differ in."""


class MyRange:
    """The matcher's index of the catalogue, and the words by which a shop may list its products."""

    def __init__(self, products: Mapping[int, MyProduct]) -> None:
        """`products` are by their numbers."""
        self.numbers = list(products)
        self._products = products
        self._scorer = TitleScorer(list(products.values()))
        self._sieve = TitleSieve(list(products.values()))
        self.terms = RangeTerms(term for product in products.values() for term in _terms_of(product))

    def compare(self, names: Iterable[str]) -> Iterator[Likeness | None]:
        """None for a name that has nothing in common with any product."""
        for match in self._scorer.score(names):
            yield Likeness(self.numbers[match.product], match.similarity, match.chance) if match else None

    def new_shortlist(self) -> Shortlist:
        return Shortlist(len(self.numbers), self.compare)

    def shortlist(
        self, pages: Sequence[NamedPage], shortlist: Shortlist, key_of: Callable[[str], int | None]
    ) -> list[NamedPage]:
        """Put the pages that are worth it on the list, and return them. `key_of` is None for one that is left out."""
        matches = self._sieve.nearest(page.name for page in pages)
        near = [(match, page) for match, page in zip(matches, pages, strict=True) if match is not None]
        # With the best first, no address is taken apart only to be pushed off the list by a later one.
        near.sort(key=lambda pair: pair[0].similarity, reverse=True)
        added = []
        for match, page in near:
            if match.similarity < _LEAST_SIMILARITY or not shortlist.has_room(match.product, match.similarity):
                continue
            key = key_of(page.url)
            if key is not None:
                shortlist.add(match.product, Entry(match.similarity, key, page.url, page.name, identity_of(page)))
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
