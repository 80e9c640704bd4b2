import random
from decimal import Decimal
from pathlib import Path

import pytest

from zedbot_scrapy import ZedBotError
from zedbot_scrapy.monitor.catalogue.price_files import Hold
from zedbot_scrapy.monitor.catalogue.reading import read_catalogue
from zedbot_scrapy.operations.catalogue import LoadChoices, load_file
from zedbot_scrapy.operations.price_decisions import change_prices
from zedbot_scrapy.operations.price_files import export_prices, make_price_file
from zedbot_scrapy.values.catalogue import Platform

EXPORTS = {
    Platform.SHOPIFY: """Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price
hat,"'90s hat, ""wool"" ",Size,-1.50,1,20.00,
hat,,,Größe L,2,15.00,24.00
hat,,,XL,3,26.00,
scarf,Scarf,Title,Default Title,4,30.00,
""",
    Platform.WOOCOMMERCE: """ID,Type,SKU,Name,Date sale price ends,Sale price,Regular price,Parent
9,variable,'=HAT,Hat,,,,
1,variation,H-S,Hat - S,,,20,'=HAT
2,variation,H-L,Hat - L,2099-01-31 23:59:59,15,24,'=HAT
3,variation,,Hat - XL,,,26,'=HAT
4,"simple, virtual",S-1,Scarf,,,30,
""",
    Platform.GOOGLE: """id,title,link,price,sale_price,item_group_id
1,Hat S,,20.00 EUR,,hat
2,Hat L,,24.00 EUR,15.00 EUR,hat
3,Hat XL,,26.00 EUR,,hat
4,Scarf,,30.00 EUR,,
""",
}
FILE = Path("prices.csv")


def load(workspace, content, **choices):
    Path("export.csv").write_text(content, "utf-8")
    load_file(workspace, Path("export.csv"), LoadChoices(**choices))


def write(workspace, platform, prices, **options):
    amounts = {my_id: Decimal(price) for my_id, price in prices.items()}
    file = make_price_file(workspace, platform, amounts, **options)
    FILE.write_bytes(file.to_bytes())
    return file


def read_back():
    return {entry.id: (entry.price, entry.sale and entry.sale.price) for entry in read_catalogue(FILE).entries}


@pytest.mark.parametrize("platform", Platform)
def test_a_file_has_all_variants_of_a_changed_product_and_leaves_a_sale_alone(workspace, platform):
    load(workspace, EXPORTS[platform])
    file = write(workspace, platform, {"1": "18.9", "2": "14", "4": "30"})
    assert (file.changed, [(each.my_id, each.hold) for each in file.held]) == (("1",), [("2", Hold.ON_SALE)])
    # Where the file has no column of sale prices, the import leaves them as they are.
    sale = 15 if platform is Platform.SHOPIFY else None
    assert read_back() == {"1": (Decimal("18.90"), None), "2": (24, sale), "3": (26, None)}


@pytest.mark.parametrize("platform", Platform)
@pytest.mark.parametrize(("price", "expected"), [("14", (24, 14)), ("25", (25, None))])
def test_a_sale_is_overwritten_when_asked(workspace, platform, price, expected):
    load(workspace, EXPORTS[platform])
    write(workspace, platform, {"2": price}, overwrite_sales=True)
    assert read_back() == {"1": (20, None), "2": expected, "3": (26, None)}


def test_shopifys_file_keeps_every_text_as_it_was_exported(workspace):
    load(workspace, EXPORTS[Platform.SHOPIFY])
    write(workspace, Platform.SHOPIFY, {"3": "25"})
    assert FILE.read_text("utf-8").splitlines()[1:] == [
        '''hat,"'90s hat, ""wool""",Size,-1.50,,,,,1,20.00,''',
        "hat,,,Größe L,,,,,2,15.00,24.00",
        "hat,,,XL,,,,,3,25.00,",
    ]


def test_woocommerces_file_has_types_and_parents_and_escapes_a_formula(workspace):
    load(workspace, EXPORTS[Platform.WOOCOMMERCE])
    write(workspace, Platform.WOOCOMMERCE, {"1": "19", "4": "31"})
    lines = FILE.read_text("utf-8").splitlines()
    assert lines[:2] == ["ID,Type,SKU,Regular price,Parent", "1,variation,H-S,19.00,'=HAT"]
    assert lines[-1] == '4,"simple, virtual",S-1,31.00,'


@pytest.mark.parametrize(
    ("platform", "old", "new", "hold"),
    [
        (Platform.SHOPIFY, "XL", "=cmd|x!A1", Hold.FORMULA),
        (Platform.SHOPIFY, "Size", "", Hold.INCOMPLETE),
        (Platform.WOOCOMMERCE, "Hat - S,,", "Hat - S,soon,19", Hold.UNREAD_SALE),
        (Platform.GOOGLE, " EUR", "", Hold.NO_CURRENCY),
    ],
)
def test_a_price_that_cannot_be_written_safely_is_held_back(workspace, platform, old, new, hold):
    load(workspace, EXPORTS[platform].replace(old, new))
    file = write(workspace, platform, {"1": "18"})
    assert ([each.hold for each in file.held], file.rows) == ([hold], [])


def test_a_later_price_of_an_unchanged_variant_is_not_undone(workspace):
    load(workspace, EXPORTS[Platform.SHOPIFY])
    load(workspace, "id,price\n3,27.00\n")
    load(workspace, "id,name,price\n5,Sock,3.00\n", keep=True)
    file = write(workspace, Platform.SHOPIFY, {"1": "18", "5": "4"})
    assert read_back()["3"] == (27, None)
    assert [each.hold for each in file.held] == [Hold.NOT_EXPORTED]


def test_only_google_takes_a_plain_catalogues_ids(workspace):
    load(workspace, "id,name,price,currency\nA1,Saw,1200,JPY\n")
    with pytest.raises(ZedBotError, match="Shopify finds its products by the ids in its own export"):
        write(workspace, Platform.SHOPIFY, {"A1": "990"})
    change_prices(workspace, {1: Decimal("990.00")}, by="ann")
    file = export_prices(workspace, Platform.GOOGLE, by="ann", path=Path("prices.txt")).file
    assert Path("prices.txt").read_text() == "id\tprice\nA1\t990 JPY\n"
    assert file.notes


@pytest.mark.parametrize("prices", [{"1": "0"}, {"1": "NaN"}, {"99": "5"}])
def test_a_faulty_price_writes_nothing(workspace, prices):
    load(workspace, EXPORTS[Platform.SHOPIFY])
    with pytest.raises(ZedBotError):
        write(workspace, Platform.SHOPIFY, prices)
    assert not FILE.exists()


def test_random_changes_reach_shopify_and_nothing_else_moves(workspace):
    load(workspace, EXPORTS[Platform.SHOPIFY])
    before = {"1": 20, "2": 15, "3": 26, "4": 30}
    rng = random.Random(1)
    for _ in range(20):
        prices = {my_id: Decimal(rng.randint(3100, 9000)) / rng.choice([100, 700]) for my_id in rng.sample("1234", 2)}
        prices = {my_id: round(price, 2) for my_id, price in prices.items()}
        write(workspace, Platform.SHOPIFY, prices, overwrite_sales=True)
        after = {product.id: product.price for product in read_catalogue(FILE).products}
        assert before | after == before | prices
