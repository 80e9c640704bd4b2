"""Choose the listings in which a targeted run looks for products: those of the user's brands and categories first."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from zedbot_scrapy.planning.listings import Turn, share_of_a_night
from zedbot_scrapy.urls.address import Address, parse_address, words_in
from zedbot_scrapy.urls.kinds import UrlKind, kinds_of
from zedbot_scrapy.urls.paging import position_of
from zedbot_scrapy.vocabulary import words
from zedbot_scrapy.vocabulary.folding import fold

_FIRST_PATIENCE = 8
"""Pages in a row with no new product, before links like theirs are left. It is the focused crawl's number."""
_LATER_PATIENCE = 2
"""The same on later nights, which go on where the first one stopped."""
_NO_LISTINGS = frozenset({UrlKind.ARTICLE, UrlKind.SIDE, UrlKind.SERVICE})
_LONGEST_TERM = 3
_WORD = re.compile(r"[^\W_]+")


class Rank(IntEnum):
    """Lower ranks are read first."""

    MINE = 0
    """It names one of the user's brands or categories, or is a further page of one that does."""
    NEXT_PAGE = 1
    OTHER = 2


class Lead(NamedTuple):
    """A link that may lead to a listing."""

    rank: Rank
    key: int
    url: str
    group: int
    """Equal for links that are alike: the pages of one listing, or the entries of one menu."""


class RangeTerms:
    """The user's brands and categories, as a link's words may spell them."""

    def __init__(self, names: Iterable[str]) -> None:
        self._terms = {_stems(name) for name in names} - {()}

    def are_named_by(self, text: str) -> bool:
        stems = _stems(text)
        for length in range(1, _LONGEST_TERM + 1):
            if any(stems[start : start + length] in self._terms for start in range(len(stems))):
                return True
        return stems in self._terms


class ListingWalk:
    """The links that wait to be read for their tiles. Those like others that have shown nothing new are left."""

    def __init__(self, read_before: Collection[int]) -> None:
        """`read_before` has the keys of the pages that earlier nights have walked."""
        self._read_before = read_before
        self._patience = _LATER_PATIENCE if read_before else _FIRST_PATIENCE
        self._waiting: list[tuple[Rank, int, Lead]] = []
        self._leads: dict[int, Lead] = {}
        self._taken: set[int] = set()
        self._fruitless: Counter[int] = Counter()
        self._has_paid: set[int] = set()
        self._pushes = 0

    def note_page(self, key: int, leads: Iterable[Lead], *, has_new_products: bool) -> None:
        self._taken.add(key)
        own = self._leads.get(key)
        if own is not None and has_new_products:
            self._fruitless[own.group] = 0
            self._has_paid.add(own.group)
        elif own is not None:
            self._fruitless[own.group] += 1
        for lead in leads:
            is_next_page = lead.rank is Rank.NEXT_PAGE
            # New products on a page push others onto the next.
            if lead.key in self._read_before and not (is_next_page and has_new_products):
                continue
            is_mine = is_next_page and own is not None and own.rank is Rank.MINE
            self._add(lead._replace(rank=Rank.MINE) if is_mine else lead)

    def take(self, most: int, lowest: Rank = Rank.OTHER) -> list[Lead]:
        """The next links to read."""
        taken: list[Lead] = []
        while self._waiting and len(taken) < most and self._waiting[0][0] <= lowest:
            *_, lead = heapq.heappop(self._waiting)
            if lead.key not in self._taken and not self._is_left(lead.group):
                self._taken.add(lead.key)
                taken.append(lead)
        return taken

    def _is_left(self, group: int) -> bool:
        """Categories overlap, so a menu that has paid gets more patience."""
        patience = self._patience * (4 if group in self._has_paid else 1)
        return self._fruitless[group] >= patience

    def _add(self, lead: Lead) -> None:
        known = self._leads.get(lead.key)
        if known is None or lead.rank < known.rank:
            self._leads[lead.key] = lead
            self._pushes += 1
            heapq.heappush(self._waiting, (lead.rank, self._pushes, lead))


def may_be_listing(address: Address) -> bool:
    if not _NO_LISTINGS.isdisjoint(kinds_of(address.url)):
        return False
    return words("url_dull").isdisjoint(words_in([address.family]))


def listings_to_read_again(listings: Sequence[Turn], nights: int) -> list[str]:
    """Tonight's share of the known listings, and both ends of the longest one, where a shop puts what is new."""
    by_series = defaultdict(list)
    for turn in listings:
        position = position_of(parse_address(turn.url))
        by_series[position.series].append((position.number or 0, turn.url))
    longest = max(by_series.values(), key=len, default=[])
    ends = [min(longest)[1], max(longest)[1]] if longest else []
    oldest = heapq.nsmallest(share_of_a_night(len(listings), nights), listings)
    return list(dict.fromkeys([*ends, *(turn.url for turn in oldest)]))


def _stems(text: str) -> tuple[str, ...]:
    """Without a final s, so that "Kettle" finds "Kettles"."""
    return tuple(word.removesuffix("s") for word in _WORD.findall(fold(text)))
