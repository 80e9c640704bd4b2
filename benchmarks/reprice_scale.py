"""Time and peak memory of the suggested prices on a large generated catalogue, in SQLite.

    python benchmarks/reprice_scale.py FOLDER [--products N] [--offers N]

The catalogue, shops and matches are those of report_scale.py. Each product is given a cost, and two earlier changes of
its price, so that the past of every offer that is aimed at has to be read. FOLDER is made, and keeps the database.
"""

import time
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal

from matching_scale import measure
from measure import print_row, run
from report_scale import generate
from sqlalchemy import Float, Text, cast, insert, literal, select, update

from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.monitor.standings import outside_state, store_standings
from zedbot_scrapy.operations.pricing_rules import add_pricing_rule, preview_pricing_rule
from zedbot_scrapy.operations.suggestions import list_suggestions
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.tables.catalogue import my_prices, my_products
from zedbot_scrapy.values.price_decision import PriceStatus
from zedbot_scrapy.values.pricing_rule import Aim, Guards, PricingRule
from zedbot_scrapy.values.suggestion_selection import SuggestionOrder, SuggestionSelection

RULE = PricingRule(Aim.CHEAPEST, percent=Decimal(-1), guards=Guards(min_margin=Decimal(15), ending=Decimal("0.90")))
SELECTIONS = {
    "a page": SuggestionSelection(),
    "a page of the open ones, by name": SuggestionSelection(status=PriceStatus.OPEN, order=SuggestionOrder.NAME),
    "a page of a search": SuggestionSelection(text="black"),
}


def add_costs_and_past(database: Database) -> None:
    price = cast(my_products.c.price, Float)
    with database.write() as connection:
        connection.execute(update(my_products).values(cost=cast(price / 2, Text)))
        connection.execute(update(my_prices).values(at=now() - timedelta(days=9)))
        for days, surcharge in ((6, 1), (3, 0)):
            at = literal(now() - timedelta(days=days))
            prices = select(my_products.c.id, at, cast(price + surcharge, Text), my_products.c.currency)
            connection.execute(insert(my_prices).from_select(["my_product_id", "at", "price", "currency"], prices))


def measure_call(label: str, operation: Callable[..., object], *arguments: object) -> None:
    """Time the second call, as a running server would meet it."""
    operation(*arguments)
    started = time.process_time()
    operation(*arguments)
    print_row(label, round((time.process_time() - started) * 1000))


def main() -> None:
    folder = generate(__doc__)
    run(folder, "zedbot", "terms", "mine", "--with-tax", "19")
    with Workspace(read_configuration(database=f"sqlite:///{folder}/state.db")) as workspace:
        add_costs_and_past(workspace.database)
        store_standings(workspace.database, outside_state(workspace.database))
        add_pricing_rule(workspace, RULE, by="the benchmark")

        print_row("command", "CPU seconds", "peak MB")
        measure(folder, "reprice, which computes all", "reprice")
        measure(folder, "reprice -O prices.xlsx, from the stored ones", "reprice", "-O", "prices.xlsx")
        print_row("screen", "CPU milliseconds")
        for label, selection in SELECTIONS.items():
            measure_call(label, list_suggestions, workspace, selection)
        measure_call("a preview", preview_pricing_rule, workspace, RULE)


if __name__ == "__main__":
    main()
