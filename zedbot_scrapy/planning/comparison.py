"""Set tonight's sightings of one product against how it looked before, and against its page."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from zedbot_scrapy.planning.facts import KnownProduct, PageReading
from zedbot_scrapy.planning.provenance import Provenance
from zedbot_scrapy.sources.sightings import Appearance, Sighting
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.values.offer import OfferSource

_PRICED_SOURCES = (OfferSource.ENDPOINT, OfferSource.LISTING)
"""The better one first."""


class Change(Enum):
    NONE = auto()
    WORDS = auto()
    """The tile has its title and its amounts as before, and other words."""
    OFFER = auto()
    """The source has other amounts or stock, and says enough to replace the stored ones."""
    UNCLEAR = auto()
    """Only the page can tell what has changed."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """What the best of tonight's sources says of a product."""

    product: KnownProduct
    sighting: Sighting
    change: Change
    edit: int = 0
    """Equal for tiles whose words have changed in the same way."""


def compare(
    product: KnownProduct, sightings: Sequence[Sighting], distrusted: Collection[OfferSource]
) -> Comparison | None:
    """None where no source can speak for the product."""
    trusted = [sighting for sighting in sightings if sighting.source not in distrusted]
    before = product.provenance
    if before is None:
        entries = [each for each in trusted if each.source is OfferSource.ENDPOINT and each.offer.price]
        return Comparison(product, entries[0], Change.OFFER) if entries else None
    dated = [each for each in trusted if each.source is OfferSource.SITEMAP and before.lastmod is not None]
    if dated and dated[0].appearance.wording != before.lastmod:
        return None
    for source in _PRICED_SOURCES:
        # A source that has never shown the product's price says nothing of it.
        earlier = [appearance for appearance in before.appearances if appearance.source is source]
        priced = [each for each in trusted if each.source is source and each.appearance not in before.ignored]
        if earlier and priced:
            return _compare_priced(product, before, earlier, priced)
    return Comparison(product, dated[0], Change.NONE) if dated else None


def is_confirmed_by_page(comparison: Comparison, page: PageReading) -> bool:
    """Whether carrying the product over would have given a price that its page has."""
    sighting = comparison.sighting
    before = comparison.product.provenance or Provenance()
    if differs(sighting.offer.currency or before.offer.currency, page.offer.currency):
        return False
    if comparison.change is Change.OFFER:
        variant_prices = [amount_of(variant.get("price")) for variant in sighting.variants]
        return sighting.offer.price in page.prices or (page.offer.price or 0) in variant_prices
    # Only a source that speaks of stock can be wrong about it.
    stock = sighting.offer.availability
    if stock == before.offer.availability and differs(stock, page.offer.availability):
        return False
    if before.offer.price == page.offer.price or before.offer.price in page.prices:
        return True
    return before.has_variants and any(map(sighting.shows, page.prices))


def differs(one: object, other: object) -> bool:
    """Whether both are stated, and are not the same."""
    return one is not None and other is not None and one != other


def _compare_priced(
    product: KnownProduct, before: Provenance, earlier: Sequence[Appearance], sightings: Sequence[Sighting]
) -> Comparison:
    """A product may have several tiles, as in a category and in a box of best sellers."""
    amounts = {appearance.amounts for appearance in earlier}
    titles = {appearance.title for appearance in earlier}
    repriced = [sighting for sighting in sightings if sighting.appearance.amounts not in amounts]
    changed = [sighting for sighting in sightings if sighting.appearance not in earlier]
    if not changed:
        return Comparison(product, sightings[0], Change.NONE)

    sighting = (repriced or changed)[0]
    look = sighting.appearance
    alike = [appearance for appearance in earlier if appearance.structure == look.structure]
    edit = look.wording - (alike or earlier)[0].wording
    if any(each.appearance.title not in titles for each in changed):
        change = Change.UNCLEAR
    elif look.source is OfferSource.ENDPOINT:
        change = Change.OFFER if before.endpoint_has_all and sighting.offer.price else Change.UNCLEAR
    elif any(differs(each.offer.availability, before.offer.availability) for each in changed):
        change = Change.UNCLEAR
    elif not repriced:
        change = Change.WORDS
    else:
        change = Change.OFFER if _tiles_tell_all(before, sightings, repriced) else Change.UNCLEAR
    return Comparison(product, sighting, change, edit)


def _tiles_tell_all(before: Provenance, tiles: Sequence[Sighting], repriced: Sequence[Sighting]) -> bool:
    prices = {tile.offer.price for tile in tiles if tile.offer.price}
    is_unanimous = len(prices) == 1 and len(repriced) == len(tiles)
    return is_unanimous and repriced[0].offer.price is not None and not before.has_variants
