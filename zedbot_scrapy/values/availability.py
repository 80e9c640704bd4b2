"""Stock wording as a schema.org availability."""

import re
from functools import cache

from zedbot_scrapy.page.items import short_name
from zedbot_scrapy.values.context import Context, Unreadable
from zedbot_scrapy.vocabulary import WORD_EDGE, pattern, phrases, says

IN_STOCK = "InStock"
OUT_OF_STOCK = "OutOfStock"
UNAVAILABLE = frozenset({OUT_OF_STOCK, "SoldOut", "Discontinued"})

_SCHEMA_NAMES = (
    IN_STOCK,
    *UNAVAILABLE,
    "PreOrder",
    "PreSale",
    "BackOrder",
    "MadeToOrder",
    "LimitedAvailability",
    "InStoreOnly",
    "OnlineOnly",
    "Reserved",
)
_TOKENS = {name.lower(): name for name in _SCHEMA_NAMES} | {
    "true": IN_STOCK,
    "false": OUT_OF_STOCK,
    "oos": OUT_OF_STOCK,
}
# The vocabulary's kinds. Where a text has several, the first of them here says most.
_STATES = {
    "discontinued": "Discontinued",
    "pre_order": "PreOrder",
    "back_order": "BackOrder",
    "out_of_stock": OUT_OF_STOCK,
    "in_stock": IN_STOCK,
}
_CLAUSE_END = re.compile(r"(?<!\d)\. |[,;!] |[|•·。、，]| [-–—/] | \((?!\d)|\) ")
_NUMERIC_DATE = r"(?<![\d.,])(?:\d\d?[./-]\d\d?[./-]\d\d|\d\d?[./]\d\d(?![\d ]*[^\d\s.])|\d{4}-\d\d-|\d\d?[月월])"


def read_availability(text: str, context: Context) -> str:
    text = " ".join(text.lower().split())
    token = None if " " in text else re.sub("[_-]", "", short_name(text))
    if token in _TOKENS:
        return _TOKENS[token]
    if re.fullmatch(r"-?[0-9]{1,9}", text):
        return IN_STOCK if int(text) > 0 else OUT_OF_STOCK
    statements = _statements(text) if pattern(*_STATES).search(text) else []
    # What a branch has on its shelves counts only where nothing is said of the web shop.
    states = [state for state, clause in statements if not _is_about_stores(clause)] or [s for s, _ in statements]
    if states[:1] == [IN_STOCK] and OUT_OF_STOCK in states:
        raise Unreadable("the stock wording says both yes and no")
    if states:
        return min(states, key=list(_STATES.values()).index)
    if says("notify", text) and not says("price", text):
        return OUT_OF_STOCK
    raise Unreadable("unknown stock wording")


def _statements(text: str) -> list[tuple[str, str]]:
    """Each state that the text names, with its clause."""
    statements = []
    offers_notice = False
    for clause in _CLAUSE_END.split(text):
        offers_notice = offers_notice or says("notify", clause)
        for phrase in pattern(*_STATES).finditer(clause):
            state = _STATES[str(phrase.lastgroup)]
            if state == IN_STOCK:
                state = OUT_OF_STOCK if offers_notice else _qualified(clause[: phrase.start()], clause[phrase.end() :])
            statements.append((state, clause))
    return statements


def _qualified(before: str, after: str) -> str:
    """What "in stock" comes to between these words. A time beside a word for delivery is the parcel's."""
    if _denial().search(f"{before}@{after}"):
        return OUT_OF_STOCK
    timing = " ".join(side for side in (before, after) if not says("delivery", side) and not says("since", side))
    if says("weeks", timing) and re.search(r"\d", timing):
        return "BackOrder"
    return OUT_OF_STOCK if says("later", timing) or _date().search(timing) else IN_STOCK


def _is_about_stores(clause: str) -> bool:
    return says("store", clause) and not says("online", clause) and not says("delivery", clause)


@cache
def _denial() -> re.Pattern[str]:
    """`not currently @`, `0 @`, `@: 0` and `@: no`, where `@` is the phrase."""
    no = f"{WORD_EDGE}(?:{phrases('negation')})"
    return re.compile(rf"{no}(?: [^\W\d]+){{0,2}} @|^(?:0|-\d+) |[:(] ?0(?:\)|$| [^\W\d])|[:@] {no}\.?$")


@cache
def _date() -> re.Pattern[str]:
    """A month's name alone may be another language's word, so it needs a number or a preposition."""
    month = f"(?:{phrases('month')}){WORD_EDGE}"
    return re.compile(
        rf"{_NUMERIC_DATE}|(?:\d\S{{0,2}}|{WORD_EDGE}(?:{phrases('from')})) (?:de |of )?{month}|\b{month}\.? \d"
    )
