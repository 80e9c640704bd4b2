import contextlib
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.learning.templates.support import read
from tests.support import section
from zedbot_scrapy import ZedBotError, extract, load_wrapper
from zedbot_scrapy.wrapper.template import MAX_LENGTH
from zedbot_scrapy.wrapper.template.grammar import FIELD, TEXT, Term, parse_grammar, print_grammar
from zedbot_scrapy.wrapper.template.notation import in_lines


def wrapper(**template):
    return {"template": template, "children": {"value": {"slot": "1"}}}


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ({}, 'either "grammar" or "landmarks"'),
        ({"gramar": "x"}, "Did you mean 'grammar'"),
        ({"grammar": [1]}, "a text or a list of texts"),
        ({"grammar": " "}, "it is empty"),
        ({"grammar": "<p>#1</p>"}, "must begin with <html>"),
        ({"grammar": "<html><p>#1</html>"}, "</html> stands where <p> is open"),
        ({"grammar": "<html>(<p>#1</p></html>"}, "where a bracket is open"),
        ({"grammar": "<html>#1()+</html>"}, "brackets is empty"),
        ({"grammar": "<html>#1 (new)</html>"}, "put a backslash"),
        ({"grammar": "<html><b>#1</b><i>#1</i></html>"}, "slot 1 stands twice"),
        ({"grammar": "<html>#1</html>", "labels": {"2": "Size:"}}, "names slot '2'"),
        ({"grammar": "<html>" + "<b>" * 5000}, "nests deeper"),
        ({"grammar": "<html>" + "(" * 5000}, "nests deeper"),
        ({"grammar": "x" * (MAX_LENGTH + 1)}, "longer than the limit"),
        ({"landmarks": "<b>#1#2</b>"}, "needs a landmark between"),
        ({"landmarks": "<b>#1"}, "a landmark on each side"),
        ({"landmarks": "(<b>#1</b>)+"}, "brackets belong to a grammar"),
        ({"grammar": "<html><b>#2</b></html>"}, "value: the template has no slot '1'"),
        ({"grammar": "<html>(<b>#1</b>)+=2</html>"}, "value: slot 1 lies in list 2"),
    ],
)
def test_a_faulty_template_is_refused_with_its_cause(template, message):
    with pytest.raises(ZedBotError, match=message):
        load_wrapper(wrapper(**template))


def test_tags_may_be_typed_in_capitals_and_with_spaces():
    typed = wrapper(grammar=["<HTML> Books of: <B> #1 </B>", " ( <IMG/> )? </HTML>"])
    assert extract("Books of: <b>Poems</b>", "https://site.example/", typed)[0]["value"] == "Poems"


@given(st.text(st.sampled_from("<>()#\\=+?*/1a é"), min_size=1).map(lambda text: " ".join(text.split())).filter(bool))
def test_any_text_survives_being_written_beside_a_slot(text):
    grammar = Term("html", (Term(FIELD, slot="1"), Term(TEXT, text=text), Term(FIELD, slot="2")))
    parsed = parse_grammar(" ".join(in_lines(print_grammar([grammar]))))
    assert [(term.slot, term.text) for term in parsed.children] == [("1", ""), (None, text), ("2", "")]


PIECES = [
    "<html>",
    "</html>",
    "<p>",
    "</p>",
    "<p.a#b>",
    "<br/>",
    "(",
    ")+",
    ")?",
    ")*",
    "=2",
    "#1",
    "#PCDATA",
    "\\",
    "a",
]


@settings(max_examples=150)
@given(st.sampled_from(["grammar", "landmarks"]), st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8))
def test_any_source_is_refused_or_runs(kind, pieces):
    with contextlib.suppress(ZedBotError):
        found = extract("<p>a<br>b</p>c", "https://site.example/", wrapper(**{kind: f"<html>{''.join(pieces)}</html>"}))
        assert all(isinstance(record["value"], str) for record in found)


def test_the_manual_s_wrapper_reads_the_manual_s_page():
    manual = section("docs/learning.md#From pages alone")
    written, page, record = re.findall(r"```(?:json|html)\n(.*?)```", manual, re.DOTALL)
    assert read(page, json.loads(written)) == json.loads(record)
