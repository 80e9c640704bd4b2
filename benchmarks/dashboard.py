"""Time the studio's screens on made-up shops, and a catalogue of the user's that is as large as all of them.

python benchmarks/dashboard.py DATABASE_URL [PRODUCTS]

An empty database is filled first. Point ZEDBOT_DATABASE at it to see it in `zedbot studio`.
A screen's time is that of all its requests. PostgreSQL must run on this machine, for its CPU time is read from /proc.
"""

import os
import random
import secrets
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from threading import Thread
from typing import Any

import httpx
from sqlalchemy import insert, text, update

from zedbot_scrapy.configuration import Configuration
from zedbot_scrapy.demo.competition import my_catalogue
from zedbot_scrapy.demo.products import Product, make_product
from zedbot_scrapy.monitor.catalogue.loading import load_products
from zedbot_scrapy.monitor.catalogue.products import CatalogueSource
from zedbot_scrapy.monitor.standings import update_standings
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.server.app import make_app
from zedbot_scrapy.server.callers import STUDIO_HEADER, StudioLogins
from zedbot_scrapy.server.listening import make_server
from zedbot_scrapy.store.browsing import PAGE_SIZE
from zedbot_scrapy.store.database import Database, now
from zedbot_scrapy.store.listed_offers import listed_offers
from zedbot_scrapy.store.overview import list_shops
from zedbot_scrapy.store.search import search_words
from zedbot_scrapy.store.tables.catalogue import my_products
from zedbot_scrapy.store.tables.crawls import runs, shops
from zedbot_scrapy.store.tables.matching import matched_offers, matches
from zedbot_scrapy.store.tables.shop_products import changes, products
from zedbot_scrapy.values.offer import Offer

SHOPS = 10
NIGHTS = 30
REPEATS = 5
SELLERS = 2
"""Of each of the goods, which are half of the user's."""
ONE_UNSURE_IN = 20
REVIEWED_AT_ONCE = 5
# Places in /proc/PID/stat, after the name.
PARENT = 1
OWN_TIME = slice(11, 13)
ENDED_CHILDRENS_TIME = slice(13, 15)

Row = dict[str, Any]


def goods_of(number: int, size: int) -> int:
    return (number - 1) % (size // SELLERS) + 1


def fill_shops(database: Database, size: int) -> None:
    """Ten shops, crawled on thirty nights, in which each price changes twice.

    The database numbers the rows, from 1 in an empty one, so that a real crawl can add to them.
    """
    chance = random.Random(0)
    each = size // SHOPS
    nights = [now() - timedelta(days=NIGHTS - 1 - night, hours=3) for night in range(NIGHTS)]
    history = []
    with database.write() as connection:
        for shop in range(SHOPS):
            connection.execute(
                insert(shops), {"name": f"shop-{shop}", "host": f"shop-{shop}.example", "products": each}
            )
            connection.execute(insert(runs), [run_row(shop, each, at) for at in nights])
            rows = []
            for number in range(shop * each + 1, (shop + 1) * each + 1):
                item = make_product(goods_of(number, size))
                its_changes = change_rows(chance, shop, number, item, nights)
                history += its_changes
                rows.append(product_row(shop, number, item, its_changes[-1]["after"], nights))
            connection.execute(insert(products), rows)
        connection.execute(insert(changes), sorted(history, key=lambda change: change["at"]))


def run_row(shop: int, size: int, at: datetime) -> Row:
    curve = [(step * size // 8, step * size // 10) for step in range(11)]
    return {
        "shop_id": shop + 1,
        "fingerprint": "",
        "strategy": "focused",
        "start_urls": [],
        "wrapper": {},
        "wrapper_origin": "",
        "state": "finished",
        "verdict": "healthy",
        "profile": {"curve": curve, "fill": {"name": 1, "price": 0.98}},
        "records": size,
        "published": size,
        "fetches": size * 10 // 8,
        "started_at": at,
        "ended_at": at,
    }


def change_rows(chance: random.Random, shop: int, number: int, item: Product, nights: list[datetime]) -> list[Row]:
    rows = []
    before = {}
    for night in [0, *sorted(chance.sample(range(1, NIGHTS), 2))]:
        after = {"price": str(item.price + chance.randrange(-7, 20)), "currency": "EUR"}
        percent = Offer.from_json(after).percent_from(Offer.from_json(before))
        rows.append(
            {
                "shop_id": shop + 1,
                "run_id": shop * NIGHTS + night + 1,
                "product_id": number,
                "at": nights[night],
                "kind": "price" if night else "new",
                "percent": float(percent) if percent else None,
                "before": before,
                "after": after,
            }
        )
        before = after
    return rows


def product_row(shop: int, number: int, item: Product, offer: Row, nights: list[datetime]) -> Row:
    url = f"https://shop-{shop}.example{item.path}"
    record = {"url": url, "name": item.name, "sku": item.sku, "brand": item.brand, **offer}
    record |= {"availability": "InStock", "description": "Made to last. " * 70}
    return {
        "shop_id": shop + 1,
        "key": str(number),
        "url": url,
        "page_url": url,
        "name": item.name,
        "words": search_words([item.name, item.brand], [item.sku]),
        "first_seen": nights[0],
        "last_seen": nights[-1],
        "offer": offer,
        "data": record,
        **offer,
    }


def fill_matches(database: Database, size: int) -> None:
    """They are written as if found, since matching has a benchmark of its own."""
    load_products(database, my_catalogue(size), CatalogueSource("made up"))
    offers = [offer for shop in range(SHOPS) for offer in listed_offers(database, shop + 1)]
    rows = []
    for offer in offers:
        is_sure = offer.key.product_id % ONE_UNSURE_IN > 0
        row = offer.key._asdict() | {"my_product_id": goods_of(offer.key.product_id, size), "shop_id": offer.shop_id}
        confidence = 1.0 if is_sure else random.Random(offer.name).uniform(0.2, 0.9)
        row |= {"obstacle": None if is_sure else "each_says_more", "status": "sure" if is_sure else "review"}
        rows.append(row | {"confidence": confidence, "worth": confidence})
    with database.write() as connection:
        connection.execute(insert(matches), rows)
        connection.execute(insert(matched_offers), [o.key._asdict() | {"fingerprint": o.fingerprint} for o in offers])
        connection.execute(update(my_products).values(is_matched=True))
    update_standings(database)
    if not database.is_sqlite:  # As its autovacuum soon would.
        with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))


def prepare(workspace: Workspace, size: int) -> None:
    database = workspace.database
    if not list_shops(database):
        fill_shops(database, size)
        fill_matches(database, size)
    update_standings(database)


def screens(client: httpx.Client, size: int) -> dict[str, Callable[[], object]]:
    last = size // PAGE_SIZE - 1

    def get(path: str, **query: Any) -> None:
        client.get(path, params=query).raise_for_status()

    def product_list(**asked: object) -> None:
        get("/shops")
        get("/products", **asked)

    def change_list(**asked: object) -> None:
        get("/shops")
        get("/changes/nights")
        get("/changes", **asked)

    def under_tabs(path: str, **query: object) -> None:
        get("/matching", refresh=True)
        get(path, **query)

    def position(order: str = "gap", **asked: object) -> None:
        get("/positions/filters")
        under_tabs("/positions", order=order, rivals="best", **asked)

    def decision() -> None:
        undone = {"product": ONE_UNSURE_IN, "offers": [f"p{ONE_UNSURE_IN}"], "is_match": None}
        client.post("/matches/decisions", json=undone).raise_for_status()
        get("/matches", limit=REVIEWED_AT_ONCE)

    def today() -> None:
        under_tabs("/today")
        get("/matching")
        get("/suggestions/state")

    def several(*paths: str) -> Callable[[], object]:
        return lambda: [get(path) for path in paths]

    return {
        "today": today,
        "the tabs' counts": several("/today/waiting"),
        "catalogue": several("/matching", "/shops", "/catalogue"),
        "terms": several("/matching", "/terms", "/rates"),
        "schedule": several("/schedule", "/nights"),
        "alerts, with a new rule's form": several("/alerts/rules", "/alerts/channels", "/shops", "/positions/filters"),
        "channels, users, hosts and backups": several("/channels", "/users", "/activity", "/allowed-hosts", "/backups"),
        "shops": lambda: get("/shops"),
        "a shop": lambda: get("/shops/1"),
        "products": product_list,
        "products, last page": lambda: product_list(page=last),
        "products, two words": lambda: product_list(text="fjord kettle"),
        "products, no match": lambda: product_list(text="unheard"),
        "a product": lambda: get(f"/products/{size // 2}"),
        "changes": change_list,
        "changes, last page": lambda: change_list(page=3 * last),
        "changes, down by 10%, one night": lambda: change_list(size="10", direction="down", night=now().date()),
        "changes, down by 10%, every night": lambda: change_list(size="10", direction="down"),
        "position": position,
        "position, last page": lambda: position(page=last),
        "position, by name": lambda: position(order="name"),
        "position, by brand": lambda: position(order="brand"),
        "position, two words": lambda: position(text="fjord kettle"),
        "position, a brand against a shop": lambda: position(brand="Oru", shop=3, gap="5"),
        "my product": lambda: under_tabs(f"/positions/{size // 4 + 1}"),
        "review": lambda: under_tabs("/matches", limit=REVIEWED_AT_ONCE),
        "review of sure matches": lambda: under_tabs("/matches", status="sure", limit=REVIEWED_AT_ONCE),
        "review, a decision and the next pair": decision,
    }


def server_seconds(database: Database) -> Callable[[], float]:
    """Reads the CPU time of PostgreSQL's processes, and of the workers that have ended."""
    if database.is_sqlite:
        return lambda: 0.0
    with database.read() as connection:
        backend = connection.scalar(text("SELECT pg_backend_pid()"))
    server = stat(backend)[PARENT]

    def seconds() -> float:
        children = Path(f"/proc/{server}/task/{server}/children").read_text().split()
        ticks = [*stat(server)[ENDED_CHILDRENS_TIME], *(each for child in children for each in stat(child)[OWN_TIME])]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    return seconds


def stat(pid: object) -> list[str]:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:  # It has just ended.
        return []


@contextmanager
def studio(workspace: Workspace) -> Iterator[httpx.Client]:
    """Serve in this process, whose CPU time then has the server's in it, and the client's too."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        token = secrets.token_urlsafe()
        server = make_server(make_app(workspace, StudioLogins(port, token)))
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        address = f"http://127.0.0.1:{port}/api/v1"
        try:
            with httpx.Client(
                base_url=address, headers={STUDIO_HEADER: token}, timeout=None, trust_env=False
            ) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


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
