"""What each kind of alert rule takes, what it covers, and how it is described."""

from collections.abc import Mapping
from dataclasses import fields
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.monitor.articles import Article
from zedbot_scrapy.values.alerts import AlertRule, RuleKind

USUAL_HOURS = 36
"""A shop that is crawled every night has missed one by then."""
_MOST_HOURS = 24 * 366

_SCOPE = ("shop_id", "brand", "product")
OPTIONS = {
    RuleKind.BROKEN: ("hours", "shop_id"),
    RuleKind.UNDERCUT: ("percent", "amount", *_SCOPE),
    RuleKind.FLOOR: ("amount", *_SCOPE),
    RuleKind.DROP: ("percent", "amount", *_SCOPE),
    RuleKind.RISE: ("percent", "amount", *_SCOPE),
    RuleKind.OUT_OF_STOCK: _SCOPE,
    RuleKind.BACK_IN_STOCK: _SCOPE,
}
_WORDS = {
    RuleKind.UNDERCUT: "undercuts me",
    RuleKind.DROP: "lowers its price",
    RuleKind.RISE: "raises its price",
    RuleKind.OUT_OF_STOCK: "runs out of stock",
    RuleKind.BACK_IN_STOCK: "is back in stock",
}


def typed_kind(text: str) -> RuleKind:
    word = "-".join(text.lower().replace("_", " ").split())
    try:
        return RuleKind(word)
    except ValueError:
        raise ZedBotError(f"There is no kind of alert {text!r}. {suggestion(word, map(str, RuleKind))}") from None


def check_rule(rule: AlertRule) -> None:
    """Refuse a rule that could never tell anything, or that has an option which its kind would ignore."""
    for field in fields(rule):
        is_taken = field.name == "kind" or field.name in OPTIONS[rule.kind]
        if not is_taken and getattr(rule, field.name) is not None:
            raise ZedBotError(f"A rule of the kind {rule.kind} takes no {field.name}.")
    for size in (rule.percent, rule.amount):
        if size is not None and (not size.is_finite() or size < 0):
            raise ZedBotError(f"A rule's percentage and amount must be zero or more, not {size}.")
    if rule.percent is not None and rule.percent >= 100 and rule.kind is not RuleKind.RISE:
        raise ZedBotError(f"No price is {rule.percent}% below another. Give less than 100.")
    if rule.hours is not None and not 0 < rule.hours <= _MOST_HOURS:
        raise ZedBotError(f"Give from 1 to {_MOST_HOURS} hours.")


def covers(rule: AlertRule, product: Article, shop_id: int) -> bool:
    if rule.shop_id not in (None, shop_id) or rule.product not in (None, product.id):
        return False
    return rule.brand is None or product.is_of(rule.brand)


def is_large_enough(rule: AlertRule, percent: Decimal, amount: Decimal | None) -> bool:
    """Whether a difference exceeds the rule's sizes. Its amount is None where it cannot be converted."""
    if percent <= (rule.percent or 0):
        return False
    if rule.amount is None:
        return True
    return amount is not None and amount > rule.amount


def describe(rule: AlertRule, labels: Mapping[int, str]) -> str:
    shop = None if rule.shop_id is None else labels.get(rule.shop_id)
    if rule.kind is RuleKind.BROKEN:
        return f"{shop or 'A shop'} breaks, or has not run for {rule.hours or USUAL_HOURS} hours"
    text = f"{shop or 'A competitor'} {_event_words(rule)}"
    if rule.brand:
        text += f", for the brand {rule.brand}"
    if rule.product:
        text += f", for the product {rule.product}"
    return text


def _event_words(rule: AlertRule) -> str:
    if rule.kind is RuleKind.FLOOR:
        return f"goes under {'my cost' if rule.amount is None else rule.amount}"
    sizes = []
    if rule.percent is not None:
        sizes.append(f"{rule.percent}%")
    if rule.amount is not None:
        sizes.append(str(rule.amount))
    if not sizes:
        return _WORDS[rule.kind]
    return f"{_WORDS[rule.kind]} by more than {' and '.join(sizes)}"
