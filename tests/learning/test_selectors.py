import random

import pytest

from tests.trees import chromium, positions, random_page
from zedbot_scrapy.learning.selectors import ancestry, list_selector, selector_for
from zedbot_scrapy.page.css import compile_css
from zedbot_scrapy.page.document import Page


def test_on_any_tree_a_selector_finds_its_node_and_chromium_agrees():
    compared = 0
    with chromium() as query:
        for seed in range(50):
            chance = random.Random(seed)
            page = Page("", random_page(chance))
            position, queries, expected = positions(page), [], []
            for node in chance.sample(page.root.css("body *"), 12):
                scope = chance.choice([page.root, chance.choice(ancestry(node, page.root)[1:])])
                css = selector_for(node, scope)
                assert [found.mem_id for found in compile_css(css).all(scope)] == [node.mem_id], (seed, css)
                if ":contains(" not in css:
                    queries.append((position[scope.mem_id], f":scope {css}"))
                    expected.append([position[node.mem_id]])
            assert query(page.html, queries) == expected, (seed, queries)
            compared += len(queries)
    assert compared > 300


@pytest.mark.parametrize("seed", range(20))
def test_a_list_selector_finds_every_entry_that_it_was_given(seed):
    chance = random.Random(seed)
    page = Page("", random_page(chance))
    entries = chance.sample(page.root.css("body *"), chance.randint(1, 3))
    found = compile_css(list_selector(entries, page.root)).all(page.root)
    assert {entry.mem_id for entry in entries} <= {node.mem_id for node in found}


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<b class="big" itemprop="price" title=it>1</b><b>2</b>', "[itemprop='price']"),
        ('<b id="total" class="css-1x9k2b" title=it>1</b><b>2</b>', "#total"),
        ('<b id="product-10422" class="cost" title=it>1</b><b>2</b>', ".cost"),
        ('<b class="active cost" title=it>1</b><b>2</b>', ".cost"),
        ('<b class="sc-bdVaJa" data-testid="cost" title=it>1</b><b>2</b>', "[data-testid='cost']"),
        ('<b id="price-10422" title=it>1</b><b>2</b>', "[id^='price-']"),
        ("<table><tr><th>Size<td>1<tr><th>EAN<td title=it>2</table>", "th:contains('EAN') + td"),
        ('<p class="own"><b>0</b><b class="cost" title=it>1</b></p><p><b class="cost">2</b></p>', ".own > .cost"),
        ("<main><div><h1 title=it>Saw</h1></div></main>", "h1"),
    ],
)
def test_the_most_robust_selector_comes_first(html, expected):
    page = Page("", html)
    assert selector_for(page.root.css_first("[title=it]"), page.root) == expected
