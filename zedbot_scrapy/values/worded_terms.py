"""The terms of an offer as the words around its price state them, such as "excl. VAT" and "per month"."""

import re
from decimal import Decimal
from functools import lru_cache

from zedbot_scrapy.values.amounts import find_amounts, normalise_amounts
from zedbot_scrapy.values.context import Context
from zedbot_scrapy.values.money import words_around
from zedbot_scrapy.values.offer import Condition, Offer, Payment
from zedbot_scrapy.vocabulary import WORD_EDGE, is_phrase, opens_with, pattern, phrases, says

HIGHEST_TAX = Decimal("1.28")
"""Hungary's 27%, and room for rounding."""
TAX_RATE = re.compile(r"\b[1-9][0-9]?(?:[.,][0-9])? ?% ?")

NO_TERMS = Offer()

_NUMBER = re.compile(r"[0-9]+")
_WEIGHT = re.compile(rf":? ?[0-9][0-9.,]* ?(?:{phrases('measure')}){WORD_EDGE}")
_PACK = re.compile(rf"(?:/|(?:{phrases('per')}) ) ?(?:{phrases('pack_of')}) ([0-9]{{1,4}})\b")
_DAYS = re.compile(rf"(?<![0-9.,])([0-9]{{1,3}}) ?(?:{phrases('days')}){WORD_EDGE}")


def worded_terms(texts: tuple[str, ...], price: Decimal, former: Decimal | None, context: Context) -> Offer:
    """`texts` are the lines of the price tag and of a note under it. `former` is the regular price."""
    whole = " ".join(texts)
    if not _may_state_terms(_NUMBER.sub("0", TAX_RATE.sub("", whole))):
        return NO_TERMS
    whole = normalise_amounts(whole)
    amounts = [amount for amount in find_amounts(whole, context) if amount.sign or amount.value == price]
    others = {amount.value for amount in amounts} - {price, former}
    sides = zip(amounts, words_around(amounts, whole), strict=True)
    before, after = next((words for amount, words in sides if amount.value == price), ("", ""))
    if others:  # Most of the words may be about another amount.
        return Offer(tax_included=_is_taxed_among(others, price, whole.lower(), after))
    pack = _PACK.match(after)
    return Offer(
        tax_included=_is_taxed(whole.lower()),
        condition=_condition(texts),
        payment=_payment(before, after),
        pack=int(pack[1]) if pack else None,
    )


@lru_cache(maxsize=1024)
def _may_state_terms(wording: str) -> bool:
    """A quick look. Without its numbers, a shop's price tag reads the same on most pages."""
    lower = wording.lower()
    kinds = ("taxed", "tax_free", "periodic", "down_payment", "used", "refurbished", "pack_of")
    return any(pattern(kind).search(lower) for kind in kinds)


def days_to_ship(notice: str) -> int | None:
    """Read a stock notice such as "Ships in 2-3 working days". Of a range, the end counts."""
    days = _DAYS.findall(notice.lower())
    if len(days) != 1 or not says("delivery", notice) or says("promise", notice):
        return None
    return int(days[0])


def _tax_notes(text: str) -> set[str | None]:
    text = TAX_RATE.sub("", text)
    notes = pattern("taxed", "tax_free").finditer(text)
    return {note.lastgroup for note in notes if not _WEIGHT.match(text, note.end())}  # "Netto 500 g" is no tax note.


def _is_taxed(text: str) -> bool | None:
    notes = _tax_notes(text)
    return "taxed" in notes if len(notes) == 1 else None


def _is_taxed_among(others: set[Decimal], price: Decimal, text: str, after: str) -> bool | None:
    """Of two amounts that a tax could part, each with its note, the higher has the tax."""
    has_lower = any(other < price <= other * HIGHEST_TAX for other in others)
    has_higher = any(price < other <= price * HIGHEST_TAX for other in others)
    if has_lower != has_higher and _tax_notes(text) == {"taxed", "tax_free"}:
        return has_lower
    note = TAX_RATE.sub("", after)
    if opens_with("taxed", note) and not has_higher:
        return True
    if opens_with("tax_free", note) and not has_lower:
        return _is_taxed(note)
    return None


def _condition(texts: tuple[str, ...]) -> Condition | None:
    """A condition counts as a text of its own, or after its label. In a sentence, "used" may mean anything."""
    named = set()
    for text in texts:
        label, _, value = text.rpartition(": ")
        if not label or is_phrase("condition", label):
            named |= {kind for kind in (Condition.USED, Condition.REFURBISHED) if is_phrase(kind.value, value)}
    return named.pop() if len(named) == 1 else None


def _payment(before: str, after: str) -> Payment | None:
    if _is_periodic(after):
        return Payment.SUBSCRIPTION
    if is_phrase("down_payment", before) or opens_with("down_payment", after):
        return Payment.DOWN_PAYMENT
    return None


def _is_periodic(after: str) -> bool:
    """In "Monthly payments available", the period is not the price's."""
    period = pattern("periodic").match(after)
    if period is None:
        return False
    rest = after[period.end() :].strip()
    return after.startswith("/") or not rest[:1].isalpha() or bool(_tax_notes(rest))
