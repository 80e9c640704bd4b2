import pytest

from tests.market import gtin
from zedbot_scrapy.identity.sameness import Description, is_same_thing


@pytest.mark.parametrize("codes", [{}, {"sku": "K-1"}])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Steel toaster 2 slices", "Cotton tea towel"),
        ("Samsung Galaxy S24 128 GB", "Samsung Galaxy A24 128 GB"),
        ("Bosch GSR 12V-15 drill", "Bosch GSB 12V-15 drill"),
        ("Duracell Plus AA batteries", "Duracell Plus AAA batteries"),
        ("Toaster TA-200", "Crumb tray for Toaster TA-200"),
        ("Kaffeemaschine KM 300", "Filter für Kaffeemaschine KM 300"),
        ("Nivea Soft cream 200 ml", "Nivea Soft cream 200 ml 6-pack"),
        ("Nivea Soft cream, pack of 6", "Nivea Soft cream"),
        ("Dark chocolate 70%", "Dark chocolate 85%"),
    ],
)
def test_another_product_is_known_by_its_name(before, after, codes):
    assert not is_same_thing(Description(before, **codes), Description(after, **codes))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Oru Birch desk lamp", "Desk lamp Birch by Oru"),
        ("Sony WH-1000XM5 headphones", "Sony Kopfhörer WH1000XM5 schwarz"),
        ("Tea towel", "Teatowel"),
        ("Birch lamp -20%", "Birch lamp (30% off)"),
        ("NEW Birch oak desk reading lamp", "SALE Birch oak desk reading lamp"),
        ("Toaster TA-200", "Toaster TA-200 for 2 slices"),
        ("Pixel 8 case", "Case for Pixel 8"),
        ("Bosch GSR drill", "Bosch GSR drill with case"),
        ("Bosch GSR drill", "Bosch GSR drill + case"),
        ("Roma coffee pods", "Roma coffee pods, 36 pieces"),
        ("Cream 6 x 200 ml", "Cream 200 ml, pack of 6"),
    ],
)
def test_a_reworded_name_is_the_same_product(before, after):
    assert is_same_thing(Description(before), Description(after))


def test_a_brand_counts_when_the_name_changes_with_it():
    kettle = Description("Bosch kettle 1.7 l", brand="Bosch")
    assert not is_same_thing(kettle, Description("Philips kettle 1.7 l", brand="Philips"))
    assert is_same_thing(kettle, Description("Bosch kettle 1.7 l", brand="BSH"))


def test_a_part_is_not_the_product_whose_name_it_bears():
    assert not is_same_thing(Description("Pixel 8"), Description("Pixel 8 case"))
    assert is_same_thing(Description("Anker Nano", sku="1"), Description("Anker Nano charger", sku="1"))
    mixer = Description("Kenwood KM240 stand mixer", sku="1")
    assert not is_same_thing(mixer, Description("Kenwood KM240 dough hook", sku="2"))


def test_a_barcode_does_not_make_six_bottles_one():
    assert not is_same_thing(Description("Cola 330 ml", gtin(1)), Description("Cola 330 ml 6-pack", gtin(1)))
    assert is_same_thing(Description("AA batteries", gtin(1)), Description("AA batteries 4-pack", gtin(1)))
