"""Work out the changes that take a product from one night's offers to the next's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zedbot_scrapy.store.history import Kind
from zedbot_scrapy.store.variants import VariantNight
from zedbot_scrapy.values.offer import Offer


@dataclass(frozen=True, slots=True)
class Difference:
    kind: Kind
    variant: VariantNight | None = None


def differences(before: Offer | None, after: Offer, variants: Sequence[VariantNight]) -> Iterator[Difference]:
    """`before` is None for a product that is new, or is back. One that is back may have its variants' past."""
    if before is None:
        yield Difference(Kind.NEW)
    else:
        if _is_repriced(before, after) and not _shows_another_variant(before, after, variants):
            yield Difference(Kind.PRICE)
        if _is_restocked(before, after):
            yield Difference(Kind.STOCK)
    # Where a whole list comes or goes, only the way in which the page is read may have changed.
    has_kept_one = any(night.before and night.after for night in variants)
    for night in variants:
        if night.before is None or night.after is None:
            if has_kept_one:
                # A reader must not take a size that comes or goes for a new or a gone product.
                yield Difference(Kind.STOCK, night)
            continue
        if _is_repriced(night.before, night.after):
            yield Difference(Kind.PRICE, night)
        if _is_restocked(night.before, night.after):
            yield Difference(Kind.STOCK, night)


def _is_repriced(before: Offer, after: Offer) -> bool:
    return before.price != after.price or not before.has_same_terms(after)


def _is_restocked(before: Offer, after: Offer) -> bool:
    """A value that was blank, or turns blank, is no change, unless it starts or ends being sold out."""
    if before.is_sold_out != after.is_sold_out:
        return True
    return _differ(before.availability, after.availability) or _differ(before.stock, after.stock)


def _differ(one: object, other: object) -> bool:
    return one is not None and other is not None and one != other


def _shows_another_variant(before: Offer, after: Offer, variants: Sequence[VariantNight]) -> bool:
    """Whether a page's price moved only because it shows another size, as when the first has sold out."""
    if before.price is None or after.price is None or not before.has_same_terms(after):
        return False
    if not any(night.before and night.after for night in variants):
        return False
    unmoved = [night.before.price for night in variants if night.before and not _has_moved(night)]
    prices = [night.after.price for night in variants if night.after]
    return before.price in unmoved and after.price in prices


def _has_moved(night: VariantNight) -> bool:
    return night.before is not None and night.after is not None and _differ(night.before.price, night.after.price)
