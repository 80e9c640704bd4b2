"""The links that wait, each in its group, and the keys of those that have had their turn."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from zedbot_scrapy.frontier.links import SEEDS, Link, LinkGroup, LinkStore, Role, Seed
from zedbot_scrapy.urls.address import Address, parse_address


class LinkQueue:
    def __init__(self, store: LinkStore) -> None:
        self._store = store
        self._seen: dict[int, LinkGroup | None] = {}
        """Each URL's key, and the group that it waits in, or None once it is released."""
        self.groups: dict[int, LinkGroup] = {}
        self._stocked: dict[int, LinkGroup] = {}
        self._last_number = 0

    def __contains__(self, key: int) -> bool:
        """Whether a link with this key waits or was released."""
        return key in self._seen

    @property
    def waiting(self) -> int:
        return sum(group.waiting for group in self.groups.values())

    @property
    def stocked(self) -> Collection[LinkGroup]:
        """The groups in which links wait, but for the seeds'."""
        return self._stocked.values()

    def next_seeds(self) -> LinkGroup | None:
        for seed in Seed:
            group = self.groups.get(seed)
            if group is not None and group.waiting:
                return group
        return None

    def group_of(self, key: int) -> LinkGroup | None:
        """The group in which a link with this key waits."""
        return self._seen.get(key)

    def is_released(self, key: int) -> bool:
        return key in self._seen and self._seen[key] is None

    def count_by_group(self) -> Counter[LinkGroup]:
        return Counter(group for group in self._seen.values() if group is not None)

    def links_in(self, group: LinkGroup) -> list[Link]:
        """Those that have not been released by way of another group."""
        links = [*group.head, *self._store.get(group.stored)]
        return [link for link in links if self.group_of(link.key) is not None]

    def group(self, key: int, place: int, sample: Address, role: Role | None = None, hint: float = 0) -> LinkGroup:
        """The group with this key, which is made if it is new."""
        if key not in self.groups:
            self.groups[key] = LinkGroup(key, place, sample, role, hint)
        return self.groups[key]

    def new_link(self, url: str, key: int, group: int, **more: Any) -> Link:
        self._last_number += 1
        return Link(self._last_number, url, queue=group, group=group, key=key, **more)

    def push(self, link: Link, group: LinkGroup) -> None:
        self._seen[link.key] = group
        self._store.put(link)
        self._stock(link, group)

    def pop(self, group: LinkGroup) -> Link:
        link = group.pop(self._store)
        if not group.waiting:
            self._stocked.pop(group.key, None)
        return link

    def mark_released(self, keys: Iterable[int]) -> None:
        for key in keys:
            self._seen[key] = None

    def end_fetch(self, link: Link) -> None:
        self.groups[link.queue].in_flight -= 1

    def note_unfetched(self, link: Link, reason: str, product: str | None = None) -> None:
        """Store a link that never waits, so that the run's account can tell of it."""
        self._store.put(link)
        self._store.skip(link, reason, product)

    def reload(self, link: Link, *, is_waiting: bool) -> None:
        """Take back a link that an interrupted run has stored."""
        address = parse_address(link.url)
        if link.group not in SEEDS:
            self.group(link.group, link.place, address, link.role)
        if is_waiting:
            group = self.group(link.queue, link.place, address)
            self._stock(link, group)
            if not self.is_released(link.key):
                self._seen[link.key] = group

    def number_after(self, link: Link) -> None:
        self._last_number = link.number

    def _stock(self, link: Link, group: LinkGroup) -> None:
        group.push(link)
        if group.key not in SEEDS:
            self._stocked[group.key] = group
