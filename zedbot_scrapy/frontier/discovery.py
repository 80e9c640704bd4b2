"""Find new links in what a crawl has fetched, and tell the strategy how each fetch paid."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from selectolax.lexbor import LexborNode

from zedbot_scrapy.frontier.addresses import Addresses
from zedbot_scrapy.frontier.earlier_links import EarlierLinks
from zedbot_scrapy.frontier.links import INDEXES, SEEDS, FoundLink, Harvest, Link, LinkGroup, Role, Seed
from zedbot_scrapy.frontier.paging import Paging
from zedbot_scrapy.frontier.policies import Policy
from zedbot_scrapy.frontier.queue import LinkQueue
from zedbot_scrapy.frontier.scope import Scope
from zedbot_scrapy.identity.records import Identity
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.links import links_of, place_of
from zedbot_scrapy.sources.listings import Listing, main_list, read_listing
from zedbot_scrapy.sources.tiles import Tile, find_tiles
from zedbot_scrapy.urls.address import Address, digest, parse_address
from zedbot_scrapy.urls.paging import is_view
from zedbot_scrapy.urls.resolving import absolute_url

Anchors = list[tuple[LexborNode, Address]]

_MAX_REDIRECTS = 10
_MOST_RETURNS = 2
"""A shop may send us back to the same URL once, to change the scheme or after setting a cookie."""
_SITEMAP_SAMPLE = 50
_FIRST_SHUFFLE = 4
_SHUFFLE_EVERY = 40
"""After so many dead links a group is sampled across, and no longer taken in order."""
_HINT = 0.5
"""What a picture, and a price beside it, each add to the promise of a new group."""
_SEEN_EARLIER = digest("seen earlier")


class Discovery:
    def __init__(self, scope: Scope, addresses: Addresses, queue: LinkQueue, policy: Policy, depth_limit: int) -> None:
        self._scope = scope
        self._addresses = addresses
        self._queue = queue
        self._policy = policy
        self._depth_limit = depth_limit
        self.paging = Paging()
        self._dead_in_group: Counter[int] = Counter()
        self._passed_over: set[int] = set()
        self.reads_links = True
        self.earlier_links: EarlierLinks | None = None
        """Where they are given, only the links that they lack are followed."""

    def resolve(self, url: str) -> Address | None:
        """None for a page that the crawl leaves out."""
        address = self._scope.resolve(url, url)
        if address is None or self._addresses.languages.is_copy(address):
            return None
        return address

    def add_listed(self, index: Link, listed: Iterable[str], role: Role = Role.LISTED) -> Listing:
        """Take a sitemap's or an endpoint's entries, shuffled so that the first few speak for all. Returns those."""
        urls = list(listed)
        random.Random(0).shuffle(urls)
        place = digest("sitemap", "".join(char for char in index.url if not char.isdigit()))
        addresses = list(filter(None, map(self.resolve, urls)))
        for address in addresses:
            key = self._addresses.key(address)
            if key not in self._queue and self._is_new_tonight(address, key, role):
                self._enqueue(address, self._group_for(address, place, role), depth=1, role=role)
        sample = addresses[:_SITEMAP_SAMPLE]
        for address in sample:
            self._pass_over(address, None)
        return Listing(index.key, 0, [self._addresses.key(address) for address in sample])

    def note_page(
        self, link: Link, page: Page, identities: list[Identity], score: float, *, one_a_page: bool
    ) -> tuple[Listing | None, list[Tile]]:
        """Learn from a fetched page, and queue its links. Returns what it lists, unless it is a product's own."""
        address = parse_address(page.url)
        is_product = bool(identities) and one_a_page
        if identities:
            self._addresses.languages.note_product(address, page.language)
        is_needless = is_product and self.earlier_links is not None
        anchors = self._anchors(page) if self.reads_links and not is_needless else []
        listing, tiles = (None, []) if is_product else self._read_listing(page, anchors)
        found = tuple(self._take_links(link, tiles, anchors))
        if is_product:
            self._addresses.note_product(address, identities[0], (each.address for each in found))
        elif listing is None:
            self._step_over(link, is_transient=False)
        new_records = sum(identity.is_new for identity in identities)
        self._finish(link, Harvest(score, new_records, has_records=bool(identities), links=found))
        return listing, tiles

    def note_redirect(self, link: Link, location: str) -> str | None:
        """Queue the target. Returns why not, where it is not followed."""
        target = absolute_url(link.url, location)
        chain = (*link.chain, link.key)
        refusal = self._redirect_refusal(link, target, chain) if target else "it is not a web address"
        if refusal or not target:
            self._step_over(link, is_transient=False)
            self._finish(link, Harvest())
            return refusal
        self._queue.end_fetch(link)
        address = parse_address(target)
        following = self._queue.new_link(target.partition("#")[0], self._addresses.key(address), Seed.REDIRECT)
        following = replace(
            following, group=link.group, place=link.place, via=link.via, chain=chain, depth=link.depth, role=link.role
        )
        self._queue.push(following, self._queue.group(Seed.REDIRECT, 0, address))
        return None

    def note_miss(self, link: Link, *, is_dead: bool = False) -> None:
        self._step_over(link, is_transient=False)
        self._finish(link, Harvest(is_dead=is_dead))
        if is_dead and link.queue not in SEEDS:
            self._dead_in_group[link.queue] += 1
            if self._dead_in_group[link.queue] % _SHUFFLE_EVERY == _FIRST_SHUFFLE:
                self._queue.groups[link.queue].shuffle()

    def note_nothing(self, link: Link) -> None:
        """End a fetch that says nothing of its group: a sitemap, or a fault that may pass."""
        self._queue.end_fetch(link)
        self._step_over(link, is_transient=True)

    def _anchors(self, page: Page) -> Anchors:
        anchors = []
        for href, node in links_of(page):
            address = self._scope.resolve(page.base_url, href)
            if address is not None:
                anchors.append((node, address))
        return anchors

    def _read_listing(self, page: Page, anchors: Anchors) -> tuple[Listing | None, list[Tile]]:
        plain = [(node, address) for node, address in anchors if not is_view(address)]
        tiles = find_tiles(page, {node.mem_id: address for node, address in plain})
        entries = [self._addresses.key(address) for address in main_list(tiles, plain)]
        if not entries:
            return None, tiles
        listing = read_listing(page, tiles, entries, [address for _, address in anchors])
        self.paging.note(listing)
        return listing, tiles

    def _take_links(self, source: Link, tiles: list[Tile], anchors: Anchors) -> Iterator[FoundLink]:
        if 0 < self._depth_limit <= source.depth:
            return
        taken: Counter[int] = Counter()
        on_page: set[int] = set()
        tile_links = {tile.address.key: tile.link for tile in tiles}
        for node, address in anchors:
            key = self._addresses.key(address)
            if key in on_page:
                continue
            is_new = key not in self._queue
            group = self._queue.group_of(key)
            role = Role.TILE if address.key in tile_links else None
            if is_new and not self._is_new_tonight(address, key, role):
                if role is Role.TILE:
                    self._pass_over(address, role)
                    yield FoundLink(address, None, is_new=False)
                continue
            if is_new or self._may_move(group, role):
                target = self._target_group(address, role, node, tile_links.get(address.key, node))
                if target is None or not self._accepts(target, taken[target.key], is_new=is_new):
                    continue
                if target is not group:
                    taken[target.key] += 1
                    self._enqueue(address, target, depth=source.depth + 1, via=source.group, role=role)
                    group = target
            on_page.add(key)
            yield FoundLink(address, group, is_new)

    def _target_group(
        self, address: Address, role: Role | None, link: LexborNode, main_link: LexborNode
    ) -> LinkGroup | None:
        """The group that a link belongs in, by the place of its tile's main link. None if it is not to be followed."""
        if self._scope.refuses_link(address, link) or self._addresses.languages.is_copy(address):
            return None
        place = digest(place_of(main_link)) if self._policy.uses_places else 0
        return self._group_for(address, place, role, link)

    def _accepts(self, group: LinkGroup, taken_from_page: int, *, is_new: bool) -> bool:
        if is_new:
            return self._policy.admits(group, taken_from_page)
        return not self._policy.is_parked(group)

    def _may_move(self, group: LinkGroup | None, role: Role | None) -> bool:
        """Whether a waiting link is better off in the group that now shows it."""
        if group is None or group.key in SEEDS or not self._policy.is_selective:
            return False
        if role is Role.TILE and group.role is not Role.TILE:
            return True
        return self._policy.is_parked(group)

    def _is_new_tonight(self, address: Address, key: int, role: Role | None) -> bool:
        return self.earlier_links is None or self.earlier_links.is_new(address, key, role)

    def _pass_over(self, address: Address, role: Role | None) -> None:
        """Tell the account what a link of an earlier night is. It may still be fetched as a seed."""
        earlier = self.earlier_links
        key = self._addresses.key(address)
        if earlier is None or key in self._passed_over or key in self._queue:
            return
        self._passed_over.add(key)
        link = self._queue.new_link(address.url, key, _SEEN_EARLIER, role=role)
        self._queue.note_unfetched(link, earlier.reason(key), earlier.products.get(key))

    def _step_over(self, link: Link, *, is_transient: bool) -> None:
        """A listing's later pages may be linked from the one that failed, and from no other."""
        following = self.paging.after(link, is_transient=is_transient)
        if following is None:
            return
        key = self._addresses.key(following)
        was_dead = self.earlier_links is not None and key in self.earlier_links.dead
        if was_dead or key in self._queue or not self._scope.resolve(following.url, following.url):
            return
        group = self._group_for(following, link.place, None)
        self._enqueue(following, group, depth=link.depth, via=link.via, role=Role.GUESS)

    def _redirect_refusal(self, link: Link, target: str, chain: tuple[int, ...]) -> str | None:
        refusal = self._scope.refusal(target, is_sitemap=link.group == Seed.SITEMAP)
        if refusal:
            return refusal
        address = parse_address(target)
        key = self._addresses.key(address)
        if len(chain) > _MAX_REDIRECTS or chain.count(key) > _MOST_RETURNS:
            return "the redirects go round in a circle"
        if key not in chain and self._queue.is_released(key):
            return "it is fetched already"
        if link.group == Seed.START or link.group in INDEXES:
            return None
        if self._scope.resolve(target, target) is None:
            return "it is not a page that the wrapper allows"
        if key in chain or link.group == Seed.KNOWN_PRODUCT:
            return None
        return self._addresses.why_needless(address)

    def _finish(self, link: Link, harvest: Harvest) -> None:
        self._queue.end_fetch(link)
        group = None if link.group in SEEDS else self._queue.groups.get(link.group)
        self._policy.learn(link, group, harvest)

    def _group_for(self, address: Address, place: int, role: Role | None, link: LexborNode | None = None) -> LinkGroup:
        key = self._policy.group_key(address, place, role)
        if key in self._queue.groups:
            return self._queue.groups[key]
        hint = _HINT if role is Role.TILE else 0
        if link is not None and link.css_first("img") is not None:
            hint += _HINT
        return self._queue.group(key, place, address, role, hint)

    def _enqueue(self, address: Address, group: LinkGroup, *, depth: int, via: int = 0, role: Role | None) -> None:
        key = self._addresses.key(address)
        link = self._queue.new_link(address.url, key, group.key, place=group.place, via=via, depth=depth, role=role)
        self._queue.push(link, group)
