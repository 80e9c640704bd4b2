"""Tell of fields that a run left blank. The health checks see only change, so they pass a first run's blanks."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from zedbot_scrapy.health.evidence import FEWEST, Fields, Record
from zedbot_scrapy.values.doubts import doubted_price
from zedbot_scrapy.wrapper.schema import Field

_LAYOUTS_TOLD = 3
_NOTABLE_SHARE = 0.05
_LIKENESS = 0.75
"""Enough for "nmae", and too much for "old_price"."""


def blank_sentences(records: Iterable[Record], fields: Fields, schema: Field) -> Iterator[str]:
    """A field that has no rule is blank on purpose, unless a rule's name looks like a slip for it."""
    filled = Counter[str]()
    doubts = Counter[str]()
    total = 0
    for record in records:
        filled.update(name for name, value in record.items() if value is not None)
        total += 1
        doubt = doubted_price(record.get("price_doubt"))
        if doubt is not None:
            doubts[doubt.layout] += 1
    if doubts:
        yield _doubts_sentence(doubts)
        filled["price"] += doubts.total()
    known = schema.children
    slips = _slips([name for name in fields.names if name not in known], [name for name in known if not filled[name]])
    for name in dict.fromkeys([*fields.names, *slips]):
        is_core = fields.is_core(name) or (name in known and known[name].role == "label")
        blank = total - filled[name]
        if is_core and blank >= max(min(FEWEST, total), _NOTABLE_SHARE * total):
            yield f"{name} is blank on {blank} of {total} records."
        if name in slips:
            yield f"The wrapper's field {slips[name]!r} is not in the schema. Did you mean {name!r}?"


def _doubts_sentence(by_layout: Counter[str]) -> str:
    told = [f"{count} in the layout {layout}" for layout, count in by_layout.most_common(_LAYOUTS_TOLD)]
    untold = len(by_layout) - len(told)
    if untold:
        told.append(f"the rest in {untold} more")
    return f"Prices in doubt: {by_layout.total()} ({', '.join(told)}). `zedbot doubts` shows how to settle them."


def _slips(strays: Iterable[str], unfilled: Collection[str]) -> dict[str, str]:
    """For each unfilled field of the schema, the wrapper's name that was likely meant for it."""
    return {meant: name for name in strays for meant in get_close_matches(name.lower(), unfilled, 1, _LIKENESS)}
