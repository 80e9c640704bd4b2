"""Fit the automatic extractor's weights, and keep a table's fit only if it wins on sites left out.

    python benchmarks/weights.py DATA [--write]

DATA is as for automatic.py, with `shops/NAME/pages.jsonl.xz` (`path`, `status`, `body`, `product`) if there are any.
Pages also label themselves: where markup states a price that the page shows, a copy without the markup must give it.

Each choice among candidates and a blank is a softmax over their summed weights. The loss is its cross-entropy, with
each site counting alike, plus the squared distance from the weights as they are, which hold what the data is too small
to teach. No weight changes its sign, and the thresholds stay: they say how much a blank is preferred to a guess.
The figures come from five folds by site, each read with the weights that the other four gave, win or lose.
They are fair only if the starting weights have not seen these sites.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from labelled import LabelledPage, f1, is_right, labelled_pages, outcomes, read_lines
from measure import print_row

from zedbot_scrapy.extraction.automatic import Reading
from zedbot_scrapy.extraction.automatic.evidence import NameSignal, PriceSignal
from zedbot_scrapy.extraction.automatic.weights import Weights

Results = list[tuple[LabelledPage, dict[str, str]]]

TABLES = {"name": "name", "price": "price", "sku": "code", "availability": "availability"}
FOLDS, SHOP_PAGES = 5, 40
STEP = 0.25
"""Weights are multiples of this, so that people can add them up."""
PULL = 0.5
"""Moving a weight by one must gain about as much as half a site's worth of log loss."""
ENOUGH = "(enough)"
"""A table's threshold is fitted as the weight of a signal that only the blank has."""
BLANK = (ENOUGH,)
WEIGHTS_FILE = Path(str(files("zedbot_scrapy.extraction.automatic") / "weights.json"))
LEAST_GAIN = 3
"""More than one wrong value, which may be chance."""
ROUNDS, RATE = 500, 0.02
MARKUP = re.compile(
    r"""<script[^>]*ld\+json.*?</script>|<meta[^>]*(?:price|itemprop)[^>]*>|\s(?:item(?:prop|type)|typeof)=["'][^"']*["']|\sitemscope""",
    re.DOTALL | re.IGNORECASE,
)


@dataclass(frozen=True)
class Choice:
    """The signals of each candidate, a blank among them, and which of them are right."""

    site: str
    options: list[tuple[str, ...]]
    are_right: list[bool]


def shop_pages(data: Path) -> Iterator[LabelledPage]:
    """A sample of each recorded shop's products, and as many of its other pages."""
    for path in sorted(data.glob("shops/*/pages.jsonl.xz")):
        rows = [row for row in read_lines(path) if row["status"] == 200 and "html" in row["content_type"]]
        random.Random(0).shuffle(rows)
        for is_product in (True, False):
            for row in [row for row in rows if (row["product"] is not None) == is_product][:SHOP_PAGES]:
                url = f"http://shop.invalid{row['path']}"
                yield LabelledPage("shops", path.parent.name, url, row["body"], is_product, {})


def self_labelled(page: LabelledPage, reading: Reading) -> Iterator[LabelledPage]:
    price, name = reading.decisions["price"], reading.decisions["name"]
    if page.source != "pages" and page.is_product and price.has(PriceSignal.AGREED_BY_MARKUP):
        truth = {"price": [price.value]} | ({"name": [name.value]} if name.has(NameSignal.NAMED_IN_MARKUP) else {})
        yield replace(page, source="self-labelled", html=MARKUP.sub("", page.html), truth=truth)


def choices_of(page: LabelledPage, reading: Reading) -> Iterator[tuple[str, Choice]]:
    yield "page", Choice(page.site, [reading.as_product.signals, BLANK], [page.is_product, not page.is_product])
    for field in (field for field in TABLES if field in page.truth):
        options = [*((each.value, each.signals) for each in reading.decisions[field].candidates), (None, BLANK)]
        are_right = [is_right(field, value, page.truth[field]) for value, _ in options]
        if not any(are_right):  # A blank is better than a wrong value.
            are_right = [value is None for value, _ in options]
        yield TABLES[field], Choice(page.site, [signals for _, signals in options], are_right)


def fit(start: Mapping[str, float], choices: list[Choice]) -> dict[str, float]:
    prior, per_site = np.array([*start.values()], float), Counter(choice.site for choice in choices)
    features = np.array([[name in option for name in start] for choice in choices for option in choice.options], float)
    are_right = np.array([is_one for choice in choices for is_one in choice.are_right])
    owner = np.repeat(np.arange(len(choices)), [len(choice.options) for choice in choices])
    share = np.array([1 / per_site[choice.site] for choice in choices])[owner]
    weights, rates = prior.copy(), np.array([RATE * (name != ENOUGH) for name in start])
    for _ in range(ROUNDS):
        odds = np.exp(features @ weights)
        expected, wanted = (each / np.bincount(owner, each)[owner] for each in (odds, odds * are_right))
        weights -= rates * (features.T @ (share * (expected - wanted)) + 2 * PULL * (weights - prior))
        weights = np.sign(prior) * np.maximum(np.sign(prior) * weights, 0)
    return {name: round(weight / STEP) * STEP for name, weight in zip(start, weights, strict=True)}


def cost(weights: Mapping[str, float], choice: Choice, without: str = "") -> int:
    """Nothing for the right option, one for a needless blank, and two for a wrong value."""
    sums = [sum(weights[name] for name in option if name != without) for option in choice.options]
    best = sums.index(max(sums))
    return 0 if choice.are_right[best] else 1 if choice.options[best] == BLANK else 2


def idle_signals(weights: Mapping[str, float], choices: list[Choice]) -> list[str]:
    """Those without which no choice is any worse. One may still guard against a kind of page that the data lacks."""
    won = [choice for choice in choices if not cost(weights, choice)]
    return [name for name in weights if name != ENOUGH and not any(cost(weights, choice, name) for choice in won)]


def with_tables(model: dict[str, Any], tables: Mapping[str, Mapping[str, float]]) -> dict[str, Any]:
    """The content of weights.json with other weights."""
    changed = dict(model)
    for name, table in tables.items():
        weights = {signal: weight for signal, weight in table.items() if signal != ENOUGH}
        changed[name] = {"threshold": table[ENOUGH], "weights": weights}
    return changed


def report(before: Results, after: Results) -> None:
    tallies: dict[tuple[str, str], tuple[Counter[str], ...]] = defaultdict(lambda: (Counter(), Counter()))
    for column, results in enumerate((before, after)):
        for page, found in results:
            for field, outcome in found.items():
                tallies[field, page.source][column][outcome] += 1
    print_row("field", "pages", "count", "F1 as it is", "F1 fitted, on sites left out", "outcomes there")
    for key, (old, new) in sorted(tallies.items()):
        print_row(*key, old.total(), f"{f1(old):.3f}", f"{f1(new):.3f}", dict(new.most_common()))


def main(data: Path, writes: bool) -> None:
    model = json.loads(WEIGHTS_FILE.read_text())
    start = {name: {ENOUGH: model[name]["threshold"], **model[name]["weights"]} for name in (*TABLES.values(), "page")}
    before = []
    choices = defaultdict(list)
    pages = [*labelled_pages(data), *shop_pages(data)]
    for page in pages:  # The copies that label themselves join the end.
        reading = page.read()
        pages += self_labelled(page, reading) if page.source != "self-labelled" else ()
        before.append((page, outcomes(page, reading)))
        for table, choice in choices_of(page, reading):
            choices[table].append(choice)

    fold_of = {site: number % FOLDS for number, site in enumerate(sorted({page.site for page in pages}))}
    kept = dict(start)
    by_fold = [dict(start) for _ in range(FOLDS)]
    for table, own in choices.items():
        fits = [fit(start[table], [each for each in own if fold_of[each.site] != fold]) for fold in range(FOLDS)]
        old, new = sum(cost(start[table], each) for each in own), sum(cost(fits[fold_of[e.site]], e) for e in own)
        if wins := new <= old - LEAST_GAIN:
            kept[table] = fit(start[table], own)
        for weights, fitted in zip(by_fold, fits, strict=True):
            weights[table] = fitted
        print(f"{table}: {len(own)} choices cost {old} as it is, {new} fitted. The fit {'wins' if wins else 'loses'}.")
        print(f"  decide nothing here: {'; '.join(idle_signals(kept[table], own))}")

    after = []
    models = [Weights.from_json(with_tables(model, tables)) for tables in by_fold]
    for page in pages:
        after.append((page, outcomes(page, page.read(models[fold_of[page.site]]))))
    report(before, after)
    if writes:
        text = re.sub(r"\.0\b", "", json.dumps(with_tables(model, kept), indent=2))
        WEIGHTS_FILE.write_text(f"{text}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="put the fits that win in weights.json")
    arguments = parser.parse_args()
    main(arguments.data, arguments.write)
