"""A page that the shop's other pages could correct waits for them."""

from collections import Counter

from zedbot_scrapy.demo.server import Reply

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}


def stock(shop, numbers):
    """The first product's page has a surcharge above its price, with no word to say so."""
    pages = {"/": "".join(f'<a href="/p/{number}">Stool</a>' for number in numbers)}
    for number in numbers:
        surcharge = '<p class="price">€3.00</p>' * (number == 20)
        box = f'<div><b class="price">€{number}.00</b><p>In stock</p><button>Add to cart</button></div>'
        pages[f"/p/{number}"] = f"<h1>Stool {number}</h1>{surcharge}{box}"
    shop.intercept = lambda path, reply: Reply(pages[path]) if path in pages else Reply("", 404)


def test_the_first_page_is_corrected_by_the_later_ones_and_fetched_once(shop, night):
    stock(shop, range(20, 28))
    run = night(shop, None, ONE_AT_A_TIME, strategy="breadth")
    assert run.prices == {f"Stool {number}": f"{number}.00" for number in range(20, 28)}
    assert set(Counter(shop.asked).values()) == {1}


def test_a_page_is_released_when_no_more_votes_can_come(shop, night):
    stock(shop, range(20, 22))
    run = night(shop, None, ONE_AT_A_TIME, strategy="breadth")
    assert (run.state, sorted(run.prices)) == ("finished", ["Stool 20", "Stool 21"])


def test_a_page_that_was_held_when_the_run_stopped_is_read_on_resuming(shop, night):
    stock(shop, range(20, 30))
    paused = night(shop, None, ONE_AT_A_TIME | {"CLOSESPIDER_ITEMCOUNT": 1}, strategy="breadth")
    assert (paused.state, "/p/20" in shop.asked, "Stool 20" in paused.prices) == ("paused", True, False)
    assert night(shop, None, ONE_AT_A_TIME, strategy="breadth").prices["Stool 20"] == "20.00"
