"""Which pages a targeted run opens, which listings it walks, and what it says that this will cost."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zedbot_scrapy.planning.candidates import LONG_SHOTS, Candidate, Likeness, Openings, in_order, pages_to_open
from zedbot_scrapy.planning.costs import ShopSize, Way, estimate_costs
from zedbot_scrapy.planning.listings import Turn
from zedbot_scrapy.planning.shortlist import Entry, Shortlist
from zedbot_scrapy.planning.walk import Lead, ListingWalk, RangeTerms, Rank, listings_to_read_again


def ranked(worths, products=None):
    """Each name's chance is its worth, so a page pays by its name what it is worth."""
    pairs = enumerate(zip(worths, products or range(len(worths)), strict=True))
    return in_order(Candidate(worth, key, f"/p/{key}", Likeness(product, 1, worth)) for key, (worth, product) in pairs)


def opened(candidates, pays, earlier=()):
    pay = {}
    while chosen := pages_to_open(candidates, Openings(pay, earlier)):
        pay |= {candidate.key: float(pays(candidate.key)) for candidate in chosen}
    return list(pay)


def as_the_first_product(names):
    return [Likeness(0, 0.9, 0.9) for _ in names]


@pytest.mark.parametrize(
    ("worths", "paying", "count"),
    [
        ([0.9] * 200, range(200), 200),
        ([0.9] * 200, range(0, 200, 3), 200),
        ([0.9] * 200, (), 20 + LONG_SHOTS),
        ([0.9] * 20 + [0.1] * 200, range(20), 51 + LONG_SHOTS),
        ([0.9] * 5 + [0.02] * 200, range(5), 5 + LONG_SHOTS),
        ([0.02] * 200, range(200), 200),
        ([0.01] * 200, range(200), 0),
    ],
    ids=["all pay", "most are dead", "none pays", "the likeliest pay", "long shots fail", "long shots pay", "hopeless"],
)
def test_pages_are_opened_for_as_long_as_they_pay(worths, paying, count):
    assert len(opened(ranked(worths), lambda key: key in paying)) == count


def test_a_later_night_tries_a_new_likely_page_and_only_a_few_of_those_that_were_left():
    worths = [0.9] * 20 + [0.05] * 200
    first = opened(ranked(worths), lambda key: worths[key])
    second = opened(ranked([*worths, 0.8]), lambda key: False, earlier=first)
    assert (second[0], len(second), set(first) & set(second)) == (220, 1 + LONG_SHOTS, set())


def test_a_product_without_a_good_page_comes_before_the_runner_up_of_another():
    assert [candidate.key for candidate in ranked([0.9, 0.2, 0.15], products=[1, 1, 2])] == [0, 2, 1]


def test_a_product_under_several_paths_is_opened_by_its_shortest():
    listed = Shortlist(1, as_the_first_product)
    for key, url in enumerate(["/sale/kettle", "/kettle", "/kitchen/kettle"]):
        listed.add(0, Entry(0.9, key, url, "Kettle", identity=7))
    assert [candidate.url for candidate in listed.ranked()] == ["/kettle"]


def test_a_large_catalogue_compares_only_the_best_few_names_of_a_product_and_each_once():
    compared = []

    def compare(names):
        compared.extend(names)
        return as_the_first_product(names)

    listed = Shortlist(20_000, compare)
    for key in range(1000):
        listed.add(0, Entry(key / 1000, key, f"/p/{key}", str(key)))
    assert listed.likely_products() == {0}
    listed.add(0, Entry(1, 1000, "/p/1000", "1000"))
    assert {candidate.key for candidate in listed.ranked()} == {997, 998, 999, 1000}
    assert compared == ["996", "997", "998", "999", "1000"]


def test_a_thousand_accessories_of_one_product_cost_a_few_pages():
    assert len(opened(ranked([0.1] * 1000, products=[1] * 1000), lambda key: 0.05)) < 35


@given(st.lists(st.floats(0, 1), max_size=60), st.sets(st.integers(0, 60)))
def test_the_likeliest_pages_come_first_and_none_twice(worths, paying):
    keys = opened(ranked(worths), lambda key: key in paying)
    assert [worths[key] for key in keys] == sorted(worths, reverse=True)[: len(keys)]


@pytest.mark.parametrize(
    ("text", "is_mine"),
    [("Kettles", True), ("All from Tallow & Pine", True), ("tallow-pine", True), ("Pine tables", False), ("", False)],
)
def test_a_links_words_name_a_brand_or_a_category(text, is_mine):
    assert RangeTerms(["Tallow & Pine", " Kettle", ""]).are_named_by(text) == is_mine


def test_my_listings_are_walked_first_and_to_their_ends():
    walk = ListingWalk(())
    walk.note_page(0, [Lead(Rank.OTHER, 1, "/garden", 1), Lead(Rank.MINE, 2, "/oru", 2)], has_new_products=False)
    assert [lead.url for lead in walk.take(8, Rank.MINE)] == ["/oru"]
    walk.note_page(2, [Lead(Rank.NEXT_PAGE, 3, "/oru?page=2", 3)], has_new_products=True)
    assert [lead.url for lead in walk.take(8)] == ["/oru?page=2", "/garden"]


def test_a_calendar_without_end_is_left():
    walk = ListingWalk(())
    day = 0
    while day == 0 or walk.take(1):
        walk.note_page(day, [Lead(Rank.OTHER, day + 1, f"/events/{day + 1}", 1)], has_new_products=False)
        day += 1
    assert day == 9


def test_a_night_reads_both_ends_of_the_longest_listing_and_the_oldest_pages():
    turns = [Turn(datetime(2026, 3, 2), n, f"http://shop.example/all?page={n}") for n in range(1, 30)]
    turns.append(Turn(datetime(2026, 3, 1), 0, "http://shop.example/sale"))
    assert listings_to_read_again(turns, 30) == [turns[0].url, turns[28].url, turns[29].url]


def test_a_targeted_crawl_costs_what_my_range_does():
    costs = {cost.way: cost for cost in estimate_costs(ShopSize(240_000, index_pages=5), 2000, 1.0, 30)}
    assert (costs[Way.WHOLE].first_pages, costs[Way.QUICK].nightly_pages) == (250_005, 18_005)
    assert (costs[Way.MINE].first_pages, costs[Way.MINE].nightly_pages) == (6005, 2015)
    assert costs[Way.MINE].first_hours == pytest.approx(6005 / 3600)
