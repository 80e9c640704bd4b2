from hypothesis import given
from hypothesis import strategies as st

from zedbot_scrapy.planning.listings import KnownListing, covering_listings


def listing(series, number, products):
    return KnownListing(f"/{series}?page={number}", series, number, frozenset(products))


def test_a_box_of_best_sellers_gives_way_to_the_full_list():
    full = [listing(1, number, products) for number, products in enumerate(["abcd", "efgh", "ijkl"], 1)]
    assert covering_listings([listing(2, 1, "abefi"), *full], "abcdefghijkl") == full


@given(st.lists(st.tuples(st.integers(0, 3), st.text("abcdefghijkl", max_size=8)), max_size=10))
def test_the_listings_and_the_pages_that_they_leave_out_never_cost_more_than_all_pages(pages):
    wanted = set("abcdefghij")
    chosen = covering_listings([listing(series, n, shown) for n, (series, shown) in enumerate(pages)], wanted)
    assert len(chosen) + len(wanted.difference(*(page.products for page in chosen))) <= len(wanted)
