"""Every amount of money that a page shows, with the words around it. `values` reads them; this says where to look."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.automatic.outline import HEADINGS, Box, Outline, Text
from zedbot_scrapy.values import Context
from zedbot_scrapy.values.amounts import MULTIPLIER, Amount, find_amounts, normalise_amounts
from zedbot_scrapy.values.currency import CODES, MINOR_SIGN, SIGN
from zedbot_scrapy.values.money import words_around
from zedbot_scrapy.values.split_amounts import LOOK_AHEAD, Joined, Part, join_next
from zedbot_scrapy.vocabulary import is_phrase

_DIGIT = re.compile(r"\d")
_BARE = re.compile(r"[.,]?[0-9][0-9.,' ]*(?:[,.:]-)?\*?")
_UNKNOWN_SIGN = re.compile(r"(?:[A-Z]{2,3} ?)?[0-9][0-9.,' ]*[.,][0-9]{2}(?: ?[A-Z]{2,3})?")
_IN_CENTS = re.compile(rf"\D{{0,12}}[0-9][0-9.]* ?{MINOR_SIGN.pattern}\D{{0,12}}")
_SURELY_CENTS = re.compile(r"¢|^[1-9][0-9]p$")
_MAY_CONTINUE = re.compile(r"\D{0,4}(?:\d\d|$)")
_LONGEST_TEXT = 250
_SIGN_LENGTH = 3
_TAG_TEXTS = 6
"""A price tag in all its parts: a label, a sign, units, a mark, cents and a note."""
_BARE_TAG_TEXTS = 3
_LONGEST_WORD_FOR_FREE = 14


@dataclass(frozen=True, slots=True, eq=False)
class ShownAmount:
    """An amount of money, and where the page shows it."""

    value: Decimal
    sign: str | None
    text: Text
    box: Box
    """The smallest element that shows all of it."""
    first: int
    last: int
    """The texts that it spans."""
    before: str = ""
    after: str = ""
    """Words in those texts, up to the neighbouring amounts."""
    code: str | None = None
    """A currency code that follows the amount, as in `$20 CAD`."""

    @property
    def size(self) -> int:
        return self.last - self.first + 1


def find_shown_amounts(outline: Outline, context: Context) -> list[ShownAmount]:
    amounts = [*islice(_written(outline, context), limits.AMOUNTS_PER_PAGE), *_free(outline)]
    return sorted(amounts, key=lambda amount: amount.first)


def _written(outline: Outline, context: Context) -> Iterator[ShownAmount]:
    texts = outline.texts
    taken = -1
    for text in texts:
        if text.index <= taken or len(text.text) > _LONGEST_TEXT or not _DIGIT.search(text.text):
            continue
        first = text.index
        if first - 1 > taken and _opens(texts[first - 1], text):
            first -= 1
        written, last = _joined(texts, " ".join(part.text for part in texts[first : text.index + 1]), text)
        if not _BARE.fullmatch(written) and written[-1].isdigit() and _is_scaled_by_next(texts, text, last):
            last += 1
            written += texts[last].text
        if _BARE.fullmatch(written) and _is_closed_by_next(texts, text, last):
            last += 1
            written += texts[last].text
        written = normalise_amounts(written)
        amounts = _money_in(written, texts, text, context)
        if not amounts:
            continue
        box = texts[first].box.shared_with(texts[last].box)
        taken = last
        for found in amounts:
            amount = found.amount
            yield ShownAmount(amount.value, amount.sign, text, box, first, last, found.before, found.after, found.code)


@dataclass(frozen=True, slots=True)
class _WordedAmount:
    """An amount within one text, with the words around it there."""

    amount: Amount
    before: str
    after: str
    code: str | None


def _money_in(written: str, texts: list[Text], text: Text, context: Context) -> Sequence[_WordedAmount]:
    """A number with no sign, or with a letter for cents, is money only where a class or a label says so."""
    signed = _signed_money(written, context.anywhere)
    if signed is not None:
        return signed
    label, _, number = written.rpartition(": ")
    in_cents = _IN_CENTS.fullmatch(number)
    is_priced = _is_price_label(label) if label else _is_price_tag(texts, text)
    if not is_priced and not _SURELY_CENTS.search(number):
        return ()
    return _worded([amount for amount in find_amounts(written, context) if amount.sign or not in_cents], written)


@lru_cache(maxsize=4096)
def _signed_money(written: str, context: Context) -> Sequence[_WordedAmount] | None:
    """The money that the text alone shows. None for a number that may be money, depending on where it stands."""
    if SIGN.search(written):
        amounts = find_amounts(written, context)
        return _worded([amount for amount in amounts if amount.sign and amount.scale >= 1], written)
    number = written.rpartition(": ")[2]
    may_be_money = any(form.fullmatch(number) for form in (_IN_CENTS, _BARE, _UNKNOWN_SIGN))
    return None if may_be_money else ()


def _worded(amounts: list[Amount], written: str) -> tuple[_WordedAmount, ...]:
    worded = []
    for amount, (before, after) in zip(amounts, words_around(amounts, written), strict=True):
        named = SIGN.match(written[amount.end :].lstrip())
        code = named[0] if named and named[0] in CODES else None
        worded.append(_WordedAmount(amount, before, after, code))
    return tuple(worded)


def _is_price_tag(texts: list[Text], text: Text) -> bool:
    if any("price" in box.hints and box.size <= _BARE_TAG_TEXTS for box in text.box.near()):
        return all(box.tag != "th" for box in text.box.near())
    label = texts[text.index - 1].text if text.index else ""
    return label.endswith(":") and _is_price_label(label)


def _is_price_label(words: str) -> bool:
    return is_phrase("price", words) or is_phrase("now", words)


def _joined(texts: list[Text], written: str, text: Text) -> tuple[str, int]:
    """The text with its thousands and cents from the elements after it, and the index of the last of those."""
    last = text.index
    while last + 1 < len(texts) and _MAY_CONTINUE.match(texts[last + 1].text):
        following = texts[last + 1 : last + 1 + LOOK_AHEAD]
        parts = [Part(part.text, part.box.tag == "sup" or "cents" in part.box.hints) for part in following]
        joined = join_next(written, parts)
        if joined is None or not _is_one_tag(texts, text, following[joined.parts - 1], joined):
            break
        written = joined.text
        last += joined.parts
    return written, last


def _is_one_tag(texts: list[Text], units: Text, part: Text, joined: Joined) -> bool:
    """Whether the layout agrees that two numbers are one amount. With no mark between, little else may stand there."""
    if not _is_close(units, part) or (part.text.isdigit() and "hidden" in part.box.hints - units.box.hints):
        return False
    shared = units.box.shared_with(part.box)
    is_priced = "price" in shared.hints | part.box.hints
    if joined.is_marked:
        return units.line == part.line or not any(
            box.tag in HEADINGS and not box.holds(shared) for box in units.box.near()
        )
    rest = texts[part.index + 1 : shared.end]
    is_alone = shared.size <= _TAG_TEXTS and all(
        len(text.text) <= _SIGN_LENGTH or SIGN.match(text.text) for text in rest
    )
    if re.match(r"\d{3}", part.text):  # Thousands, or a count and then a price.
        are_alike = units.line == part.line and units.box.get("class") == part.box.get("class")
        return is_alone and is_priced and are_alike
    return is_alone and (is_priced or units.line == part.line)


def _opens(earlier: Text, number: Text) -> bool:
    """Whether a bare number's sign ends the text before it."""
    if not _BARE.fullmatch(number.text) or _DIGIT.search(earlier.text):
        return False
    return bool(SIGN.fullmatch(earlier.text.rpartition(" ")[2].rstrip("."))) and _is_close(number, earlier)


def _is_scaled_by_next(texts: list[Text], number: Text, last: int) -> bool:
    """Whether the next text is only a word for thousands or the like. One Latin letter is rather a size."""
    if last + 1 == len(texts):
        return False
    later = texts[last + 1]
    if len(later.text) == 1 and later.text.isascii():
        return False
    return MULTIPLIER.fullmatch(later.text) is not None and _is_close(number, later)


def _is_closed_by_next(texts: list[Text], number: Text, last: int) -> bool:
    """Whether a bare number's sign begins the next text, and does not rather open the number beyond."""
    if last + 1 == len(texts):
        return False
    later = texts[last + 1]
    if _DIGIT.search(later.text[:5]) or not _is_close(number, later):
        return False
    for beyond in texts[last + 2 : last + 3]:
        is_nearer = later.box.shared_with(beyond.box).size < later.box.shared_with(number.box).size
        if is_nearer and _BARE.fullmatch(beyond.text):
            return False
    return bool(SIGN.match(later.text.lstrip(",.-– 万萬만")) or MINOR_SIGN.fullmatch(later.text))


def _is_close(one: Text, other: Text) -> bool:
    return one.line == other.line or one.box.shared_with(other.box).size <= _TAG_TEXTS + 2


def _free(outline: Outline) -> Iterator[ShownAmount]:
    """The word "free", or a picture of it, where a price belongs."""
    shown: dict[Box, tuple[str, Text]] = {}
    for box in (box for box in outline.hinted("price") if box.size <= _TAG_TEXTS):
        texts = outline.within(box)
        shown |= {text.box: (text.text, text) for text in texts if box.size == 1 or "struck" in texts[0].box.hints}
        for image in outline.inside(box, "img") if outline.texts else ():
            # A picture has no text of its own, so it takes the place of the one before it.
            shown[image] = (image.get("title") or image.get("alt"), Text("", image, max(image.start - 1, 0), -1))
    for holder, (words, text) in shown.items():
        if len(words) <= _LONGEST_WORD_FOR_FREE and is_phrase("free", words):
            yield ShownAmount(Decimal(0), None, text, holder, text.index, text.index)
