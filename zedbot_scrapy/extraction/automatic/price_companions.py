"""What goes with the chosen price: the regular price that it replaces, and its currency."""

from collections.abc import Sequence
from decimal import Decimal

from zedbot_scrapy.extraction.automatic.evidence import PriceSignal
from zedbot_scrapy.extraction.automatic.mentions import mentioned_currencies
from zedbot_scrapy.extraction.automatic.price_relations import SAME_BOX, SIDE_BY_SIDE, Cuts
from zedbot_scrapy.extraction.automatic.price_signals import CONDITIONAL, NEVER_A_PRICE, OLD, RatedAmount
from zedbot_scrapy.extraction.automatic.shown_amounts import ShownAmount
from zedbot_scrapy.extraction.automatic.signals import Decision, found
from zedbot_scrapy.extraction.automatic.stated import StatedValues
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.values.currency import codes_of, currency_of


def find_regular_price(
    price: str, winner: RatedAmount | None, rated: Sequence[RatedAmount], stated: StatedValues, cuts: Cuts
) -> Decision:
    """A former price beside the `winner`, or else one that the page's data gives with this price."""
    former = _shown_former(winner, rated, cuts) if winner else None
    if former is not None:
        return found(former.amount, "beside the price, and marked as a former one", former.shown.box.node)
    for source, values in stated.items():
        if values.get("price") == price and Decimal(values.get("regular_price", 0)) > Decimal(price):
            return found(values["regular_price"], source)
    return Decision()


def _shown_former(price: RatedAmount, rated: Sequence[RatedAmount], cuts: Cuts) -> RatedAmount | None:
    dearer = [one for one in rated if one.distance_to(price) <= SAME_BOX and one.shown.value > price.shown.value]
    for one in sorted(filter(_may_be_former, dearer), key=price.distance_to):
        if one.has(*OLD, PriceSignal.CALLED_REGULAR):
            return one
        if cuts.get(one) is price and _are_styled_apart(one, price):
            return one
    return None


def _may_be_former(one: RatedAmount) -> bool:
    if one.has(PriceSignal.A_PAST_PRICE) and not one.has(PriceSignal.STRUCK_OUT):
        return False
    return one.is_own and not one.has(PriceSignal.HIDDEN, PriceSignal.IN_A_SENTENCE, *NEVER_A_PRICE, *CONDITIONAL)


def _are_styled_apart(higher: RatedAmount, lower: RatedAmount) -> bool:
    """Two such price tags, with no dash between them, are an old price and a new one rather than a range."""
    if any(one.is_in_range or not one.has(PriceSignal.CLASS_SAYS_PRICE) for one in (higher, lower)):
        return False
    return higher.words in ("", lower.words) and _style(higher) != _style(lower)


def _style(one: RatedAmount) -> list[tuple[str, str]]:
    return [(box.tag, box.get("class")) for box in one.shown.box.lineage()]


def find_currency(
    visible: VisiblePage, price: str, winner: RatedAmount | None, rated: Sequence[RatedAmount], stated: StatedValues
) -> Decision:
    signed = _signed(price, [winner, *rated] if winner else rated)
    sign = signed.sign if signed else None
    node = signed.box.node if signed else None
    if signed and signed.code:
        return found(signed.code, "the code beside the price", node)
    for source, values in stated.items():
        code = values.get("currency")
        fits = code in codes_of(sign) if sign else values.get("price", price) == price
        if code and fits:
            return found(code, source, node)
    in_scripts = [code for code in mentioned_currencies(visible.page) if sign is None or code in codes_of(sign)]
    if len(in_scripts) == 1:
        return found(in_scripts[0], "page data", node)
    if sign is None and winner is not None:  # A free product is still sold in its old price's currency.
        sign = next((one.shown.sign for one in rated if one.distance_to(winner) <= SIDE_BY_SIDE), None)
    if sign is None:
        return Decision(None, ("blank: no sign or code",))
    code = currency_of(sign, visible.context)
    if code is None:
        return Decision(None, (f"blank: {sign} is ambiguous without a country",))
    return found(code, f"the sign {sign}", node)


def _signed(price: str, rated: Sequence[RatedAmount]) -> ShownAmount | None:
    """The first place in which the price is shown with a sign."""
    return next((one.shown for one in rated if one.amount == price and one.shown.sign), None)
