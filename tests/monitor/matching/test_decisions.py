"""A decision is about two things as they were."""

import csv
import getpass
from pathlib import Path

import openpyxl
import pytest

from tests.market import GOODS, NORTH, crawl, gtin, offer
from tests.support import json_lines
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.operations.matches import all_matches, match_catalogue
from zedbot_scrapy.operations.review import Answer, decide_matches
from zedbot_scrapy.store.match_lists import MatchFilter
from zedbot_scrapy.store.watching import MatchStatus
from zedbot_scrapy.values.match_reasons import Objection

LAMP = GOODS[4]
PAGE = f"{NORTH}/p/4"
COLOURS = [{"name": "Natural", "price": "30.00", "gtin": gtin(4)}, {"name": "Black", "price": "35.00", "gtin": gtin(9)}]


@pytest.fixture
def load(run):
    def load(*products):
        rows = [f"{my_id},{name},{code or ''},40,EUR" for my_id, name, code in products]
        Path("mine.csv").write_text("\n".join(["id,name,gtin,price,currency", *rows]))
        run("load", "mine.csv")

    return load


@pytest.fixture
def standing(workspace):
    def standing():
        match_catalogue(workspace)
        shown = [status for status in MatchStatus if status is not MatchStatus.SPARE]
        return {(each.mine.id, each.theirs.name): each.status for each in all_matches(workspace, MatchFilter(shown))}

    return standing


def waiting(workspace):
    return [each.obstacle for each in all_matches(workspace, MatchFilter())]


def test_a_page_that_sells_something_else_returns_to_review_until_it_is_back(run, load, standing, workspace):
    load(("A", LAMP, None))
    crawl(NORTH, offer(NORTH, 4, "30.00", name="Schreibtischleuchte Birke"))
    run("review", "--confirm", "A", PAGE)
    towel = {"name": "Cotton tea towel", "gtin": gtin(9), "sku": "T-9"}
    crawl(NORTH, offer(NORTH, 4, "9.00", **towel), offer(NORTH, 5, "9.00", name="Cotton tea towel XL", gtin=None))
    assert standing() == {("A", "Cotton tea towel"): "review"}  # The towel's name has not become the lamp's.
    assert waiting(workspace) == [Objection.OFFER_CHANGED]
    assert [row["url"] for row in json_lines(run("report", "--json")[1])] == [None]
    crawl(NORTH, offer(NORTH, 4, "30.00", name="Schreibtischleuchte Birke"))
    assert standing() == {("A", "Schreibtischleuchte Birke"): "confirmed"}


def test_my_id_passes_to_another_product(run, load, standing, workspace):
    load(("A", LAMP, gtin(4)), ("B", GOODS[1], gtin(1)))
    crawl(NORTH, offer(NORTH, 4, "30.00"))
    run("review", "--confirm", "A", PAGE)
    load(("B", LAMP, gtin(4)), ("A", GOODS[1], gtin(1)))
    assert standing() == {("A", LAMP): "review", ("B", LAMP): "sure"}
    assert waiting(workspace) == [Objection.PRODUCT_CHANGED]
    run("review", "--reject", "A", PAGE)
    assert standing() == {("A", LAMP): "rejected", ("B", LAMP): "sure"}


def test_reworded_names_change_nothing(run, load, standing):
    load(("A", "Birch desk lamp", None))
    crawl(NORTH, offer(NORTH, 4, "30.00", name="Schreibtischleuchte Birke", gtin=None))
    run("review", "--confirm", "A", PAGE)
    load(("A", "Desk lamp in birch wood", None))
    crawl(NORTH, offer(NORTH, 4, "30.00", name="Birke Schreibtischleuchte - Angebot", gtin=None))
    assert list(standing().values()) == ["confirmed"]


def test_a_rejected_page_that_becomes_my_product_is_asked_about_again(run, load, standing):
    load(("A", LAMP, gtin(4)))
    crawl(NORTH, offer(NORTH, 4, "9.00", name="Cotton tea towel", gtin=gtin(9)))
    run("review", "--reject", "A", PAGE)
    crawl(NORTH, offer(NORTH, 4, "30.00"))
    assert standing() == {("A", LAMP): "review"}


def test_a_rejection_survives_gaining_variants_and_can_be_undone(run, load, standing):
    load(("A", LAMP, gtin(4)))
    crawl(NORTH, offer(NORTH, 4, "30.00"))
    run("review", "--reject", "A", PAGE)
    crawl(NORTH, offer(NORTH, 4, "30.00", gtin=gtin(9), variants=COLOURS))
    assert standing() == {("A", f"{LAMP} - Natural"): "rejected", ("A", f"{LAMP} - Black"): "rejected"}
    run("review", "--undo", "A", PAGE)
    assert standing() == {("A", f"{LAMP} - Natural"): "sure"}


def test_a_confirmation_passes_to_the_variant_with_its_code_or_is_asked_for_again(run, load, standing, workspace):
    load(("A", "Leuchte", None), ("B", "Bohrer", None))
    sizes = [{"name": "Small", "price": "60.00"}, {"name": "Large", "price": "80.00"}]
    crawl(NORTH, offer(NORTH, 4, "30.00"), offer(NORTH, 3, "60.00"))
    run("review", "--confirm", "A", PAGE)
    run("review", "--confirm", "B", f"{NORTH}/p/3")
    crawl(NORTH, offer(NORTH, 4, "30.00", variants=COLOURS), offer(NORTH, 3, "60.00", variants=sizes))
    assert standing() == {
        ("A", f"{LAMP} - Natural"): "confirmed",
        ("B", f"{GOODS[3]} - Small"): "review",
        ("B", f"{GOODS[3]} - Large"): "review",
    }
    assert set(waiting(workspace)) == {Objection.VARIANTS_CHANGED}


def test_one_page_stands_for_several_of_my_sizes(run, load):
    load(*((size, f"{LAMP} {size}", None) for size in "SML"))
    crawl(NORTH, offer(NORTH, 4, "30.00"))
    told = [run("review", "--confirm", size, PAGE)[1] for size in "SML"]
    assert "stays confirmed for your product S" in told[1]
    rows = json_lines(run("report", "--json")[1])
    assert sorted(row["id"] for row in rows if row["match"] == "confirmed") == ["L", "M", "S"]


def test_an_offer_is_never_taken_in_silence(run, load, standing):
    load(("A", LAMP, gtin(4)), ("B", "Toaster", None), ("C", "Kettle", None))
    crawl(NORTH, offer(NORTH, 4, "30.00"))
    standing()
    assert "a sure match of your product A" in run("review", "--confirm", "B", PAGE)[1]
    assert standing() == {("A", LAMP): "review", ("B", LAMP): "confirmed"}
    with pytest.raises(ZedBotError, match="confirmed for your product B"):
        run("review", "--confirm", "C", PAGE)
    assert "taken from your product B" in run("review", "--confirm", "A", PAGE, "--move")[1]
    run("review", "--confirm", "C", PAGE, "--share")
    assert standing() == {("A", LAMP): "confirmed", ("B", LAMP): "rejected", ("C", LAMP): "confirmed"}


def test_an_offer_of_one_size_is_not_shared_with_another(run, load):
    load(("A", "Nivea Soft cream 200 ml", None), ("B", "Nivea Soft cream 50 ml", None))
    crawl(NORTH, offer(NORTH, 2, "4.00"))
    run("review", "--confirm", "A", f"{NORTH}/p/2")
    with pytest.raises(ZedBotError, match="does not look like another size"):
        run("review", "--confirm", "B", f"{NORTH}/p/2")


def test_a_page_with_variants_gives_choices_and_a_decision_knows_its_maker(run, load, workspace):
    load(("A", "Leuchte", None))
    crawl(NORTH, offer(NORTH, 4, "30.00", variants=COLOURS))
    answered = decide_matches(workspace, [Answer("A", PAGE, True)], by="ada")
    assert answered.decided.confirmed == 0
    assert [(each.name, str(each.price)) for each in answered.choices] == [
        (f"{LAMP} - Natural", "30.00"),
        (f"{LAMP} - Black", "35.00"),
    ]
    decide_matches(workspace, [Answer("A", answered.choices[1].offer, True)], by="ada")
    run("review", "--reject", "A", answered.choices[0].offer)
    match_catalogue(workspace)
    decided = list(all_matches(workspace, MatchFilter([MatchStatus.CONFIRMED, MatchStatus.REJECTED])))
    assert {each.status: each.decided_by for each in decided} == {"confirmed": "ada", "rejected": getpass.getuser()}
    assert all(each.decided_at for each in decided)


def fill_in(**cells):
    [row] = csv.DictReader(Path("review.csv").read_text("utf-8-sig").splitlines())
    with Path("filled.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([row, (row | {"decision": "yes"} | cells).values()])
    return "filled.csv"


def test_an_edited_url_is_obeyed_or_refused(run, load, standing):
    load(("A", LAMP, gtin(4)))
    other = offer(NORTH, 7, "9.00", name="Leuchte")
    crawl(NORTH, offer(NORTH, 4, "30.00"), other)
    run("review", "--all", "-O", "review.csv")
    with pytest.raises(ZedBotError, match=r"line 2: .* is no crawled offer"):
        run("review", "--apply", fill_in(url=f"{NORTH}/p/99"))
    run("review", "--apply", fill_in(url=f"{NORTH}/p/7"))
    assert standing() == {("A", LAMP): "sure", ("A", "Leuchte"): "confirmed"}
    run("review", "--apply", fill_in(url=f"{PAGE}?utm_source=mail", decision="no"))
    assert standing()["A", LAMP] == "rejected"


def test_a_workbooks_url_counts_as_it_reads_whatever_link_lies_under_it(run, load, standing):
    load(("A", LAMP, gtin(4)))
    crawl(NORTH, offer(NORTH, 4, "30.00"), offer(NORTH, 7, "9.00", name="Leuchte"))
    run("review", "--all", "-O", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    book.active["A2"] = "yes"
    book.active["L2"] = f"{NORTH}/p/7"
    book.save("review.xlsx")
    run("review", "--apply", "review.xlsx")
    assert standing() == {("A", LAMP): "sure", ("A", "Leuchte"): "confirmed"}


def test_names_that_a_spreadsheet_could_not_encode_are_no_change(run, load):
    load(("A", "Żółta łódź składana", gtin(4)))
    crawl(NORTH, offer(NORTH, 4, "30.00"))
    run("review", "--all", "-O", "review.csv")
    assert "1 confirmed" in run("review", "--apply", fill_in(my_product="?ó?ta ?ód? sk?adana"))[1]


def test_a_row_whose_offer_has_become_another_since_is_refused(run, load):
    load(("A", LAMP, gtin(4)))
    crawl(NORTH, offer(NORTH, 4, "30.00"))
    run("review", "--all", "-O", "review.csv")
    crawl(NORTH, offer(NORTH, 4, "9.00", name="Cotton tea towel", gtin=gtin(9)))
    with pytest.raises(ZedBotError, match="line 2: The offer is now 'Cotton tea towel'"):
        run("review", "--apply", fill_in())
