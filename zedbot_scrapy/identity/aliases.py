"""Learn which parts of a URL do not identify the product, so that its other URLs need no fetch."""

from collections import deque
from collections.abc import Iterable

from zedbot_scrapy.urls.address import Address, is_token
from zedbot_scrapy.vocabulary import words

_FOLDERS = "/"
"""Stands for the path up to its last segment, among the query keys."""
_ANY_FAMILY = ""
"""Holds the keys of tokens that change on every view, which no page of the shop needs."""
_VOTES_NEEDED = 2
_NEEDED = -1
_REMEMBERED = 500


class Aliases:
    """The fetched products by their URLs, without the parts that have proved to make no difference."""

    def __init__(self) -> None:
        self.votes: dict[str, dict[str, int]] = {}
        """For each URL family and part: how often the part made no difference."""
        self._products: dict[int, str] = {}
        self._recent: deque[tuple[Address, str]] = deque(maxlen=_REMEMBERED)

    @property
    def token_keys(self) -> list[str]:
        return [key for key, count in self.votes.get(_ANY_FAMILY, {}).items() if count >= _VOTES_NEEDED]

    def key(self, address: Address) -> int:
        """Equal for all the URLs of one product, as far as is known."""
        query, ignores_folders = self._reduce(address)
        return hash((address.site, address.tail if ignores_folders else address.segments, query))

    def product_at(self, address: Address) -> str | None:
        """The key of the fetched product that the address leads to."""
        return self._products.get(self.key(address))

    def remember(self, address: Address, product: str) -> None:
        self._recent.append((address, product))
        self._add(address, product)

    def note_same(self, address: Address, other: Address, product: str) -> None:
        """Two URLs show one product, by a canonical link or by their records."""
        self.remember(other, product)
        if address.tail != other.tail:  # A rewritten URL says nothing of which parts matter.
            return
        differing = set(address.query) ^ set(other.query)
        parts = {key for key, _ in differing}
        if address.segments != other.segments:
            parts.add(_FOLDERS)
        for family in {address.family, other.family}:
            self._vote(family, parts)
        if dict(address.query).keys() == dict(other.query).keys():
            self._vote(_ANY_FAMILY, {key for key, value in differing if is_token(value)})

    def note_links(self, address: Address, linked: Iterable[Address]) -> None:
        """A page that links to its own next page is a listing, whatever record a loose wrapper takes from it."""
        for other in linked:
            is_same_page = other.segments == address.segments and other.family == address.family
            if not other.query or not is_same_page:
                continue
            differing = list({key for key, _ in set(address.query) ^ set(other.query)})
            if len(differing) == 1 and differing[0].lower() in words("url_page"):
                self.votes.setdefault(address.family, {})[differing[0]] = _NEEDED

    def _vote(self, family: str, parts: set[str]) -> None:
        for part in parts:
            votes = self.votes.setdefault(family, {})
            count = votes.get(part, 0)
            if count in (_NEEDED, _VOTES_NEEDED):
                continue
            votes[part] = count + 1
            if votes[part] == _VOTES_NEEDED:  # The keys of the products so far have changed.
                for known, product in list(self._recent):
                    self._add(known, product)

    def _add(self, address: Address, product: str) -> None:
        if self._products.setdefault(self.key(address), product) != product:
            self._keep_parts(address)
        if any(votes.get(_FOLDERS, 0) > 0 for votes in self.votes.values()):
            self._products.setdefault(hash((address.site, address.tail, self._reduce(address)[0])), product)

    def _keep_parts(self, address: Address) -> None:
        """Two products have one key, so what was left out of it does matter."""
        for votes in (self.votes.get(address.family, {}), self.votes.get(_ANY_FAMILY, {})):
            votes.update({part: _NEEDED for part in (_FOLDERS, *dict(address.query)) if part in votes})

    def _reduce(self, address: Address) -> tuple[tuple[tuple[str, str], ...], bool]:
        votes = self.votes.get(address.family)
        if not votes:
            return address.query, False
        query = tuple(pair for pair in address.query if votes.get(pair[0], 0) < _VOTES_NEEDED)
        return query, votes.get(_FOLDERS, 0) >= _VOTES_NEEDED
