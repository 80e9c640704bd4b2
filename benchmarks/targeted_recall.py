"""How many true offers a targeted crawl opens, and in how many pages. It plans as a crawl does, and fetches nothing.

    python benchmarks/targeted_recall.py DATA [--seeds N ...] [--only SET ...] [--tiles]

DATA is that of matching.py. Each set in turn gives the catalogue: 150 of its products that have an offer, by their
names alone. The shop sells the offers of all the sets, and names them in its addresses, or with --tiles in full.
The aim is 90% of the true offers, within three pages for each and 40 more.
"""

import argparse
import csv
import json
import random
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from measure import print_row

from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.planning.candidates import Candidate, Openings, pages_to_open
from zedbot_scrapy.run.modes.targeted.my_range import MyRange
from zedbot_scrapy.sources.names import NamedPage, names_in_sitemap
from zedbot_scrapy.sources.sitemaps import Sitemap

MY_PRODUCTS = 150
LONGEST_SLUG = 120
PAGES_AN_OFFER = 3
SPARE_PAGES = 40


@dataclass(frozen=True)
class Shop:
    """A catalogue, the names of a shop's products, and the places of those that are in the catalogue."""

    mine: list[MyProduct]
    names: list[str]
    wanted: set[int]


def names_by_id(path: Path) -> dict[str, str]:
    with path.open(encoding="utf-8", newline="") as stream:
        return {row["id"]: row["name"] for row in csv.DictReader(stream)}


def make_shop(own: Path, folders: Sequence[Path], seed: int) -> Shop:
    draw = random.Random(seed)
    truth = json.loads((own / "truth.json").read_text())
    with_offers = {my_id for my_id, _ in truth}
    products = [MyProduct(my_id, name) for my_id, name in names_by_id(own / "mine.csv").items() if my_id in with_offers]
    mine = draw.sample(products, MY_PRODUCTS)
    ids = {product.id for product in mine}
    wanted = {(own, their_id) for my_id, their_id in truth if my_id in ids}
    names = {(each, their_id): name for each in folders for their_id, name in names_by_id(each / "theirs.csv").items()}
    offers = list(names)
    draw.shuffle(offers)
    places = {place for place, offer in enumerate(offers) if offer in wanted}
    return Shop(mine, [names[offer] for offer in offers], places)


def address(place: int, name: str) -> str:
    plain = normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"\w+", plain))[:LONGEST_SLUG]
    return f"https://shop.example/product/{slug}-p{place}"


def night(shop: Shop, my_range: MyRange, ranked: Sequence[Candidate], earlier: Container[int]) -> set[int]:
    """The places of the pages that are opened."""
    pay: dict[int, float] = {}
    while chosen := pages_to_open(ranked, Openings(pay, earlier)):
        likenesses = my_range.compare(shop.names[candidate.key] for candidate in chosen)
        for candidate, likeness in zip(chosen, likenesses, strict=True):
            pay[candidate.key] = likeness.pay if likeness else 0
    return set(pay)


def measure(shop: Shop, has_tiles: bool) -> list[object]:
    places = {address(place, name): place for place, name in enumerate(shop.names)}
    if has_tiles:
        pages = list(map(NamedPage, places, shop.names))
    else:
        pages = names_in_sitemap(Sitemap(pages=dict.fromkeys(places)))
    my_range = MyRange(dict(enumerate(shop.mine)))
    shortlist = my_range.new_shortlist()
    my_range.shortlist(pages, shortlist, places.get)
    first = night(shop, my_range, shortlist.ranked(), ())
    second = night(shop, my_range, shortlist.ranked(), first)
    found = len(first & shop.wanted)
    aim = PAGES_AN_OFFER * len(shop.wanted) + SPARE_PAGES
    return [f"{found} of {len(shop.wanted)}", f"{found / len(shop.wanted):.1%}", len(first), aim, len(second)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--tiles", action="store_true")
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.data.glob("*/truth.json"))
    print_row("catalogue", "seed", "offers found", "share", "pages", "aim", "new pages the next night")
    for own in folders:
        if options.only and own.name not in options.only:
            continue
        for seed in options.seeds:
            print_row(own.name, seed, *measure(make_shop(own, folders, seed), options.tiles))


if __name__ == "__main__":
    main()
