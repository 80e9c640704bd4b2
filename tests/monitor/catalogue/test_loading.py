import json
import threading
from datetime import datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.market import GOODS, NORTH, SOUTH, crawl, gtin, offer
from zedbot_scrapy import ZedBotError
from zedbot_scrapy.monitor.catalogue.own_shop import follow_own_shop
from zedbot_scrapy.monitor.catalogue.products import list_brands, my_price_history, read_my_products
from zedbot_scrapy.monitor.competitors import list_competitors
from zedbot_scrapy.operations.catalogue import (
    LoadChoices,
    catalogue_status,
    clear_columns,
    forget_url,
    load_file,
    load_shop,
    load_url,
    reload_catalogue,
    set_my_shops,
)
from zedbot_scrapy.store.database import secrets_folder
from zedbot_scrapy.store.scopes import watched_hosts, watched_urls

TOKEN = "Zq81kPz7Lm2Xw9Rt"


@pytest.fixture
def load(workspace):
    def load(content, **choices):
        Path("mine.csv").write_text(content, "utf-8")
        return load_file(workspace, Path("mine.csv"), LoadChoices(**choices))

    return load


@pytest.fixture
def served(tmp_path):
    """A file, and its address with a token."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield tmp_path / "export.csv", f"http://127.0.0.1:{server.server_port}/export.csv?token={TOKEN}"
        server.shutdown()


def mine(workspace, *fields, at=None):
    products = read_my_products(workspace.database, at=at).values()
    return {product.id: tuple(getattr(product, name) for name in fields) for product in products}


def rows(count):
    return "id,name,price\n" + "".join(f"{number},Lamp {number},10\n" for number in range(count))


def confirmed(run):
    lines = run("report", "--json")[1].splitlines()
    found = [json.loads(line) for line in lines if line.startswith("{")]
    return sorted((row["id"], row["their_price"]) for row in found if row["match"] == "confirmed")


@pytest.mark.parametrize("sheet", ["ID,Cost\n1,4\n9,5", "SKU,Cost\nS-1,4\nS-9,5", f"EAN,EK\n{gtin(1)},4\n{gtin(9)},5"])
def test_a_sheet_of_codes_and_costs_is_enough(workspace, load, sheet):
    load(f"ID,SKU,Name,EAN,Price\n1,S-1,Saw,{gtin(1)},10\n2,S-2,Axe,,12\n")
    assert "no loaded product has the id" in load(sheet).notes[0]
    assert mine(workspace, "name", "price", "cost") == {"1": ("Saw", 10, 4), "2": ("Axe", 12, None)}


def test_a_cost_in_another_currency_is_left_out(workspace, load):
    load("id,name,price,currency\n1,Saw,10,EUR\n")
    assert "another currency" in load("id,Cost (USD)\n1,4\n").notes[0]
    assert mine(workspace, "cost", "currency") == {"1": (None, "EUR")}


def test_a_file_with_no_prices_only_adds(workspace, load):
    load("id,name,price\n1,Saw,10\n2,Axe,12\n")
    load("id,name,cost\n1,SAW 500 (ERP),4\n")
    assert mine(workspace, "name", "price", "cost") == {"1": ("Saw", 10, 4), "2": ("Axe", 12, None)}


def test_a_cost_does_not_follow_the_price_into_another_currency(workspace, load):
    load("id,name,price,cost,currency\n1,Saw,10,4,EUR\n")
    load("id,name,price,currency\n1,Saw,250,CZK\n")
    assert mine(workspace, "price", "cost") == {"1": (250, None)}


def test_a_followed_shop_stays_followed(workspace, load):
    crawl(NORTH, offer(NORTH, 1, "60.00", breadcrumbs=["Home", "Audio", "Headphones", GOODS[1]]))
    load_shop(workspace, "north")
    load("SKU,Name,Cost\nL-1,KOPFH. SW,20\n")
    load("id,name,price\nB1,Hose,10\n", keep=True)
    crawl(NORTH, offer(NORTH, 1, "50.00", availability="OutOfStock"))
    follow_own_shop(workspace.database)
    products = mine(workspace, "price", "cost", "category", "is_in_stock")
    assert products["L-1"] == (50, 20, "Audio > Headphones", False)
    assert "B1" in products
    assert not list_competitors(workspace.database)


def test_a_forgotten_shop_is_no_longer_followed_and_stays_mine(workspace, run):
    crawl(NORTH, offer(NORTH, 1, "60.00"))
    set_my_shops(workspace, [])
    load_shop(workspace, "north")
    run("forget", "north", "--yes")
    assert catalogue_status(workspace).own_shop == "Your shop is north.test. It is no competitor."
    crawl(NORTH, offer(NORTH, 1, "50.00"))
    assert not list_competitors(workspace.database)


def test_an_export_with_a_few_costs_keeps_those_of_another_source(workspace, load):
    export = "id,name,price,cost\n1,Saw,10,4\n2,Axe,12,\n3,Hoe,14,0.00\n"
    load(export)
    load("id,cost\n1,\n2,5\n3,6\n")
    assert mine(workspace, "cost") == {"1": (4,), "2": (5,), "3": (6,)}
    load(export)
    assert mine(workspace, "cost") == {"1": (4,), "2": (5,), "3": (6,)}


def test_an_empty_cell_of_an_added_sheet_erases_no_price_or_code(workspace, load):
    load(f"id,name,gtin,price,sale_price,currency\n1,Saw,,10,,EUR\n2,Axe,{gtin(2)},12,11,EUR\n")
    load(f"id,gtin,price,cost\n1,{gtin(1)},9,4\n2,,,5\n")
    assert mine(workspace, "gtin", "price", "cost") == {"1": (gtin(1), 9, 4), "2": (gtin(2), 11, 5)}


def test_a_column_can_be_cleared(workspace, load):
    load("id,name,price,cost\n1,Saw,10,4\n2,Axe,12,\n")
    assert clear_columns(workspace, ["cost"]) == 1
    assert mine(workspace, "price", "cost") == {"1": (10, None), "2": (12, None)}
    with pytest.raises(ZedBotError, match="'name' cannot be cleared"):
        clear_columns(workspace, ["name"])


def test_a_sale_is_judged_when_it_is_asked_for_and_enters_the_history(workspace, load):
    load("id,name,price,sale_price,sale_start,sale_end\n1,Saw,10,8,2090-05-01,2090-05-31\n")
    assert [mine(workspace, "price", at=datetime(2090, month, 9))["1"] for month in (4, 5, 6)] == [(10,), (8,), (10,)]
    assert [step.price for step in my_price_history(workspace.database, 1, datetime(2091, 1, 1))] == [10, 8, 10]


def test_an_id_that_passes_to_another_product_keeps_nothing_of_the_old(workspace, load):
    load(f"id,name,gtin,price,cost\n1,Steel toaster,{gtin(1)},50,20\n2,Oak desk lamp,,30,9\n")
    load("id,name,price\n1,Cotton tea towel,5\n2,Desk lamp in oak,31\n")
    assert mine(workspace, "gtin", "cost") == {"1": (None, None), "2": (None, 9)}
    assert [len(my_price_history(workspace.database, number)) for number in (1, 2)] == [1, 2]


def test_a_file_that_sets_aside_much_waits_for_a_yes(workspace, load, run):
    load(rows(60))
    assert load(rows(57)).loaded.removed == 3
    Path("cut.csv").write_text(rows(2))
    with pytest.raises(ZedBotError, match="lacks 55 of your 57"):
        run("load", "cut.csv")
    assert len(mine(workspace)) == 57
    assert run("load", "cut.csv", "--yes")[0] == 0
    assert len(mine(workspace)) == 2


def test_a_guess_at_my_shop_is_shown_and_can_be_overruled(workspace, run):
    crawl(NORTH)
    Path("mine.csv").write_text(f"id,name,url\n1,Saw,{NORTH}/p/1\n")
    assert "north.test is taken for your shop" in run("load", "mine.csv")[1]
    assert not list_competitors(workspace.database)
    assert "every crawled shop is a competitor" in run("load", "--my-shop", "none")[1]
    assert list_competitors(workspace.database)
    set_my_shops(workspace, ["https://www.North.test/about"])
    assert not list_competitors(workspace.database)


def test_brands_are_one_whatever_their_case(workspace, load):
    load("id,name,brand\n1,Saw,Ölund\n2,Axe,ÖLUND\n3,Awl,Ölund\n")
    assert list_brands(workspace.database) == ["Ölund"]


def test_brought_links_are_watched_confirmed_and_corrected(workspace, load, run):
    sheet = "id,name,price,currency,Competitor 1,Competitor 2\nA,My own words,90,EUR,{},{}\n"
    load(sheet.format(f"{NORTH}/p/1", f"{SOUTH}/p/1"))
    assert watched_hosts(workspace.database) == ["north.test", "south.test"]
    crawl(NORTH, offer(NORTH, 1, "80.00"), offer(NORTH, 2, "70.00"))
    assert confirmed(run) == [("A", "80.00")]
    assert [link.url for link in catalogue_status(workspace).waiting_links] == [f"{SOUTH}/p/1"]

    load(sheet.format(f"{NORTH}/p/2", ""))
    assert confirmed(run) == [("A", "70.00")]
    assert watched_urls(workspace.database, "north.test") == [f"{NORTH}/p/2"]

    run("review", "--reject", "A", f"{NORTH}/p/2")
    load(sheet.format(f"{NORTH}/p/2", ""))
    assert confirmed(run) == []
    clear_columns(workspace, ["links"])
    assert watched_hosts(workspace.database) == []


def test_an_address_is_remembered_without_its_token(workspace, served, run):
    file, url = served
    file.write_text("Nr,Thing,Price\n1,Saw,10\n")
    said = run("load", url, "--column", "id=Nr", "--column", "name=Thing")[1]
    file.write_text("Nr,Thing,Price\n1,Saw,11\n")
    said += run("load", "--again")[1] + run("load")[1]
    assert mine(workspace, "price") == {"1": (11,)}
    file.unlink()
    (reload,) = reload_catalogue(workspace)
    assert "HTTP 404" in reload.error
    assert TOKEN not in said + repr(reload)
    database = workspace.database_file
    assert not any(TOKEN.encode() in path.read_bytes() for path in database.parent.glob(f"{database.name}*"))
    secrets = secrets_folder(workspace.configuration.database)
    assert list(secrets.glob("url-*"))
    forget_url(workspace, url)
    assert not list(secrets.glob("url-*"))
    assert reload_catalogue(workspace) == []


def test_a_reload_takes_no_cut_file_and_no_login_page(workspace, served):
    file, url = served
    file.write_text(rows(60))
    load_url(workspace, url)
    for content, error in [(rows(2), "may be cut short"), ("<!DOCTYPE html><p>id,name", "is a web page")]:
        file.write_text(content)
        assert error in reload_catalogue(workspace)[0].error
    assert len(mine(workspace)) == 60


def test_a_whole_file_takes_the_place_of_a_remembered_address(workspace, served, load):
    file, url = served
    file.write_text(rows(3))
    load_url(workspace, url)
    assert not load("id,cost\n1,4\n").forgotten
    assert load(rows(4)).forgotten
    assert reload_catalogue(workspace) == []
