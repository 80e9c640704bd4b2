"""Time the screens for prices to set, doubts, groups and the market, on the made-up shops of dashboard.py.

python benchmarks/pricing_screens.py DATABASE_URL [PRODUCTS]

An empty database is filled first, and one with no pricing rule gets one. A screen's time is that of all its requests.
"""

import sys
import time
from collections.abc import Callable
from decimal import Decimal
from statistics import median
from typing import Any

import httpx
from dashboard import REPEATS, fill_matches, fill_shops, server_seconds, studio

from zedbot_scrapy.configuration import Configuration
from zedbot_scrapy.operations.pricing_rules import add_pricing_rule, list_pricing_rules
from zedbot_scrapy.operations.suggestions import update_suggestions
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.values.pricing_rule import Aim, PricingRule


def prepare(workspace: Workspace, size: int) -> None:
    if not list_shops(workspace.database):
        fill_shops(workspace.database, size)
        fill_matches(workspace.database, size)
    if not list_pricing_rules(workspace):
        add_pricing_rule(workspace, PricingRule(Aim.CHEAPEST, percent=Decimal(-1)), by="benchmark")
    update_suggestions(workspace)


def screens(client: httpx.Client, size: int) -> dict[str, Callable[[], object]]:
    def get(*paths: str) -> Any:
        answers = [client.get(path).raise_for_status() for path in paths]
        return answers[-1].json()

    def suggestions(query: str = "") -> Any:
        before = ("/matching", "/suggestions/state", "/positions/filters", "/pricing-rules")
        return get(*before, f"/suggestions?status=open{query}")

    def accept_one() -> None:
        [first] = get("/suggestions?status=open&limit=1")["items"]
        client.put(f"/suggestions/{first['number']}/decision", json={"kind": "accepted"}).raise_for_status()

    return {
        "prices to set": suggestions,
        "prices to set, last page": lambda: suggestions(f"&page={size}"),
        "prices to set, by name": lambda: suggestions("&order=name"),
        "prices to set, two words": lambda: suggestions("&text=fjord+kettle"),
        "prices to set, the cuts of a brand": lambda: suggestions("&brand=Oru&direction=cut"),
        "prices to set, the cuts of a brand by name": lambda: suggestions("&brand=Oru&direction=cut&order=name"),
        "accepting one price": accept_one,
        "a rule's preview": lambda: get("/pricing-rules/preview?aim=median&replacing=1"),
        "file for my shop": lambda: get("/import-files", "/price-decisions?limit=20", "/import-files/google"),
        "doubts": lambda: get("/matching", "/doubts/prices", "/doubts/layouts"),
        "review by groups": lambda: get("/matching", "/matches/groups"),
        "price index": lambda: get("/matching", "/market/indexes", "/market/indexes?by=all", "/market/trend"),
        "room to rise": lambda: get("/matching", "/positions/filters", "/market/room"),
    }


def main(url: str, size: int) -> None:
    workspace = Workspace(Configuration(database=url))
    prepare(workspace, size)
    server = server_seconds(workspace.database)
    with studio(workspace) as client:
        for name, screen in screens(client, size).items():
            times = []
            for _ in range(REPEATS):
                start = time.process_time() + server()
                screen()
                times.append(time.process_time() + server() - start)
            print(f"{name}: {median(times) * 1000:.0f} ms of CPU", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 100_000)
