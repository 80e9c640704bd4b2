"""The default strategy: the thesis's link groups, mended so that it finds all of a shop's products."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import Any

from zedbot_scrapy.frontier.languages import Languages
from zedbot_scrapy.frontier.links import Harvest, Link, LinkGroup, Role
from zedbot_scrapy.frontier.policies import MISS_FACTOR, Policy
from zedbot_scrapy.identity.aliases import Aliases
from zedbot_scrapy.urls.address import Address, digest, parse_address, words_in
from zedbot_scrapy.urls.paging import is_filtered, position_of
from zedbot_scrapy.vocabulary import words

PATIENCE = 8
"""Fruitless fetches in a row before a group is parked. A group that has paid earns more."""
_SHORT_PATIENCE = 2
_LISTING_VALUE = 0.7
"""Below a product's, so that links to products go before the search for more."""
_SURE_VALUE = 0.8
_EFFORT = 2.2
"""Parked listings get a second look only while the run has made fewer fetches a product than this."""
_LEAST_EFFORT = 150
_LEAST_SEARCH = 500
_FIRST_WASTE = 100
_WASTE_A_PRODUCT = 20
"""Links that should be products may be dead or empty this often: at first, and then for each product among them."""
_DEAD_MISS = 0.5
"""A dead link says less of its group than a live page that leads nowhere."""
_DULL_PRIOR = 0.05
"""What filters and service pages promise."""
_PLAIN_PRIOR = 0.25
_PAGING_PRIOR = 0.4


@dataclass(slots=True)
class GroupStats:
    """The results of one group's fetches, or of all with one URL shape, or of all in one place."""

    value: float = 0.0
    fetches: int = 0
    products: int = 0
    rewards: int = 0
    relevant: int = 0
    """Pages that had or linked to products, new or not."""
    fruitless: float = 0.0
    dead: int = 0

    def add(self, reward: float, result: Harvest, is_relevant: bool, miss: float) -> None:
        self.fetches += 1
        self.products += result.has_records
        self.relevant += is_relevant
        self.dead += result.is_dead
        if reward:
            self.reward(reward)
        else:
            self.value *= MISS_FACTOR if self.rewards else MISS_FACTOR**3
            self.fruitless += miss

    def reward(self, value: float) -> None:
        self.value = value
        self.rewards += 1
        self.fruitless = 0

    def for_a_new_run(self) -> "GroupStats":
        """Keep what kind of page the links lead to, but give them a new chance."""
        value = self.value
        if self.rewards:
            value = _SURE_VALUE if self.is_mostly_products else _LISTING_VALUE / 2
        return GroupStats(
            value=value,
            fetches=1,
            products=int(self.is_mostly_products),
            rewards=min(self.rewards, 1),
            relevant=min(self.relevant, 1),
        )

    @property
    def is_mostly_products(self) -> bool:
        """Of the pages that exist."""
        return self.products * 2 > self.fetches - self.dead


@dataclass(slots=True)
class _ProductLinks:
    """What a page with no record links to."""

    shown: int = 0
    unlisted: int = 0
    """Those that no listing has shown yet.

    Fetched ones count too. Otherwise, after a sitemap or the last run's products, paging would look fruitless.
    """
    confirms_a_product: bool = False
    """One of the unlisted ones is already known to be a product."""
    leads_on: bool = False
    """It has a new link of a shape that has paid before."""


class Focused(Policy):
    is_selective = True
    uses_places = True

    def __init__(self, aliases: Aliases, languages: Languages) -> None:
        super().__init__(aliases, languages)
        self._stats: defaultdict[int | str, GroupStats] = defaultdict(GroupStats)
        self._listed: set[int] = set()
        self._fetches = 0
        self._products = 0
        self._fruitless = 0
        self._last: LinkGroup | None = None

    def group_key(self, address: Address, place: int, role: Role | None) -> int:
        return _group_key(place, address.shape, address.language, role is Role.TILE)

    def is_parked(self, group: LinkGroup) -> bool:
        own = self._stats[group.key]
        if self._expects_products(group):
            return own.fetches - own.products > _FIRST_WASTE + _WASTE_A_PRODUCT * own.products
        if own.rewards:
            return own.fruitless >= PATIENCE + min(own.rewards / 4, 100)
        patience = PATIENCE if _is_promising(group.sample) else _SHORT_PATIENCE
        if own.fruitless >= patience:
            return True
        # A group that has never paid is also judged by the others of its shape, and of its place.
        shape = self._stats[group.sample.shape]
        if shape.relevant:
            patience *= 2
        if not shape.rewards and shape.fruitless >= patience:
            return True
        place = self._stats[group.place]
        return not place.rewards and place.fruitless >= 3 * PATIENCE

    def choose(self, groups: Collection[LinkGroup]) -> LinkGroup | None:
        if self._fruitless >= max(_LEAST_SEARCH, self._products / 2):
            return None
        last = self._last
        if last is None or not last.waiting or self._stats[last.key].value < _SURE_VALUE:
            active = [group for group in groups if not self.is_parked(group)]
            self._last = max(active, key=self._priority, default=None)
        return self._last or self._second_look(groups)

    def learn(self, link: Link, group: LinkGroup | None, result: Harvest) -> None:
        linked = self._product_links(result)
        self._fetches += 1
        self._products += result.new_records
        if result.new_records or linked.confirms_a_product:
            self._fruitless = 0
        elif group is None or not self._expects_products(group):  # Such a group has a bound of its own.
            self._fruitless += 1

        if result.new_records:
            reward = max(result.score, _SURE_VALUE)
            self._credit_listing(link.via)
        else:
            reward = _LISTING_VALUE * linked.unlisted / (linked.unlisted + 4)
        if group is None:
            if result.has_records:  # A known product shows what products' links look like.
                self._stats[parse_address(link.url).shape].add(reward, result, is_relevant=True, miss=0)
            return
        own = self._stats[group.key]
        if not own.fetches:
            own.value = self._estimate(group)
        is_relevant = result.has_records or linked.shown > 0
        miss = _DEAD_MISS if linked.leads_on or result.is_dead else 1
        for key in (group.key, group.sample.shape, group.place):
            self._stats[key].add(reward, result, is_relevant, miss)

    def holds_products(self, group: LinkGroup) -> bool:
        own = self._stats[group.key]
        return self._expects_products(group) and (own.is_mostly_products or own.fetches == own.dead)

    def may_be_products(self, group: LinkGroup) -> bool:
        return self._stats[group.sample.shape].is_mostly_products

    def why_left(self, group: LinkGroup) -> str:
        if not self.is_parked(group):
            return "the crawl had stopped finding products"
        if self._stats[group.key].dead * 2 > self._stats[group.key].fetches:
            return "most links like them were dead"
        if is_filtered(group.sample):
            return "filters of known listings"
        if self._stats[group.key].relevant:
            return "links like them showed only known products"
        return "links like them led to no products"

    def save(self) -> dict[str, Any]:
        tallies = [[key, *astuple(tally)] for key, tally in self._stats.items() if tally.fetches]
        return {"tallies": tallies, "counts": [self._fetches, self._products, self._fruitless]}

    def restore(self, saved: dict[str, Any], *, same_run: bool) -> None:
        for key, *figures in saved.get("tallies", ()):
            tally = GroupStats(*figures)
            self._stats[key] = tally if same_run else tally.for_a_new_run()
        if same_run and saved:
            self._fetches, self._products, self._fruitless = saved["counts"]

    def _credit_listing(self, key: int) -> None:
        """The first listings cannot be judged until a link of theirs turns out to be a product."""
        if not key:
            return
        source = self._stats[key]
        if source.products:
            return
        if not source.rewards:
            source.reward(_LISTING_VALUE)
        source.fruitless = 0

    def _product_links(self, result: Harvest) -> _ProductLinks:
        linked = _ProductLinks()
        if result.has_records:
            return linked
        for address, group, is_new in result.links:
            is_fetched = self.aliases.product_at(address) is not None
            if is_fetched or (group is not None and self._leads_to_products(group)):
                linked.shown += 1
                key = self.aliases.key(address)
                if key not in self._listed:
                    self._listed.add(key)
                    linked.unlisted += 1
                    linked.confirms_a_product |= is_fetched
            elif is_new and group is not None and self._stats[group.sample.shape].rewards:
                linked.leads_on = True
        return linked

    def _leads_to_products(self, group: LinkGroup) -> bool:
        tally = self._stats[group.key]
        if not tally.fetches:
            tally = self._stats[group.sample.shape]
        if not tally.is_mostly_products:
            return False
        return tally.fruitless < PATIENCE or group.role is Role.TILE

    def _expects_products(self, group: LinkGroup) -> bool:
        """The shop says that they are products, by a price or in its sitemap, or they look so and many are dead."""
        own = self._stats[group.key]
        shape = self._stats[group.sample.shape]
        if group.role is Role.TILE:
            patience = _SHORT_PATIENCE + PATIENCE if shape.products else _SHORT_PATIENCE
            return own.products > 0 or own.fetches - own.dead < patience
        if not shape.is_mostly_products:
            return False
        return group.role is Role.LISTED or own.dead * 2 > own.fetches

    def _estimate(self, group: LinkGroup) -> float:
        own = self._stats[group.key]
        shape = self._stats[group.sample.shape]
        if own.fetches:
            return own.value
        if self.languages.is_doubtful(group.sample):
            return 0.01
        prior = _prior(group.sample) * (1 + group.hint) * (1 + min(group.waiting, 10) / 20)
        if shape.fetches and not shape.rewards:
            return prior * MISS_FACTOR ** (3 * shape.fetches)
        return max(min(prior, _LISTING_VALUE), shape.value * 0.9)

    def _priority(self, group: LinkGroup) -> float:
        # While a probe is out, others go first; but no connection waits for it.
        return self._estimate(group) / (1 + group.in_flight)

    def _second_look(self, groups: Collection[LinkGroup]) -> LinkGroup | None:
        """Overlapping categories can hide one with products of its own, so spare effort goes to parked listings."""
        if self._products:
            if self._fetches >= max(_EFFORT * self._products, _LEAST_EFFORT):
                return None
            if self._fruitless >= max(_LEAST_EFFORT, self._products) / 2:
                return None
            groups = [group for group in groups if self._deserves_second_look(group)]
        return min(groups, key=self._effort_spent, default=None)

    def _effort_spent(self, group: LinkGroup) -> float:
        own = self._stats[group.key]
        return own.fruitless / 2 if own.rewards else own.fruitless

    def _deserves_second_look(self, group: LinkGroup) -> bool:
        if self._stats[group.key].rewards:
            return True
        # Pages that show no product yet may be the upper levels of a tree whose leaves do.
        shape = self._stats[group.sample.shape]
        may_lead_on = shape.relevant > 0 or shape.fruitless < 4 * PATIENCE
        return may_lead_on and _is_promising(group.sample)


@lru_cache(maxsize=4096)
def _group_key(place: int, shape: str, language: str, is_tile: bool) -> int:
    if is_tile:
        return digest(place, shape, language, "tile")
    return digest(place, shape, language)


def _is_promising(address: Address) -> bool:
    return _prior(address) > _DULL_PRIOR


@lru_cache(maxsize=4096)
def _prior(address: Address) -> float:
    """What a group's URLs promise before any is fetched."""
    kind = words_in([address.family])
    if is_filtered(address) or not words("url_dull").isdisjoint(kind):
        return _DULL_PRIOR
    return _PLAIN_PRIOR if position_of(address).number is None else _PAGING_PRIOR
