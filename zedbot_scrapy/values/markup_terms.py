"""The terms of an offer as schema.org markup states them."""

from datetime import date, timedelta

from zedbot_scrapy.page.items import Item
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.values.offer import Condition, Offer, Payment

_PAYMENTS = {
    "Downpayment": Payment.DOWN_PAYMENT,
    "Installment": Payment.INSTALMENT,
    "Subscription": Payment.SUBSCRIPTION,
}
_DAYS_IN = {"": 1, "d": 1, "day": 1, "days": 1, "wee": 7, "week": 7, "weeks": 7}
_ROLLING_END = timedelta(days=1)
"""Themes write "today" or "tomorrow" anew each day, which tells of no end."""
_MOST_DIGITS = 4


def marked_terms(offer: Item, product: Item, currency: str | None = None) -> Offer:
    """The terms of an offer whose price the page shows today."""
    # Shop systems write `false` for a shop that charges no tax at all, so only the page's words can say "net".
    is_taxed = offer.term("valueAddedTaxIncluded").lower() in ("true", "1")
    return Offer(
        currency=currency,
        condition=condition_named(offer.term("itemCondition") or product.term("itemCondition")),
        pack=_pack(offer),
        tax_included=True if is_taxed else None,
        payment=_payment(offer),
        valid_until=_last_day(offer),
        delivery_days=_days_to_ship(offer),
    )


def condition_named(name: str) -> Condition | None:
    """Read `UsedCondition`, or the plain `used` of a meta tag."""
    return next((condition for condition in Condition if name.lower().startswith(condition)), None)


def _pack(offer: Item) -> int | None:
    goods = offer.items("includesObject")
    if len(goods) != 1 or goods[0].term("unitCode") not in ("", "C62", "H87"):
        return None
    pieces = _whole_number(goods[0].text("amountOfThisGood"))
    return pieces if pieces and pieces > 1 else None


def _payment(offer: Item) -> Payment | None:
    component = _PAYMENTS.get(offer.term("priceComponentType"))
    if component:
        return component
    return Payment.SUBSCRIPTION if "billingDuration" in offer.properties else None


def _last_day(offer: Item) -> date | None:
    """A date that has passed is stale markup, since the page still makes the offer."""
    written = offer.text("priceValidUntil") or offer.text("validThrough") or ""
    try:
        day = date.fromisoformat(written[:10])
    except ValueError:
        return None
    return day if day > date.today() + _ROLLING_END else None


def _days_to_ship(offer: Item) -> int | None:
    for period in offer.get("shippingDetails.deliveryTime.handlingTime") + offer.get("deliveryLeadTime"):
        if not isinstance(period, Item):
            continue
        length = _whole_number(period.text("maxValue") or period.text("value"))
        days_each = _DAYS_IN.get(period.term("unitCode").lower())
        if length is not None and days_each:
            return length * days_each
    return None


def _whole_number(text: str | None) -> int | None:
    number = amount_of(text)
    if number is None or number < 0 or number.adjusted() >= _MOST_DIGITS:
        return None
    return int(number) if number == int(number) else None
