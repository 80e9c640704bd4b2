"""Store runs as a crawl does, without its cost, and listen as a dataset's endpoint."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from zedbot_scrapy.cli import build_app
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.frontier.links import Link, Outcome, Seed
from zedbot_scrapy.identity.records import Identity
from zedbot_scrapy.operations.acceptance import accept_run
from zedbot_scrapy.operations.shops import find_shops
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.run.session import Session
from zedbot_scrapy.store.products import known_pages
from zedbot_scrapy.urls.address import digest, parse_address
from zedbot_scrapy.urls.resolving import site_of
from zedbot_scrapy.wrapper.loading import automatic_wrapper, load_wrapper

SHOP = "http://shop.test"


def record(number, shop=SHOP, **changes):
    url = f"{shop}/p/{number}"
    values = {"name": f"Lamp {number}", "price": f"{10 + number}.90", "currency": "EUR", "availability": "InStock"}
    values |= {"sku": f"L-{number}", "brand": "Oru", "page_url": url, "site": "demo", "score": 1.0}
    return {name: value for name, value in ({"url": url} | values | changes).items() if value is not None}


def lamps(count, shop=SHOP):
    return {number: record(number, shop) for number in range(1, count + 1)}


def night(records, answers=None, *, shop=SHOP, wrapper="demo", reason="finished", watched=()):
    """One run in the test's database. `answers` gives the other pages by URL, as (status, redirect's target).

    With no wrapper, it is a crawl by address.
    """
    loaded = load_wrapper(wrapper) if wrapper else automatic_wrapper(site_of(shop))
    session = Session(Job(loaded, [shop], "focused", 0.5, fresh=True, watched=watched), None)
    journal, numbers = session.journal, iter(range(10**6, 10**7))

    def settle(url, outcome, status, detail=None, product=None):
        group = Seed.KNOWN_PRODUCT if url in known else next(numbers)
        journal.put(link := Link(next(numbers), url, group, group, key=parse_address(url).key))
        journal.settle(link, outcome, status, detail, product)

    known = known_pages(session.database, session.shop_id)
    for data in records:
        identity = Identity(f"{digest(data['url']):016x}", data["url"], (), True)
        settle(data["page_url"], Outcome.RECORDS, 200, product=identity.key)
        journal.add_record(data["page_url"], identity, data)
    for url, (status, target) in (answers or {}).items():
        outcome = Outcome.REDIRECT if target else Outcome.NO_RECORD if status == 200 else Outcome.FAILURE
        settle(url, outcome, status, target or (None if status == 200 else f"HTTP {status}"))
    session.conclude(reason)
    return session.close()


def accept():
    """Accept the flagged run of the test's one shop, and return that run."""
    with Workspace(read_configuration()) as workspace:
        [shop] = find_shops(workspace)
        accept_run(workspace, shop.id)
        return find_shops(workspace)[0].last_run


def page_of(shop: DemoShop, path):
    return Page(shop.url + path, shop.intercept(path, shop.reply(path)).body)


def night_of(shop: DemoShop, wrapper="demo"):
    """Store what a crawl of the demo shop would find."""
    loaded = load_wrapper(wrapper)
    found = [data for each in shop.products.values() for data in extract_records(page_of(shop, each.path), loaded)]
    others = {shop.url + path: (200, None) for path in ("/", "/about", "/category/garden")}
    return night(found, others, shop=shop.url, wrapper=wrapper)


def run_command(capfd, *arguments):
    """Run a `zedbot` command in this process. Returns its exit status and all that it printed."""
    capfd.readouterr()
    status = build_app()(list(map(str, arguments)), standalone_mode=False)
    sys.stdout.flush()
    return status or 0, "".join(capfd.readouterr())


class Receiver(ThreadingHTTPServer):
    """Answers by `script`, and then with 200. An entry is a status, (status, headers, body), or "hang"."""

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/records"
        self.script, self.requests, self.taken = list(script), [], []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def names(self):
        return [data["name"] for batch in self.taken for data in batch["records"]]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        batch = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = server.script.pop(0) if server.script else 200
        server.requests.append(self.headers)
        if answer == "hang":
            server.closing.wait()
            return
        status, headers, body = answer if isinstance(answer, tuple) else (answer, {}, "")
        if status == 200:
            server.taken.append(batch)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
