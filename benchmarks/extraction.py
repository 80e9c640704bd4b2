"""CPU a page of `zedbot extract` with twenty rules, beside the same selectors in parsel plus extruct.

    python benchmarks/extraction.py PAGES.jsonl.xz

The file has one page a line, with `url` and `html`. Both sides read the pages from HTML files. ZedBot runs as
the command, less its start-up; the other side runs in this process. It also times `zedbot --help`.
"""

import argparse
import json
import lzma
import statistics
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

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


def zedbot_seconds(folder: Path) -> float:
    (folder / "rules.json").write_text(json.dumps({"threshold": 0, "children": SELECTORS | FROM_MARKUP}))
    once, thrice = (run(folder, "zedbot", "extract", "--site", "rules.json", *["."] * times).cpu for times in (1, 3))
    return (thrice - once) / 2


def parsel_seconds(folder: Path, **extruct_options: Any) -> float:
    started = time.process_time()
    for file in folder.glob("*.html"):
        body = file.read_bytes()
        selector = Selector(body=body)
        for css in SELECTORS.values():
            selector.css(css)[:1].xpath("string()").get()
        extruct.extract(body, "https://shop.example/", errors="ignore", **extruct_options)
    return time.process_time() - started


SIDES = {
    "zedbot extract": zedbot_seconds,
    "parsel and extruct": parsel_seconds,
    "parsel and extruct, JSON-LD and microdata only": partial(parsel_seconds, syntaxes=["json-ld", "microdata"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path)
    with lzma.open(parser.parse_args().pages, "rt", encoding="utf-8") as lines:
        pages = [row["html"] for row in map(json.loads, lines)]
    with TemporaryDirectory() as folder:
        for number, html in enumerate(pages):
            Path(folder, f"{number}.html").write_text(html, "utf-8-sig", errors="replace")
        for name, seconds in SIDES.items():
            median = statistics.median(seconds(Path(folder)) for _ in range(3))
            print_row(name, f"{1000 * median / len(pages):.1f} ms a page")
        print_row("zedbot --help", f"{statistics.median(run(folder, 'zedbot', '--help').wall for _ in range(9)):.2f} s")


if __name__ == "__main__":
    main()
