"""A healthy run is a whole and right one."""

import pickle
import random
import re
import uuid
from decimal import Decimal

import pytest

from tests.nights import run_command
from tests.run.shops import let_hours_pass, prices, serve, told
from tests.support import write_json
from zedbot_scrapy.demo import pages
from zedbot_scrapy.demo.products import make_product
from zedbot_scrapy.demo.server import NOT_FOUND, DemoShop, Reply
from zedbot_scrapy.store.database import Database
from zedbot_scrapy.store.products import current_records

SOFT_404 = Reply(pages.frame("Hoppla", "<h1>Diese Seite gibt es nicht</h1>"))
MAINTENANCE = Reply("<html><title>すぐに戻ります</title><p>メンテナンス中</p></html>")
SECOND_PAGE = "/category/garden?page=2"


def redirect(to, status=301):
    return Reply(status=status, headers={"Location": to})


def from_fetch(shop, first, reply, last=10**6):
    shop.intercept = lambda path, usual: reply if first <= len(shop.asked) <= last and path != "/about" else usual


def rewrite(shop, change):
    shop.intercept = lambda path, reply: Reply(change(path, reply.body), reply.status, reply.content_type)


def stored():
    with Database() as database:
        return list(current_records(database, 1))


def test_each_known_product_ends_as_seen_gone_or_unaccounted_for(night, shop, capfd):
    assert night(shop).account["expected"] == 24
    del shop.products[1]
    answers = [Reply(status=500), redirect("/about", 302), Reply(status=403), SOFT_404]
    serve(shop, {f"/product/item-{number}": reply for number, reply in enumerate(answers, 2)})
    second = night(shop)
    reasons = ("failed", "redirected", "refused", "no record")
    assert (second.verdict, second.gaps) == ("degraded", {f"known products {reason}": 1 for reason in reasons})
    assert "Found 19 of 23 expected products" in second.message
    assert told() == [("gone", make_product(1).name)]
    assert "Found 19 of 23 expected products" in run_command(capfd, "status")[1]


def test_a_replaced_product_is_marked_and_after_three_nights_gone(night, known, capfd):
    serve(known, {"/product/item-1": SOFT_404, "/product/item-2": redirect("/"), "/product/item-3": Reply(status=500)})
    for _ in range(2):
        assert (night(known).verdict, told()) == ("degraded", [])
    assert sorted(record["missing_reason"] for record in stored() if record.get("missed_runs") == 2) == [
        *("failed", "no record", "redirected")
    ]
    assert "3 products are unaccounted for" in run_command(capfd, "status")[1]
    assert night(known).gaps == {"known products failed": 1}
    assert told() == sorted(("gone", make_product(number).name) for number in (1, 2))
    run_command(capfd, "accept", "demo")
    assert night(known).verdict == "healthy"


@pytest.mark.parametrize("reply", [Reply(status=500), NOT_FOUND, SOFT_404, redirect("/")], ids=range(4))
def test_a_failed_page_of_a_listing_is_stepped_over_and_is_a_hole(night, reply):
    with DemoShop(27) as shop:
        shop.page_size = 3
        rewrite(shop, lambda path, body: re.sub("<aside>.*</aside>", "", body))
        without_related = shop.intercept
        shop.intercept = lambda path, usual: reply if path == SECOND_PAGE else without_related(path, usual)
        first = night(shop)
    assert (first.verdict, len(first.records)) == ("degraded", 27 - 3)
    assert [count for topic, count in first.gaps.items() if topic.startswith("listings")] == [1]


def test_a_forbidden_listing_is_a_hole_unless_it_is_a_copy_of_one_that_was_read(night):
    with DemoShop(12, traps=True) as shop:
        serve(shop, {"/robots.txt": Reply("User-agent: *\nDisallow: /*colour=\nDisallow: /*sort=")})
        assert night(shop).verdict == "healthy"
        serve(shop, {"/robots.txt": Reply("User-agent: *\nDisallow: /category/garden")})
        assert night(shop).gaps == {"listings refused": 1}


@pytest.mark.parametrize(
    ("addition", "gap"),
    [
        ("<p>6 von 80 Artikeln</p>", "hidden products"),
        ("<div>Mostrando 1-6 de 80</div>", "hidden products"),
        ("<span>全80件中6件</span>", "hidden products"),
        ("<span>80 produits</span>", "hidden products"),
        ("<button>Załaduj więcej</button>", "listings with a button"),
        ("<p>Open 6 days a week since 1980</p><p>06/01/2080</p>", None),
    ],
)
def test_what_a_listing_says_it_has_is_set_against_what_was_found(night, addition, gap):
    with DemoShop(0) as shop:
        shop.products = {number: make_product(number) for number in (1, 3, *range(2, 18, 3))}
        rewrite(shop, lambda path, body: body.replace("</main>", f"{addition}</main>") if "garden" in path else body)
        first = night(shop)
    assert list(first.gaps) == [gap] * bool(gap)
    assert ('"render"' in first.message) == bool(gap)


def test_live_tiles_are_found_among_dead_ones_whose_waste_is_bounded_and_remembered(night):
    with DemoShop(12) as shop:
        dead = [make_product(number) for number in range(1000, 1700)]
        listing = pages.frame("All", pages.tiles([*dead[:300], *shop.products.values()]))
        serve(shop, {"/": Reply(listing)} | {f"/category/{name}": NOT_FOUND for name in pages.CATEGORIES})
        assert (night(shop).prices, len(shop.asked) > 300) == (prices(shop), True)
        assert (night(shop).verdict, len(shop.asked) < 160) == ("healthy", True)
        serve(shop, {"/": Reply(pages.frame("All", pages.tiles(dead[300:])))})
        assert night(shop, fresh=1).gaps["product links skipped"] > 50


@pytest.mark.parametrize("reply", [NOT_FOUND, MAINTENANCE, redirect("/about")], ids=["404", "page", "wall"])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_shop_that_changes_state_pauses_the_run_and_loses_nothing(night, request, reply, is_first):
    shop = request.getfixturevalue("shop" if is_first else "known")
    from_fetch(shop, 22, reply)
    assert ((stopped := night(shop)).verdict, stopped.state) == ("unreachable", "paused")
    serve(shop, {})
    last = night(shop)
    assert (last.verdict, last.prices) == ("healthy", prices(shop)), last.message
    assert "gone" not in dict(told())


def test_a_404_that_passes_makes_no_product_gone(night, known):
    from_fetch(known, 8, NOT_FOUND, last=10)
    assert (night(known).verdict, told()) == ("healthy", [])


def test_retirements_are_told_once_and_a_great_many_need_a_second_night(night, known):
    for number in range(1, 16):
        del known.products[number]
    assert [night(known).verdict for _ in range(2)] == ["broken", "degraded"]
    assert len(told()) == 15
    assert night(known).verdict == "healthy"


def test_a_resumed_run_reads_yesterdays_pages_again(night, shop):
    night(shop, settings={"CLOSESPIDER_PAGECOUNT": 15})
    let_hours_pass(24)
    for product in shop.products.values():
        product.price -= 1
    shop.products[25] = make_product(25)
    last = night(shop)
    assert (last.verdict, last.prices, len(last.records)) == ("healthy", prices(shop), 25)


def test_a_shop_that_is_crawled_in_slices_finishes_and_says_how_old_its_prices_are(night, shop):
    for _ in range(6):
        if (last := night(shop, settings={"CLOSESPIDER_PAGECOUNT": 14})).state != "paused":
            break
        let_hours_pass(24)
    assert (last.state, last.verdict, last.prices) == ("finished", "degraded", prices(shop))
    assert re.search(r"The oldest price is \d+ (days|hours) old", last.message)


def test_a_cached_page_keeps_the_time_of_its_fetch(night, shop, tmp_path):
    cache = {"HTTPCACHE_ENABLED": True}
    night(shop, settings=cache)
    for file in tmp_path.glob(".scrapy/httpcache/**/pickled_meta"):
        file.write_bytes(pickle.dumps(pickle.loads(file.read_bytes()) | {"timestamp": 10**9}))
    second = night(shop, settings=cache)
    assert (shop.asked, second.gaps) == ([], {"old prices": 24})
    assert {record["fetched_at"][:4] for record in second.records} == {"2001"}
    assert "2001" not in {record["fetched_at"][:4] for record in stored()}


def test_a_page_that_was_cut_short_gives_no_record(night, shop):
    rewrite(shop, lambda path, body: body.partition(".90</p>")[0][:-1] if path == "/product/item-5" else body)
    first = night(shop, settings={"ZEDBOT_THRESHOLD": 0.1})
    assert (first.gaps, len(first.records)) == ({"product links failed": 1}, 23)


@pytest.mark.parametrize(
    "old_price", ['<b class="amount was">', '<b class="amount" style="text-decoration:line-through">']
)
def test_a_rule_that_drifts_onto_the_old_price_breaks_the_run(night, shop, old_price):
    write_json(
        "wrappers/mine.json", {"extends": "demo", "children": {"price": ".price .amount", "regular_price": ".was"}}
    )

    def tags(old):
        def change(path, body):
            body = re.sub(r"<del>(.*?)</del> <ins>(.*?)</ins>", rf'{old}\1</b> <b class="amount">\2</b>', body)
            return re.sub(r'"price">(€.*?)<', r'"price"><b class="amount">\1</b><', body)

        return change

    rewrite(shop, tags('<b class="was">'))
    assert night(shop, "mine").prices == prices(shop)
    rewrite(shop, tags(old_price))
    assert night(shop, "mine").verdict == "broken"


def test_values_are_checked_through_a_change_of_address(night, known):
    usual = known.reply
    known.intercept = lambda path, reply: (
        redirect(path.replace("/product/", "/new/"))
        if path.startswith("/product/")
        else Reply(
            usual(path.replace("/new/", "/product/")).body.replace("/product/", "/new/"),
            usual(path.replace("/new/", "/product/")).status,
        )
    )
    for number in range(1, 11):
        known.products[number].price *= 100
    assert night(known).verdict == "broken"
    known.products = {number: make_product(number) for number in known.products}
    assert (night(known).verdict, told()) == ("healthy", [])


def test_a_token_in_every_link_makes_no_second_record(night, shop):
    def change(path, body):
        body = re.sub(r'<link rel="canonical".*?>|<p class="code">.*?</p>|<tr><th>EAN.*?</tr>', "", body)
        return re.sub(r'href="(/[^"?]*)"', lambda link: f'href="{link[1]}?visit={uuid.uuid4().hex}"', body)

    rewrite(shop, change)
    for _ in range(2):
        assert (len(night(shop).records), len(shop.asked) < 70) == (24, True)
    assert told() == []


def bad_night(shop, chance):
    """Change the shop as shops do, and then let something go wrong."""
    for number in chance.sample(list(shop.products), 4):
        shop.products[number].price += Decimal(chance.randrange(-300, 300)) / 100
    del shop.products[chance.choice(list(shop.products))]
    new = make_product(max(shop.products) + chance.randrange(1, 4))
    shop.products[new.number] = new
    reply = chance.choice([NOT_FOUND, SOFT_404, MAINTENANCE, Reply(status=503), Reply(status=403), redirect("/about")])
    listings = [f"/category/{name}{page}" for name in pages.CATEGORIES for page in ("", "?page=2")]
    first = chance.randrange(2, 36)
    match chance.randrange(5):
        case 0:
            from_fetch(shop, first, reply)
        case 1:
            from_fetch(shop, first, reply, last=first + chance.randrange(12))
        case 2:
            serve(shop, {chance.choice(listings): reply})
        case 3 if reply is not NOT_FOUND:  # A page that stays 404 says that its product is gone.
            serve(shop, {product.path: reply for product in chance.sample(list(shop.products.values()), 2)})
        case _:
            serve(shop, {})


@pytest.mark.parametrize("seed", range(3))
def test_a_healthy_run_has_every_product_at_its_true_price(night, known, seed):
    chance, verdicts, shop = random.Random(seed), [], known
    for _ in range(7):
        bad_night(shop, chance)
        tonight = night(shop)
        if tonight.verdict == "healthy":
            assert tonight.prices == prices(shop), tonight.message
        verdicts.append(tonight.verdict)
        let_hours_pass(24)
    serve(shop, {})
    assert (night(shop).verdict, {record["name"] for record in stored()} >= set(prices(shop))) == ("healthy", True)
    assert set(verdicts) != {"healthy"}
