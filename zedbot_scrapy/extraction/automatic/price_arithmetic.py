"""Sums that link two amounts of a page, and so tell what they are in any language."""

import re
from collections.abc import Sequence
from decimal import Decimal

from zedbot_scrapy.extraction.automatic.evidence import PriceSignal
from zedbot_scrapy.extraction.automatic.price_signals import RatedAmount
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.values.quantities import pack_size

PERCENT = re.compile(r"(?<![0-9.,])([0-9][0-9]?) ?%")

_COUNT = re.compile(r"(?<![0-9.,])[0-9]{1,2}(?![0-9.,]| ?%)")
_CENT = Decimal("0.01")
_NOTE_TEXTS = 2
"""How far from two amounts the step between them may be stated."""
_MEASURES_IN_A_UNIT = (1, 10)
"""A unit price is for a kilogram or a litre, or for a tenth of one."""
_FEWEST_INSTALMENTS = 3
"""Half of a price is a common sale."""


def stated_step(visible: VisiblePage, old: RatedAmount, new: RatedAmount, rated: Sequence[RatedAmount]) -> str | None:
    """The text beside two amounts that gives the step from the old down to the new, as a percentage or a saving."""
    saved = old.shown.value - new.shown.value
    percent = 100 * saved / old.shown.value
    first = max(min(old.shown.first, new.shown.first) - _NOTE_TEXTS, 0)
    last = max(old.shown.last, new.shown.last) + _NOTE_TEXTS
    savings = [one for one in rated if one.has(PriceSignal.A_SAVING, PriceSignal.AN_ADJUSTMENT)]
    for text in visible.outline.texts[first : last + 1]:
        if any(abs(int(rate) - percent) <= 1 for rate in PERCENT.findall(text.text)):
            return text.text
        if any(one.shown.text is text and one.shown.value == saved for one in savings):
            return text.text
    return None


def is_rate_of(visible: VisiblePage, rate: RatedAmount, price: RatedAmount) -> bool:
    """Whether one amount is the other's instalment, or its price for a unit of the size that the name states."""
    if not rate.words:  # Without words, two such amounts are as likely an old price and a new one.
        return False
    words = rate.words
    if rate.shown.first - 1 > price.shown.last:
        words = f"{visible.outline.texts[rate.shown.first - 1].text} {words}"
    counts = [Decimal(count) for count in _COUNT.findall(words) if int(count) >= _FEWEST_INSTALMENTS]
    size = pack_size(visible.name)
    if size is not None:
        counts += [size.amount * measures for measures in _MEASURES_IN_A_UNIT]
    return any(abs(rate.shown.value * count - price.shown.value) <= _CENT * (count + 1) for count in counts)
