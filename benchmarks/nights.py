"""Thirty nights of quick runs on a generated shop that keeps changing.

    python benchmarks/nights.py [--products N] [--nights N] [--plot FILE]

The shop is crawled from its URL alone. Its listings show 24 products each, with a price and no stock, and one product
in ten has sizes. Halfway, everything goes on sale for five nights. After the last night the shop stands still, and runs
go on until every change has been seen: these count for the delays only. --plot needs the extra "benchmarks".
"""

import argparse
import json
import random
from collections import defaultdict
from decimal import Decimal
from itertools import count
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from measure import SIDE_BY_SIDE, crawl, print_row

from zedbot_scrapy.demo.products import Product, make_product
from zedbot_scrapy.demo.server import DemoShop

SHARES = {"price": 0.01, "stock": 0.005, "a size's price": 0.001, "new": 0.002, "gone": 0.002}
"""Of the products, each night."""
SALE_NIGHTS, DISCOUNT = 5, Decimal(2)
LONGEST_WAIT = 60


class ChangingShop(DemoShop):
    def __init__(self, size: int) -> None:
        super().__init__(0)
        self.page_size, self._size, self._chance, self._numbers = 24, size, random.Random(0), count(1)
        self.unseen: dict[tuple[str, int], int] = {}
        """The night of each change that no run has delivered yet, by its kind and its product."""
        for _ in range(size):
            self._add()

    def change(self, night: int) -> None:
        for kind, share in SHARES.items():
            for _ in range(round(share * self._size)):
                self.unseen[kind, self._add() if kind == "new" else self._edit(kind)] = night

    def reprice_all(self, by: Decimal, night: int) -> None:
        for number, product in self.products.items():
            product.price += by
            self.unseen.setdefault(("sale", number), night)

    def is_seen(self, kind: str, number: int, record: dict | None) -> bool:
        product = self.products.get(number)
        if product is None or record is None:
            return product is record
        if kind == "stock":
            return (record["availability"] == "InStock") == bool(product.stock)
        if kind == "a size's price":
            return Decimal(record["variants"][-1]["price"]) == product.price + product.sizes["L"]
        return Decimal(record["price"]) == product.price

    def _add(self) -> int:
        product = make_product(next(self._numbers))
        product.sizes = {} if product.number % 10 else {"S": Decimal(0), "M": Decimal(3), "L": Decimal(6)}
        self.products[product.number] = product
        return product.number

    def _edit(self, kind: str) -> int:
        product = self._pick(needs_sizes=kind == "a size's price")
        if kind == "price":
            product.price += 1
        elif kind == "stock":
            product.stock = 0 if product.stock else 10
        elif kind == "gone":
            del self.products[product.number]
        else:
            product.sizes["L"] += 1
        return product.number

    def _pick(self, *, needs_sizes: bool) -> Product:
        """One with no unseen change, so that each delay is of one change."""
        waiting = {number for _, number in self.unseen}
        free = [p for p in self.products.values() if p.number not in waiting and (p.sizes or not needs_sizes)]
        return self._chance.choice(free)


def quick_run(shop: DemoShop, folder: str) -> dict[int, dict]:
    shop.asked.clear()
    crawl(folder, shop.url, "-aquick=1", SIDE_BY_SIDE, "-O", feed := Path(folder, "night.jsonl"))
    records = map(json.loads, feed.read_text("utf-8").splitlines())
    return {int(record["page_url"].rpartition("-")[2]): record for record in records}


def plot(fetches: list[int], whole: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    axes = figure.add_subplot(xlabel="night", ylabel="fetches")
    axes.bar(range(1, len(fetches) + 1), fetches, label="quick run")
    axes.axhline(whole, color="grey", linestyle="--", label="whole crawl")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="center right")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--products", type=int, default=1000)
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    sale = {options.nights // 2: -DISCOUNT, options.nights // 2 + SALE_NIGHTS: DISCOUNT}
    fetches, delays, wrong = [], defaultdict(list), 0
    with ChangingShop(options.products) as shop, TemporaryDirectory() as folder:
        quick_run(shop, folder)
        whole = len(shop.asked)
        for night in range(1, options.nights + LONGEST_WAIT):
            if night <= options.nights:
                shop.change(night)
                if night in sale:
                    shop.reprice_all(sale[night], night)
            elif not shop.unseen:
                break
            records = quick_run(shop, folder)
            fetches.append(len(shop.asked))
            wrong += sum(not shop.is_seen("price", n, records.get(n)) for n in records.keys() | shop.products.keys())
            for kind, number in [change for change in shop.unseen if shop.is_seen(*change, records.get(change[1]))]:
                delays[kind].append(night - shop.unseen.pop((kind, number)))
    del fetches[options.nights :]
    print_row("fetches: whole crawl", "mean night", "worst night", "wrong, missing or stray prices", "never seen")
    print_row(whole, round(mean(fetches)), max(fetches), wrong, len(shop.unseen))
    print_row("change", "count", "nights late: mean", "most")
    for kind, nights in sorted(delays.items()):
        print_row(kind, len(nights), f"{mean(nights):.1f}", max(nights))
    if options.plot:
        plot(fetches, whole, options.plot)


if __name__ == "__main__":
    main()
