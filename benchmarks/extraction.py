"""CPU a page of `zedbot extract` with twenty rules, beside the same selectors in parsel plus extruct.

    python benchmarks/extraction.py PAGES.jsonl.xz

The file has one page a line, with `url` and `html`. ZedBot runs as the command, less its start-up;
the other side runs in this process, on pages that are already read. It also times `zedbot --help`.
"""

import argparse
import json
import lzma
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import extruct
from measure import print_row, run
from parsel import Selector

SELECTORS = {
    "name": "h1",
    "price": "[class*=price]",
    "regular_price": "del, s, [class*=old-price]",
    "availability": "[class*=stock]",
    "sku": "[class*=sku]",
    "brand": "[class*=brand]",
    "description": "meta[name=description]",
    "main_image": "meta[property='og:image']",
    "title": "title",
    "heading": "main h2",
    "button": "form button[type=submit]",
    "quantity": "input[name*=qty], input[name*=quantity]",
    "crumb": "[class*=breadcrumb] a",
    "cell": "table tr > td",
    "term": "dl > dt",
    "option": "select > option",
    "stars": "[class*=rating]",
    "delivery": "[class*=shipping] p",
    "feature": "[class*=product] ul > li",
    "picture": "[class*=gallery] img",
}
FROM_MARKUP = {"currency": {}, "gtin": {}}


def zedbot_seconds(pages: list[dict]) -> float:
    with TemporaryDirectory() as folder:
        Path(folder, "rules.json").write_text(json.dumps({"threshold": 0, "children": SELECTORS | FROM_MARKUP}))
        costs = []
        for given in (pages, pages * 3):
            Path(folder, "pages.jsonl").write_text("".join(json.dumps(page) + "\n" for page in given))
            costs.append(run(folder, "zedbot", "extract", "--site", "rules.json", "pages.jsonl").cpu)
    return (costs[1] - costs[0]) / 2


def parsel_seconds(pages: list[dict]) -> float:
    started = time.process_time()
    for page in pages:
        selector = Selector(page["html"])
        for css in SELECTORS.values():
            selector.css(css)[:1].xpath("string()").get()
        extruct.extract(page["html"].encode(), page["url"], syntaxes=["json-ld", "microdata"], errors="ignore")
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path)
    with lzma.open(parser.parse_args().pages, "rt", encoding="utf-8") as lines:
        pages = [{"url": row["url"], "html": row["html"]} for row in map(json.loads, lines)]
    for name, seconds in (("zedbot extract", zedbot_seconds), ("parsel and extruct", parsel_seconds)):
        print_row(name, f"{1000 * statistics.median(seconds(pages) for _ in range(3)) / len(pages):.1f} ms a page")
    with TemporaryDirectory() as folder:
        print_row("zedbot --help", f"{statistics.median(run(folder, 'zedbot', '--help').wall for _ in range(9)):.2f} s")


if __name__ == "__main__":
    main()
