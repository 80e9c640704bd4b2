"""The sizes, capacities and pack counts that a name states."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from zedbot_scrapy import vocabulary
from zedbot_scrapy.vocabulary.folding import fold

# Each dimension's units, as multiples of one of them. The languages' files add their words as "measure UNIT".
_UNITS: dict[str, dict[str, float]] = {
    "weight": {"mg": 0.001, "g": 1, "gr": 1, "kg": 1000, "oz": 28.3495, "lb": 453.592, "lbs": 453.592},
    "volume": {"ml": 1, "cl": 10, "dl": 100, "l": 1000, "floz": 29.5735},
    "capacity": {"mb": 0.001, "gb": 1, "tb": 1000},
    "length": {"mm": 1, "cm": 10, "m": 1000, "ft": 304.8},
    "inches": {"inch": 1, '"': 1, "''": 1},
    "power": {"w": 1, "kw": 1000},
    "voltage": {"v": 1},
    "charge": {"mah": 1, "ah": 1000},
    "count": {"piece": 1, "pair": 1},
}
PACK_DIMENSIONS = ("weight", "volume", "capacity", "count", "size")
"""What a product comes in. Shops quote lengths and watts too loosely for these to rule a match out."""
_EXACT = ("count", "size")
_TOLERANCE = 0.015
"""Covers rounding between units, as in 1 fl oz and 30 ml."""
_GIGABYTES_IN_TERABYTE = 1024
_DESCRIPTION_START = 120
"""Further on, a description's quantities are those of anything: doses, parcels, other products."""

_QUANTITY = re.compile(
    r"""(?=\d)(?<![a-z\d.,])(?:(?P<times>\d{1,3})\ ?[x*х]\ ?)?(?P<number>\d{1,6}(?:[.,]\d{1,3})?)[ -]?
    (?P<unit>fl\.?\ ?oz|"|''|[^\W\dx]+(?![^\Wx]|/s))
    (?:\ (?P<memory>ram)\b|\ ?[x*]\ ?(?P<times_after>\d{1,2})(?![\w.,"]|\ ?[cm]?m\b))?""",
    re.VERBOSE,
)
# A network, a maker, a range and decibels, rather than grams, metres, French terabytes and Hungarian pieces.
_LOOK_ALIKE = re.compile(r"[2-5]g|3m|\d+ to|\d+db")
_LETTER_SIZES = {size: -1 - n for n, size in enumerate(("xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl", "4xl", "5xl"))}
_LETTER_SIZES |= {"2xl": _LETTER_SIZES["xxl"], "3xl": _LETTER_SIZES["xxxl"]}
_SIZE = rf"({'|'.join(_LETTER_SIZES)}|\d\d?(?:[.,]5)?)"
_LAST_SIZE = re.compile(rf"(?:[-–/,] |\(|(?<=[^\W\d]{{3}}) (?=\D)){_SIZE}(?:\)?$| / )")

Quantities = Mapping[str, tuple[float, ...]]
"""The stated values, by dimension."""


class Quantity(NamedTuple):
    """A size, a capacity or a count that a name states."""

    dimension: str
    value: float
    text: str
    times: int = 1
    """The 6 of 6 x 330 ml."""


@dataclass(frozen=True, slots=True)
class PackSize:
    """How much of a product one price buys."""

    amount: Decimal
    """Of the whole pack: 6 x 330 ml is 1.98."""
    unit: str
    """kg, l or piece."""


def find_quantities(folded: str) -> list[Quantity]:
    found = list(filter(None, map(_measured, _QUANTITY.finditer(folded))))
    labelled = _labelled().search(folded)
    if labelled and labelled[1]:
        found.append(Quantity("count", int(labelled[1]), labelled[0]))
    elif labelled and not any(quantity.text.startswith(labelled[2]) for quantity in found):
        found.append(Quantity("size", _size(labelled[2]), labelled[0]))
    else:
        last = _LAST_SIZE.search(folded)
        if last:
            found.append(Quantity("size", _size(last[1]), last[1]))
    return found


def described_quantities(description: str) -> Iterator[Quantity]:
    """The pack size that opens a folded description. `1 piece` says nothing: a box of tablets is sold so too."""
    for quantity in filter(None, map(_measured, _QUANTITY.finditer(description[:_DESCRIPTION_START]))):
        is_one_piece = quantity.dimension == "count" and quantity.value == 1
        if quantity.dimension in PACK_DIMENSIONS and not is_one_piece:
            yield quantity


def by_dimension(quantities: Iterable[Quantity]) -> dict[str, tuple[float, ...]]:
    stated: dict[str, tuple[float, ...]] = {}
    for dimension, value, _, times in quantities:
        stated[dimension] = (*stated.get(dimension, ()), value)
        if times > 1 and dimension in PACK_DIMENSIONS:
            stated[dimension] += (value * times,)
            if dimension != "count":
                stated["count"] = (*stated.get("count", ()), times)
    return stated


def agree(dimension: str, one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    """One name may say more than the other, but they may not each state a value that the other lacks."""
    tolerance = 0 if dimension in _EXACT else _TOLERANCE
    return one == other or _within(one, other, tolerance) or _within(other, one, tolerance)


def has_several_packs(options: Iterable[str], stated: Quantities) -> bool:
    """Whether a page's variants differ in an amount that its name leaves open. Clothes cost the same in each size."""
    packs = [by_dimension(find_quantities(fold(option))) for option in options]
    open_dimensions = set(PACK_DIMENSIONS) - {"size", *stated}
    return any(len({pack[each] for pack in packs if each in pack}) > 1 for each in open_dimensions)


def pack_size(name: str) -> PackSize | None:
    """How much one buys, by the name. None where it states none, or several, or leaves open what a weight is of."""
    quantities = find_quantities(fold(name))
    measures = [quantity for quantity in quantities if quantity.dimension in ("weight", "volume")]
    counts = {quantity.value * quantity.times for quantity in quantities if quantity.dimension == "count"} - {1}
    if not measures:
        return PackSize(_exact(counts.pop()), "piece") if len(counts) == 1 and 0 not in counts else None
    first = max(measures, key=lambda measure: measure.times)
    total = first.value * first.times
    if counts - {first.times} or not total:  # "500 g, 4 pcs" may be 500 g or 2 kg.
        return None
    if not all(one.dimension == first.dimension and _within((one.value,), (first.value, total)) for one in measures):
        return None
    return PackSize(_exact(total / 1000), "kg" if first.dimension == "weight" else "l")


def pack_counts(name: str) -> set[int]:
    """Return the numbers of pieces that a name states: the 6 of `6 x 330 ml`, and of `6 pcs`."""
    counts = set()
    for quantity in find_quantities(fold(name)):
        counts.add(quantity.times)
        if quantity.dimension == "count":
            counts.add(round(quantity.value * quantity.times))
    return counts - {1}


def is_other_pack(one: str, other: str) -> bool:
    mine = pack_size(one)
    theirs = pack_size(other)
    if mine is None or theirs is None or mine.unit != theirs.unit:
        return False
    return not _within((float(mine.amount),), (float(theirs.amount),))


def _exact(amount: float) -> Decimal:
    return Decimal(f"{amount:.6g}")


def _within(some: tuple[float, ...], others: tuple[float, ...], tolerance: float = _TOLERANCE) -> bool:
    return all(any(abs(value - other) <= tolerance * abs(other) for other in others) for value in some)


def _measured(match: re.Match[str]) -> Quantity | None:
    word = match["unit"]
    unit = _units().get("floz" if word.startswith("fl") and word.endswith("oz") else word)
    if unit is None or _LOOK_ALIKE.fullmatch(match[0]):
        return None
    dimension, size = unit
    value = _number(match["number"], size) * size
    if dimension == "capacity" and value % _GIGABYTES_IN_TERABYTE == 0:
        value *= 1000 / _GIGABYTES_IN_TERABYTE
    if dimension == "capacity" and re.match(r"\d+x ", match[0]):  # A phone called 5X.
        return Quantity(dimension, value, match[0].partition(" ")[2])
    times = int(match["times"] or match["times_after"] or 1)
    return Quantity("memory" if match["memory"] else dimension, value, match[0], times)


def _number(text: str, unit_size: float) -> float:
    """1.500 g is 1500, but 1.500 kg is one and a half."""
    is_grouped = unit_size <= 1 and text[-4:-3] in (".", ",") and not text.startswith("0")
    return float(text[:-4] + text[-3:] if is_grouped else text.replace(",", "."))


def _size(text: str) -> float:
    return _LETTER_SIZES.get(text) or float(text.replace(",", "."))


@cache
def _units() -> dict[str, tuple[str, float]]:
    kinds = vocabulary.table("languages")
    return {
        fold(word): (dimension, size)
        for dimension, units in _UNITS.items()
        for unit, size in units.items()
        for word in (unit, *kinds.get(f"measure {unit}", ()))
    }


@cache
def _labelled() -> re.Pattern[str]:
    """`pack of 6`, or `size M`."""
    pack_of, size = ("|".join(map(fold, vocabulary.words(kind))) for kind in ("pack_of", "size_label"))
    return re.compile(rf"\b(?:(?:{pack_of}) (\d{{1,4}})|(?:{size})[.:]? (?:eu |uk |us )?{_SIZE})(?![\w.,]\w|\w)")
