"""Turn what a platform's endpoint states into offers and records."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from zedbot_scrapy import limits
from zedbot_scrapy.sources.endpoints.paged import Record
from zedbot_scrapy.sources.feeds.words import condition_named, is_condition_label
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.values.offer import Condition, Offer

_NO_PAGE = Context()


@dataclass(frozen=True, slots=True)
class Variant:
    """One thing that can be bought. A product without variants is described in the same way."""

    name: str | None
    offer: Offer
    sku: str | None
    gtin: str | None = None

    def to_json(self) -> Record:
        return _stated({"name": self.name}) | self.product_fields()

    def product_fields(self) -> Record:
        """Return what it gives to the record of a product that it stands for."""
        return self.offer.to_json() | _stated({"sku": self.sku, "gtin": self.gtin})


def read_text(value: object, leaf_type: str = "text") -> str | None:
    """Return None for a value that is missing or cannot be read."""
    text: str | None = None if value is None else read_stated(leaf_type, str(value), _NO_PAGE)
    return text or None


def priced_offer(price: object, regular_price: object) -> Offer:
    """Platforms write 0 for a price on request, and repeat the price where there is no sale."""
    now = _amount(price)
    before = _amount(regular_price)
    if not now:
        return Offer()
    return Offer(price=now, regular_price=before if before and before > now else None)


def condition_among(options: Mapping[str, str]) -> Condition | None:
    """Return the condition that an option such as `Condition: Used` states."""
    for name, value in options.items():
        if is_condition_label(name):
            return condition_named(value)
    return None


def product_record(
    base_url: str, *, url: str, name: object, brand: object, description: object, images: Iterable[str]
) -> Record:
    """Return the fields of a product that are no part of an offer."""
    context = Context(base_url)
    addresses = (read_stated("url", image, context) for image in images)
    pictures = [address for address in addresses if address]
    fields = {
        "url": read_stated("url", url, context),
        "name": read_text(name),
        "brand": read_text(brand),
        "description": read_text(description),
        "main_image": pictures[0] if pictures else None,
        "images": pictures[: limits.IMAGES],
    }
    return _stated(fields)


def _amount(value: object) -> Decimal | None:
    return amount_of(read_text(value, "money"))


def _stated(fields: Mapping[str, object]) -> Record:
    return {name: value for name, value in fields.items() if value}
