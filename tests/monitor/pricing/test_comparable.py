import random
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from zedbot_scrapy.health.verdict import Verdict
from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.pricing.comparable import Caveat, Obstacle
from zedbot_scrapy.monitor.pricing.movements import judge_history, price_moves, stock_moves
from zedbot_scrapy.monitor.pricing.offers import Competitor, Link, MatchedOffer, Period
from zedbot_scrapy.monitor.pricing.positions import position_of
from zedbot_scrapy.monitor.pricing.quotes import Basis
from zedbot_scrapy.monitor.reports.views import OfferView
from zedbot_scrapy.monitor.reports.wording import obstacle_words
from zedbot_scrapy.values.offer import Condition, Doubt, Offer, Payment
from zedbot_scrapy.values.price_ruling import PriceRuling
from zedbot_scrapy.values.shop_terms import Terms

NOW = datetime(2026, 3, 10, 3)
DAY = timedelta(days=1)
NORTH = Competitor(1, "north", Terms())


def asking(price, **terms):
    return Offer(price=price and Decimal(str(price)), **{"currency": "EUR"} | terms)


def matched(*nights, shop=NORTH, **changes):
    """An offer that was each of these for a night, and is the last one now."""
    history = []
    for number, offer in enumerate(nights, 1):
        at = NOW - (len(nights) - number) * DAY
        history.append(Period(number, at, offer and replace(offer, price_seen_at=at)))
    values = {"name": "Oak lamp", "url": "http://north.test/1", "link": Link.SURE, "seen_at": NOW}
    return MatchedOffer(OfferKey(shop.id), shop, offer=nights[-1], history=tuple(history), **values | changes)


def position(*offers, price=60, name="Oak lamp", terms=None):
    product = MyProduct("A1", name, price=price and Decimal(price), cost=Decimal(30), currency="EUR")
    return position_of(1, product, offers, Basis(NOW, terms or Terms()))


def obstacles(*offers, **mine):
    [rival] = [rival for rival in position(*offers, **mine).rivals if rival.key == offers[0].key]
    return list(rival.obstacles)


DISMISSAL = PriceRuling(Decimal(55), "EUR", False, "ann", NOW)
NOT_COMPARABLE = {
    Obstacle.GONE: matched(asking(55), is_gone=True),
    Obstacle.UNREVIEWED: matched(asking(55), link=Link.REVIEW),
    Obstacle.USED: matched(asking(9, condition=Condition.REFURBISHED)),
    Obstacle.OTHER_PACK: matched(asking(330, pack=6)),
    Obstacle.PART_PAYMENT: matched(asking(1, payment=Payment.DOWN_PAYMENT)),
    Obstacle.EXPIRED: matched(asking(55, valid_until=(NOW - DAY).date())),
    Obstacle.NO_PRICE: matched(asking(None)),
    Obstacle.UNCLEAR_PRICE: matched(asking(None, price_doubt=Doubt("two prices"))),
    Obstacle.NO_RATE: matched(asking(55, currency="USD")),
    Obstacle.NO_TAX_RATE: matched(asking(55, tax_included=False)),
    Obstacle.DOUBTFUL: matched(asking("0.55")),
    Obstacle.DISMISSED: matched(asking(55), rulings=(DISMISSAL,)),
    Obstacle.OLD: matched(asking(55), seen_at=NOW - 4 * DAY),
    Obstacle.BROKEN_SHOP: matched(asking(55), shop=replace(NORTH, trouble=Verdict.BLOCKED)),
    Obstacle.SOLD_OUT: matched(asking(55, stock=0)),
    Obstacle.PRE_ORDER: matched(asking(55, availability="PreOrder", delivery_days=2)),
    Obstacle.SHIPS_LATE: matched(asking(55, availability="InStock", delivery_days=21)),
    Obstacle.NOT_SHIPPED: matched(asking(55, availability="InStoreOnly")),
}


@pytest.mark.parametrize("obstacle", Obstacle)
def test_each_obstacle_keeps_an_offer_out_of_every_figure_and_has_words(obstacle):
    found = position(NOT_COMPARABLE[obstacle])
    [rival] = [*found.rivals, *found.gone]
    assert rival.obstacles == (obstacle,)
    assert (found.cheapest, found.rank, found.gap, found.margin_at_cheapest) == (None, None, None, None)
    assert obstacle_words(obstacle, found, rival)


@pytest.mark.parametrize(
    "offer",
    [
        asking(55, condition=Condition.NEW, pack=1, tax_included=True),
        asking(55, valid_until=NOW.date()),
        asking(55, availability="LimitedAvailability"),
        asking(55, availability="BackOrder", delivery_days=3),
    ],
)
def test_an_ordinary_offer_is_ranked_with_no_warning(offer):
    found = position(matched(offer))
    assert OfferView.of(found, found.cheapest).warnings == []


def test_the_days_until_it_ships_are_said():
    found = position(matched(asking(55, availability="InStock", delivery_days=1)))
    assert OfferView.of(found, found.cheapest).stock == "ships in 1 day"


@pytest.mark.parametrize("name", ["Cola 6 x 330 ml", "Cola 330 ml, 6 pcs"])
def test_a_pack_compares_with_my_own_pack_of_as_many(name):
    assert obstacles(matched(asking(55, pack=6)), name=name) == []
    assert obstacles(matched(asking(55, pack=12)), name=name) == [Obstacle.OTHER_PACK]


@pytest.mark.parametrize(
    ("nights", "mine", "others", "is_doubtful"),
    [
        ([55.9, 33.5], 60, [], False),
        ([55.9, 16.8], 60, [58], False),
        ([55.9, 5.59], 60, [], True),
        ([55.9, 5590], 60, [], True),
        ([55.9, 5.59], None, [], True),
        ([55.9, 5.59], 20, [], True),
        ([55.9, None, 0.56, 0.57], 60, [], True),
        ([55.9, 0.56], 60, [0.56], True),
        ([55.9, 0.56, 55.9], 60, [], False),
        ([55.9, 0.56, 55.9], None, [], False),
        ([0.56, 55.9], 60, [], False),
        ([55.9], 1, [58], False),
        ([55.9], None, [], False),
        ([55.9, 5.59, 5.59, 5.59], 60, [], True),
        ([55.9, 5.59, 5.59, None, 5.59], 60, [], False),
    ],
)
def test_an_absurd_price_is_doubtful_until_it_has_lasted(nights, mine, others, is_doubtful):
    rivals = [matched(asking(price), shop=Competitor(n, "other", Terms())) for n, price in enumerate(others, 2)]
    found = obstacles(matched(*map(asking, nights)), *rivals, price=mine)
    assert (Obstacle.DOUBTFUL in found) == is_doubtful


def test_a_slip_does_not_last_by_going_unseen():
    slip = replace(matched(asking(55), asking("0.55"), asking("0.55"), asking("0.55")), seen_at=NOW - 2 * DAY)
    assert obstacles(slip) == [Obstacle.DOUBTFUL]


def test_a_ruling_is_about_one_price():
    acceptance = replace(DISMISSAL, price=Decimal("5.5"), is_accepted=True)
    assert obstacles(matched(asking("5.50"), rulings=(acceptance,))) == []
    assert obstacles(matched(asking("0.55"), rulings=(acceptance,))) == [Obstacle.DOUBTFUL]
    assert obstacles(matched(asking(54), rulings=(DISMISSAL,))) == []


@pytest.mark.parametrize(
    ("tax_included", "theirs", "total", "caveats"),
    [
        (None, Terms(Decimal(20), is_net=True, delivery=Decimal(5)), 66, ()),
        (True, Terms(Decimal(20), is_net=True, delivery=Decimal(5)), 56, ()),
        (False, Terms(Decimal(20), delivery=Decimal(5)), 65, ()),
        (False, Terms(Decimal(20), delivery=Decimal(5), free_from=Decimal(60)), 60, ()),
        (False, Terms(), 55, (Caveat.MY_TAX_RATE,)),
    ],
)
def test_what_an_offer_says_of_its_tax_wins_over_its_shops_terms(tax_included, theirs, total, caveats):
    offer = matched(asking(50, tax_included=tax_included), shop=replace(NORTH, terms=theirs))
    cheapest = position(offer, terms=Terms(Decimal(10))).cheapest
    assert (cheapest.quote.total, cheapest.caveats) == (total, caveats)


def test_an_unknown_delivery_charge_is_said_only_while_mine_counts():
    def caveats(theirs, **mine):
        offer = matched(asking(55), shop=replace(NORTH, terms=Terms(delivery=theirs)))
        return position(offer, terms=Terms(**mine)).cheapest.caveats

    assert caveats(None, delivery=Decimal(5)) == (Caveat.UNKNOWN_DELIVERY,)
    assert caveats(Decimal(0), delivery=Decimal(5)) == ()
    assert caveats(None, delivery=Decimal(5), free_from=Decimal(50)) == ()
    assert caveats(None) == ()


def moves(*nights):
    found = position(matched(*nights))
    [rival] = found.rivals
    history = judge_history(found, rival, rival.matched.history)
    prices = [(move.before.quote.price, move.after.quote.price) for move in price_moves(found, rival, history)]
    return prices, [move.kind.value for move in stock_moves(found, rival, history)]


def test_a_price_moves_across_blanks_slips_and_other_goods():
    between = [asking(None), asking("0.55"), asking(20, condition=Condition.USED)]
    assert moves(asking(55), *between, asking(45)) == ([(55, 45)], [])
    assert moves(asking(55), None, asking(45)) == ([(55, 45)], ["out-of-stock", "back-in-stock"])
    assert moves(asking(55), asking(45, currency="USD")) == ([], [])


def test_a_cut_on_an_empty_shelf_is_a_move_once_the_shelf_is_full():
    assert moves(asking(55), asking(45, stock=0)) == ([], ["out-of-stock"])
    assert moves(asking(55), asking(45, stock=0), asking(45))[0] == [(55, 45)]


def test_a_pre_order_has_not_run_out():
    assert moves(asking(55), asking(55, availability="PreOrder")) == ([], [])


def test_a_price_that_moves_by_up_to_half_a_night_is_never_doubted():
    rng = random.Random(22)
    for _ in range(300):
        mine = rng.randint(5, 900)
        nights = [asking(round(mine * rng.uniform(0.55, 1.1), 2)) for _ in range(rng.randint(1, 5))]
        assert obstacles(matched(*nights), price=mine) == []
        slip = asking(nights[-1].price * rng.choice([Decimal("0.01"), Decimal("0.1"), 10, 100]))
        assert obstacles(matched(*nights, slip), price=mine) == [Obstacle.DOUBTFUL]


@pytest.mark.parametrize(("crawled_days_ago", "obstacles"), [(10, ()), (0, (Obstacle.OLD,))])
def test_a_seldom_crawled_shops_price_is_old_once_a_crawl_has_skipped_it(crawled_days_ago, obstacles):
    shop = replace(NORTH, stale_after=20 * DAY, crawled_at=NOW - crawled_days_ago * DAY)
    [rival] = position(matched(asking(55), shop=shop, seen_at=NOW - 10 * DAY)).rivals
    assert rival.obstacles == obstacles
