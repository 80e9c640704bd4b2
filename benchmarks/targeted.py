"""CPU time and peak memory of planning a targeted crawl of a very large shop.

    python benchmarks/targeted.py [--products N] [--entries N]

The shop is a generated sitemap index on loopback, with the goods of matching_scale.py: two entries in three are near
misses of the user's products. The crawl is a real one, and is paused once it has opened its first candidates.
"""

import argparse
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from matching_scale import article, family, rng, write_catalogue
from measure import crawl, print_row, run

from zedbot_scrapy.demo.server import DemoShop, Reply

ENTRIES_A_SITEMAP = 50_000
PAGES_OPENED = 30


class SitemapShop(DemoShop):
    def __init__(self, names: list[str]) -> None:
        super().__init__(0)
        self.slugs = ["-".join(re.findall(r"\w+", name.lower())) for name in names]
        self.sitemaps = -(-len(names) // ENTRIES_A_SITEMAP)

    def reply(self, target: str) -> Reply:
        if target == "/sitemap.xml":
            parts = (f"<sitemap><loc>{self.url}/part/{number}</loc></sitemap>" for number in range(self.sitemaps))
            return Reply(f"<sitemapindex>{''.join(parts)}</sitemapindex>", content_type="text/xml")
        if target.startswith("/part/"):
            start = int(target.removeprefix("/part/")) * ENTRIES_A_SITEMAP
            slugs = enumerate(self.slugs[start : start + ENTRIES_A_SITEMAP], start)
            entries = (f"<url><loc>{self.url}/product/{slug}/{number}</loc></url>" for number, slug in slugs)
            return Reply(f"<urlset>{''.join(entries)}</urlset>", content_type="text/xml")
        if target.startswith("/product/"):
            name = self.slugs[int(target.rpartition("/")[2])].replace("-", " ")
            return self._page(name, f'<h1>{name}</h1><p class="price">€19.90</p><button>Add to cart</button>')
        return super().reply(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--products", type=int, default=20_000)
    parser.add_argument("--entries", type=int, default=500_000)
    options = parser.parse_args()
    goods = [parts for _ in range(options.products * 3 // 4) for parts in family()]
    mine = [article(number, goods[number], True) for number in rng.sample(range(len(goods)), options.products)]
    names = [article(number, rng.choice(goods), False).name for number in range(options.entries)]
    with SitemapShop(names) as shop, TemporaryDirectory() as folder:
        write_catalogue(Path(folder, "mine.csv"), mine)
        run(folder, "zedbot", "load", "mine.csv")
        pages = shop.sitemaps + PAGES_OPENED
        cost = crawl(folder, shop.url, "-amine=1", f"--set=CLOSESPIDER_PAGECOUNT={pages}")
        opened = sum(path.startswith("/product/") for path in shop.asked)
    print_row("my products", "sitemap entries", "pages opened", "CPU seconds", "peak MB")
    print_row(options.products, options.entries, opened, round(cost.cpu), round(cost.megabytes))


if __name__ == "__main__":
    main()
