import random
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import ean

from tests.support import json_lines, zedbot
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.matcher import match_offers
from zedbot_scrapy.monitor.matching.model import shipped_weights
from zedbot_scrapy.monitor.matching.pairing import UserDecision
from zedbot_scrapy.monitor.matching.titles import TitleScorer
from zedbot_scrapy.monitor.matching.wording import differing_words, explain_pair
from zedbot_scrapy.values.match_reasons import MatchedBy, Reason

GTIN, OTHER_GTIN = "4006381333931", "0036000291452"
OTHERS = [Article(f"other {n}", name) for n, name in enumerate(["Garden hose 20 m", "Oak desk", "Trail shoe", "Tea"])]


def article(key, given):
    return Article(key, given) if isinstance(given, str) else Article(key, **given)


def matches(mine, *theirs, **options):
    products = [article(f"m{n}", one) for n, one in enumerate(mine if isinstance(mine, list) else [mine])]
    offers = [article(f"t{n}", one) for n, one in enumerate(theirs)]
    return list(match_offers(products + OTHERS, offers, shipped_weights(), **options))


def verdict(mine, theirs, **options):
    likely = [one for one in matches(mine, theirs, **options) if one.product.id == "m0" and one.confidence >= 0.5]
    if not likely:
        return None
    return "sure" if likely[0].is_sure else "review"


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("Sony WH-1000XM5 headphones, black", "Kopfhörer SONY WH1000XM5 schwarz"),
        ("Bosch KGN36VW35G fridge freezer", "Холодильник Bosch KGN36VW35G"),
        ("Hotpoint MN314IXH microwave", "Hotpoint MN 314 IX H built-in microwave"),
        ("Beko MOC20100B microwave", "Beko MOC20100B compact solo microwave"),
        ("Indesit RAA29S fridge freezer", "Indesit RAA29S top mount fridge freezer"),
        ("Lenor Płyn do płukania Gold Orchid 1,5 l", "LENOR Gold Orchid plyn do plukania 1500ml"),
        ({"name": "Pen", "gtin": OTHER_GTIN}, {"name": "Kugelschreiber", "gtin": OTHER_GTIN[1:]}),
        (
            {"name": "Drill", "brand": "Makita", "mpn": "DDF-485"},
            {"name": "Vrtačka", "brand": "MAKITA", "mpn": "ddf485"},
        ),
        ({"name": "Pen", "gtin": GTIN}, {"name": "Kugelschreiber", "sku": f"item-{GTIN}"}),
        (
            {"name": "Drill", "brand": "Makita", "mpn": "DDF-485"},
            {"name": "Vrtačka", "brand": "Makita", "sku": "DDF485"},
        ),
    ],
)
def test_the_same_product_is_sure(mine, theirs):
    assert verdict(mine, theirs) == "sure"


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("Samsung Galaxy S24 SM-S921B 128GB", "Samsung Galaxy S24 SM-S921B 256 GB"),
        ("Fairy Lemon 450 ml", "Fairy Lemon 0,9 l"),
        ("Somat Gold tabs 36 pcs", "Somat Gold Tabs 54 Stück"),
        ("Fritz Kola 330 ml", "Fritz Kola 24 x 330 ml"),
        ("Acme polo shirt, size M", "Acme polo shirt - XL"),
        ("Nike Pegasus Gr. 42", "Nike Pegasus / 43"),
        ('Philips Ambilight TV 55"', "Philips Ambilight TV 65 Zoll"),
        ("Anker USB-C cable 1 m", "Anker USB-C cable 2 m"),
        ("Canon EOS250D", "Canon EOS250D case"),
        ("Apple iPhone 15 128GB", "Silikon-Skin für Apple iPhone 15"),
        ("Bosch KGN36VW35G fridge freezer", "Bosch KGN39VW45G fridge freezer"),
        ({"name": "Acme pen", "gtin": GTIN}, {"name": "Acme pen", "gtin": OTHER_GTIN}),
        ({"name": "Ham", "gtin": "2001234500005"}, {"name": "Cheese", "gtin": "2001234500005"}),
        ({"name": "Ham", "gtin": "412345678903"}, {"name": "Cheese", "gtin": "412345678903"}),
        ({"name": "Ham", "brand": "Acme", "mpn": "0000"}, {"name": "Cheese", "brand": "Acme", "mpn": "0000"}),
    ],
)
def test_another_product_is_no_match(mine, theirs):
    assert verdict(mine, theirs) is None
    assert verdict(theirs, mine) is None


@pytest.mark.parametrize(
    ("mine", "theirs", "reason"),
    [
        ("Sony WH-1000XM5 black", "Sony WH-1000XM5 weiß", "another colour"),
        ("Sony WH-1000XM5", "Sony WH-1000XM5 refurbished", "not new"),
        ("Osram H7-64210 bulb", "Osram H7-64210 bulb, 2 pack", "multipack"),
        ("Sony WH-1000XM5", "Sony WH-1000XM5 Pro", 'only theirs says "pro"'),
        ("Zotac RTX4070 graphics card", "Zotac RTX4070 graphics card, Super edition", '"super edition"'),
        ("Gorenje ORK193BK retro fridge", "Gorenje ORK193BK L retro fridge", 'only theirs says "l"'),
        ("Gorenje ORK193X retro fridge", "Gorenje ORK193XL retro fridge", "a like model number"),
        ("Canon EOS250D camera", "Canon EOS250D battery", '"battery"'),
        ("Asus Dual GTX1660S GDDR6 card", "Asus Dual RTX2060 GDDR6 card", "only theirs says"),
        ("Google Pixel 8", "Google Pixel 8 Pro", 'only theirs says "pro"'),
        ("Domestos Power gel lemon 750 ml", "Domestos Power gel pine 750 ml", '"lemon"; only theirs says "pine"'),
        (
            {"name": "Sony WH-1000XM5", "price": Decimal(300)},
            {"name": "Sony WH-1000XM5", "price": Decimal(20)},
            "prices",
        ),
        (
            {"name": "Kettle, black", "brand": "Oru", "mpn": "K-1700"},
            {"name": "Kettle, red", "brand": "Oru", "mpn": "K1700"},
            "another colour",
        ),
        ({"name": "Bath mat, grey", "brand": "Vela"}, {"name": "Bath mat, grey", "brand": "Oru"}, "another brand"),
        ("Vela bath mat, grey", {"name": "Bath mat, grey", "brand": "Oru"}, 'only theirs has the brand "oru"'),
        ("Oru malt drink 400 g", {"name": "Oru malt drink", "options": ("200 g", "400 g")}, "one price for several"),
        ({"name": "Cola 330 ml", "gtin": GTIN}, {"name": "Cola 6 x 330 ml", "gtin": GTIN}, "barcode; another pack"),
        (
            [{"name": "Pen", "gtin": GTIN}, {"name": "Biro", "gtin": GTIN}],
            {"name": "Pen", "gtin": GTIN},
            "several of my",
        ),
    ],
)
def test_a_doubtful_pair_waits_for_review_with_its_reason(mine, theirs, reason):
    first = matches(mine, theirs)[0]
    assert (first.product.id, first.is_sure) == ("m0", False)
    assert reason in explain_pair(first.product, first.offer, first.reason)


@pytest.mark.parametrize(
    "field",
    [{"brand": "Oru"}, {"mpn": "BM-4410"}, {"gtin": GTIN}, {"price": Decimal(20)}, {"description": "Soft, 500 g"}],
)
def test_a_field_that_one_side_lacks_is_no_evidence_against_a_match(field):
    name = "Antalya bath mat, grey"
    assert verdict(name, {"name": name} | field) == "sure"
    assert verdict({"name": name} | field, name) == "sure"


def test_a_part_number_counts_where_the_brand_stands_in_the_name_alone():
    [match] = matches(
        {"name": "Makita drill", "mpn": "DDF-485"}, {"name": "Vrtačka", "brand": "Makita", "mpn": "DDF485"}
    )
    assert match.reason == Reason(MatchedBy.PART_NUMBER)


def test_a_shops_own_number_is_no_part_number_and_rules_nothing_out():
    castle = {"name": "Castle", "brand": "Brix", "mpn": "102810"}
    assert verdict(castle, {"name": "Train", "brand": "Brix", "sku": "102810"}) is None
    assert verdict({"name": "Sony WH-1000XM5", "gtin": GTIN}, {"name": "Sony WH-1000XM5", "sku": OTHER_GTIN}) == "sure"


def test_the_very_same_name_is_sure_among_its_siblings_unless_two_products_have_it():
    names = [f"Antalya bath towel, set of 6 - {shade}" for shade in ("Taupe", "Aqua", "Mocha", "Sage", "Coral")]
    offers = [{"name": name, "shop": "a"} for name in names]
    assert [one.offer.id for one in matches(names[0].upper(), *offers) if one.is_sure] == ["t0"]
    assert {one.is_sure for one in matches([names[0], names[0]], *offers)} == {False}


def test_what_comes_with_a_device_does_not_make_it_an_accessory():
    assert verdict("Canon EOS250D", "Canon EOS250D with bag") is not None


def test_prices_in_different_currencies_are_not_compared():
    mine = {"name": "Sony WH-1000XM5", "price": Decimal(300), "currency": "EUR"}
    assert verdict(mine, mine | {"price": Decimal(7500), "currency": "CZK"}) == "sure"


def test_names_without_spaces():
    assert matches(["象印ステンレスマグ 480ml", "象印電気ポット 2.2L"], "ステンレスマグ象印480ml")[0].product.id == "m0"


def test_the_right_variant_is_chosen():
    mine = [f"Apple iPhone 15 {size} GB {colour}" for size in (128, 256) for colour in ("black", "blue")]
    found = matches(mine, "iPhone 15 256GB Schwarz")
    assert found[0].product.id == "m2"
    assert found[0].confidence > 0.5 > found[1].confidence


def test_unrelated_offers_do_not_weaken_a_match():
    noise = [f"Garden chair {number}" for number in range(300)]
    assert matches("Sony WH-1000XM5 black", "Kopfhörer Sony WH1000XM5", *noise)[0].is_sure


def test_a_better_offer_of_the_same_shop_lowers_the_confidence():
    mine, exact, near = (
        "Finish Quantum tabs lemon 40 pcs",
        "Finish Quantum lemon tabs 40 pcs",
        "Finish Quantum tabs 40 pcs",
    )
    rival = [Article("earlier", exact, shop="a")]
    (same_shop,), (other_shop,) = (matches(mine, {"name": near, "shop": shop}, earlier=rival) for shop in "ab")
    assert same_shop.confidence < other_shop.confidence - 0.1


def test_a_decision_lasts_until_a_later_one():
    offer = Article("t0", "Sony WH-1000XM5")
    yes, no, link = (
        UserDecision("m0", offer, True),
        UserDecision("m0", offer, False),
        UserDecision("other 1", offer, True),
    )
    assert matches(offer.name, offer.name, decisions=[yes, no, UserDecision("deleted", offer, True)]) == []
    assert verdict(offer.name, offer.name, decisions=[no, yes]) == "sure"
    (match,) = matches(offer.name, offer.name, decisions=[link])
    assert (match.product.id, match.confidence, match.reason) == ("other 1", 1, Reason(MatchedBy.USER))


def test_a_confirmed_name_finds_the_product_at_another_shop_but_not_in_another_size():
    taught = [UserDecision("m0", Article("x", "Brumm Spülmittel Zitrone"), True)]
    mine = "Washing-up liquid, lemon, 500 ml"
    assert verdict(mine, "Brumm Spülmittel Zitrone 500 ml") is None
    assert verdict(mine, "Brumm Spülmittel Zitrone 500 ml", decisions=taught) is not None
    assert verdict(mine, "Brumm Spülmittel Zitrone 1 l", decisions=taught) is None


@pytest.mark.parametrize("lesson", ["decisions", "barcodes"])
def test_it_learns_which_words_tell_products_apart(lesson):
    rng = random.Random(1)
    names = [f"Roast {''.join(rng.choices('bcdfghklmnprstvz', k=8))} coffee" for _ in range(41)]
    codes = (f"40{n:010}" + ean.calc_check_digit(f"40{n:010}") for n in range(999))
    products = [Article(str(n), name, gtin=next(codes)) for n, name in enumerate(names)]
    examples = [
        (one, Article(one.id, f"{one.name} {'fresh' if n % 2 else 'decaf'}"), bool(n % 2))
        for n, one in enumerate(products[:-1])
    ]
    taught = {
        "decisions": {"decisions": [UserDecision(one.id, offer, same) for one, offer, same in examples]},
        "barcodes": {
            "earlier": [replace(offer, gtin=one.gtin if same else next(codes)) for one, offer, same in examples]
        },
    }[lesson]

    def gap(**options):
        offers = (Article("new", f"{names[-1]} {word}") for word in ("fresh", "decaf"))
        fresh, decaf = (
            next(match_offers(products, [offer], shipped_weights(), **options)).confidence for offer in offers
        )
        return fresh - decaf

    assert gap() == pytest.approx(0)
    assert gap(**taught) > 0.1


WORDS = st.sampled_from(
    ["acme", "AB-1234", "pro", "for", "case", "red", "0 g", "2 x 1,5 l", "size", "M", "水", "+", "٣"]
)
NAMES = st.lists(st.lists(WORDS | st.text('aZ19.,-/x"é١²½ß', max_size=6), max_size=5).map(" ".join), max_size=5)


@given(NAMES, NAMES)
def test_an_offer_has_at_most_three_candidates_and_one_sure_match(mine, theirs):
    by_offer = defaultdict(list)
    for match in matches(mine, *theirs):
        by_offer[match.offer.id].append(match)
    for found in by_offer.values():
        confidences = [match.confidence for match in found]
        assert len({match.product.id for match in found}) == len(found) <= 3
        assert confidences == sorted(confidences, reverse=True)
        assert 0 <= sum(confidences) <= 1 + 1e-9
        assert not any(match.is_sure for match in found[1:])


def test_the_likely_matches_are_the_same_without_the_hopeless_candidates():
    mine = [f"Fairy Lemon {size} ml" for size in (450, 900)] + [f"Bosch KGN{size}VW35G fridge" for size in (36, 39)]
    theirs = ["Fairy lemon 0,9 l", "Fairy Lemon 650 ml", "Bosch fridge KGN36VW35G", "Wool scarf"]
    whole, quick = (matches(mine, *theirs, likely_only=flag) for flag in (False, True))
    likely = [[(one.product.id, one.offer.id) for one in found if one.confidence > 0.2] for found in (whole, quick)]
    assert likely == [[("m1", "t0"), ("m2", "t2")]] * 2
    assert len(quick) < len(whole)


def test_titles_and_slugs_are_scored_in_their_order():
    mine = [Article("a", "Sony WH-1000XM5 headphones"), Article("b", "Fairy Lemon 450 ml", gtin=GTIN), *OTHERS]
    titles = ["kopfhorer-sony-wh-1000xm5-p17", "Wool scarf", "", f"12-spulmittel-{GTIN}", "Sony bag", "fairy-lemon"]
    slug, scarf, empty, coded, bag, fairy = TitleScorer(mine).score(iter(titles))
    assert (slug.product, slug.has_code) == (0, True)
    assert (coded.product, coded.has_code) == (1, True)
    assert (scarf, empty) == (None, None)
    assert min(slug.chance, fairy.chance) > 0.5 > bag.chance
    assert list(TitleScorer([]).score(["Sony"])) == [None]


def test_nothing_to_match():
    assert list(match_offers([], OTHERS, shipped_weights())) == []
    assert list(match_offers(OTHERS, [], shipped_weights())) == []


def test_differing_words():
    mine, theirs = "Sony WH-1000XM5 Black 0,5 l Case", "SONY WH1000XM5 Weiß 500ml"
    assert differing_words(Article("", mine), Article("", theirs)) == (["Black", "Case"], ["Weiß"])
    assert differing_words(Article("", "Cola 1 l"), Article("", "Cola 2 l")) == (["1", "l"], ["2", "l"])


def test_the_command():
    Path("mine.csv").write_text("Nr;Bezeichnung\n7;Sony WH-1000XM5\n8;Fairy Lemon 450 ml\n")
    Path("theirs.csv").write_text("id,shop,name\na,one,Sony WH1000XM5 \x1b[2J\nb,one,Fairy Lemon 900 ml\n")
    arguments = "match", "mine.csv", "theirs.csv", "--column", "mine.id=Nr"
    rows = json_lines(zedbot(*arguments, "--json").stdout)
    assert [(row["id"], row["their_id"], row["status"]) for row in rows] == [("7", "a", "sure"), ("8", "b", "review")]
    assert "450 ml against 900 ml" in rows[1]["reason"]
    shown = zedbot(*arguments)
    assert "name from 'Bezeichnung'" in shown.stderr
    assert "1 sure, 0 to review, 1 with no match" in shown.stdout
    assert "\x1b" not in shown.stdout
