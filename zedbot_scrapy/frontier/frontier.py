"""Release the links that a crawl has yet to fetch, in the order that its strategy chooses."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from zedbot_scrapy.frontier.addresses import Addresses
from zedbot_scrapy.frontier.discovery import Discovery
from zedbot_scrapy.frontier.earlier_links import EarlierLinks
from zedbot_scrapy.frontier.focused import Focused
from zedbot_scrapy.frontier.languages import Languages
from zedbot_scrapy.frontier.links import OUT_OF_SCOPE, SEEDS, Link, LinkGroup, LinkStore, Outcome, Reach, Role, Seed
from zedbot_scrapy.frontier.policies import MakePolicy, Policy, Random, Thesis
from zedbot_scrapy.frontier.queue import LinkQueue
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.identity.aliases import Aliases
from zedbot_scrapy.sources.listings import Listing
from zedbot_scrapy.urls.address import Address, parse_address

STRATEGIES: dict[str, type[Policy]] = {"focused": Focused, "thesis": Thesis, "breadth": Policy, "random": Random}

_MAX_SITEMAPS = 5_000


class Frontier:
    def __init__(self, strategy: MakePolicy, scope: Scope, store: LinkStore, depth_limit: int = 0) -> None:
        aliases = Aliases()
        languages = Languages()
        self.scope = scope
        self._store = store
        self._policy = strategy(aliases, languages)
        self._queue = LinkQueue(store)
        self.addresses = Addresses(aliases, languages, is_selective=self._policy.is_selective)
        self.discovery = Discovery(scope, self.addresses, self._queue, self._policy, depth_limit)
        self._reach = Reach.ALL
        self._sitemaps = 0
        self._skipped: Counter[str] = Counter()

    @property
    def waiting(self) -> int:
        return self._queue.waiting

    @property
    def reach(self) -> Reach:
        return self._reach

    def limit_to(self, reach: Reach) -> None:
        self._reach = reach
        self.discovery.reads_links = reach is not Reach.NONE

    def follow_only_new_links(self, earlier_links: EarlierLinks) -> None:
        self.discovery.earlier_links = earlier_links
        self.addresses.skip_dead(())

    def follow_paging(self, series: Iterable[int]) -> None:
        """Follow these listings to their ends, also onto pages that were empty on an earlier night."""
        if self.discovery.earlier_links is not None:
            self.discovery.earlier_links.followed_series.update(series)

    def add_seeds(self, seed: Seed, urls: Iterable[str], role: Role | None = None) -> None:
        """Queue links that are fetched whatever the strategy thinks of them."""
        for url in urls:
            address = parse_address(url)
            key = self.addresses.key(address)
            if seed is Seed.SITEMAP and not self._admits_sitemap(url):
                continue
            if seed in (Seed.KNOWN_PRODUCT, Seed.NEW_PRODUCT) and self.scope.resolve(url, url) is None:
                self._queue.note_unfetched(self._queue.new_link(url, key, seed), OUT_OF_SCOPE)
            elif not self.has_asked(address):
                link = self._queue.new_link(url.partition("#")[0], key, seed, role=role)
                self._queue.push(link, self._queue.group(seed, 0, address))

    def has_asked(self, address: Address) -> bool:
        """Whether the page was fetched, or is sure to be."""
        key = self.addresses.key(address)
        group = self._queue.group_of(key)
        return key in self._queue and (group is None or group.key in SEEDS)

    def unfetched_link(self, url: str) -> Link:
        """Store a link for a product whose record came with no fetch."""
        key = self.addresses.key(parse_address(url))
        link = self._queue.new_link(url, key, Seed.NEW_PRODUCT, role=Role.UNFETCHED)
        self._store.put(link)
        return link

    def release(self) -> Link | None:
        while group := self._next_group():
            link = self._queue.pop(group)
            if self._needs_fetch(link):
                group.in_flight += 1
                return link
        return None

    def release_again(self, link: Link) -> None:
        """Note that a link which has had its fetch gets another."""
        self._queue.group(link.queue, link.place, parse_address(link.url)).in_flight += 1

    def left(self) -> dict[str, int]:
        """How many links were not fetched, by reason."""
        reasons = self._skipped.copy()
        for group, count in self._queue.count_by_group().items():
            reason = "not reached" if group.key in SEEDS else self._policy.why_left(group)
            reasons[reason] += count
        reasons["actions on a cart or an account"] = len(self.scope.actions)
        return {reason: count for reason, count in reasons.most_common() if count}

    def unfollowed(self) -> list[str]:
        """The links that were left although they may be products that the run lacks."""
        groups = [group for group in self._within_reach() if self._policy.holds_products(group)]
        left = {link.key: link.url for group in groups for link in self._queue.links_in(group)}
        return [url for url in left.values() if not self.addresses.why_needless(parse_address(url))]

    def save(self) -> dict[str, Any]:
        return {"policy": self._policy.save(), "skipped": dict(self._skipped)} | self.addresses.save()

    def restore(self, saved: dict[str, Any], *, same_run: bool) -> None:
        self._policy.restore(saved["policy"], same_run=same_run)
        self.addresses.restore(saved, same_run=same_run)
        if same_run:
            self._skipped.update(saved["skipped"])

    def reload(self, link: Link, outcome: Outcome | None, product: str | None, listing: Listing | None) -> None:
        """Take back a link of an interrupted run, in their order, with what its fetch gave."""
        self._queue.number_after(link)
        if link.group == Seed.ENDPOINT:  # It is read again from its first page.
            return
        self._queue.reload(link, is_waiting=outcome is None)
        if outcome in (None, Outcome.SKIPPED):
            return
        self._queue.mark_released([link.key])
        if product is not None:
            self.addresses.aliases.remember(parse_address(link.url), product)
        if listing is not None:
            self.discovery.paging.note(listing)

    def _admits_sitemap(self, url: str) -> bool:
        self._sitemaps += 1
        return self._sitemaps <= _MAX_SITEMAPS and not self.scope.refusal(url, is_sitemap=True)

    def _needs_fetch(self, link: Link) -> bool:
        """Give a link its turn. Where it needs no fetch, store why."""
        address = parse_address(link.url)
        is_seed = link.queue in SEEDS
        # A token may have been recognised since the link was queued.
        keys = {link.key} if is_seed else {link.key, self.addresses.key(address)}
        is_fetched = any(self._queue.is_released(key) for key in keys)
        self._queue.mark_released(keys)
        if is_fetched and link.queue != Seed.REDIRECT:
            self._store.skip(link, "fetched by another link")
            return False
        reason = None if is_seed else self.addresses.why_needless(address)
        if reason:
            self._skipped[reason] += 1
            self._store.skip(link, reason, self.addresses.aliases.product_at(address))
        return not reason

    def _within_reach(self) -> Collection[LinkGroup]:
        groups = self._queue.stocked
        if self._reach is Reach.LISTED:
            return [group for group in groups if group.role is Role.LISTED and self._policy.may_be_products(group)]
        return groups if self._reach is Reach.ALL else ()

    def _next_group(self) -> LinkGroup | None:
        seeds = self._queue.next_seeds()
        if seeds is not None:
            return seeds
        groups = self._within_reach()
        is_whole_crawl = self.discovery.earlier_links is None and self._reach is Reach.ALL
        if not is_whole_crawl:  # Only a whole crawl takes a second look at parked groups.
            groups = [group for group in groups if not self._policy.is_parked(group)]
        return self._policy.choose(groups)
