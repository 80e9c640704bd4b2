"""Find the types among pages: by the chunks of text that they share, checked and completed by structure.

Chunks gather the pages into groups, largest first. A page joins a group only if it is built like the others.
Groups that differ by no more than an optional part are then merged, and take in the pages left over.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from zedbot_scrapy.extraction.templates.tree import TextTree
from zedbot_scrapy.wrapper.template.grammar import TEXT

MAX_CLUSTERS = 100
_MAX_WITH_SMALL_ONES = 20
"""From this many clusters on, a group of a few pages opens no new one."""
_LEAST_PAGES = 10
_TRIES = 200
"""Each try looks at every page, so a bound on them keeps the time linear."""
_PAGES_PROFILED = 40
_SHARED_COUNTED = 100
"""A larger menu does not make two pages more alike."""
_CHUNKS_COUNTED = 6
"""Nor does a long list of a category's names make them more different."""
_STRAY_SHARE = 0.15
"""How far a page's structure may differ from that of the group which it joins."""
_NEARLY_NEAREST = 1.25
"""A cluster of few pages is lenient, so it may take a group only if no other is much nearer."""
_DIFFERENCE = 0.28
"""The traits that set two groups of one type apart, over those that they share."""
_CHANCE_DIFFERENCE = {1: 1.2, 2: 0.6, 3: 0.4}
"""The same in a small sample, by the size of the larger group."""


@dataclass(frozen=True, slots=True)
class PageTraits:
    """What clustering needs of a page. Hashes, so that thousands of pages fit in memory."""

    chunks: frozenset[int]
    joints: frozenset[int]
    """The page's structure: each tag, class and id with the parent that it stands in."""


def traits_of(tree: TextTree) -> PageTraits:
    joints: set[int] = set()
    pending = [(tree.root, "")]
    while pending:
        parent, parent_kind = pending.pop()
        for child in parent.children:
            if child.tag == TEXT:
                continue
            marks = child.plain_marks
            if marks:
                joints.update(hash((parent.tag, child.tag, mark)) for mark in marks)
            else:
                joints.add(hash((parent_kind, child.tag)))
            pending.append((child, child.tag + "".join(marks)))
    return PageTraits(frozenset(map(hash, tree.texts)), frozenset(joints))


@dataclass(frozen=True, slots=True)
class _Spread:
    """The traits that nearly all pages of a group have, that most have, and that more than a few have."""

    firm: frozenset[int]
    usual: frozenset[int]
    known: frozenset[int]

    @classmethod
    def of(cls, pages: Sequence[frozenset[int]]) -> "_Spread":
        counts = Counter[int]()
        for page in pages:
            counts.update(page)

        def on_more_than(share: float) -> frozenset[int]:
            return frozenset(trait for trait, count in counts.items() if count > share * len(pages))

        return cls(firm=on_more_than(0.9), usual=on_more_than(0.5), known=on_more_than(0.1))


@dataclass(frozen=True, slots=True)
class _PageGroup:
    size: int
    chunks: _Spread
    joints: _Spread

    @classmethod
    def of(cls, members: list[int], pages: Sequence[PageTraits]) -> "_PageGroup":
        some = [pages[n] for n in members[:: len(members) // _PAGES_PROFILED + 1]]
        return cls(len(members), _Spread.of([page.chunks for page in some]), _Spread.of([page.joints for page in some]))


@dataclass(frozen=True, slots=True)
class _Cluster:
    founder: _PageGroup
    """The first and largest group stands for all. An average would grow vaguer with each page, and attract more."""
    members: list[int]


@dataclass(frozen=True, slots=True)
class Clusters:
    types: list[list[int]]
    """The pages' positions, type by type, the commonest type first."""
    rest: list[int]
    """Pages of rare types, where there are too many types to list."""


def cluster(pages: Sequence[PageTraits]) -> Clusters:
    least = min(_LEAST_PAGES, max(2, len(pages) // 10))
    holders = _telling_chunks(pages, least)
    pages = [replace(page, chunks=frozenset(filter(holders.__contains__, page.chunks))) for page in pages]
    clusters: list[_Cluster] = []
    rest: list[int] = []
    for members in sorted(_gather(holders.values(), pages, least), key=len, reverse=True):
        group = _PageGroup.of(members, pages)
        home = _home_of(group, clusters, len(pages))
        if home:
            home.members.extend(members)
        elif len(clusters) < (MAX_CLUSTERS if len(members) >= least else _MAX_WITH_SMALL_ONES):
            clusters.append(_Cluster(group, members))
        else:
            rest += members
    types = sorted((sorted(each.members) for each in clusters), key=lambda members: (-len(members), members[0]))
    return Clusters(types, sorted(rest))


def _home_of(group: _PageGroup, clusters: Sequence[_Cluster], sample: int) -> _Cluster | None:
    distances = [len(each.founder.joints.usual ^ group.joints.usual) for each in clusters]
    for number in sorted(range(len(clusters)), key=distances.__getitem__):
        if distances[number] > _NEARLY_NEAREST * min(distances):
            break
        if _are_one_type(clusters[number].founder, group, sample):
            return clusters[number]
    return None


def _telling_chunks(pages: Sequence[PageTraits], least: int) -> dict[int, tuple[int, ...]]:
    """The pages of each chunk that is neither on every page nor on too few."""
    holders = defaultdict(list)
    for n, page in enumerate(pages):
        for chunk in page.chunks:
            holders[chunk].append(n)
    return {chunk: tuple(members) for chunk, members in holders.items() if least <= len(members) < len(pages)}


def _gather(candidates: Iterable[tuple[int, ...]], pages: Sequence[PageTraits], least: int) -> Iterator[list[int]]:
    """Each page once: with others that share a chunk, else with others that are built alike, else alone."""
    free = set(range(len(pages)))
    for candidate in sorted(set(candidates), key=lambda members: (-len(members), members))[:_TRIES]:
        members = [n for n in candidate if n in free]
        if len(members) >= least:
            alike = _built_like(_PageGroup.of(members, pages).joints.usual, members, pages)
            if len(alike) >= least:
                free.difference_update(alike)
                yield alike
    for leader in sorted(free)[:_TRIES]:
        if leader in free:
            alike = _built_like(pages[leader].joints, sorted(free), pages)
            free.difference_update(alike)
            yield alike
    for loner in sorted(free):
        yield [loner]


def _built_like(joints: frozenset[int], members: Iterable[int], pages: Sequence[PageTraits]) -> list[int]:
    leeway = _STRAY_SHARE * min(len(joints), _SHARED_COUNTED)
    return [n for n in members if len(pages[n].joints ^ joints) <= leeway]


def _are_one_type(larger: _PageGroup, smaller: _PageGroup, sample: int) -> bool:
    """The fewer the pages, the more they must differ to be two types, since some of it is chance."""
    is_sure = larger.size >= _LEAST_PAGES or (larger.size > 1 and sample >= 5 * _LEAST_PAGES)
    counts_chunks = is_sure or smaller.size > 2
    own = [
        _own_traits(larger, smaller, counts_chunks=counts_chunks),
        _own_traits(smaller, larger, counts_chunks=counts_chunks),
    ]
    # An optional part sets one group apart. A second type also lacks something of the first.
    difference = min(own) + min(max(own), 5 * min(own) + max(own) / 3)
    shared = len(larger.joints.usual & smaller.joints.usual)
    if is_sure:
        return difference <= _DIFFERENCE * min(shared, _SHARED_COUNTED)
    return difference <= _CHANCE_DIFFERENCE[min(larger.size, 3)] * shared


def _own_traits(group: _PageGroup, other: _PageGroup, *, counts_chunks: bool) -> int:
    """How many traits nearly all of the group's pages have, and hardly any of the other's."""
    count = len(group.joints.firm - other.joints.known)
    if counts_chunks:
        count += min(len(group.chunks.firm - other.chunks.known), _CHUNKS_COUNTED)
    return count
