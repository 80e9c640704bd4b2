import csv
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import nights
from tests.nights import record, run_command
from tests.store.first_release import SIZES, restore, sell
from tests.support import json_lines
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.identity.variants import Variant, pair_variants
from zedbot_scrapy.values.offer import Offer


def sizes(**prices):
    """A price of None is a size that has sold out."""
    usual = {"S": "41.00", "M": "44.00", "L": "47.00"}
    return [
        {
            "name": size,
            "sku": f"C-{size}",
            "price": price or usual[size],
            "availability": "InStock" if price else "OutOfStock",
        }
        for size, price in (usual | prices).items()
    ]


def changes(capfd, *options):
    rows = json_lines(run_command(capfd, "changes", "--json", *options)[1])
    return [
        (row["change"], row["price"], *((row["variant"] and [row["variant"]["name"], row["variant"]["price"]]) or ()))
        for row in rows
    ]


def test_each_variant_has_its_own_changes_and_the_product_keeps_its_values(database, capfd):
    nights.night([record(1, price="41.00", variants=sizes())])
    assert changes(capfd) == [("new", "41.00")]
    nights.night([record(1, price="41.00", variants=sizes(M="45.55")[::-1])])
    assert changes(capfd) == [("price", "41.00", "M", "45.55")]
    nights.night([record(1, price="45.55", variants=sizes(S=None, M="45.55"))])
    assert changes(capfd) == [("stock", "45.55", "S", "41.00")]
    nights.night([record(1, price="43.00", variants=sizes(S=None, M="43.00", XL="50.00")[1:])])
    assert sorted(changes(capfd), key=str) == [
        *[("price", "43.00"), ("price", "43.00", "M", "43.00")],
        *[("stock", "43.00", "S", None), ("stock", "43.00", "XL", "50.00")],
    ]
    history = json_lines(run_command(capfd, "export", "--history")[1])
    assert [(row["variant"]["id"], row["variant"]["old_price"]) for row in history if row["variant"]] == [
        *[(2, "44.00"), (2, "45.55")]
    ]
    assert "Lamp 1 (M)" in run_command(capfd, "changes")[1]


def test_an_export_can_have_a_row_for_each_variant(database, capfd):
    nights.night([record(1, gtin="4006381333931", regular_price="50.00", variants=sizes()), record(2)])
    run_command(capfd, "export", "--variants", "-O", "all.csv")
    rows = [
        [row[name] for name in ("name", "variant", "price", "sku", "gtin")]
        for row in csv.DictReader(Path("all.csv").read_text().splitlines())
    ]
    assert rows[1:] == [
        ["Lamp 1", "M", "44.00", "C-M", ""],
        ["Lamp 1", "L", "47.00", "C-L", ""],
        ["Lamp 2", "", "12.90", "L-2", ""],
    ]


def test_variants_match_by_their_codes_and_in_store_codes_match_nothing(database, capfd):
    coded = [{"name": "M", "price": "44.00", "gtin": "4006381333931"}, {"name": "L", "gtin": "2001234500005"}]
    nights.night([record(1, gtin="4006381333931", variants=coded)])
    other = "http://other.test"
    nights.night([record(2, other, gtin="04006381333931"), record(3, other, gtin="2001234500005")], shop=other)
    [match] = json_lines(run_command(capfd, "compare", "--json")[1])
    assert [(offer["variant"], offer["price"]) for offer in match["offers"]] == [(None, "12.90"), ("M", "44.00")]


@pytest.mark.parametrize("site", [None, "schemaorg"])
def test_the_first_night_on_a_first_releases_database_tells_only_of_true_changes(database_url, night, capfd, site):
    with DemoShop(0) as shop:
        restore(database_url, shop)
        name = site or shop.url.removeprefix("http://")
        sell(shop, coat=SIZES | {"M": ("45.55", True)})
        assert len(night(shop, site, {"ZEDBOT_VARIANT_ROWS": True}, quick=int(not site)).records) >= 4
    assert [row[:1] + row[3:] for row in changes(capfd, name)] == [("price", "45.55")]
    assert len(json_lines(run_command(capfd, "export", name)[1])) == 2


@given(
    st.lists(st.tuples(st.sampled_from("SML"), st.sampled_from([None, "A", "B"]), st.sampled_from("12"))), st.randoms()
)
def test_an_unchanged_list_pairs_whole_in_any_order(entries, chance):
    old = [Variant(name, sku, None, Offer(Decimal(price))) for name, sku, price in entries]
    new = chance.sample(old, len(old))
    pairs = pair_variants(old, new)
    assert sorted(pairs.values()) == list(range(len(old)))
    assert all(new[position] == old[earlier] for position, earlier in pairs.items())
