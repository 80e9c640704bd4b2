"""Find the product at an address, however the shop has spelled its link."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from zedbot_scrapy.store.product_addresses import ProductAddress
from zedbot_scrapy.urls.address import Address, is_sort_order, parse_address
from zedbot_scrapy.vocabulary import words


class _Known(NamedTuple):
    product_id: int
    address: Address


class AddressBook:
    """The addresses of one site's products.

    A link from a category, a brand's page or a search adds the way that led there, as folders or as query keys.
    Such parts are left aside if that is their usual meaning, or if the shop shows one product with and without them.
    """

    def __init__(self, addresses: Iterable[ProductAddress]) -> None:
        self._own: dict[int, set[int]] = defaultdict(set)
        self._holding: dict[int, set[int]] = defaultdict(set)
        self._by_tail: dict[tuple[str, str], list[_Known]] = defaultdict(list)
        of_product = defaultdict(list)
        for each in addresses:
            address = parse_address(each.url)
            (self._own if each.is_own else self._holding)[address.key].add(each.product_id)
            self._by_tail[address.site, address.tail].append(_Known(each.product_id, address))
            of_product[each.product_id, address.site, address.tail].append(address)
        self._free_keys = set(words("way_keys", "url_parts"))
        self._has_free_folders = False
        for spellings in of_product.values():
            self._learn([each for each in spellings if len(self._exactly_at(each)) == 1])
        self._by_query: dict[tuple[str, str], dict[frozenset[tuple[str, str]], list[_Known]]] = {}

    def products_at(self, address: Address) -> set[int]:
        """Return the products that the address shows. A spelling that might be either of two shows none."""
        exact = self._exactly_at(address)
        if exact:
            return exact
        query = self._telling(address)
        alike = [
            known
            for own_query, spellings in self._queries_of(address).items()
            if own_query <= query
            for known in spellings
            if self._has_like_path(known.address, address)
        ]
        # Of `?id=4` and `?id=4&size=2`, the second is meant by `?id=4&size=2&from=home`.
        most = max((self._closeness(known.address, address) for known in alike), default=None)
        closest = [known for known in alike if self._closeness(known.address, address) == most]
        products = {known.product_id for known in closest}
        is_one_page = len({known.address.key for known in closest}) == 1
        return products if len(products) == 1 or is_one_page else set()

    def _exactly_at(self, address: Address) -> set[int]:
        return self._own.get(address.key) or self._holding.get(address.key, set())

    def _learn(self, spellings: Sequence[Address]) -> None:
        """A key tells nothing if it has other values, or none, in two addresses that other parts tell apart."""
        for one, other in pairwise(spellings):
            if one.segments != other.segments:
                self._has_free_folders = True
                continue
            differing = {key.lower() for key, _ in set(one.query) ^ set(other.query)}
            if not any(map(_names_product, differing)):
                self._free_keys |= differing

    def _queries_of(self, address: Address) -> dict[frozenset[tuple[str, str]], list[_Known]]:
        """Group the addresses that end as this one does by the telling parts of their queries."""
        end = address.site, address.tail
        if end not in self._by_query:
            self._by_query[end] = defaultdict(list)
            for known in self._by_tail.get(end, ()):
                self._by_query[end][self._telling(known.address)].append(known)
        return self._by_query[end]

    def _telling(self, address: Address) -> frozenset[tuple[str, str]]:
        pairs = ((key.lower(), value) for key, value in address.query if not is_sort_order(key, value))
        return frozenset((key, value) for key, value in pairs if key not in self._free_keys)

    def _has_like_path(self, known: Address, asked: Address) -> bool:
        # `/product.php` names no product, and so is not the page of `/product.php?id=4`.
        is_named = any(_names_product(key) for key, _ in self._telling(known))
        if not is_named and any(_names_product(key) for key, _ in self._telling(asked)):
            return False
        if known.segments == asked.segments:
            return True
        if _is_within(known.segments, asked.segments):
            # `/blog/12` is not `/12`, but `/sale/p/12` is `/p/12`.
            return not known.tail.isdigit() or (len(known.segments) > 1 and known.segments[-2] == asked.segments[-2])
        return self._has_free_folders and not known.tail.isdigit()

    def _closeness(self, known: Address, asked: Address) -> tuple[int, bool, bool]:
        return len(self._telling(known)), known.segments == asked.segments, known.language == asked.language


def _names_product(key: str) -> bool:
    return key.replace("_", "").replace("-", "") in words("id_keys", "url_parts")


def _is_within(segments: Sequence[str], longer: Sequence[str]) -> bool:
    rest = iter(longer)
    return all(segment in rest for segment in segments)
