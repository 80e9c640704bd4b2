"""Amounts whose sign, thousands or cents stand in elements of their own, as in `12 zł <sup>99</sup>`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.text import RAISED, UNSHOWN_TAGS, ancestors, pieces_of, text_of, tidy
from zedbot_scrapy.values.amounts import find_amounts, with_decimals
from zedbot_scrapy.values.context import Context
from zedbot_scrapy.values.currency import SIGN

LOOK_AHEAD = 3
"""Parts enough for a mark, a sign and the cents."""
_SEAM = "\x01"
_WHOLE_AT_END = re.compile(r"(?<![0-9.,])(?P<whole>[0-9]+(?:[.,'’ ][0-9]{3})*)(?P<tail>\D{0,6})$")
_LONGEST_WHOLE = 40
_GROUP = re.compile(r"\x01(?P<mark>[.,'’]?)\x01?(?P<rest>[0-9]{3}(?:[.,][0-9]{2})?[^0-9%\x01]{0,5})(?=\x01|$)")
_CENTS = re.compile(
    r"(?P<between>\D{0,8}(?:\x01|[.,] ?))(?P<cents>[0-9]{2,3})(?![0-9]|[.,][0-9]|[ \x01]*%)(?P<rest>[^\x01]*)"
)
_RUN_TOGETHER = re.compile(r"[.,]\d\d\x01\d|\d\x01\d+ ?%")
_BARE_NUMBER = re.compile(r"[0-9][0-9.,'’ ]*")
_NEAR_LEVELS = 2


@dataclass(slots=True)
class Part:
    """The text of one element of a price tag."""

    text: str
    is_raised: bool = False
    """Its tag or class says that it holds cents."""
    touches: bool = False
    """No space stands before it."""


@dataclass(frozen=True, slots=True)
class Joined:
    """A text that has been continued by the parts after it."""

    text: str
    parts: int
    """How many of the following parts it took in."""
    is_marked: bool
    """A separator or a raised part shows that they are one number. Else only their layout can."""


def join_next(written: str, following: Sequence[Part]) -> Joined | None:
    """A text that ends in whole units, continued by the cents or the thousands in the parts after it."""
    whole = _WHOLE_AT_END.search(written, len(written) - _LONGEST_WHOLE)
    if not whole:
        return None
    return _with_cents(written[: whole.start()], whole, following) or _with_group(written, whole, following)


def _ahead(parts: Sequence[Part]) -> str:
    return "".join(_SEAM + part.text for part in parts[:LOOK_AHEAD])


def _with_cents(opening: str, whole: re.Match[str], following: Sequence[Part]) -> Joined | None:
    found = _CENTS.match(whole["tail"] + _ahead(following))
    if not found or _SEAM not in found[0]:
        return None
    taken = found[0].count(_SEAM)
    between = found["between"].replace(_SEAM, " ").strip()
    sign = between.strip("., ")
    is_raised = following[taken - 1].is_raised
    is_marked = is_raised or between.startswith((".", ","))
    rest = found["rest"].strip(" *")
    is_opened = SIGN.fullmatch(opening.strip().rpartition(" ")[2])
    is_closed = SIGN.match(rest)
    if sign and (is_opened or is_closed):  # `$40 $32` and `40 € 32 €` are two amounts.
        return None
    if sign and not SIGN.fullmatch(sign):
        return None
    is_alone = not rest or (is_closed and not is_opened)  # Not so in `$40 12 reviews`.
    are_cents = is_raised if len(found["cents"]) == 3 else is_marked or is_alone
    if not are_cents:
        return None
    number = with_decimals(whole["whole"], found["cents"])
    signed = f"{number} {sign}" if sign else number
    return Joined(f"{opening}{signed}{found['rest']}", taken, is_marked)


def _with_group(written: str, whole: re.Match[str], following: Sequence[Part]) -> Joined | None:
    group = None if whole["tail"] else _GROUP.match(_ahead(following))
    if group is None:
        return None
    mark = group["mark"] or ("" if following[0].touches else " ")
    return Joined(written + mark + group["rest"], group[0].count(_SEAM), bool(group["mark"]))


def price_text_of(node: LexborNode) -> str:
    """The node's text with each amount in one piece. A struck amount yields to a live one."""
    parts = list(_parts_of(node, with_struck=False))
    if not any(re.search(r"\d", part.text) for part in parts):
        parts = list(_parts_of(node, with_struck=True))
    written = ""
    at = 0
    while at < len(parts):
        joined = join_next(written, parts[at : at + LOOK_AHEAD])
        written = joined.text if joined else written + _gap_before(parts[at], written) + parts[at].text
        at += joined.parts if joined else 1
    return written.lstrip()


def _parts_of(node: LexborNode, *, with_struck: bool) -> Iterator[Part]:
    previous = " "
    for piece in filter(None, pieces_of(node, UNSHOWN_TAGS, with_struck=with_struck)):
        text = tidy(piece)
        if text:
            yield Part(text, previous == RAISED, touches=not previous[-1].isspace() and not piece[0].isspace())
        previous = piece


def _gap_before(part: Part, written: str) -> str:
    """An amount must not run into the next one, a percentage or a footnote's number."""
    is_footnote = part.is_raised and part.text.isdecimal()
    return "" if part.touches and not is_footnote and not _RUN_TOGETHER.search(written[-3:] + _ahead([part])) else " "


def completed(text: str, node: LexborNode, context: Context) -> str:
    """A bare number with the cents or the sign just outside its element. `12.500` depends on a `KD` there."""
    if not _BARE_NUMBER.fullmatch(text):
        return text
    before = _beside(node, "prev")
    after = _beside(node, "next")
    joined = join_next(text, [after])
    if joined and joined.is_marked:
        return joined.text
    signed = (f"{before.text.rpartition(' ')[2]} {text}", f"{text} {after.text.partition(' ')[0]}")
    return next((each for each in signed if [bool(a.sign) for a in find_amounts(each, context)] == [True]), text)


def _beside(node: LexborNode, side: str) -> Part:
    for outer in islice(ancestors(node), _NEAR_LEVELS):
        current = getattr(outer, side)
        while current is not None:
            text = text_of(current) if current.is_element_node else tidy(current.text_content or "")
            if text:
                return Part(text, current.tag == "sup")
            current = getattr(current, side)
    return Part("")
