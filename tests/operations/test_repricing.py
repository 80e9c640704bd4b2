"""Pricing rules, suggestions, and the life of a decided price."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.market import GOODS, NORTH, SOUTH, crawl, gtin, offer
from tests.nights import run_command
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.reading import read_catalogue
from zedbot_scrapy.operations import price_decisions as decisions
from zedbot_scrapy.operations import pricing_rules as rules
from zedbot_scrapy.operations.suggestions import list_suggestions, update_suggestions
from zedbot_scrapy.store.forgetting import forget_shop
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.price_decision import PriceStatus
from zedbot_scrapy.values.pricing_rule import Aim, PricingRule
from zedbot_scrapy.values.suggestion_selection import Direction, SuggestionOrder, SuggestionSelection

EXPORT = ("-O", "prices.csv", "--for", "shopify")


class Shop:
    """The user's shop. The headphones and the cream are two variants of one product, and the drill is another."""

    def __init__(self, workspace, capfd):
        self.workspace = workspace
        self.capfd = capfd

    def run(self, *arguments):
        return run_command(self.capfd, *arguments)[1]

    def reprice(self, *arguments):
        return self.run("reprice", *arguments)

    def load(self, *prices, cost=40, drill_was=""):
        lines = [
            "Handle,Title,Vendor,Tags,Option1 Name,Option1 Value,Variant SKU,Variant Price,"
            "Variant Compare At Price,Variant Barcode,Cost per item",
            f"kit,Kit,Oru,gift,Part,{GOODS[1]},A1,{prices[0]},,{gtin(1)},{cost}",
            f"kit,,,,,{GOODS[2]},A2,{prices[1]},,{gtin(2)},{cost}",
            f"drill,{GOODS[3]},Bosch,,Title,Default Title,A3,{prices[2]},{drill_was},{gtin(3)},{cost}",
        ]
        Path("export.csv").write_text("\n".join(lines))
        self.run("load", "export.csv", "--currency", "EUR")

    def night(self, *prices, shop=NORTH):
        crawl(shop, *(offer(shop, number, f"{price:.2f}") for number, price in enumerate(prices, 1)))

    def said(self, key="suggested_price"):
        lines = map(json.loads, self.reprice("--json").splitlines())
        return [line[key] for line in sorted(lines, key=lambda line: line["id"])]

    def export(self, *options):
        """Return the file's prices as our own reader finds them."""
        self.reprice(*EXPORT, *options)
        if len(Path("prices.csv").read_text().splitlines()) == 1:
            return {}
        return {product.id: product.price for product in read_catalogue(Path("prices.csv")).products}

    def record(self):
        update_suggestions(self.workspace)
        found = decisions.list_price_decisions(self.workspace)
        return [(each.id, each.decision.kind, each.decision.state) for each in reversed(found)]


@pytest.fixture
def shop(workspace, capfd):
    shop = Shop(workspace, capfd)
    shop.load(100, 100, 100)
    shop.night(90, 105, 97)
    shop.run("terms", "mine", "--with-tax", "19")
    shop.reprice("--add", "cheapest", "--min-margin", "15")
    return shop


@pytest.fixture
def workspace_on_both(database_url, request):
    return request.getfixturevalue("workspace")


def test_a_price_goes_from_suggestion_to_file_to_shop(workspace_on_both, shop):
    workspace = workspace_on_both
    assert shop.said() == ["90.00", "105.00", "97.00"]
    with pytest.raises(ZedBotError, match=r"is now 90\.00"):
        decisions.accept_suggestions(workspace, {2: None, 1: Decimal(91)}, by="ann")
    decisions.accept_suggestions(workspace, {1: Decimal(90)}, by="ann")
    assert shop.export() == {"A1": 90, "A2": 100}
    page = list_suggestions(workspace)
    assert [(view.id, view.status) for view in page.suggestions] == [("A1", "written"), ("A2", "open"), ("A3", "open")]
    assert (page.statuses["written"], page.statuses["open"]) == (1, 2)
    assert page.suggestions[0].decision.decided_by == "ann"

    # The shop may have 90 by now, so a file for the other variant must not set 100 again.
    shop.night(88, 105, 97)
    shop.reprice("--accept", "A2")
    assert shop.export() == {"A1": 90, "A2": 105}
    waiting = list_suggestions(workspace, SuggestionSelection(status=PriceStatus.OPEN)).suggestions
    assert [(view.id, view.status) for view in waiting] == [("A1", "open"), ("A3", "open")]

    shop.load(90, 110, 100)
    assert shop.record() == [("A1", "accepted", "live"), ("A2", "accepted", "overtaken")]
    assert "Accepted 2 prices" in shop.reprice("--accept-all", "--tag", "GIFT")
    assert rules.preview_pricing_rule(workspace, PricingRule(Aim.MEDIAN), place=1, sample=2).covered == 3


def test_a_file_accepts_the_open_suggestions_unless_someone_has_picked(shop):
    shop.reprice("--pin", "A2")
    assert shop.export("--no-open") == {}
    assert shop.export() == {"A1": 90, "A2": 100, "A3": 97}
    shop.night(91, 105, 97)
    assert shop.export() == {"A1": 91, "A2": 100, "A3": 97}
    assert [(kind, state) for my_id, kind, state in shop.record() if my_id == "A1"] == [
        ("exported", "replaced"),
        ("exported", "standing"),
    ]


def test_a_price_that_never_reached_the_shop_lapses_with_its_grounds(shop):
    shop.reprice("--accept", "A1")
    shop.reprice("--change", "A2=95")
    shop.export()
    shop.reprice("--accept", "A3")
    shop.night(89, 104, 96)
    assert [state for _, _, state in shop.record()] == ["standing", "standing", "outdated"]
    shop.load(100, 100, 100)
    assert [state for _, _, state in shop.record()] == ["outdated", "standing", "outdated"]
    shop.load(100, 100, 100, cost=70)
    assert shop.export("--no-open") == {}


def test_a_pin_outlasts_nights_and_loads_and_tells_of_a_broken_guard(shop):
    with pytest.raises(ZedBotError, match=r"largest cut of 20% allows no less than 80\.00"):
        shop.reprice("--pin", "A2", "--pin", "A1=70")
    assert shop.record() == []
    shop.reprice("--pin", "A1=70", "--override-guards")
    assert shop.export("--no-open") == {"A1": 70, "A2": 100}
    shop.load(70, 100, 100, cost=55)
    assert shop.said()[0] is None
    assert "But the least margin of 15% allows no less than 77.00." in shop.said("reason")[0]
    with pytest.raises(ZedBotError, match="pinned"):
        shop.reprice("--accept", "A1")
    shop.reprice("--withdraw", "A1")
    assert shop.said()[0] == "84.00"
    assert "withdrawn" in shop.reprice("--record")


def test_a_running_sale_is_neither_overwritten_nor_recorded_unasked(shop):
    shop.load(90, 105, 100, drill_was=120)
    assert "Held back, since it is on sale: A3." in shop.reprice(*EXPORT)
    assert shop.record() == []
    assert shop.export("--overwrite-sales") == {"A3": 97}


def test_a_cut_towards_a_follower_is_only_accepted_by_name(shop):
    for mine in (89, 87):
        shop.load(mine, 105, 97)
        shop.night(mine - 1, 105, 97)
    assert "seems to follow your price: it answered 2 of your last 2 changes" in shop.said("reason")[0]
    assert "Left out: 1 cut" in shop.reprice("--accept-all")
    assert shop.export() == {}
    shop.reprice("--accept", "A1")
    assert shop.export()["A1"] == 86


def test_rules_are_reordered_edited_and_removed(shop, workspace):
    shop.night(95, 95, 95, shop=SOUTH)
    shop.reprice("--add", "rival", "--rival", "south", "--amount", "-,50", "--brand", "oru", "--floor", "92")
    assert shop.said() == ["90.00", "95.00", "95.00"]
    rules.edit_pricing_rule(workspace, 2, by="bob", place=1)
    assert not list_suggestions(workspace).state.is_current
    with pytest.raises(ZedBotError, match="have changed"):
        decisions.accept_selection(workspace, SuggestionSelection(), by="ann")
    assert shop.said() == ["94.50", "94.50", "95.00"]
    assert "changed by bob" in shop.reprice("--rules")
    shop.reprice("--edit", "1", "--percent", "2%", "--all-products")
    assert shop.said() == ["96.90", "96.90", "96.90"]

    forget_shop(workspace.database, rules.find_rival(workspace, "south"))
    assert shop.said() == ["92.00", "105.00", "97.00"]
    shop.reprice("--remove", "1")
    assert [(rule.id, rule.place) for rule in rules.list_pricing_rules(workspace)] == [(1, 1)]
    shop.reprice("--edit", "1", "--min-margin", "none")
    assert "margin" not in shop.reprice("--rules")


def test_a_preview_sums_up_a_rule_in_its_place_and_saves_nothing(shop, workspace):
    shop.reprice("--pin", "A3")
    cutting = PricingRule(Aim.CHEAPEST, percent=Decimal(-1))
    assert rules.preview_pricing_rule(workspace, cutting).taken_earlier == 2
    preview = rules.preview_pricing_rule(workspace, cutting, replacing=1)
    effect = preview.effect
    assert (preview.pinned, effect.cuts, effect.rises, str(effect.mean_cut)) == (1, 1, 1, "-10.9")
    assert (effect.before.cheapest, effect.after.cheapest) == (1, 2)
    assert (str(effect.before.mean_margin), str(effect.after.mean_margin)) == ("52.4", "50.4")
    assert "first places from 1 to 2" in shop.reprice("--add", "median", "--place", "1", "--preview")
    assert len(rules.list_pricing_rules(workspace)) == 1


def test_the_list_is_filtered_and_paged(shop, workspace):
    def ids(page=0, size=9, **selection):
        return [
            view.id for view in list_suggestions(workspace, SuggestionSelection(**selection), page, size).suggestions
        ]

    update_suggestions(workspace)
    assert ids(direction=Direction.CUT) == ["A1", "A3"]
    assert ids(page=7, size=2) == ids(text="drill") == ids(products=CatalogueFilter(brands=("bosch",))) == ["A3"]
    assert ids(order=SuggestionOrder.NAME) == ["A3", "A2", "A1"]
    assert ids(rule_id=2) == ids(is_race=True) == []


def test_the_workbook_has_prices_rules_decisions_and_its_filters(shop):
    shop.reprice("--accept", "A1")
    shop.reprice("-O", "prices.xlsx", "--brand", "Oru")
    book = load_workbook("prices.xlsx")
    assert [(sheet.title, sheet.max_row) for sheet in book] == [
        ("Prices", 3),
        ("Rules", 2),
        ("Decisions", 2),
        ("Filters", 2),
    ]
    assert [cell.value for cell in book["Prices"][2]][2:8] == [100, 90, -10, "EUR", "accepted", 90]


def test_bad_input_is_refused_and_changes_nothing(shop, workspace):
    Path("folder.csv").mkdir()
    refusals = {
        "--add cheapest --percent much": "no number",
        "--add cheapest --amount 5%": "is a percentage",
        "--add cheapest --min-margin 100": "--min-margin: A margin",
        "--add rival": "--rival: A rule that aims at a rival",
        "--add rival --rival west": "west",
        "--add cheapest --tag gifts": "Did you mean 'gift'",
        "--add cheapest --place 3": "between 1 and 2",
        "--edit 2 --floor 5": "no rule 2",
        "--edit 1": "like that already",
        "--remove 1 --accept-all": "only one of",
        "--percent -1": "only be given with --add or --edit",
        "--accept A1 --accept A9": "'A9'",
        "--change A1": "an id and a price",
        "--change A1=0": "above 0",
        "--change A1=95.123": "steps of 0.01",
        "--withdraw A1": "No price is accepted",
        "--for shopify": "Name the import file",
        "--for shopify -O prices.xlsx": "must end in .csv",
        "--for shopify -O folder.csv": "cannot be written",
        "--for woocommerce -O prices.csv": "Export your products from WooCommerce",
    }
    before = rules.list_pricing_rules(workspace)
    for arguments, message in refusals.items():
        with pytest.raises(ZedBotError, match=message):
            shop.reprice(*arguments.split())
    assert rules.list_pricing_rules(workspace) == before
    assert shop.record() == []
