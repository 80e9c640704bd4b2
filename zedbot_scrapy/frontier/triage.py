"""Decide which products' pages a quick run must read, and for which the shop's other word is enough."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from zedbot_scrapy.frontier.cover import share_of_a_night
from zedbot_scrapy.sources.sightings import Sighting, prices_of
from zedbot_scrapy.values.offer import OfferSource

T = TypeVar("T")
K = TypeVar("K")
Offer = Mapping[str, Any]
SAMPLE = 12
"""The pages that must all agree with a source before its changed prices are taken at its word."""
LEAST_CHECKED = 5
"""The pages against which a source's unchanged prices are checked, however small the shop."""
_MISSES_ALLOWED = 0.01
"""A price may change between the fetch of a listing and that of a page."""


@dataclass(frozen=True, slots=True)
class KnownProduct:
    key: str
    page_url: str
    offer: Offer | None = None
    """As last seen. None for a product that only an endpoint has shown so far."""
    has_variants: bool = False
    marks: Collection[int] = ()
    """Of the sightings that were true to this offer."""
    lastmod: int | None = None
    read_at: str = ""
    must_be_read: bool = False
    is_matched: bool = False


class Claim(NamedTuple):
    """What the best of tonight's sightings says of a product."""

    product: KnownProduct
    sighting: Sighting
    is_same: bool
    can_be_taken: bool
    """It says enough to replace the stored offer."""


class Triage:
    """It keeps only facts, and works out each answer from them, so that a resumed run comes to the same."""

    def __init__(self, products: Iterable[KnownProduct], nights: int, *, trusts_lastmod: bool) -> None:
        self.products = {product.key: product for product in products}
        self.sightings: Mapping[str, Sequence[Sighting]] = {}
        self.read: dict[str, Offer] = {}
        """What each product's own page has said tonight."""
        self.distrusted: dict[str, str] = {} if trusts_lastmod else {OfferSource.SITEMAP: ""}
        """With the evidence, for each source."""
        self.has_doubts = False
        """Whether pages have failed to bear a source out."""
        self._nights = nights

    def unsighted(self) -> list[str]:
        """The products that a listing may show, and that nothing has shown yet."""
        claims = ((product, self._claim(product)) for product in self.products.values() if product.marks)
        return [p.key for p, claim in claims if not claim or claim.sighting.source == OfferSource.SITEMAP]

    def check_sources(self) -> bool:
        """Whether one has just lost its trust."""
        count = len(self.distrusted)
        for source, claims in _grouped(self._claims(), lambda claim: claim.sighting.source).items():
            # A product whose tile has never shown its price is read each night, and says nothing of the others.
            vouched = (claim for claim in claims if claim.is_same or claim.product.marks or claim.product.offer is None)
            checked = [claim for claim in vouched if claim.product.key in self.read]
            unchanged = [claim for claim in checked if claim.is_same]
            misses = [claim for claim in checked if not self._is_borne_out(claim)]
            stale = [claim for claim in misses if claim.is_same]
            if len(stale) > _MISSES_ALLOWED * len(unchanged) or 2 * len(misses) > max(len(checked), LEAST_CHECKED):
                self.distrusted[source] = f"{len(misses)} of {len(checked)} pages, such as {misses[0].product.page_url}"
                self.has_doubts = True
        return len(self.distrusted) > count

    def to_read(self, is_asked: Callable[[KnownProduct], bool]) -> list[KnownProduct]:
        """The next pages to read. None are left once every other product can be carried over."""
        waiting = {key for key, product in self.products.items() if key not in self.read and not is_asked(product)}
        claims = self._claims()
        changed = _grouped(self._mass_change(claims), _kind).values()
        if sample := [product for group in changed for product in self._draw(group, SAMPLE, waiting)]:
            return sample
        trusted = [claim for claim in claims if claim.is_same] + [c for group in changed for c in self._taken(group)]
        carried = {claim.product.key for claim in trusted if not _needs_page(claim)}.difference(self.in_rotation())
        if pages := [product for key, product in self.products.items() if key in waiting and key not in carried]:
            return pages
        unchanged = _grouped((claim for claim in claims if claim.is_same), lambda claim: claim.sighting.source)
        return [product for group in unchanged.values() for product in self._draw(group, LEAST_CHECKED, waiting)]

    def carried(self, is_asked: Callable[[KnownProduct], bool]) -> Iterator[Claim]:
        """Once there is nothing to read."""
        return (claim for claim in self._claims() if claim.product.key not in self.read and not is_asked(claim.product))

    def count_unconfirmed(self) -> int:
        """The pages that were read, and whose tiles show another price."""
        tiles = ((claim.sighting, self.read.get(claim.product.key)) for claim in self._claims())
        return sum(
            tile.source == OfferSource.LISTING and page is not None and tile.offer["price"] != page.get("price")
            for tile, page in tiles
        )

    def is_due(self, product: KnownProduct) -> bool:
        """Whether its page is read to check a source, or for its own sake."""
        return product.must_be_read or product.is_matched or self._claim(product) is not None

    def in_rotation(self) -> list[str]:
        by_age = sorted(self.products.values(), key=lambda product: (product.read_at, product.key))
        return [product.key for product in by_age[: share_of_a_night(len(by_age), self._nights)]]

    def _claims(self) -> list[Claim]:
        return [claim for product in self.products.values() if (claim := self._claim(product))]

    def _claim(self, product: KnownProduct) -> Claim | None:
        sightings = [each for each in self.sightings.get(product.key, ()) if each.source not in self.distrusted]
        by_source = _grouped((s for s in sightings if s.offer.get("price")), lambda sighting: sighting.source)
        lastmod = next((each for each in sightings if each.source == OfferSource.SITEMAP), None)
        if lastmod is not None and lastmod.mark != product.lastmod and product.lastmod is not None:
            return None
        if priced := by_source.get(OfferSource.ENDPOINT) or by_source.get(OfferSource.LISTING):
            return _priced_claim(product, priced)
        return Claim(product, lastmod, True, False) if lastmod and lastmod.mark == product.lastmod else None

    def _mass_change(self, claims: Sequence[Claim]) -> list[Claim]:
        changed = [claim for claim in claims if not claim.is_same]
        return changed if len(changed) > max(len(self.products) / 2, 2 * SAMPLE) else []

    def _draw(self, claims: Sequence[Claim], size: int, waiting: Collection[str]) -> list[KnownProduct]:
        """As many as it takes to have that many checked. Keys are hashes, so their order is a random one."""
        checked = sum(claim.product.key in self.read for claim in claims)
        unread = sorted((c.product for c in claims if c.product.key in waiting), key=lambda p: (p.read_at, p.key))
        self.has_doubts |= len(claims) - len(unread) - checked > max(checked, SAMPLE)
        return unread[: max(size - checked, 0)]

    def _taken(self, claims: Sequence[Claim]) -> Sequence[Claim]:
        checked = [claim for claim in claims if claim.product.key in self.read]
        return claims if claims[0].can_be_taken and all(map(self._is_borne_out, checked)) else ()

    def _is_borne_out(self, claim: Claim) -> bool:
        """A page and a tile may show different sizes of one product."""
        page, stored = self.read[claim.product.key], claim.product.offer or {}
        said = {**stored, **claim.sighting.offer}
        has_price = said.get("price") in prices_of(page) or page.get("price") in prices_of(said)
        has_currency = said.get("currency") == page.get("currency") or None in (
            said.get("currency"),
            page.get("currency"),
        )
        # Only a source that speaks of stock can be wrong about it.
        stock = claim.sighting.offer.get("availability")
        misses_stock = (
            claim.is_same and stock == stored.get("availability") and _differs(stock, page.get("availability"))
        )
        return (has_price or not (said.get("price") or page.get("price"))) and has_currency and not misses_stock


def _priced_claim(product: KnownProduct, sightings: Sequence[Sighting]) -> Claim:
    first, stored = sightings[0], product.offer
    if stored is None:
        return Claim(product, first, False, True)
    agreeing = [each for each in sightings if stored.get("price") in prices_of(each.offer)]
    known = [each for each in agreeing if each.mark in product.marks]
    if known and all(each in agreeing or each.mark in product.marks for each in sightings):
        return Claim(product, known[0], True, False)
    is_unanimous = all(each.offer["price"] == first.offer["price"] for each in sightings)
    if first.source == OfferSource.ENDPOINT:
        tells_all = "variants" in first.offer or not product.has_variants
    else:
        has_same_stock = not _differs(first.offer.get("availability"), stored.get("availability"))
        tells_all = has_same_stock and (bool(agreeing) or not product.has_variants)
    return Claim(product, first, False, bool(product.marks) and is_unanimous and tells_all)


def _needs_page(claim: Claim) -> bool:
    """A match's stock and sizes matter every night, and most tiles show neither."""
    product, sighting = claim.product, claim.sighting
    shows_all = "availability" in sighting.offer and ("variants" in sighting.offer or not product.has_variants)
    return product.must_be_read or (product.is_matched and not shows_all)


def _differs(one: object, other: object) -> bool:
    return None not in (one, other) and one != other


def _kind(claim: Claim) -> tuple[str, str, bool]:
    """A sample of "€10" says nothing of "from €10"."""
    return claim.sighting.source, claim.sighting.wording, claim.can_be_taken


def _grouped(entries: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups
