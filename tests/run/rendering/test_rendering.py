import os
import signal
from pathlib import Path

import pytest

from tests.support import json_lines, scrapy_crawl, start_crawl, write_json, zedbot
from zedbot_scrapy.demo.server import DemoShop, Reply
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.run.fetching import fetch
from zedbot_scrapy.wrapper.loading import load_wrapper

SCRIPT = "text/javascript"


def fetch_rendered(shop, replies, paths, **wrapper):
    shop.intercept = lambda path, reply: replies.get(path, reply)
    wrapper = load_wrapper({"extends": "demo", "render": True} | wrapper)
    return {result.url.removeprefix(shop.url): result for result in fetch([shop.url + p for p in paths], wrapper)}


def texts(result, selector):
    return [node.text() for node in result.page.root.css(selector)]


def browser_of(pid):
    """The process group of the browser that the crawl with this id started: the child of Playwright's driver."""
    [driver] = children_of(pid)
    [browser] = children_of(driver)
    return browser


def children_of(pid):
    return [
        int(child) for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    ]


def test_a_scripted_shop_is_crawled_whole_though_its_browser_dies(tmp_path):
    with DemoShop(2, scripted=True) as shop:

        def kill_browser_once(path, reply):
            if path == "/product/item-2":
                os.killpg(browser_of(crawl.pid), signal.SIGKILL)
            return reply

        shop.intercept = kill_browser_once
        arguments = ["-a", "site=demo", "-a", f"url={shop.url}", "-a", "render=1", "-O", "out.jsonl"]
        with start_crawl(*arguments, true_pid=True) as crawl:
            _, log = crawl.communicate(timeout=300)

    assert crawl.returncode == 0, log
    assert "Restarting the browser" in log
    assert "Traceback" not in log
    prices = sorted((record["sku"], record["price"]) for record in json_lines(tmp_path / "out.jsonl"))
    assert prices == sorted((product.sku, str(product.price)) for product in shop.products.values())
    assert shop.asked[:-2].count("/product/item-2") == 1  # At the end it may serve as the control.
    assert shop.asked.count("/shop.css") <= 2
    assert not [path for path in shop.asked if path.startswith(("/images", "/cart"))]


def test_a_plain_crawl_of_a_scripted_shop_suggests_rendering_and_loads_no_playwright(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    with DemoShop(4, scripted=True) as shop:
        done = scrapy_crawl("-a", "site=demo", "-a", f"url={shop.url}")

    assert done.returncode == 1
    assert "empty JavaScript shell" in done.stderr
    assert "| scrapy" in done.stderr
    assert "playwright" not in done.stderr


def test_extract_renders_as_the_crawl_does():
    write_json("wrappers/shop.json", {"extends": "demo", "render": {"wait_for": ".late:contains('here')"}})
    late = "<script>setTimeout(() => document.body.innerHTML += '<p class=late>here</p>', 1500)</script>"
    late += "<script>setTimeout(() => document.querySelector('h1').textContent = 'Late name', 1499)</script>"
    with DemoShop(1, scripted=True) as shop:
        shop.intercept = lambda path, reply: Reply(reply.body + late) if "product" in path else reply
        [record] = json_lines(zedbot("extract", "--site", "shop", f"{shop.url}/product/item-1").stdout)

    assert (record["name"], record["price"]) == ("Late name", str(shop.products[1].price))


def test_scripts_are_held_to_the_crawls_rules(monkeypatch):
    with DemoShop() as shop, DemoShop() as neighbour, DemoShop() as cdn:
        monkeypatch.setenv("ZEDBOT_RENDER_HOSTS", cdn.url.removeprefix("http://"))
        asks = ["/data", "/account/secret", "/cart/add?item=1", "/detour", f"{neighbour.url}/about"]
        asks.append(f"http://localhost:{neighbour.server_port}/about")
        replies = {
            "/page": Reply(
                f"""<script src="{cdn.url}/app.js"></script><img src="/images/1-1.svg" onerror="this.src='/none.png'">
                <iframe src="/about"></iframe><video src="/film.mp4" autoplay></video>
                <style>@font-face {{font-family: f; src: url(/f.woff2)}} body {{font-family: f}}</style>
                <script>new WebSocket("{neighbour.url.replace("http", "ws")}/"); open("{neighbour.url}/")</script>""",
                headers={"Set-Cookie": "visit=7"},
            ),
            "/app.js": Reply(
                f"""for (const url of {asks}) fetch(url).then(reply => reply.text()).then(text =>
                    document.body.insertAdjacentHTML("beforeend", `<p>${{text}} ${{document.cookie}}</p>`))""",
                content_type=SCRIPT,
            ),
            "/data": Reply("9,90 €"),
            "/detour": Reply(status=302, headers={"Location": "/account/other"}),
            "/moved": Reply("<script>location.href = '/page'</script>"),
            "/leaves": Reply("<script>location.href = '/logout'</script>"),
            "/broken": Reply("<script>fetch('/down')</script>"),
            "/down": Reply(status=503),
        }
        cdn.intercept = lambda path, reply: replies.get(path, reply)
        paths = ["/page", "/moved", "/leaves", "/broken", "/gone"]
        results = fetch_rendered(shop, replies, paths, cookies={"currency": "EUR"}, headers={"X-Store": "north"})

    [shown] = texts(results["/page"], "p")
    assert shown.startswith("9,90 €")
    assert {"currency=EUR", "visit=7"} == set(shown.removeprefix("9,90 € ").split("; "))
    assert results["/page"].page.root.css_first("img").attrs["src"] == "/images/1-1.svg"
    assert results["/moved"].page.url == f"{shop.url}/page"
    assert "acts on a cart or an account" in results["/leaves"].fault
    assert results["/broken"].fault == "a request of the page's scripts failed: HTTP 503"
    assert results["/gone"].fault == "HTTP 404"
    assert set(shop.asked) == {*paths, "/robots.txt", "/data", "/detour", "/down"}
    assert neighbour.asked == []
    assert set(cdn.asked) == {"/robots.txt", "/app.js"}
    assert "X-Store" not in cdn.request_headers
    assert shop.request_headers["User-Agent"].startswith("ZedBot/")
    assert shop.request_headers["X-Store"] == "north"


def test_more_is_loaded_by_clicking_and_scrolling_up_to_the_limit():
    add = """<ul><li>1</li></ul><style>li {height: 2000px}</style><script>
        const more = async () => {
            const text = await (await fetch('/next')).text(), list = document.querySelector('ul');
            list.insertAdjacentHTML('beforeend', text);
            if (list.children.length == 3) document.querySelector('.last')?.remove();
        }</script>"""
    replies = {
        "/next": Reply("<li>more</li>"),
        "/ends": Reply(add + "<button class=last onclick='more()'>Load more</button>"),
        "/endless": Reply(add + "<button onclick='more()'>Load more</button>"),
        "/scrolls": Reply(add + "<script>onscroll = more</script>"),
        "/link": Reply(add + "<form action='/cart/add'><button>Load more</button></form>"),
    }
    with DemoShop() as shop:
        render = {"click": "button:contains('Load more')", "scroll": True, "limit": 3}
        results = fetch_rendered(shop, replies, ["/ends", "/endless", "/scrolls", "/link"], render=render)

    counts = {path: len(texts(result, "li")) for path, result in results.items()}
    assert counts.pop("/scrolls") >= 4
    assert counts == {"/ends": 3, "/endless": 4, "/link": 1}
    assert not [path for path in shop.asked if "cart" in path]


def test_a_missing_browser_is_reported_before_any_request(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with DemoShop() as shop:
        done = scrapy_crawl("-a", f"url={shop.url}", "-a", "render=1")
        monkeypatch.setenv("ZEDBOT_BROWSER", "no-such-browser")
        with pytest.raises(ZedBotError, match=r"no-such-browser.*apt install chromium"):
            fetch_rendered(shop, {}, ["/"])

    assert done.returncode == 1
    assert "apt install chromium" in done.stderr
    assert "Traceback" not in done.stderr
    assert shop.asked == []
