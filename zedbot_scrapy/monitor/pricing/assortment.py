"""The products that several competitors list, and the user does not."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.values.catalogue import brand_key
from zedbot_scrapy.values.market import SharedBy

_SEVERAL_SHOPS = 2
_LEAST_WORDS = 3
"""A shorter name, such as "Gift card", says what kind of thing it is, and not which."""


class Listed(Protocol):
    @property
    def key(self) -> OfferKey: ...
    @property
    def shop_id(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def gtin(self) -> str | None: ...
    @property
    def brand_mpn(self) -> str | None: ...


class Mark(NamedTuple):
    """What tells a product from others: the best of its barcode, its maker's number and its name."""

    kind: SharedBy
    text: str


@dataclass(frozen=True, slots=True)
class SharedProduct:
    mark: Mark
    offers: list[Listed]
    """One of each shop."""

    @property
    def shared_by(self) -> SharedBy:
        """The weakest sign by which one of the offers belongs to it."""
        kinds = {_marks(offer)[0].kind for offer in self.offers}
        return max(kinds, key=list(SharedBy).index)


def find_missing(offers: Sequence[Listed], linked: Collection[OfferKey]) -> list[SharedProduct]:
    """Return the products of which no offer is `linked` to one of the user's, those with the most shops first."""
    groups: dict[Mark, list[Listed]] = defaultdict(list)
    all_marks = list(map(_marks, offers))
    better = _better_marks(all_marks)
    for offer, marks in zip(offers, all_marks, strict=True):
        if marks:
            groups[better.get(marks[0], marks[0])].append(offer)

    found = []
    for mark, members in groups.items():
        by_shop = {offer.shop_id: offer for offer in reversed(members)}
        if len(by_shop) < _SEVERAL_SHOPS or any(offer.key in linked for offer in members):
            continue
        found.append(SharedProduct(mark, [by_shop[shop_id] for shop_id in sorted(by_shop)]))
    return sorted(found, key=lambda shared: (-len(shared.offers), shared.mark))


def _marks(offer: Listed) -> list[Mark]:
    """The best comes first."""
    marks = []
    if offer.gtin:
        marks.append(Mark(SharedBy.GTIN, offer.gtin))
    if offer.brand_mpn:
        marks.append(Mark(SharedBy.MPN, offer.brand_mpn))
    name = brand_key(offer.name)
    if name.count(" ") + 1 >= _LEAST_WORDS:
        marks.append(Mark(SharedBy.NAME, name))
    return marks


def _better_marks(all_marks: Iterable[Sequence[Mark]]) -> dict[Mark, Mark]:
    """Map each number or name to the one better mark that it is seen with. One that is seen with several has none."""
    better: dict[Mark, Mark] = {}
    ambiguous = set()
    for marks in all_marks:
        for mark in marks[1:]:
            if better.setdefault(mark, marks[0]) != marks[0]:
                ambiguous.add(mark)
    clear = {mark: best for mark, best in better.items() if mark not in ambiguous}
    # A name may lead to a maker's number, and that to a barcode.
    return {mark: clear.get(best, best) for mark, best in clear.items()}
