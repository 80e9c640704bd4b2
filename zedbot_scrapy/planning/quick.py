"""Decide which products' pages a quick run must read, and for which a tile or an endpoint is enough.

A run calls `plan_quick_run` whenever it has nothing to fetch, until the plan has no page left to read. The plan
depends on the facts alone, so a resumed run comes to the same one.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from zedbot_scrapy.planning.comparison import Change, Comparison, compare, differs, is_confirmed_by_page
from zedbot_scrapy.planning.facts import Disagreement, Known, KnownProduct, Seen
from zedbot_scrapy.planning.listings import share_of_a_night
from zedbot_scrapy.values.offer import OfferSource

SAMPLE = 12
"""The pages that must all agree with a source before its changed prices are taken at its word."""
LEAST_CHECKED = 5
"""The pages against which unchanged prices are checked, however small the shop."""
_MISSES_ALLOWED = 0.01
"""A price may change between the fetch of a listing and that of a page."""


@dataclass(frozen=True, slots=True)
class Plan:
    """The next step of a quick run."""

    read: Sequence[KnownProduct]
    """The pages to read now. What they say may call for more."""
    carry: Sequence[Comparison]
    """Once there is nothing to read, the products that are carried over without their pages."""
    read_if_changed: frozenset[str]
    """The keys of those in `read` for which the shop's word that a page is unchanged would do."""
    unsighted: Sequence[str]
    """The keys of the products that a listing may show, and that nothing has shown yet."""
    distrusted: Mapping[OfferSource, Disagreement]
    has_doubts: bool
    """Some pages have contradicted a tile or an endpoint, or could not be read."""


@dataclass(frozen=True, slots=True)
class _Group:
    """Products that one sample vouches for."""

    members: Sequence[Comparison]
    sample_size: int


def plan_quick_run(known: Known, seen: Seen) -> Plan:
    """Return the pages to read next or, once there are none, the products to carry over."""
    comparisons, distrusted = _compare_with_trusted_sources(known, seen)
    unchanged = [each for each in comparisons.values() if each.change is Change.NONE]
    changed_groups = _mass_changes(comparisons.values(), len(known.products))
    unchanged_groups = [_Group(members, LEAST_CHECKED) for members in _grouped(unchanged, _source)]
    in_rotation = _in_rotation(known)

    vouched = unchanged + [each for group in changed_groups if _holds(group, seen) for each in group.members]
    carried = {each.product.key for each in vouched if not _needs_page(each)} - in_rotation
    # Samples of changes come first, since they decide the most. Pages that are read anyway count towards the others.
    read = _samples(changed_groups, seen)
    if not read:
        read = [product for key, product in known.products.items() if key not in carried and _is_waiting(key, seen)]
    if not read:
        read = _samples(unchanged_groups, seen)
    optional = (product.key for product in read if not product.must_be_read and not product.is_matched)
    return Plan(
        read=read,
        carry=[] if read else [each for each in vouched if _is_waiting(each.product.key, seen)],
        read_if_changed=frozenset(key for key in optional if key not in comparisons and key not in in_rotation),
        unsighted=[key for key, product in known.products.items() if _is_unsighted(product, comparisons.get(key))],
        distrusted=distrusted,
        has_doubts=bool(distrusted) or any(_has_failed(group, seen) for group in changed_groups + unchanged_groups),
    )


def count_other_prices(known: Known, seen: Seen) -> int:
    """The pages that were read, and whose tiles show none of their prices."""
    count = 0
    for key, page in seen.pages.items():
        tiles = [each for each in seen.sightings.get(key, ()) if each.source is OfferSource.LISTING]
        if key in known.products and tiles and not any(tile.shows(price) for tile in tiles for price in page.prices):
            count += 1
    return count


def _compare_with_trusted_sources(
    known: Known, seen: Seen
) -> tuple[dict[str, Comparison], dict[OfferSource, Disagreement]]:
    """When a source loses its trust the next best speaks, and is checked in its turn."""
    distrusted = dict(seen.distrusted)
    unproved = set() if known.trusts_lastmod else {OfferSource.SITEMAP}
    while True:
        ignored = unproved.union(distrusted)
        comparisons = {}
        for key, product in known.products.items():
            comparison = compare(product, seen.sightings.get(key, ()), ignored)
            if comparison is not None:
                comparisons[key] = comparison
        disagreements = _disagreements(comparisons, seen)
        if not disagreements:
            return comparisons, distrusted
        distrusted |= disagreements


def _disagreements(comparisons: Mapping[str, Comparison], seen: Seen) -> dict[OfferSource, Disagreement]:
    """A source is wrong if it hides a change, or if most of what it says is not on the pages."""
    read = [each for key, each in comparisons.items() if key in seen.pages and each.change is not Change.UNCLEAR]
    found = {}
    for checked in _grouped(read, _source):
        misses = [each for each in checked if not is_confirmed_by_page(each, seen.pages[each.product.key])]
        unchanged = sum(each.change is Change.NONE for each in checked)
        stale = sum(each.change is Change.NONE for each in misses)
        if stale > _MISSES_ALLOWED * unchanged or 2 * len(misses) > max(len(checked), LEAST_CHECKED):
            found[_source(checked[0])] = Disagreement(len(misses), len(checked), misses[0].product.page_url)
    return found


def _mass_changes(comparisons: Iterable[Comparison], shop_size: int) -> list[_Group]:
    """The changes that are too common to read each page for, in groups of tiles that are alike."""
    changed = [each for each in comparisons if each.change is not Change.NONE]
    reworded = [each for each in changed if each.change is Change.WORDS]
    edits = Counter(each.edit for each in reworded)
    common = [each for each in reworded if edits[each.edit] > SAMPLE]
    groups = [_Group(members, LEAST_CHECKED) for members in _grouped(common, _kind_of_rewording)]
    if len(changed) - len(reworded) > max(shop_size / 2, 2 * SAMPLE):
        repriced = [each for each in changed if each.change is Change.OFFER]
        groups += [_Group(members, SAMPLE) for members in _grouped(repriced, _kind_of_repricing)]
    return groups


def _kind_of_rewording(comparison: Comparison) -> Hashable:
    return comparison.sighting.appearance.structure, comparison.edit


def _kind_of_repricing(comparison: Comparison) -> Hashable:
    """A sample of "€10" says nothing of "from €10", or of "€10" under a badge."""
    sighting = comparison.sighting
    return sighting.source, sighting.appearance.structure, sighting.labels, comparison.edit


def _holds(group: _Group, seen: Seen) -> bool:
    """Whether the pages that were read bear the group out.

    New words may mean "sold out" in a way that no word list has. Stock also changes unseen, but not on most pages.
    """
    checked = [(each, seen.pages[each.product.key]) for each in group.members if each.product.key in seen.pages]
    restocked = 0
    for comparison, page in checked:
        if not is_confirmed_by_page(comparison, page):
            return False
        before = comparison.product.provenance
        if before is not None and comparison.sighting.source is OfferSource.LISTING:
            if comparison.edit and before.name != page.name:
                return False
            if comparison.edit and differs(before.offer.availability, page.offer.availability):
                restocked += 1
    return 2 * restocked <= len(checked)


def _samples(groups: Sequence[_Group], seen: Seen) -> list[KnownProduct]:
    """The pages that the groups' samples still lack. The longest unread are due in the rotation anyway."""
    sample = []
    for group in groups:
        lacking = group.sample_size - sum(each.product.key in seen.pages for each in group.members)
        waiting = (each.product for each in group.members if _is_waiting(each.product.key, seen))
        sample += heapq.nsmallest(lacking, waiting, key=_age)
    return sample


def _has_failed(group: _Group, seen: Seen) -> bool:
    """Whether so many of its pages gave no record that the shop or the wrapper may be broken."""
    checked = sum(each.product.key in seen.pages for each in group.members)
    tried = sum(not _is_waiting(each.product.key, seen) for each in group.members)
    return tried - checked > max(checked, SAMPLE)


def _in_rotation(known: Known) -> set[str]:
    count = share_of_a_night(len(known.products), known.rotation_nights)
    return {product.key for product in heapq.nsmallest(count, known.products.values(), key=_age)}


def _needs_page(comparison: Comparison) -> bool:
    """A matched product's price, stock and sizes come from its page or the shop's endpoint, never from a tile."""
    product = comparison.product
    if product.must_be_read or not product.is_matched:
        return product.must_be_read
    has_all = product.provenance is not None and product.provenance.endpoint_has_all
    states_stock = comparison.sighting.offer.availability is not None
    return not (_source(comparison) is OfferSource.ENDPOINT and has_all and states_stock)


def _is_unsighted(product: KnownProduct, comparison: Comparison | None) -> bool:
    if product.provenance is None or not product.provenance.appearances:
        return False
    return comparison is None or _source(comparison) is OfferSource.SITEMAP


def _is_waiting(key: str, seen: Seen) -> bool:
    return key not in seen.pages and key not in seen.asked


def _age(product: KnownProduct) -> tuple[str, str]:
    """Keys are hashes, so the pages of one second come in a random order."""
    return product.read_at, product.key


def _source(comparison: Comparison) -> OfferSource:
    return comparison.sighting.source


def _grouped(comparisons: Iterable[Comparison], kind_of: Callable[[Comparison], Hashable]) -> list[list[Comparison]]:
    groups = defaultdict(list)
    for comparison in comparisons:
        groups[kind_of(comparison)].append(comparison)
    return list(groups.values())
