"""The demo shop's made-up goods."""

import random
from dataclasses import dataclass, field
from decimal import Decimal

from stdnum import ean

CATEGORIES = {
    "lighting": ("Desk Lamp", "Floor Lamp", "Lantern", "Pendant"),
    "kitchen": ("Kettle", "Teapot", "Skillet", "Pepper Mill"),
    "garden": ("Watering Can", "Planter", "Trowel", "Bird Feeder"),
}
_STYLES = ("Alder", "Birch", "Cobalt", "Dune", "Ember", "Fjord", "Granite", "Heather", "Indigo", "Juniper", "Kelp")
_BRANDS = ("Northwick", "Halvard", "Oru", "Tallow & Pine")
_COLOURS = ("Moss", "Rust", "Slate", "Sand", "Ink")
STORES = (("Harbour Store", "Quay 4"), ("Old Town Store", "Market Square 12"), ("Mill Store", "Mill Lane 7"))


@dataclass(slots=True)
class Product:
    number: int
    name: str
    category: str
    price: Decimal
    regular_price: Decimal | None
    stock: int
    brand: str
    colour: str
    grams: int
    shows_gtin: bool = True
    sizes: dict[str, Decimal] = field(default_factory=dict)
    """What each size costs above the price, where it has sizes."""

    @property
    def path(self) -> str:
        return f"/product/item-{self.number}"

    @property
    def sku(self) -> str:
        return f"{self.category[:3].upper()}-{1000 + self.number}"

    @property
    def gtin(self) -> str:
        digits = f"952{self.number:09d}"  # The prefix that GS1 keeps for demonstrations.
        return digits + ean.calc_check_digit(digits)


def make_product(number: int) -> Product:
    """The same number always gives the same product."""
    chance = random.Random(number)
    category = list(CATEGORIES)[number % len(CATEGORIES)]
    price = Decimal(chance.randrange(8, 240)) + Decimal("0.90")
    return Product(
        number=number,
        name=f"{chance.choice(_STYLES)} {chance.choice(CATEGORIES[category])} No. {number}",
        category=category,
        price=price,
        regular_price=price + chance.randrange(5, 40) if number % 4 == 0 else None,
        stock=0 if number % 7 == 0 else chance.randrange(1, 60),
        brand=chance.choice(_BRANDS),
        colour=chance.choice(_COLOURS),
        grams=chance.randrange(150, 4000, 10),
    )
