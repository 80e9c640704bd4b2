import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.trees import ODD_NAMES, PLAIN_NAMES, chromium, positions, random_page
from zedbot_scrapy.page.css import compile_css, css_string
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import text_of

PSEUDOS = [":first-child", ":last-child", ":only-child", ":first-of-type", ":nth-of-type(2)", ":nth-last-child(2n+1)"]
PIECES = [
    *(":contains(", ":scope", ":has(", ":not(", ":is(", ":nth-child(", "div", "p", "*", ".price", "#name", "[id"),
    *"()[]'\"\\,>+~ =:|^$\n\x00é\ud800",
    *("2n+1", " of ", "\\31 ", "\\d800 ", "/*", "*/", "::", "Price:"),
]


def compound(chance, depth):
    parts = [chance.choice(["", "", "*", "div", "SPAN", "p", "li", "td", "b"])]
    match chance.randrange(9 if depth else 6):
        case 0 | 1:
            parts.append(f".{chance.choice(PLAIN_NAMES)}")
        case 2:
            test = chance.choice(["=", "~=", "^=", "$=", "*=", "|="])
            parts.append(
                f"[{chance.choice(['class', 'id'])}{test}{css_string(chance.choice(ODD_NAMES + PLAIN_NAMES))}]"
            )
        case 3:
            parts.append(chance.choice(PSEUDOS))
        case 6:
            parts.append(f":has({chance.choice(['', '> ', '+ ', '~ '])}{chain(chance, 0)})")
        case 7:
            parts.append(f":not({compound(chance, 0)})")
        case 8:
            parts.append(f":is({compound(chance, 0)}, {compound(chance, 0)})")
    return "".join(parts) or "*"


def chain(chance, depth):
    steps = (chance.choice([" ", " ", " > ", ">", " + ", " ~ "]) + compound(chance, depth) for _ in range(2))
    return compound(chance, depth) + "".join(step for step in steps if chance.random() < 0.4)


def test_standard_css_matches_what_chromium_matches():
    matched = 0
    with chromium() as query:
        for seed in range(40):
            chance = random.Random(seed)
            page = Page("", random_page(chance))
            nodes, position = page.root.css("*"), positions(page)
            ours, queries = [], []
            for _ in range(50):
                scope, lead = chance.choice([0, 2, chance.randrange(len(nodes))]), chance.choice(["", "", "> "])
                branches = [lead + chain(chance, 1) for _ in range(chance.randint(1, 2))]
                if scope == 0 and "-child" in "".join(branches):
                    scope = 2  # Lexbor counts the doctype as a sibling of <html>, which no wrapper would notice.
                css = compile_css(", ".join(branches))
                ours.append([position[node.mem_id] for node in css.all(nodes[scope])])
                first = css.first(nodes[scope])
                assert ours[-1][:1] == ([] if first is None else [position[first.mem_id]])
                # On the whole page a selector may also begin at <html>. Within a scope, all of it lies inside.
                prefix = "" if scope == 0 and not lead else ":scope "
                queries.append((scope, ", ".join(prefix + branch for branch in branches)))
            for asked, own, reference in zip(queries, ours, query(page.html, queries), strict=True):
                assert [number for number in own if number] == reference, (seed, asked)
                matched += bool(reference)
    assert matched > 400


def test_a_step_that_begins_with_a_pseudo_class_tries_every_ancestor():
    page = Page("", "<main><ul><li><u></u></li></ul></main>")
    assert [node.tag for node in compile_css("main :not(li) u").all(page.root)] == ["u"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=12))
def test_any_text_is_refused_or_runs_and_leaves_the_page_as_it_was(selector):
    page = Page("", "<div class=price><p id=name>Price: <b>1</b></p><p>é</p></div>")
    before = page.root.html
    try:
        css = compile_css(selector)
    except ValueError as error:
        assert "selector" in str(error)
        return
    for scope in (page.root, page.root.css_first("div")):
        css.all(scope)
        css.first(scope)
    assert page.root.html == before


@pytest.mark.parametrize("seed", range(15))
def test_contains_sees_exactly_the_shown_text(seed):
    chance = random.Random(seed)
    page = Page("", random_page(chance).replace("EAN", "<script>Price:</script><svg><g>Kood:</g></svg>", 1))
    nodes = [node for node in page.root.css("*") if node.tag != "script"]
    shown = text_of(page.root)
    for text in ["Price:", "Kood:", *(shown[at : at + 9].strip() for at in range(0, len(shown), 20))]:
        found = compile_css(f":not(script):contains({css_string(text)})").all(page.root)
        assert [node.mem_id for node in found] == [node.mem_id for node in nodes if text in text_of(node)]
