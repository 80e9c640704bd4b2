from tests.market import NORTH, crawl, gtin, offer, write_catalogue
from zedbot_scrapy.operations.positions import get_position


def test_a_matched_variants_line_is_its_own_and_breaks_while_its_product_is_gone(run, workspace):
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
    assert lines(workspace) == {"Me": [7, 8], "north.test": [6, 6.5, None, 7]}


def test_a_shops_line_is_its_best_offer_at_each_time(run, workspace):
    def lamp(green):
        colours = [{"name": "Red", "price": "44.00"}, {"name": "Green", "price": green}]
        return offer(NORTH, 4, "44.00", gtin=None, variants=colours)

    run("load", write_catalogue({4: 50}))
    for green in ("47.30", "0.47", "38.50"):
        crawl(NORTH, lamp(green))
    for key in ("p1v1", "p1v2"):
        run("review", "--confirm", "A4", key)
    run("match")
    assert lines(workspace)["north.test"] == [44, 38.5]


def lines(workspace):
    return {line.name: [step.price for step in line.steps] for line in get_position(workspace, 1).lines}
