import random
import re

import pytest

from tests.frontier.walk import walk
from zedbot_scrapy.demo import pages
from zedbot_scrapy.demo.products import make_product
from zedbot_scrapy.demo.server import NOT_FOUND, DemoShop, Reply


@pytest.fixture
def shop():
    with DemoShop(150, traps=True) as shop:
        yield shop


def names(shop):
    return sorted(product.name for product in shop.products.values())


def test_focused_finds_everything_in_few_fetches_and_ends_among_traps(shop):
    done = walk(shop.reply)
    assert sorted(done.names) == names(shop)
    assert len(done.asked) < 2.5 * len(shop.products)
    assert not [path for path in done.asked if re.search("/cart|/logout|sort=", path)]
    assert sum(path.startswith("/de/") for path in done.asked) <= 1
    assert "links like them led to no products" in done.frontier.left()


@pytest.mark.parametrize("strategy", ["breadth", "random"])
def test_the_exhaustive_strategies_fetch_every_link_once(strategy):
    with DemoShop(40) as shop:
        done = walk(shop.reply, strategy)
    assert sorted(done.names) == names(shop)
    assert len(done.asked) == len(set(done.asked))
    assert list(done.frontier.left()) == ["actions on a cart or an account"]


def test_breadth_never_ends_in_a_calendar(shop):
    assert len(walk(shop.reply, "breadth", limit=700).asked) == 700


def test_the_thesis_method_probes_a_group_with_one_link_and_drops_the_rest():
    goods = {product.path: product for product in map(make_product, range(1, 6))}

    def reply(path):
        if path in goods:
            return Reply(f"<main>{pages.product_content(goods[path], [])}</main>")
        return Reply(pages.tiles(goods.values())) if path == "/" else NOT_FOUND

    assert walk(reply, "thesis").names == [make_product(1).name]
    assert len(walk(reply, "focused").names) == 5


def test_aliases_are_learned_from_equal_records_when_there_is_no_canonical_link():
    def reply(path):
        if path.startswith("/product/"):
            return Reply(pages.frame("", pages.product_content(make_product(int(re.search(r"\d+", path)[0])), [])))
        grids = (pages.tiles(map(make_product, range(1, 41)), f"?via={store}") for store in "abc")
        return Reply("".join(grids)) if path == "/" else NOT_FOUND

    done = walk(reply)
    assert len(done.names) == 40
    assert sum(path.startswith("/product/") for path in done.asked) < 45


def test_a_key_that_names_the_product_is_never_taken_for_an_alias():
    def reply(path):
        if found := re.match(r"/view\?id=(\d+)", path):
            content = pages.product_content(make_product(int(found[1])), [])
            return Reply(pages.frame("", content, '<link rel="canonical" href="/view">'))
        return Reply(pages.links("all", [(f"/view?id={n}", n) for n in range(1, 31)])) if path == "/" else NOT_FOUND

    assert len(walk(reply).names) == 30


def test_paging_goes_on_where_a_loose_wrapper_takes_listings_for_products():
    def reply(path):
        if path.startswith("/product/"):
            return Reply(pages.frame("", pages.product_content(make_product(int(re.search(r"\d+", path)[0])), [])))
        number = int(path.partition("page=")[2] or 1)
        content = pages.product_content(make_product(999), []) + pages.tiles([make_product(number)])
        content += pages.links("pager", [(f"/all?page={number + 1}", "Next")] * (number < 6))
        return (
            Reply(pages.frame("", content, '<link rel="canonical" href="/all">')) if path[:4] in "/all" else NOT_FOUND
        )

    assert len(walk(reply).names) == 1 + 6


def test_departments_that_only_lead_on_are_not_given_up():
    site = {"/": pages.links("top", [(f"/c/department-{n}", "x") for n in range(12)]) + pages.tiles([make_product(1)])}
    site[make_product(1).path] = pages.product_content(make_product(1), [])
    for n in range(12):
        site[f"/c/department-{n}"] = f"<aside>{pages.links('below', [(f'/c/store-{n}', 'x')])}</aside>"
        site[f"/c/store-{n}"] = pages.tiles([make_product(n + 2)])
        site[make_product(n + 2).path] = pages.product_content(make_product(n + 2), [])
    done = walk(lambda path: Reply(f"<main>{site[path]}</main>") if path in site else NOT_FOUND)
    assert len(done.names) == 13


@pytest.mark.parametrize("seed", range(8))
def test_focused_finds_every_product_in_a_random_category_tree(seed):
    """Only the leaves list products, a product may stand in two of them, and articles lead nowhere."""
    chance, site, leaves = random.Random(seed), {}, []

    def grow(path, depth):
        below = [f"{path}c{n}/" for n in range(chance.randint(2, 3))] if depth and chance.random() < 0.85 else []
        site[path] = pages.links("below", [(child, "More") for child in below])
        leaves.extend([] if below else [path])
        for child in below:
            grow(child, depth - 1)

    grow("/shop/", 3)
    stock = {leaf: [] for leaf in leaves}
    for number in range(1, 121):
        for leaf in chance.sample(leaves, min(len(leaves), chance.choice([1, 1, 2]))):
            stock[leaf].append(make_product(number))
        site[make_product(number).path] = pages.product_content(make_product(number), [])
    for leaf, goods in stock.items():
        for start in range(0, len(goods), 5):
            more = [(f"{leaf}?page={start // 5 + 2}", "Next")] * (start + 5 < len(goods))
            path = f"{leaf}?page={start // 5 + 1}" if start else leaf
            site[path] = pages.tiles(goods[start : start + 5]) + pages.links("pager", more)
    articles = [(f"/journal/story-{n}", "Read") for n in range(60)]
    site |= {path: "<p>A story.</p>" for path, _ in articles}
    site["/"] = f"<aside>{pages.links('stories', articles)}</aside>{pages.links('top', [('/shop/', 'Shop')])}"

    done = walk(lambda path: Reply(pages.frame("", site[path])) if path in site else NOT_FOUND)
    assert len(done.names) == 120
