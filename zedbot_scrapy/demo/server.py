"""Serve the demo shop, and remember what was asked of it."""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from zedbot_scrapy.demo import pages
from zedbot_scrapy.demo.products import CATEGORIES, Product, make_product

Query = dict[str, str]


@dataclass(frozen=True, slots=True)
class Reply:
    body: str | bytes = ""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)


NOT_FOUND = Reply(pages.frame("Not found", "<h1>Not found</h1>"), 404)


class DemoShop(ThreadingHTTPServer):
    """Use it as a context manager. Edit `products` to change the shop, or set `intercept` to misbehave.

    With `traps` it also has facets, sort orders, a calendar without end, aliases and a language copy.
    """

    request_queue_size = 128

    def __init__(self, size: int = 24, *, port: int = 0, traps: bool = False, scripted: bool = False) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.products = {number: make_product(number) for number in range(1, size + 1)}
        self.traps = traps
        self.scripted = scripted
        self.page_size = pages.PAGE_SIZE
        self.asked: list[str] = []
        self.request_headers: dict[str, str] = {}
        self.intercept: Callable[[str, Reply], Reply] = lambda path, reply: reply
        """Gets each request's path and the shop's reply, and returns the reply to send."""

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A stopped crawler drops its sockets.
            super().handle_error(request, client_address)

    def reply(self, target: str) -> Reply:
        parts = urlsplit(target)
        steps = parts.path.strip("/").split("/")
        query = dict(parse_qsl(parts.query))
        language = steps.pop(0) if self.traps and steps[0] == "de" else "en"
        match steps:
            case [] | [""]:
                return self._home(language)
            case ["category", name] if name in CATEGORIES:
                return self._category(name, query, language)
            case ["product", slug] if product := self._product(slug.removeprefix("item-")):
                return self._product_page(product, language)
            case ["images", name] if product := self._product(name.partition("-")[0]):
                return Reply(pages.picture(product, 1 if "-1." in name else 2), content_type="image/svg+xml")
            case ["events", day] if self.traps and day.isdigit():
                days = [(f"/events/{int(day) + step}", f"In {step} days") for step in (1, 7, 30)]
                return self._page("Events", f"<h1>No events today</h1>{pages.links('calendar', days)}")
            case ["about" | "cart" | "logout", *_]:
                return self._page("About", "<h1>About</h1><p>This shop and its goods are made up.</p>")
            case ["shop.css"]:
                return Reply(files(__package__).joinpath("shop.css").read_bytes(), content_type="text/css")
            case ["robots.txt"]:
                return Reply("User-agent: *\nDisallow: /account\n", content_type="text/plain")
        return NOT_FOUND

    def _product(self, number: str) -> Product | None:
        return self.products.get(int(number)) if number.isdecimal() else None

    def _page(self, title: str, content: str, head: str = "", language: str = "en") -> Reply:
        return Reply(pages.frame(title, pages.scripted(content) if self.scripted else content, head, language))

    def _home(self, language: str) -> Reply:
        content = f"<h1>New this week</h1>{pages.tiles(filter(None, map(self.products.get, (1, 2, 3))))}"
        if self.traps:
            content += pages.links("extras", [("/events/1", "Events"), ("/de/", "Deutsch")])
        page = self._page("Home", content, language=language)
        return page if language == "en" else Reply(str(page.body).replace('href="/', 'href="/de/'))

    def _category(self, name: str, query: Query, language: str) -> Reply:
        number = int(query["page"]) if query.get("page", "").isdecimal() else 1
        goods = [product for product in self.products.values() if product.category == name]
        for key in query.keys() & {"colour", "brand"}:
            goods = [product for product in goods if getattr(product, key) in query[key].split(",")]
        shown = goods[(number - 1) * self.page_size : number * self.page_size]
        content = f"<h1>{name.title()}</h1>{pages.tiles(shown, f'?from={name}' if self.traps else '')}"
        if number * self.page_size < len(goods):
            content += pages.links("pager", [(f"?{urlencode(query | {'page': number + 1})}", "Next")])
        if self.traps:
            content += f"<aside>{pages.links('facets', _facets(query, shown))}</aside>"
        return self._page(name.title(), content, language=language)

    def _product_page(self, product: Product, language: str) -> Reply:
        numbers = (product.number + 3, product.number + 6) if product.number % 5 < 2 else ()
        related = [self.products[number] for number in numbers if number in self.products]
        canonical = f'<link rel="canonical" href="{product.path}">'
        return self._page(product.name, pages.product_content(product, related), canonical, language)


def _facets(query: Query, shown: list[Product]) -> list[tuple[str, str]]:
    kept = {key: value for key, value in query.items() if key != "page"}
    choices = [("sort", "price"), ("sort", "name")]
    choices += [("colour", product.colour) for product in shown]
    choices += [("brand", product.brand) for product in shown]
    return [(f"?{urlencode(kept | {key: value})}", key) for key, value in dict.fromkeys(choices)]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: DemoShop

    def do_GET(self) -> None:
        self.server.asked.append(self.path)
        self.server.request_headers = dict(self.headers)
        reply = self.server.intercept(self.path, self.server.reply(self.path))
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in {"Content-Type": reply.content_type, "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
