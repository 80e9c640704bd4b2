"""The data of Next.js and Nuxt, on model-written pages."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zedbot_scrapy import extract
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.frameworks import nuxt_data

URL = "https://shop.example/product/wool-cap"
PRODUCT = {"@type": "Product", "name": "Wool Cap ö", "offers": {"price": "21.50", "priceCurrency": "EUR"}}
BLOCK = json.dumps(PRODUCT, ensure_ascii=False)


def shell(*scripts):
    return f"<title>Wool Cap ö</title><main><h1>Wool Cap ö</h1><button>Add to cart</button></main>{''.join(scripts)}"


def streamed(text, size):
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    return "".join(f"<script>self.__next_f.push({json.dumps([1, piece])})</script>" for piece in pieces)


def element(body):
    return json.dumps(["$", "$L2", None, {"type": "application/ld+json", "dangerouslySetInnerHTML": {"__html": body}}])


LOADED = json.dumps([0, {"type": "application/ld+json", "children": BLOCK}])
STATE = json.dumps({"product": {"title": "Wool Cap ö", "price": "21.50", "currency": "EUR"}})
FLATTENED = [["ShallowReactive", 1], {"product": 2}, {"name": 3, "price": 4, "currency": 5}, "Wool Cap ö", 21.5, "EUR"]


@pytest.mark.parametrize(
    "scripts",
    [
        f"<script>(self.__next_s=self.__next_s||[]).push({LOADED})</script>",
        streamed(f"1:I[7]\n4:{element(BLOCK)}\n", 17),
        streamed(f"a:T{len(BLOCK.encode()):x},{BLOCK}4:{element('$a')}\n", 40),
        streamed(f"5:{STATE}\n", 9),
        f'<script type="application/json" id="__NUXT_DATA__">{json.dumps(FLATTENED)}</script>',
    ],
    ids=["loader", "stream", "text row", "state in pieces", "flattened"],
)
def test_a_shell_gives_the_price_that_its_scripts_would_show(scripts):
    [record] = extract(shell(scripts), URL)
    assert (record["price"], record["currency"]) == ("21.50", "EUR")


def test_a_block_that_the_stream_repeats_is_one_product():
    page = Page(
        URL, shell(f'<script type="application/ld+json">{BLOCK}</script>', streamed(f"4:{element(BLOCK)}\n", 50))
    )
    assert len(page.markup.of_type({"Product"})) == 1


def test_a_flattened_payload_unfolds_its_special_values():
    payload = [
        {"self": 0, "tags": 1, "day": 3, "bare": 4, "unset": -1},
        ["Set", 2],
        "a",
        ["Date", "2026"],
        ["null", "k", 2],
    ]
    unfolded = {"self": None, "tags": ["a"], "day": "2026", "bare": {"k": "a"}, "unset": None}
    assert json.loads(nuxt_data(json.dumps(payload))) == unfolded


def test_a_payload_that_unfolds_without_end_is_cut_off():
    doubling = [[index + 1, index + 1] for index in range(50)]
    assert len(nuxt_data(json.dumps([*doubling, "x"]))) < 2_000_000


MEMBERS = st.integers(-3, 6) | st.sampled_from(["Ref", "Set", "null", None])


@given(st.lists(MEMBERS | st.lists(MEMBERS) | st.dictionaries(st.text(max_size=2), MEMBERS), min_size=1, max_size=5))
def test_any_payload_unfolds_to_json(payload):
    assert json.dumps(json.loads(nuxt_data(json.dumps(payload))))
