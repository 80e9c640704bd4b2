"""`--urls` reads those pages and no others."""

from pathlib import Path

import pytest
from openpyxl import Workbook

from tests.nights import run_command
from tests.run.shops import opened, prices, told
from tests.support import json_lines, zedbot
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.watch_list import read_watch_list
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.scopes import PageOrigin, ShopScope, scope_of, watch_pages
from zedbot_scrapy.urls.resolving import site_of

URLS = ["https://a.example/lamp,12", "https://b.example/p?id=2"]


def test_it_leaves_the_rest_of_each_catalogue_as_it_was(night, known, capfd):
    for product in known.products.values():
        product.price += 1
    gone = known.products.pop(2)
    known.asked.clear()
    with DemoShop() as unknown:
        pages = [f"{known.url}/product/item-1", f"{known.url}/product/item-2", f"{unknown.url}/product/item-3"]
        Path("watched.txt").write_text("\n".join(pages))
        done = zedbot("crawl", "--urls", "watched.txt")
    assert done.returncode == 0, done.stdout
    assert set(known.asked) == {"/robots.txt", "/product/item-1", "/product/item-2"}
    assert set(unknown.asked) == {"/robots.txt", "/product/item-3"}
    changes = json_lines(run_command(capfd, "changes", "--json")[1])
    assert {("gone", gone.name), ("price", known.products[1].name)} <= {(c["change"], c["name"]) for c in changes}
    run_command(capfd, "export", "-O", "all.jsonl")
    assert len(json_lines(Path("all.jsonl"))) == 23 + 1
    assert night(known, quick=1).prices == prices(known)
    assert len(told()) == 22


def test_a_shop_that_a_watch_list_added_stays_one_until_it_is_crawled_whole(shop):
    Path("watched.txt").write_text(f"{shop.url}/product/item-1")
    assert zedbot("crawl", "--urls", "watched.txt").returncode == 0
    with DemoShop() as linked, Database() as database:
        watch_pages(database, [f"{shop.url}/product/item-2", f"{linked.url}/product/item-3"], PageOrigin.CATALOGUE)
        assert zedbot("crawl", "--all", "--quick").returncode == 0
        assert set(shop.asked) == {"/robots.txt", "/product/item-1", "/product/item-2"}
        assert set(linked.asked) == {"/robots.txt", "/product/item-3"}
        assert zedbot("crawl", shop.url).returncode == 0
        assert scope_of(database, site_of(shop.url)) is ShopScope.WHOLE
        assert scope_of(database, site_of(linked.url)) is ShopScope.WATCH_LIST


def test_a_quick_run_reads_the_watched_pages_too(night, known):
    run = night(known, quick=1, urls=" ".join(f"{known.url}/product/item-{number}" for number in range(1, 9)))
    assert set(range(1, 9)) <= opened(known) < set(known.products)
    assert run.prices == prices(known)


@pytest.mark.parametrize(
    "text",
    [
        "{0}\n{1}",
        "\ufeff# Lamps\r\n\r\n{0}\r\n  {1}  \r\n{0}\r\n",
        'Our list\n\nName,URL,Picture\nLamp,"{0}",https://cdn.example/1.jpg\nKettle,{1},\n',
        "Seite;Preis\n{0};9,90\n{1};12,00\n",
        "Lamp\t{0}\nKettle\t\t{1}\n",
    ],
)
def test_a_list_is_read_as_people_save_it(text):
    Path("list.csv").write_text(text.format(*URLS), "utf-8", newline="")
    assert read_watch_list("list.csv") == URLS


def test_a_workbooks_links_count():
    sheet = (book := Workbook()).active
    for row in (["Link"], ["Lamp"], [URLS[1]]):
        sheet.append(row)
    sheet["A2"].hyperlink = URLS[0]
    book.save("list.xlsx")
    assert read_watch_list("list.xlsx") == URLS


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no address"), ("url\n", "no address"), ("https://a.example/1\nb.example/2\n", "line 2: 'b.example/2'")],
)
def test_a_bad_list_names_its_fault(text, cause):
    Path("list.txt").write_text(text)
    with pytest.raises(ZedBotError, match=cause):
        read_watch_list("list.txt")
