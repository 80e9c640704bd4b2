"""Choose the price that a guest pays now, the one that it replaced, and the currency."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise, takewhile

from zedbot_scrapy.extraction.automatic.amounts import Mention
from zedbot_scrapy.extraction.automatic.candidates import Candidate, Finding, choose, found, holding
from zedbot_scrapy.extraction.automatic.claims import Claim
from zedbot_scrapy.extraction.automatic.outline import Box, Text
from zedbot_scrapy.extraction.automatic.scene import HEADINGS, Scene
from zedbot_scrapy.extraction.automatic.state import stated_currencies
from zedbot_scrapy.extraction.automatic.words import is_phrase, opens_with, pattern, says
from zedbot_scrapy.extraction.values.currency import currency_of, may_mean
from zedbot_scrapy.extraction.values.money import format_money

_MEASURE = r"[0-9]* ?(?:k?g|gr|m?l|cl|lt|ltr|lit(?:re|er|ro)|kilo\w*|m[²³23]?|lb|oz|fl ?oz|ounce|count|кг|л|г)(?!\w)"
_PER_MEASURE = re.compile(rf"\W{{0,3}}?(?:/|{pattern('per').pattern}) ?{_MEASURE}")
_MEASURE_COSTS = re.compile(rf"(?:^|\(){_MEASURE} ?[=:]$")
_TIMES = re.compile(r"\b[0-9]{1,2} ?[x×](?: de| of| sans frais)?$")
_SIGNED = re.compile(r"(?:^|[(:]) ?[+−-]$|\+$")
_OLD = frozenset({"struck out", "called old"})
_NOT_THE_PRICE = _OLD | {"a saving", "a charge", "an instalment", "per measure", "without tax", "an adjustment"}
_ELSEWHERE = frozenset({"another product's", "in the page's frame", "on every page"})
_LONGEST_LABEL = 45


@dataclass(frozen=True, slots=True)
class _Rated:
    mention: Mention
    features: tuple[str, ...]

    @property
    def amount(self) -> str:
        return format_money(self.mention.value)

    @property
    def is_own(self) -> bool:
        return _ELSEWHERE.isdisjoint(self.features)

    @property
    def is_live(self) -> bool:
        return self.is_own and _NOT_THE_PRICE.isdisjoint(self.features)

    @property
    def is_plain(self) -> bool:
        return self.is_live and {"hidden", "in a sentence", "zero", "no currency"}.isdisjoint(self.features)


def find_prices(scene: Scene, claims: Sequence[Claim], is_template: Callable[[Box], bool]) -> dict[str, Finding]:
    """The findings for `price`, `regular_price` and `currency`."""
    mentions = [m for m in scene.mentions if scene.title is None or not scene.title.holds(m.box) or _is_tag(m)]
    rated = [_Rated(mention, _features(scene, mention, is_template)) for mention in mentions]
    shown = _shown_candidates(scene, rated, claims)
    price = choose([*shown.values(), *_stated_candidates(rated, claims)])
    if price.value is None:
        return {"price": price}
    winner = next((one for one, c in shown.items() if (c.value, c.features) == (price.value, price.features)), None)
    stated = [(claim.source, claim.at_price(price.value)) for claim in claims]
    regular = _regular_price(price.value, winner, rated, stated)
    return {"price": price, "regular_price": regular, "currency": _currency(scene, price.value, winner, rated, stated)}


def _is_tag(mention: Mention) -> bool:
    """Whether an amount inside the title is a price tag, and not a part of the name."""
    return "price" in mention.box.hints


def _features(scene: Scene, mention: Mention, is_template: Callable[[Box], bool]) -> tuple[str, ...]:
    zones = scene.zones(mention.box)
    if not zones.isdisjoint(("card", "related")):
        return ("another product's", *holding({"beside the title": scene.distance(mention.first) <= 6}))
    # A class on an element that holds other amounts too says nothing about this one.
    own = list(takewhile(lambda box: _holds_only(scene, box, mention), mention.box.lineage())) or [mention.box]
    hints = frozenset().union(mention.text.box.hints if mention.value else (), *(box.hints for box in own))
    before, after, is_label_of_next = _words_around(scene, mention, own[-1])
    line = scene.outline.line_of(mention.text)
    distance = scene.distance(mention.first)
    is_taxed, is_tax_free = _tax(before, "" if is_label_of_next else after)
    is_current = "now" in hints and "old" not in mention.box.hints
    return holding(
        {
            "shown": True,
            "beside the title": distance <= 6,
            "near the title": 6 < distance <= 30,
            "far from the title": distance > 90 and not scene.is_by_button(mention.first),
            "by the buy button": scene.is_by_button(mention.first),
            "class says price": any("price" in box.hints for box in islice(mention.text.box.lineage(), 4)),
            "called current": is_current or is_phrase("now", before) or is_taxed,
            "stands alone": not before and not after,
            "a heading": any(box.tag in HEADINGS for box in own),
            "no currency": mention.sign is None and mention.value,
            "zero": mention.sign is not None and not mention.value,
            "struck out": "struck" in hints or any(box.tag in ("del", "s", "strike") for box in mention.box.lineage()),
            "called old": ("old" in hints and not is_current) or _ends_with("old", before) or is_phrase("old", after),
            "called regular": ("regular" in hints and not is_current) or opens_with("regular", before),
            "a saving": "saving" in hints
            or _ends_with("saving", before)
            or opens_with("saved", after[:20]) > is_label_of_next,
            "a charge": "charge" in hints or says("charge", before) or _is_charge(after, hints),
            "an instalment": "instalment" in hints
            or _TIMES.search(before)
            or says("instalment", before)
            or opens_with("instalment", after),
            "per measure": _PER_MEASURE.match(after)
            or _MEASURE_COSTS.search(before)
            or says("unit", before)
            or "unit" in hints,
            "without tax": is_tax_free or "tax_free" in hints,
            "for some buyers": says("conditional", before),
            "an adjustment": _SIGNED.search(mention.before.lower()) and len(scene.mentions_in(mention.box)) == 1,
            "in a sentence": sum(len(text.text) for text in line) > 90 and len(before) + len(after) > 30,
            "in a description or review": not zones.isdisjoint(("prose", "review")) and "price" not in zones,
            "one of the options": mention.box.tag == "option" and "selected" not in mention.box.attributes,
            "hidden": not zones.isdisjoint(("hidden", "popup")),
            "in a side column": "side" in zones and not scene.is_by_button(mention.first),
            "in the page's frame": "chrome" in zones,
            "on every page": is_template(mention.box),
        }
    )


def _holds_only(scene: Scene, box: Box, mention: Mention) -> bool:
    if box.size > 8 or (scene.title is not None and box.holds(scene.title)):
        return False
    return all(other.value == mention.value for other in scene.mentions_in(box))


def _words_around(scene: Scene, mention: Mention, own: Box) -> tuple[str, str, bool]:
    """The words before and after an amount, and whether those after it introduce the next amount."""
    texts, position = scene.outline.texts, scene.mentions.index(mention)
    earlier = scene.mentions[position - 1] if position else None
    later = scene.mentions[position + 1] if position + 1 < len(scene.mentions) else None
    floor = max(earlier.last + 1 if earlier else 0, mention.first - 3)
    if scene.title is not None and scene.title.end <= mention.first:
        floor = max(floor, scene.title.end)
    ceiling = min(later.first if later else len(texts), mention.last + 4)
    leading = [text for text in texts[floor : mention.first] if _introduces(text, mention, own, earlier)]
    trailing = [
        text
        for text in texts[mention.last + 1 : ceiling]
        if (text.index < own.end and own.size <= 4)
        or (text.line == texts[mention.last].line and not _is_in(text, later))
    ]
    before = " ".join([*(text.text for text in leading), mention.before]).strip().lower()
    after = " ".join([mention.after, *(text.text for text in trailing)]).strip().lower()
    runs_on = later is not None and later.text.line == mention.text.line and own.end <= mention.last + 1
    next_is_labelled_after = later is not None and any(_tax("", later.after))
    return (
        before[-_LONGEST_LABEL:],
        after[:_LONGEST_LABEL],
        after.endswith(":") or (runs_on and not next_is_labelled_after),
    )


def _is_in(text: Text, other: Mention | None) -> bool:
    """Whether a text shares a small element with another amount, and so describes that one."""
    return other is not None and text.box.shared_with(other.box).size <= other.last - other.first + 2


def _introduces(text: Text, mention: Mention, own: Box, earlier: Mention | None) -> bool:
    if text.line == mention.text.line:
        return not _is_in(text, earlier)
    is_last = text.index == mention.first - 1 and not mention.before
    return is_last and (
        text.text.endswith((":", "：")) or text.box.tag == "dt" or (text.index >= own.start and own.size <= 4)
    )


def _tax(before: str, after: str) -> tuple[bool, bool]:
    """Whether the amount is said to include tax, and whether to leave it out. The words after it speak first."""
    for words in (after[:25], before):
        taxed, tax_free = pattern("taxed").search(words), pattern("tax_free").search(words)
        if taxed or tax_free:
            is_free = tax_free is not None and (taxed is None or tax_free.start() < taxed.start())
            return not is_free, is_free
    return False, False


def _ends_with(kind: str, before: str) -> bool:
    """Whether the last label before the amount is of this kind: in "Save now $5" it is, in "Save 20%, now $5" not."""
    return says(kind, re.split(r"[%!|]|, ", before.rstrip(" :"))[-1][-30:])


def _is_charge(after: str, hints: frozenset[str]) -> bool:
    return "price" not in hints and is_phrase("charge", after)


def _shown_candidates(scene: Scene, rated: list[_Rated], claims: Sequence[Claim]) -> dict[_Rated, Candidate]:
    plain = [one for one in rated if one.is_plain]
    first = min(plain, key=lambda one: scene.distance(one.mention.first), default=None)
    undercut = {higher.amount for higher in _undercut(plain)}
    struck = [one for one in rated if one.is_own and not _OLD.isdisjoint(one.features) and "hidden" not in one.features]
    agreeing = [(claim.source, claim.prices) for claim in claims]
    selected = {price for claim in claims if claim.selected for price in claim.prices}
    passed_over = {v.values.get("price") for claim in claims if claim.selected for v in claim.variants} - selected
    candidates = {}
    for one in rated:
        mention, amount = one.mention, one.amount
        is_cut = any(
            abs(old.mention.first - mention.first) <= 4 and old.mention.value > mention.value for old in struck[:20]
        )
        is_replaced = amount in undercut and not {"called regular", "called old"}.isdisjoint(one.features)
        may_agree = (one.is_live or "another product's" in one.features) and not is_replaced
        compared = {
            "first after the title": one is first,
            "follows an old price": one.is_live and is_cut,
            "a lower price is beside it": amount in undercut,
            "another variant's": selected and amount in passed_over,
            **{f"agreed by {source}": may_agree and amount in prices for source, prices in agreeing},
        }
        candidates[one] = Candidate("price", amount, one.features + holding(compared), mention.box.node)
    return candidates


def _undercut(plain: list[_Rated]) -> list[_Rated]:
    """The higher of two amounts side by side: an old price that only a style sheet strikes, or the top of a range."""
    return [
        max(one, other, key=lambda rated: rated.mention.value)
        for one, other in pairwise(plain)
        if other.mention.first - one.mention.last <= 2
        and one.mention.sign in (other.mention.sign, None)
        and one.amount != other.amount
        and min(one.mention.value, other.mention.value) * 5 >= max(one.mention.value, other.mention.value)
        and one.mention.box.shared_with(other.mention.box).size <= 10
        and not {"for some buyers", "one of the options"} & {*one.features, *other.features}
    ]


def _stated_candidates(rated: list[_Rated], claims: Sequence[Claim]) -> list[Candidate]:
    candidates = []
    for claim in claims:
        if price := claim.at_price(None).get("price"):
            shown = [one for one in rated if one.amount == price and one.is_own and "hidden" not in one.features]
            features = {
                f"stated in {claim.source}": True,
                "chosen by the URL": claim.selected,
                "a second source agrees": any(other is not claim and price in other.prices for other in claims),
                "shown only as an old price": shown and all(not _OLD.isdisjoint(one.features) for one in shown),
            }
            candidates.append(Candidate("price", price, holding(features)))
    return candidates


_Stated = Sequence[tuple[str, dict[str, str]]]


def _regular_price(price: str, winner: _Rated | None, rated: list[_Rated], stated: _Stated) -> Finding:
    if winner is not None:
        beside = [one for one in rated if abs(one.mention.first - winner.mention.first) <= 8 and one.is_own]
        for one in sorted(beside, key=lambda one: abs(one.mention.first - winner.mention.first)):
            marks = [name for name in one.features if name in (*_OLD, "called regular")]
            others = {*one.features} & ((_NOT_THE_PRICE - _OLD) | {"hidden"})
            if marks and not others - {"a saving"} and one.mention.value > Decimal(price):
                return found(one.amount, f"beside the price, {marks[0]}", one.mention.box.node)
    for source, values in stated:
        if values.get("price") == price and Decimal(values.get("regular_price", 0)) > Decimal(price):
            return found(values["regular_price"], source)
    return Finding()


def _currency(scene: Scene, price: str, winner: _Rated | None, rated: list[_Rated], stated: _Stated) -> Finding:
    same = [one for one in (winner, *rated) if one is not None and one.amount == price and one.mention.sign]
    sign = same[0].mention.sign if same else None
    node = same[0].mention.box.node if same else None
    if sign and same[0].mention.code:
        return found(same[0].mention.code, "the code beside the price", node)
    for source, values in stated:
        if (code := values.get("currency")) and (may_mean(sign, code) if sign else values.get("price", price) == price):
            return found(code, source, node)
    in_scripts = [code for code in stated_currencies(scene.page) if sign is None or may_mean(sign, code)]
    if len(in_scripts) == 1:
        return found(in_scripts[0], "page data", node)
    if sign is None and winner is not None:  # A free product is still sold in its old price's currency.
        sign = next((one.mention.sign for one in rated if abs(one.mention.first - winner.mention.first) <= 4), None)
    if sign and (code := currency_of(sign, scene.context.locale)):
        return found(code, f"the sign {sign}", node)
    return Finding(None, (f"blank: {sign} is ambiguous without a country" if sign else "blank: no sign or code",))
