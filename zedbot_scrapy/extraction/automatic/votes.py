"""A shop's pages vote on where its names, prices and codes stand, and on which layouts are listings.

A page votes by its own evidence alone, so that no early opinion can confirm itself.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from zedbot_scrapy.extraction.automatic.evidence import PageSignal, Signal
from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.signals import BY_SCORE, Signals, ValueCandidate, signals

_QUORUM = 5
"""With so many votes, one odd page is outvoted."""
_MAJORITY = 2 / 3
_LANDSLIDE = 0.8
"""What carries a vote, and what ends the wait for it early, since later pages will hardly turn it."""
_UNANIMITY = 0.95
_HUNG = 30
"""A vote that is still split after so many answers will stay so."""

Tallies = Mapping[str, Sequence[int]]
"""For each question, a `Tally` as JSON holds it."""
OpenVotes = tuple[tuple[str, ...], ...]
"""For each choice on a page that votes could overturn, the questions that bear on it."""


class Tally(NamedTuple):
    """How many pages have answered a question, and how many of them with yes."""

    answers: int = 0
    ayes: int = 0

    def is_carried_by(self, share: float) -> bool:
        return self.answers >= _QUORUM and self.ayes >= share * self.answers

    def is_rejected_by(self, share: float) -> bool:
        return self.answers >= _QUORUM and self.answers - self.ayes >= share * self.answers


@dataclass(slots=True)
class Ballot:
    """What one page asks of the others, and what it answers itself. With no tallies, it changes nothing."""

    tallies: Tallies | None
    on_places: dict[str, bool] = field(default_factory=dict)
    """Whether a field's value stands in this place. It counts only if the page is a product's."""
    on_layout: dict[str, bool] = field(default_factory=dict)
    open_votes: list[tuple[str, ...]] = field(default_factory=list)
    _places: dict[Box, int] = field(default_factory=dict)

    def weigh(
        self, topic: str, candidates: Sequence[ValueCandidate], boxes: Iterable[Box | None], agreed: Signal
    ) -> list[ValueCandidate]:
        """Give `agreed` to the candidate that stands where the others have the value, and vote for the best one."""
        if self.tallies is None or not candidates:
            return list(candidates)
        placed = self.placed(topic, candidates, boxes)
        best = max(candidates, key=BY_SCORE)
        if best.margin >= 0:
            self.vote(placed, best.value)
        reach = max(best.margin, 0) - best.scale.weights[agreed]
        close = {question: candidate for question, candidate in placed.items() if candidate.margin >= reach}
        if any(candidate.value != best.value or best.margin < 0 for candidate in close.values()):
            self.open_votes.append(tuple(close))
        favourite = self.favourite(placed)
        return [candidate.adding(agreed) if candidate is favourite else candidate for candidate in candidates]

    def placed(
        self, topic: str, candidates: Sequence[ValueCandidate], boxes: Iterable[Box | None]
    ) -> dict[str, ValueCandidate]:
        """The candidates by the question that their place stands for. One with no box takes no part."""
        if self.tallies is None:
            return {}
        by_question: dict[str, list[ValueCandidate]] = {}
        for candidate, box in zip(candidates, boxes, strict=True):
            if box is not None:
                by_question.setdefault(self._question(topic, box), []).append(candidate)
        # A place that the page has twice, as in a list, tells nothing apart.
        return {question: there[0] for question, there in by_question.items() if len(there) == 1}

    def vote(self, placed: Mapping[str, ValueCandidate], value: object) -> None:
        """Answer yes for the places that show the value, and no for the others."""
        for question, candidate in placed.items():
            self.on_places[question] = candidate.value == value

    def favourite(self, placed: Mapping[str, ValueCandidate]) -> ValueCandidate | None:
        """The candidate whose place the most pages agree on, if they agree on any."""
        carried = [question for question in placed if self._is_agreed(question)]
        if not carried:
            return None
        return placed[max(carried, key=lambda question: self._tally(question).ayes)]

    def on_page(self, layout: Sequence[Box], own: ValueCandidate, *, is_listing: bool) -> Signals:
        """What the other pages say that have their title and their first amount in these places."""
        is_product = own.margin >= 0
        contrary = PageSignal.LAID_OUT_AS_THE_LISTINGS if is_product else PageSignal.LAID_OUT_AS_THE_PRODUCTS
        would_be_product = own.margin + own.scale.weights[contrary] >= 0
        may_turn = bool(layout) and would_be_product != is_product
        if not is_product and not may_turn:
            self.open_votes.clear()  # It gives no record either way.
        if self.tallies is None or not layout:
            return ()
        product = self._question("product", *layout)
        listing = self._question("listing", *layout)
        self.on_layout = {product: is_product, listing: is_listing}
        if may_turn:
            self.open_votes.append((listing if is_product else product,))
        return signals({
            PageSignal.LAID_OUT_AS_THE_PRODUCTS: self._is_agreed(product),
            PageSignal.LAID_OUT_AS_THE_LISTINGS: self._is_agreed(listing),
        })  # fmt: skip

    def is_unanimous(self, topic: str, *boxes: Box) -> bool:
        """Whether so many pages agree on a field's place, or on a layout, that its rivals need no weighing."""
        return self._tally(self._question(topic, *boxes)).is_carried_by(_UNANIMITY)

    def _question(self, topic: str, *boxes: Box) -> str:
        return " ".join([topic, *(f"{self.place_of(box):x}" for box in boxes)])

    def place_of(self, box: Box) -> int:
        """A checksum of the kinds of element from the body down to the box."""
        if box.parent is None:
            return 0
        place = self._places.get(box)
        if place is None:
            place = crc32(kind_of(box), self.place_of(box.parent))
            self._places[box] = place
        return place

    def _tally(self, question: str) -> Tally:
        return tally_of(question, self.tallies or {})

    def _is_agreed(self, question: str) -> bool:
        return self._tally(question).is_carried_by(_MAJORITY)


def tally_of(question: str, tallies: Tallies) -> Tally:
    return Tally(*tallies.get(question, ()))


def is_settled(questions: Iterable[str], tallies: Tallies) -> bool:
    """Whether the pages agree on one of the questions, reject all of them, or are too many to be waited for."""
    counts = [tally_of(question, tallies) for question in questions]
    if any(tally.is_carried_by(_LANDSLIDE) or tally.answers >= _HUNG for tally in counts):
        return True
    return all(tally.is_rejected_by(_LANDSLIDE) for tally in counts)


def kind_of(box: Box) -> bytes:
    return _kind(box.tag, box.attributes.get("id"), box.attributes.get("class"))


@lru_cache(maxsize=4096)
def _kind(tag: str, id_: str | None, classes: str | None) -> bytes:
    """Numbers and later classes tell of the one product, such as its id or its state."""
    first_class = (classes or "").strip().partition(" ")[0]
    return (tag + re.sub(r"\d+", "", f"#{id_ or ''}.{first_class}")).encode(errors="replace")
