import pytest

from zedbot_scrapy.identity.variants import OfferKey
from zedbot_scrapy.monitor.pricing.assortment import find_missing
from zedbot_scrapy.store.listed_offers import ListedOffer

NAME = "Oru Birch lamp"
CASES = {
    "one barcode": ([(1, "A", "1", None), (2, "B", "1", None)], [("gtin", 2)]),
    "one shop twice": ([(1, "A", "1", None), (1, "B", "1", None)], []),
    "a number that leads to a barcode": ([(1, "A", "1", "oru 7"), (2, "B", None, "oru 7")], [("mpn", 2)]),
    "a chain": ([(1, "A", "1", "oru 7"), (2, NAME, None, "oru 7"), (3, NAME.upper(), None, None)], [("name", 3)]),
    "one name with two barcodes": ([(1, NAME, "1", None), (2, NAME, "2", None), (3, NAME, None, None)], []),
    "a short name": ([(1, "Gift card", None, None), (2, "Gift card", None, None)], []),
}


@pytest.mark.parametrize("case", CASES)
def test_which_offers_are_one_product(case):
    listed, expected = CASES[case]
    offers = [ListedOffer(OfferKey(number), *values) for number, values in enumerate(listed, 1)]
    assert [(each.shared_by, len(each.offers)) for each in find_missing(offers, set())] == expected
    assert find_missing(offers, {OfferKey(1)}) == []
