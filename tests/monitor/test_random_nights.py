"""The report's one promise, over random nights: every ranked offer is that product, new, at its true price."""

import random
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from pathlib import Path

import pytest

from tests.market import NORTH, SOUTH, crawl, gtin
from tests.nights import record
from zedbot_scrapy.operations.positions import make_report

MAKERS = ["Oru", "Belmo", "Tarvik", "Quenz", "Halden", "Sorra", "Nivik"]
KINDS = ["toaster", "tea towel", "desk lamp", "garden hose", "rucksack", "frying pan", "door mat", "kettle", "pillow"]
NIGHTS = 9
PAGES = 7
# What may be wrong with an offer for a night: how its price is scaled, and what its record says.
MISHAPS = {
    "slip down": ("0.01", {}),
    "slip up": ("100", {}),
    "used": ("0.6", {"condition": "used"}),
    "pack": ("5.5", {"pack": 6}),
    "down payment": ("0.3", {"payment": "down_payment"}),
    "expired": ("0.7", {"valid_until": "2020-01-01"}),
    "blank": ("1", {"price": None}),
    "sold out": ("0.9", {"availability": "OutOfStock"}),
}


@dataclass(frozen=True)
class Good:
    name: str
    gtin: str
    worth: int


@dataclass
class ShopPage:
    good: Good
    price: Decimal
    mishap: str | None = None


@dataclass
class World:
    rng: random.Random
    numbers: count = field(default_factory=count)

    def __post_init__(self):
        self.mine = {f"A{n}": self.new_good() for n in range(PAGES)}
        self.pages = {
            (shop, n): ShopPage(good, self.fair_price(good))
            for shop in (NORTH, SOUTH)
            for n, good in enumerate(self.mine.values(), 1)
        }

    def new_good(self):
        number = next(self.numbers)
        name = f"{MAKERS[number % len(MAKERS)]} {KINDS[number % len(KINDS)]} ZX{number + 10}{number + 3}"
        return Good(name, gtin(number + 1), self.rng.randint(20, 300))

    def fair_price(self, good):
        return Decimal(f"{good.worth * self.rng.uniform(0.65, 1.2):.2f}")

    def change_my_catalogue(self):
        """One id passes to another product, or two ids change places."""
        one, other = self.rng.sample(sorted(self.mine), 2)
        if self.rng.random() < 0.5:
            self.mine[one] = self.new_good()
        else:
            self.mine[one], self.mine[other] = self.mine[other], self.mine[one]

    def write_catalogue(self):
        self.my_prices = {code: self.fair_price(good) for code, good in self.mine.items()}
        rows = [f"{code},{good.name},{good.gtin},{self.my_prices[code]},EUR" for code, good in self.mine.items()]
        Path("mine.csv").write_text("\n".join(["id,name,gtin,price,currency", *rows]))

    def play_night(self, shop):
        pages = {n: page for (own, n), page in self.pages.items() if own == shop}
        was_sound = [page for page in pages.values() if page.mishap is None]
        for page in pages.values():
            page.mishap = None
        unlucky, repriced, reused = self.rng.sample(was_sound, 3)
        unlucky.mishap = self.rng.choice(sorted(MISHAPS))
        repriced.price = self.fair_price(repriced.good)
        if self.rng.random() < 0.4:
            unsold = [good for good in self.mine.values() if all(good != page.good for page in pages.values())]
            reused.good = self.rng.choice([self.new_good(), *unsold])
            reused.price = self.fair_price(reused.good)
        return crawl(shop, *(self.record_of(shop, n, page) for n, page in pages.items()))

    def record_of(self, shop, number, page):
        factor, stated = MISHAPS.get(page.mishap, ("1", {}))
        values = {"name": page.good.name, "gtin": page.good.gtin, "price": f"{page.price * Decimal(factor):.2f}"}
        return record(number, shop, **{"brand": None, "sku": None} | values | stated)


@pytest.mark.parametrize("seed", [1, 2])
def test_every_ranked_offer_is_that_product_new_at_its_true_price(seed, run, workspace, let_days_pass):
    world = World(random.Random(seed))
    seen = Counter()
    for night in range(NIGHTS):
        if night % 2 == 0:
            world.change_my_catalogue()
            world.write_catalogue()
            run("load", "mine.csv")
        for shop in (NORTH, SOUTH):
            world.play_night(shop)

        ranked = []
        for position in make_report(workspace).views():
            assert position.my_price == world.my_prices[position.id]
            for offer in position.rivals:
                if offer.obstacles:
                    continue
                shop, _, number = offer.url.rpartition("/p/")
                page = world.pages[shop, int(number)]
                assert (page.good, page.price, page.mishap) == (world.mine[position.id], offer.price, None), night
                ranked.append((position.id, offer.url))
        # A decision that was right when it was made must not outlive either of its sides.
        run("review", "--confirm", *world.rng.choice(ranked))

        seen["ranked"] += len(ranked)
        seen["sound"] += sum(not page.mishap and page.good in world.mine.values() for page in world.pages.values())
        let_days_pass(1)
    assert seen["ranked"] > 0.8 * seen["sound"]
