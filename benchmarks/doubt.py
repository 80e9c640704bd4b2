"""The trade between wrong prices and blank ones, by the margin within which a second amount is credible.

    python benchmarks/doubt.py DATA

DATA is as for automatic.py. Its real pages show what doubt costs. They hold few traps, so the model-written pages of
tests/extraction/automatic/second_amounts.txt show what it gains. Then, in five folds by site, the margin is chosen on
four folds and tried on the fifth: the narrowest with the fewest wrong prices, of those that still read 95%.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from labelled import LabelledPage, labelled_pages, outcomes
from measure import print_row

from zedbot_scrapy.extraction.automatic.weights import shipped_weights

MARGINS = (0, 1, 2, 3, 4, 5, 6, 8)
LEAST_READ = 0.95
FOLDS = 5
TRAPS = Path(__file__).parent.parent / "tests/extraction/automatic/second_amounts.txt"

Results = list[tuple[LabelledPage, dict[int, str]]]


def trap_pages() -> list[LabelledPage]:
    pages = []
    for line in TRAPS.read_text("utf-8").splitlines()[1:]:
        price, body = line.split(" | ", 1)
        html = f'<html lang="en"><title>Oak Stool</title><h1>Oak Stool</h1>{body}<button>Add to cart</button>'
        truth = {"price": [] if price == "none" else [price]}
        pages.append(LabelledPage("traps", "traps", "https://shop.example/p/stool", html, True, truth))
    return pages


def by_margin(page: LabelledPage) -> dict[int, str]:
    """A page with no doubt at one margin has none at a narrower one, so it is not read again."""
    found = {}
    outcome = "in doubt"
    for margin in reversed(MARGINS):
        if outcome == "in doubt":
            reading = page.read(replace(shipped_weights(), doubt_margin=margin))
            outcome = "in doubt" if reading.doubt else outcomes(page, reading)["price"]
        found[margin] = "wrong" if outcome == "invented" else outcome
    return found


def tally(results: Results, margin: int) -> Counter[str]:
    return Counter(found[margin] for _, found in results)


def best_margin(real: Results, traps: Results) -> int:
    allowed = [margin for margin in MARGINS if tally(real, margin)["right"] >= LEAST_READ * len(real)]
    return min(allowed or MARGINS[:1], key=lambda margin: tally(real + traps, margin)["wrong"])


def main(data: Path) -> None:
    real = [(page, by_margin(page)) for page in labelled_pages(data) if page.truth.get("price")]
    traps = [(page, by_margin(page)) for page in trap_pages()]
    print_row("margin", f"{len(real)} real pages", f"{len(traps)} traps")
    for margin in MARGINS:
        print_row(margin, dict(tally(real, margin)), dict(tally(traps, margin)))
    sites = sorted({page.site for page, _ in real})
    left_out: Counter[str] = Counter()
    for fold in range(FOLDS):
        held = set(sites[fold::FOLDS])
        margin = best_margin([result for result in real if result[0].site not in held], traps)
        left_out += tally([result for result in real if result[0].site in held], margin)
        print(f"Fold {fold + 1} is read with the margin {margin}.")
    print(f"On the {len(sites)} sites, each left out: {dict(left_out)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    main(parser.parse_args().data)
