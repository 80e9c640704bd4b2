import pytest

from zedbot_scrapy import ZedBotError
from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.learning.induction import Example, induce
from zedbot_scrapy.learning.picks import Pick, learn_rule
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.wrapper.loading import load_wrapper
from zedbot_scrapy.wrapper.schema import Field, load_schema

FIELDS = load_schema("product").children
HTML = "<h1>Saw</h1><p class=code>Code: A-1</p><div class=gallery><img src=/a><img src=/b></div><img src=/logo>"


def rule_for(field, css, part=None):
    page = Page("https://shop.example/p", HTML)
    return learn_rule([Pick(page, page.root.css_first(css), part)], FIELDS[field])


def test_a_picked_part_gives_a_pattern():
    assert rule_for("sku", "p", "A-1") == {"selector": ".code", "options": {"regex": r"Code:\s*(.+)"}}


def test_a_whole_element_is_never_cut_by_a_pattern():
    page = Page("https://shop.example/p", "<table><tr><td>Colour</td><td>Red</td><tr><td>Size<td>Extra large</table>")
    pick = Pick(page, page.root.css("td")[1], scope=page.root.css_first("tr"))
    assert learn_rule([pick], FIELDS["brand"]) == {"selector": "> td:nth-of-type(2)"}


def test_one_picked_entry_gives_its_list():
    assert rule_for("images", "img") == {"selector": ".gallery > img"}


@pytest.mark.parametrize(
    "lines",
    [
        ["12 High Street, {}", "Unit 4, 9 Quay Street, {}", "3 Mill Lane, {}"],
        ["Unit 4, 12 Leeds Road, {}, LS1 4AB", "9 Quay Road, {}, MK9 1AA", "3 Mill Lane, {}, YO1 7HH"],
        ["12 High Street, {} LS1 4AB", "Unit 4, 9 Quay, {} MK9 1AA", "3 Mill Lane, {} YO1 7HH"],
        ["Hauptstraße 12, 10115 {}", "Am Markt 3, 20095 {}", "Ring 1, 80331 {}"],
        ["High Street - {} - open daily", "Quay-side - {} - closed", "Mill Lane - {} - weekends"],
        ["Town: {} Tel: 0113", "Town: {} Tel: 0190", "Town: {}"],
    ],
)
def test_a_part_of_one_entrys_line_gives_a_rule_for_the_others(lines):
    towns = ["Leeds", "Milton Keynes", "York"]
    items = "".join(f"<li><p>{line.format(town)}</p></li>" for line, town in zip(lines, towns, strict=True))
    page = Page("https://shop.example/stores", f"<ul>{items}</ul>")
    rule = learn_rule([Pick(page, page.root.css_first("p"), "Leeds", page.root.css_first("li"))], Field("city"))
    wrapper = load_wrapper({"multiple": True, "selector": "li", "children": {"city": rule}})
    assert [record["city"] for record in extract_records(page, wrapper)] == towns, rule


def test_a_quantity_box_does_not_stand_in_for_the_stock():
    html = "<h1>Saw</h1><p class=stock>1 in stock</p><form><input name=quantity value=1 max=1></form>"
    [report] = induce([Example(Page("https://shop.example/p", html), {"stock": 1})]).fields
    assert report.rule == {"selector": ".stock"}


def test_a_pick_of_another_type_is_refused():
    with pytest.raises(ZedBotError, match="'Saw' cannot be read as money"):
        rule_for("price", "h1")
