from tests.market import NORTH, crawl, gtin, offer, write_catalogue
from zedbot_scrapy.monitor.market import Market
from zedbot_scrapy.monitor.timeline import my_totals, rival_totals
from zedbot_scrapy.store.database import Database


def test_a_matched_variants_line_is_its_own_and_breaks_while_its_product_is_gone(run):
    def cream(small, large):
        named = (("50 ml", small, 9), ("200 ml", large, 2))
        sizes = [{"name": name, "price": price, "gtin": gtin(number)} for name, price, number in named]
        return offer(NORTH, 2, small, name="Nivea Soft cream", gtin=None, variants=sizes)

    crawl(NORTH, cream("2.00", "5.00"))
    crawl(NORTH, cream("2.10", "5.00"))
    crawl(NORTH, cream("2.10", "5.50"))
    crawl(NORTH, gone=[2])
    crawl(NORTH, cream("2.10", "6.00"))
    for price in (7, 7, 8):
        run("load", write_catalogue({2: price}))
    run("terms", "north", "--delivery", "1")
    run("match")
    with Database() as database:
        [position] = (market := Market(database)).positions()
        assert [step.price for step in my_totals(market, position)] == [7, 8]
        assert [step.price for step in rival_totals(market, position, position.cheapest)] == [6, 6.5, None, 7]
