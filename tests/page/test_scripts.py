import json

import pytest

from zedbot_scrapy import limits
from zedbot_scrapy.page.scripts import json_values, objects_naming, read_json

STOOL = {"name": "Oak Stool", "price": "45.5"}
TEXT = json.dumps(STOOL)


@pytest.mark.parametrize(
    "script",
    [TEXT, f"window.state = {TEXT};", f"if (a) {{ show({TEXT}, 1) }}", f'var a = {{"b": c}}; var d = {TEXT}'],
)
def test_json_is_found_in_code(script):
    assert list(json_values(script)) == [STOOL]


def test_each_outermost_value_is_found_once():
    assert list(json_values(f'a = [{TEXT}]; b = {{"c": {TEXT}}}')) == [[STOOL], {"c": STOOL}]


@pytest.mark.parametrize(
    "script",
    [
        json.dumps({"others": [{"name": "Bench"}], "product": STOOL}),
        f"push({json.dumps(TEXT)})",
        "track({name: 'Oak Stool', seller: {name: 'Acme', price: 1}, price: 45.5, at: now()})",
    ],
    ids=["nested", "in a string", "javascript"],
)
def test_the_object_that_bears_a_name(script):
    assert list(objects_naming(script, "Oak Stool")) == [STOOL]


def test_a_name_in_other_text_is_no_object():
    assert list(objects_naming('{"description": "Fits the Oak Stool", "price": 5}', "Oak Stool")) == []


def test_a_huge_block_is_read_but_not_mended():
    padded = json.dumps(STOOL | {"description": "x" * limits.REPAIRED_JSON_BYTES})
    assert read_json(padded)["name"] == "Oak Stool"
    assert read_json(padded[:-1]) is None
