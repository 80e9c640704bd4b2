"""A shop's bare titles and slugs, against the catalogue."""

from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.monitor.matching.titles import TitleScorer, TitleSieve

GTIN = "4006381333931"
MINE = [
    Article("a", "Sony WH-1000XM5 headphones"),
    Article("b", "Lemon soap 1.5 l", gtin=GTIN),
    Article("c", "Lemon soap 5 l"),
    Article("d", "Kettle", brand="Oru", mpn="KT4410"),
]


def test_the_sieve_goes_by_words_part_numbers_and_barcodes():
    titles = ["kopfhorer sony wh1000xm5", f"seife {GTIN}", "wasserkocher kt 4410", "Wool scarf", ""]
    assert [match and match.product for match in TitleSieve(MINE).nearest(titles)] == [0, 1, 3, None, None]
    assert list(TitleSieve([]).nearest(["Sony"])) == [None]


def test_a_size_is_known_in_an_address_that_has_lost_its_decimal_point():
    matches = TitleScorer(MINE).score(["lemon-soap-1-5-l", "lemon-soap-5-l", "Lemon soap 1500 ml"])
    assert [match.product for match in matches] == [1, 2, 1]
