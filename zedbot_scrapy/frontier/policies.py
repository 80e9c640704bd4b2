"""The interface of a crawl strategy, and the three simple ones."""

import random
from collections.abc import Callable, Collection
from typing import Any

from zedbot_scrapy.frontier.languages import Languages
from zedbot_scrapy.frontier.links import Harvest, Link, LinkGroup, Role
from zedbot_scrapy.identity.aliases import Aliases
from zedbot_scrapy.urls.address import Address, digest

MISS_FACTOR = 0.8


class Policy:
    """Breadth first: every link, in the order found."""

    is_selective = False
    """It tells links apart by their place, and skips aliases and sort orders."""
    uses_places = False

    def __init__(self, aliases: Aliases, languages: Languages) -> None:
        self.aliases = aliases
        self.languages = languages

    def group_key(self, address: Address, place: int, role: Role | None) -> int:
        return digest("all")

    def admits(self, group: LinkGroup, taken_from_page: int) -> bool:
        return True

    def is_parked(self, group: LinkGroup) -> bool:
        """A parked group's link may move to another group that shows it too."""
        return False

    def choose(self, groups: Collection[LinkGroup]) -> LinkGroup | None:
        """Pick among the groups in which links wait; None leaves them all."""
        return next(iter(groups), None)

    def learn(self, link: Link, group: LinkGroup | None, result: Harvest) -> None:
        pass

    def holds_products(self, group: LinkGroup) -> bool:
        """Whether the links that are left in the group may be products that the run lacks."""
        return False

    def may_be_products(self, group: LinkGroup) -> bool:
        return False

    def why_left(self, group: LinkGroup) -> str:
        return "not reached"

    def save(self) -> dict[str, Any]:
        return {}

    def restore(self, saved: dict[str, Any], *, same_run: bool) -> None:
        pass


MakePolicy = Callable[[Aliases, Languages], Policy]


class Random(Policy):
    _BUCKETS = 64

    def __init__(self, aliases: Aliases, languages: Languages) -> None:
        super().__init__(aliases, languages)
        self._random = random.Random(0)

    def group_key(self, address: Address, place: int, role: Role | None) -> int:
        return digest(self._random.randrange(self._BUCKETS))

    def choose(self, groups: Collection[LinkGroup]) -> LinkGroup | None:
        if not groups:
            return None
        weights = [group.waiting for group in groups]
        return self._random.choices(list(groups), weights)[0]


class Thesis(Policy):
    """Algorithms 4 to 6 of the 2016 thesis, as printed. It drops links for good, and so loses products."""

    uses_places = True
    _THRESHOLD = 0.5

    def __init__(self, aliases: Aliases, languages: Languages) -> None:
        super().__init__(aliases, languages)
        self._scores: dict[int, float] = {}

    def group_key(self, address: Address, place: int, role: Role | None) -> int:
        return place

    def admits(self, group: LinkGroup, taken_from_page: int) -> bool:
        return taken_from_page == 0 or self._scores.get(group.key, 0) >= self._THRESHOLD

    def choose(self, groups: Collection[LinkGroup]) -> LinkGroup | None:
        return max(groups, key=lambda group: self._scores.get(group.key, 0), default=None)

    def learn(self, link: Link, group: LinkGroup | None, result: Harvest) -> None:
        self._scores[link.group] = result.score if result.has_records else self._scores.get(link.group, 0) * MISS_FACTOR

    def save(self) -> dict[str, Any]:
        return {"scores": list(self._scores.items())}

    def restore(self, saved: dict[str, Any], *, same_run: bool) -> None:
        self._scores = dict(saved.get("scores", ()))
