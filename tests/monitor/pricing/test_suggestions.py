import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import pytest

from tests.monitor.pricing.test_comparable import DAY, NOT_COMPARABLE, NOW, asking, matched
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.pricing.comparable import Caveat
from zedbot_scrapy.monitor.pricing.followers import MyMove, find_follower
from zedbot_scrapy.monitor.pricing.movements import judge_history, price_moves
from zedbot_scrapy.monitor.pricing.offers import Competitor
from zedbot_scrapy.monitor.pricing.positions import position_of
from zedbot_scrapy.monitor.pricing.quotes import Basis
from zedbot_scrapy.monitor.pricing.rule_checks import check_rule
from zedbot_scrapy.monitor.pricing.suggestions import Outcome, suggest
from zedbot_scrapy.monitor.reports.reasons import reason_words
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.pricing_rule import Aim, Guard, Guards, PricingRule, SavedRule
from zedbot_scrapy.values.shop_terms import Terms

TAXED = Terms(tax=Decimal(19))
DELIVERING = replace(TAXED, delivery=Decimal("4.95"), free_from=Decimal(50))


def amount(figure):
    return None if figure is None else Decimal(str(figure))


def rule(aim="cheapest", percent=None, by=None, rank=None, shop_id=None, products=None, **guards):
    guards = Guards(**{name: amount(figure) for name, figure in guards.items()})
    return PricingRule(Aim(aim), rank, shop_id, amount(percent), amount(by), guards, products or CatalogueFilter())


def standing(price, *rivals, cost=10, lowest=None, terms=TAXED, currency="EUR", **mine):
    """A rival is a price or a matched offer."""
    offers = []
    for number, rival in enumerate(rivals, 1):
        if isinstance(rival, int | float | Decimal):
            rival = matched(asking(rival, currency=currency), shop=Competitor(number, f"shop {number}", Terms()))
        offers.append(rival)
    product = MyProduct("A1", "Lamp", price=amount(price), cost=amount(cost), map=amount(lowest), currency=currency)
    return position_of(1, replace(product, **mine), offers, Basis(NOW, terms))


def suggested(position, *rules):
    return suggest(position, [SavedRule(place, place, each, "ann", NOW) for place, each in enumerate(rules, 1)])


@pytest.mark.parametrize(
    ("aimed", "price", "rank"),
    [
        (rule(), "45.00", 1),
        (rule(percent=-1.5), "44.32", 1),
        (rule(by=0.05), "45.05", 2),
        (rule("median"), "50.50", 3),
        (rule("rank", rank=2), "48.00", 2),
        (rule("rank", rank=3, by=-0.01), "52.99", 3),
        (rule("rival", shop_id=1, percent=2), "59.16", 5),
    ],
)
def test_a_rule_cuts_or_raises_to_its_aim(aimed, price, rank):
    found = suggested(standing(50, 58, 45, 53, 48), aimed)
    assert (str(found.price), found.new_rank.place) == (price, rank)


@pytest.mark.parametrize(
    ("position", "guards", "price", "guard"),
    [
        (standing(60, 40, cost=38), {"min_margin": 20}, "56.53", Guard.MARGIN),
        (standing(60, 40, cost=40, terms=replace(TAXED, is_net=True)), {"min_margin": 20}, "50.00", Guard.MARGIN),
        (standing(60, 40, cost=45), {}, "53.55", Guard.COST),
        (standing(60, 40, cost=55, terms=Terms()), {}, "55.00", Guard.COST),
        (standing(60, 40, lowest=57.5), {"ending": 0.99}, "57.99", Guard.MAP),
        (standing(60, 40), {"floor": 52}, "52.00", Guard.FLOOR),
        (standing(60, 80), {"ceiling": 64, "ending": 0.95}, "63.95", Guard.CEILING),
        (standing(60, 40), {}, "48.00", Guard.LARGEST_CUT),
        (standing(60, 90), {}, "72.00", Guard.LARGEST_RISE),
        (standing(60, 55.5, lowest=55), {"ending": 0.9}, "55.90", Guard.MAP),
        (standing(52, 45, cost=40), {"min_margin": 15}, "56.00", Guard.MARGIN),
        (standing(60, 55, cost=None), {"min_margin": 5, "ending": 0.9}, None, Guard.UNKNOWN_COST),
        (standing(60, 55, cost=0), {"min_margin": 5}, None, Guard.UNKNOWN_COST),
        (standing(60, 55, terms=Terms()), {"min_margin": 0}, None, Guard.UNKNOWN_TAX),
        (standing(60, 65, cost=None), {"min_margin": 5}, "65.00", None),
        (standing(60, 50, lowest=60), {"ending": 0.9}, None, Guard.MAP),
        (standing(130, 137), {"ending": 9}, "129.00", None),
        (standing(1200, 1111, currency="JPY"), {}, "1111", None),
    ],
)
def test_guards_win_and_are_named(position, guards, price, guard):
    found = suggested(position, rule(**guards))
    assert (found.price and str(found.price)) == price
    assert [bound.guard for bound in found.reason.stopped_by] == ([guard] if guard else [])


def test_nothing_is_suggested_where_no_price_keeps_all_guards():
    found = suggested(standing(40, 45, lowest=65), rule())
    assert (found.price, found.reason.outcome) == (None, Outcome.GUARDS_CONFLICT)
    assert "price allows no less than 65.00, and the largest rise of 20% allows no more than 48.00" in reason_words(
        found
    )
    for position in (standing(0.5, 0.55, cost=None), standing(1200, 1111, currency="JPY")):
        assert suggested(position, rule(ending=0.9)).reason.outcome is Outcome.NO_ENDING


@pytest.mark.parametrize(
    ("position", "price"),
    [
        (standing(44, 45, terms=DELIVERING), "39.90"),
        (standing(55, 52, terms=DELIVERING), "51.90"),
        # 49.90 would cost a customer 54.85.
        (standing(55, 50.4, terms=DELIVERING), "44.90"),
        (standing(55, 45, lowest=48, terms=DELIVERING), "50.90"),
    ],
)
def test_delivery_counts_and_no_price_slips_under_free_delivery(position, price):
    assert str(suggested(position, rule(ending=0.9)).price) == price


@pytest.mark.parametrize("obstacle", NOT_COMPARABLE)
def test_an_offer_that_is_not_comparable_is_never_followed(obstacle):
    for aimed in (rule(), rule("median"), rule("rank", rank=1), rule("rival", shop_id=1)):
        found = suggested(standing(60, NOT_COMPARABLE[obstacle], terms=Terms()), aimed)
        assert (found.price, found.reason.outcome) == (None, Outcome.NO_OFFER)


def test_a_rule_with_no_offer_hands_over_but_its_guards_hold():
    rules = [rule(products=CatalogueFilter(tags=("sale",))), rule("rival", shop_id=9, floor=55), rule(ending=0.5)]
    assert str(suggested(standing(60, 50, tags=("Sale",)), *rules).price) == "50.00"
    found = suggested(standing(60, 50), *rules)
    assert (str(found.price), found.reason.rule_place, found.reason.skipped_places) == ("55.50", 3, (2,))
    assert suggested(standing(60, 50), rules[0]).reason.outcome is Outcome.NO_RULE
    assert suggested(standing(None, 50), rule()).reason.outcome is Outcome.NO_PRICE


def test_a_reason_says_when_unknown_tax_may_turn_the_price_into_a_loss():
    warning = "may be under your cost"
    assert warning in reason_words(suggested(standing(60, 55, cost=50, terms=Terms()), rule()))
    assert warning not in reason_words(suggested(standing(60, 55, cost=20, terms=Terms()), rule()))
    assert warning not in reason_words(suggested(standing(60, 55, cost=45), rule()))


def test_a_reason_has_the_offer_the_rule_and_the_guard():
    position = standing(60, matched(asking(41, stock=0)), 46.9, cost=40)
    found = suggested(position, rule(percent=-1, min_margin=15, ending="0.90"))
    assert reason_words(found) == (
        "Rule 1 aims at 1% under the cheapest (shop 2 at 46.90 EUR), which is 46.43. "
        "But the least margin of 15% allows no less than 56.00. Prices end in 0.90. "
        "Not followed: north at 41 EUR (sold out)."
    )
    target = found.reason.target
    target = replace(target, offers=(replace(target.offers[0], caveats=tuple(Caveat)),))
    assert reason_words(replace(found, reason=replace(found.reason, target=target))).count("Note on") == len(Caveat)


@pytest.mark.parametrize(
    ("theirs", "follows"),
    [
        ([59, 59, 57, 57, 55, 55], True),
        ([59, 59, 57, 57, 57, 57], False),
        ([59, 57, 57, 55, 55, 55], False),
        ([50, 50, 48, 48, 46, 46], False),
        ([55, 55, 57, 57, 58, 58], False),
    ],
)
def test_a_follower_answers_my_moves_in_kind_and_lands_near(theirs, follows):
    position = standing(56, matched(*map(asking, theirs)))
    [rival] = position.rivals
    moves = list(price_moves(position, rival, judge_history(position, rival, rival.matched.history)))
    mine = [MyMove(NOW - 3.5 * DAY, Decimal(60), Decimal(58)), MyMove(NOW - 1.5 * DAY, Decimal(58), Decimal(56))]
    assert (find_follower(mine, moves, TAXED) is not None) == follows


@pytest.mark.parametrize(
    "faulty",
    [
        rule("rank"),
        rule(rank=2),
        rule("rival"),
        rule(shop_id=1),
        rule(percent=1, by=1),
        rule(percent=-100),
        rule(by="NaN"),
        rule(by="1e999999"),
        rule(min_margin=100),
        rule(max_move=0),
        rule(max_move="1e-30"),
        rule(floor=0),
        rule(floor=9, ceiling=8),
        rule(ending=-0.1),
    ],
)
def test_a_rule_that_cannot_be_meant_is_refused(faulty):
    with pytest.raises(ZedBotError) as raised:
        check_rule(faulty)
    assert raised.value.parameter


def test_no_suggestion_ever_breaks_a_guard():
    rng = random.Random(26)
    outcomes = Counter()
    for _ in range(4000):
        position, rules = _random_case(rng)
        found = suggested(position, *rules)
        outcomes[found.reason.outcome] += 1
        assert reason_words(found)
        if found.price is not None:
            assert found.price != position.product.price
            for each in rules[: found.reason.rule_place]:
                _check_guards(Fraction(found.price), position, each.guards)
            ending = found.reason.guards.ending
            assert ending is None or f"{found.price:.2f}".endswith(f"{ending:.2f}".removeprefix("0"))
    assert min(outcomes[outcome] for outcome in set(Outcome) - {Outcome.NO_RULE, Outcome.NO_PRICE}) > 0
    assert min(outcomes[Outcome.CUT], outcomes[Outcome.RISE]) > 500


def _random_case(rng):
    price = Decimal(rng.randint(30, 10 ** rng.randint(2, 6))) / 100

    def near(least, most):
        return max(round(price * rng.randint(least, most) / 100, 2), Decimal("0.01"))

    def maybe(value, chance=0.4):
        return value if rng.random() < chance else None

    tax = maybe(amount(rng.choice([0, 7, 19, 8.1])), 0.8)
    delivery = maybe(near(1, 20))
    terms = Terms(tax, tax is not None and rng.random() < 0.3, delivery, delivery and maybe(near(80, 120), 0.7))
    rivals = [near(50, 160) for _ in range(rng.randint(0, 5))]
    position = standing(price, *rivals, cost=maybe(near(20, 90), 0.8), lowest=maybe(near(60, 120), 0.3), terms=terms)
    rules = []
    for _ in range(rng.randint(1, 3)):
        aim = rng.choice([{}, {"aim": "median"}, {"aim": "rank", "rank": 2}, {"aim": "rival", "shop_id": 3}])
        offset = rng.choice([{}, {"percent": rng.randint(-30, 30)}, {"by": rng.randint(-300, 300) / 100}])
        guards = {
            "min_margin": maybe(rng.randint(0, 50)),
            "floor": maybe(near(50, 105), 0.2),
            "ceiling": maybe(near(105, 150), 0.2),
            "max_move": rng.choice([1, 7.5, 20, 100]),
            "ending": maybe(rng.choice([0, 0.9, 0.99, 9, 9.95])),
        }
        rules.append(rule(**aim, **offset, **guards))
    return position, rules


def _check_guards(price, position, guards):
    """This sums in exact fractions, and shares nothing with the code under test."""
    product = position.product
    terms = position.basis.my_terms
    present = Fraction(product.price)
    net = price if terms.is_net else price / (1 + Fraction(terms.tax or 0) / 100)
    assert price > 0
    assert (price * 100).denominator == 1
    assert abs(price - present) * 100 <= present * Fraction(guards.max_move)
    assert max(guards.floor or 0, product.map or 0) <= price <= (guards.ceiling or price)
    assert net >= (product.cost or 0)
    if guards.min_margin is None:
        return
    if product.cost is None or terms.tax is None:
        assert price > present
    else:
        assert (net - Fraction(product.cost)) * 100 >= net * Fraction(guards.min_margin)
