import pytest

from tests.nights import night, record
from tests.support import write_json

TYPO = "The wrapper's field {!r} is not in the schema. Did you mean {!r}? ".format


@pytest.mark.parametrize(
    ("rules", "blank", "count", "told"),
    [
        (["name", "price"], "price", 12, "price is blank on 12 of 40 records. "),
        (["name", "price"], "name", 40, "name is blank on 40 of 40 records. "),
        (["name", "price"], "price", 2, ""),
        (["name", "price", "brand"], "brand", 40, ""),
        (["name", "old_price"], "price", 40, ""),
        (["name", "prise"], "price", 40, "price is blank on 40 of 40 records. " + TYPO("prise", "price")),
        (["nmae", "price"], "name", 40, "name is blank on 40 of 40 records. " + TYPO("nmae", "name")),
        (["name", "price", "brnad"], "brand", 40, TYPO("brnad", "brand")),
        (["name", "price", "prices"], "price", 0, ""),
    ],
)
def test_a_first_run_tells_of_blank_core_fields_and_misspelt_ones(rules, blank, count, told):
    write_json("wrappers/hand.json", {"children": {name: {"selector": f".{name}"} for name in rules}})
    ending = night([record(n, **({blank: None} if n < count else {})) for n in range(40)], wrapper="hand")
    assert ending.is_sound
    assert ending.message.endswith(f"Verdict: healthy. {told}Changes: 40 new.")
