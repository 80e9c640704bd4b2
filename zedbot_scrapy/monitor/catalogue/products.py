"""The user's own products, as they stand at a moment."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.filtering import Labels
from zedbot_scrapy.store.monitor_settings import get_setting
from zedbot_scrapy.store.my_products import StoredPrice, last_sale_change, listed_entries, number_of, stored_prices
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.values.catalogue import brand_key

__all__ = [
    "CatalogueSource",
    "MyPriceStep",
    "catalogue_source",
    "count_my_products",
    "find_my_product",
    "last_sale_change",
    "list_brands",
    "list_labels",
    "my_price_histories",
    "my_price_history",
    "read_my_products",
]

_MOMENT = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class CatalogueSource:
    """The file, address or shop that lists the catalogue. A file that only adds to it does not take its place."""

    name: str
    shop_id: int | None = None
    """The crawled shop that the catalogue follows."""
    site: str | None = None
    """The site that most of the catalogue's links lead to."""
    loaded_at: str = ""
    """When anything was last loaded."""


@dataclass(frozen=True, slots=True)
class MyPriceStep:
    """What the user asked from this time until the next step."""

    at: datetime
    price: Decimal | None
    regular_price: Decimal | None
    """None unless a sale was on."""
    currency: str | None


def read_my_products(
    database: Database, ids: Collection[int] | None = None, at: datetime | None = None
) -> dict[int, MyProduct]:
    """Return the products that are not set aside, by their row's number. `at` decides which sales are on."""
    at = at or now()
    return {number: MyProduct.of(entry, at) for number, entry in listed_entries(database, ids).items()}


def find_my_product(database: Database, code: str) -> int:
    number = number_of(database, storable(code.strip()))
    if number is None:
        raise ZedBotError(f"None of your products has the id {code!r}.")
    return number


def catalogue_source(database: Database) -> CatalogueSource | None:
    stored = get_setting(database, "source")
    return CatalogueSource(**stored) if stored else None


def count_my_products(database: Database) -> int:
    return _products_by_brand(database).total()


def list_brands(database: Database) -> list[str]:
    """Return each brand once, in its commonest spelling."""
    spellings: dict[str, str] = {}
    for brand, _ in _products_by_brand(database).most_common():
        if brand:
            spellings.setdefault(brand_key(brand), brand)
    return [spellings[key] for key in sorted(spellings)]


def list_labels(database: Database) -> Labels:
    """Return the categories and tags, as the last load noted them."""
    stored = get_setting(database, "labels")
    return Labels(**stored) if stored else Labels([], [])


def my_price_history(database: Database, number: int, until: datetime | None = None) -> list[MyPriceStep]:
    return my_price_histories(database, [number], until)[number]


def my_price_histories(
    database: Database, numbers: Collection[int], until: datetime | None = None
) -> dict[int, list[MyPriceStep]]:
    """Return a step for each load that changed what a product costs, and for each start and end of a sale."""
    until = until or now()
    return {number: _steps(prices, until) for number, prices in stored_prices(database, numbers).items()}


def _products_by_brand(database: Database) -> Counter[str | None]:
    """They are counted at each load, since every screen asks."""
    return Counter(dict(get_setting(database, "products by brand") or ()))


def _steps(prices: Sequence[StoredPrice], until: datetime) -> list[MyPriceStep]:
    steps: list[MyPriceStep] = []
    for place, stored in enumerate(prices, 1):
        replaced_at = prices[place].at if place < len(prices) else datetime.max
        for at in _moments(stored):
            step = _step(stored, at)
            is_repeat = bool(steps) and _terms(steps[-1]) == _terms(step)
            if at < replaced_at and at <= until and not is_repeat:
                steps.append(step)
    return steps


def _moments(stored: StoredPrice) -> Iterator[datetime]:
    """Yield the load's time, and those after it at which its sale starts and is over."""
    yield stored.at
    if stored.sale is None:
        return
    if stored.sale.starts and stored.at < stored.sale.starts:
        yield stored.sale.starts
    if stored.sale.ends and stored.at <= stored.sale.ends < datetime.max:
        yield stored.sale.ends + _MOMENT


def _step(stored: StoredPrice, at: datetime) -> MyPriceStep:
    if stored.sale and stored.sale.is_on(at):
        return MyPriceStep(at, stored.sale.price, stored.price, stored.currency)
    return MyPriceStep(at, stored.price, None, stored.currency)


def _terms(step: MyPriceStep) -> tuple[object, ...]:
    return step.price, step.regular_price, step.currency
