"""Pages a CPU second and peak memory: ZedBot, a hand-written CrawlSpider, and a spider that only downloads.

    python benchmarks/speed.py [--products N] [--rounds N]

All crawl the same generated shop whole. Its pages are filled up to the weight of a small real shop's.
The cost of a 20-page run is subtracted, so that start-up cancels, and the median of the rounds counts.
"""

import argparse
import json
import statistics
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import SIDE_BY_SIDE, UNDELAYED, Cost, crawl, print_row, run

from zedbot_scrapy.demo.server import DemoShop, Reply

MENU = "".join(f'<li class="entry"><a href="/about/{n}"><span>Department {n}</span></a></li>' for n in range(100))
PROSE = '<div class="note"><p>Goods may be <b>returned</b> within thirty days, in their own box.</p></div>' * 300
MARKUP = json.dumps({"@context": "https://schema.org", "@type": "Organization", "name": "Demo Shop"})
FILLING = f'<nav><ul>{MENU}</ul></nav>{PROSE}<script type="application/ld+json">{MARKUP}</script></body>'


def fill(path: str, reply: Reply) -> Reply:
    return replace(reply, body=reply.body.replace("</body>", FILLING)) if isinstance(reply.body, str) else reply


def crawl_once(spider: str, shop: DemoShop, paths: list[str], limit: int) -> tuple[int, Cost]:
    shop.asked.clear()
    options = [SIDE_BY_SIDE, f"--set=CLOSESPIDER_PAGECOUNT={limit}", "-O", "feed.jsonl"]
    with TemporaryDirectory() as folder:
        if spider == "ZedBot":
            cost = crawl(folder, shop.url, "-asite=demo", "-astrategy=breadth", *options)
        else:
            Path(folder, "urls").write_text("\n".join(shop.url + path for path in paths))
            command = [
                "runspider",
                Path(__file__).resolve().with_name("baselines.py"),
                f"-aurl={shop.url}/",
                "-aurls=urls",
            ]
            cost = run(folder, "scrapy", *command, *UNDELAYED, *options, BASELINE=spider)
    return len(shop.asked), cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--products", type=int, default=1200)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    results: dict[str, list[tuple[float, float]]] = {"ZedBot": [], "hand-written": [], "download only": []}
    with DemoShop(arguments.products) as shop:
        shop.intercept, paths = fill, []
        for _ in range(arguments.rounds):
            for spider, rounds in results.items():
                few, short = crawl_once(spider, shop, paths, 20)
                many, long = crawl_once(spider, shop, paths, 0)
                paths = paths or list(shop.asked)
                rounds.append(((many - few) / (long.cpu - short.cpu), long.megabytes))
    print_row("spider", "pages a CPU second", "peak MB")
    for spider, rounds in results.items():
        print_row(spider, *(round(statistics.median(column)) for column in zip(*rounds, strict=True)))


if __name__ == "__main__":
    main()
