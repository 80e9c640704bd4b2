import re
from itertools import count
from random import Random

import pytest

from tests.learning.templates.support import learn, pages_of, read
from zedbot_scrapy.learning.templates.layouts import learn_layout


def grammar_of(wrapper):
    """As the slides print it: no numbers on fields and lists."""
    return re.sub(r"=\d+", "", re.sub(r"#\d+", "#PCDATA", "".join(wrapper["template"]["grammar"])))


def learn_one_type(htmls):
    return learn_layout(pages_of(htmls), "roadrunner").rule


def test_first_worked_example_finds_a_field_an_optional_and_an_iterator():
    smith = """<HTML>Books of:<B>John Smith</B><UL>
        <LI><I>Title:</I>DB Primer</LI><LI><I>Title:</I>Comp. Sys.</LI></UL></HTML>"""
    jones = """<HTML>Books of:<B>Paul Jones</B><IMG src="jones.png"/><UL>
        <LI><I>Title:</I>XML at Work</LI><LI><I>Title:</I>HTML Scripts</LI>
        <LI><I>Title:</I>Javascript</LI></UL></HTML>"""
    for pages in ([smith, jones], [jones, smith]):
        wrapper = learn(pages, "roadrunner")
        assert (
            grammar_of(wrapper)
            == "<html>Books of:<b>#PCDATA</b>(<img/>)?<ul>(<li><i>Title:</i>#PCDATA</li>)+</ul></html>"
        )
        assert read(jones, wrapper) == {
            "books_of": "Paul Jones",
            "title": ["XML at Work", "HTML Scripts", "Javascript"],
        }


def test_second_worked_example_solves_internal_mismatches_into_nested_lists():
    smith = """<HTML>Books of:<B>John Smith</B><UL>
        <LI>Computer Systems<P><B>1st Ed., 1995</B></P></LI>
        <LI>Database Primer<P><B>1st Ed., 1998<I>Special!</I></B><B>2nd Ed., 2000</B></P></LI></UL></HTML>"""
    jones = "<HTML>Books of:<B>Paul Jones</B><UL><LI>XML at Work<P><B>1st Ed., 1999</B></P></LI></UL></HTML>"
    for pages in ([smith, jones], [jones, smith]):
        wrapper = learn(pages, "roadrunner")
        assert grammar_of(wrapper) == (
            "<html>Books of:<b>#PCDATA</b><ul>(<li>#PCDATA<p>(<b>#PCDATA(<i>Special!</i>)?</b>)+</p></li>)+</ul></html>"
        )
        assert data_in(read(smith, wrapper)) == [
            "John Smith",
            [["Computer Systems", ["1st Ed., 1995"]], ["Database Primer", ["1st Ed., 1998", "2nd Ed., 2000"]]],
        ]


def data_in(value):
    """A record's nesting without its names."""
    if isinstance(value, dict):
        return [data_in(inner) for inner in value.values()]
    return [data_in(entry) for entry in value] if isinstance(value, list) else value


def test_a_square_may_span_several_siblings():
    def page(n, size):
        return "<h1>Stores</h1><div>" + "".join(f"<h3>Store {n}{k}</h3><p>Street {n}{k}</p>" for k in range(size))

    wrapper = learn([page(1, 2), page(2, 3), page(3, 1)], "roadrunner")
    assert data_in(read(page(4, 5), wrapper)) == [[[f"Store 4{k}", f"Street 4{k}"] for k in range(5)]]


def test_a_value_stays_with_its_label_when_rows_are_missing():
    def page(n, *labels):
        rows = "".join(f"<dt>{label}</dt><dd>{label[0]}{n}</dd>" for label in labels)
        return f"<h1>Job {n}</h1><dl>{rows}</dl>"

    pages = [page(1, "Town", "Field", "Pay"), page(2, "Town", "Pay"), page(3, "Town", "Field", "Pay"), page(4, "Town")]
    record = read(page(5, "Town", "Pay"), learn_one_type(pages))
    assert (record["town"], record["pay"], record.get("field")) == ("T5", "P5", None)


def test_a_region_that_no_grammar_explains_becomes_one_field():
    def page(n):
        random = Random(n)
        tags = random.choices(["p", "b", "i", "h4", "blockquote", "pre", "u"], k=12)
        prose = "".join(f"<{tag}>{f'word{n} ' * random.randint(15, 30)}</{tag}> " for tag in tags)
        return f'<h1>Essay {n}</h1><div class="body">{prose}</div><p class="by">Author: Writer {n}</p>'

    wrapper = learn_one_type(map(page, range(5)))
    assert "<div.body>#PCDATA</div>" in grammar_of(wrapper)
    title, body, author = read(page(9), wrapper).values()
    assert (title, set(body.split()), author) == ("Essay 9", {"word9"}, "Writer 9")


def random_template(random, depth=0):
    """Every block begins with a field, since a pattern may not be delimited by optionals."""
    kinds = random.choices(["field", "text", "box", "list", "list", "optional"][: 6 if depth < 3 else 2], k=3)
    blocks = [(kind, None if kind in ("field", "text") else random_template(random, depth + 1)) for kind in kinds]
    return [("field", None), *blocks[: random.randint(depth == 0, 3 - depth // 2)]]


def render(template, path, random, values, optionals=None, rounds=None):
    """The HTML and its data. `optionals` is how many deep they are present; it and `rounds` are random if None."""
    html, data = "", []
    for letter, (kind, inner) in zip("abcd", template, strict=False):
        name = path + letter
        if kind == "field":
            data.append(f"value {next(values)}")
            html += f'<span class="{name}">{data[-1]}</span>'
        elif kind == "text":
            html += f"<em>Note {name}</em>"
        elif kind == "list":
            size = rounds or random.randint(1, 3)
            entries = [render(inner, name, random, values, optionals, rounds) for _ in range(size)]
            html += f'<ul class="{name}">' + "".join(f"<li>{each}</li>" for each, _ in entries) + "</ul>"
            data.append([each for _, each in entries])
        elif kind == "box" or (random.random() < 0.5 if optionals is None else optionals > 0):
            left = optionals and optionals - (kind == "optional")
            inner_html, inner_data = render(inner, name, random, values, left, rounds)
            html += f'<div class="{name}">{inner_html}</div>'
            data += inner_data
    return html, data


def normal(data):
    """A list of single values has no records around them."""
    if isinstance(data, str):
        return data
    inner = [normal(each) for each in data]
    return inner[0] if len(inner) == 1 and isinstance(inner[0], str) else inner


def without_classes(html):
    """Siblings then differ by their tags alone."""
    tags = {"span": ["b", "i", "u", "tt"], "div": ["", "div", "section", "aside"], "ul": ["", "ul", "ol", "menu"]}
    opened = []

    def rename(found):
        if found[1]:
            return f"</{opened.pop()}>"
        opened.append(tags[found[2]]["abcd".index(found[3])])
        return f"<{opened[-1]}>"

    return re.sub(r'<(/?)(span|div|ul)(?: class="\w*(\w)")?>', rename, html)


@pytest.mark.parametrize("seed", range(50))
def test_pages_from_a_random_nested_template_give_their_data_back(seed):
    style = without_classes if seed % 2 else str
    random, values = Random(seed), count()
    template = random_template(random)
    # The sample shows each optional present and absent, and each list at two lengths.
    sample = [render(template, "x", random, values, *shape) for shape in ((0, 2), (1, 1), (2, 2), (3, 1), (3, 2))]
    random.shuffle(sample)
    wrapper = learn_one_type([style(html) for html, _ in sample])
    for html, data in [*sample[:2], *(render(template, "x", random, values) for _ in range(3))]:
        assert normal(data_in(read(style(html), wrapper))) == normal(data), wrapper["template"]
