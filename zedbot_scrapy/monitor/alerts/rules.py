"""What each kind of alert rule takes, what it covers, and how it is described."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError, suggestion
from zedbot_scrapy.monitor.articles import MyProduct
from zedbot_scrapy.monitor.reports.wording import filter_words
from zedbot_scrapy.monitor.troubles import USUAL_HOURS
from zedbot_scrapy.values.alerts import AlertRule, RuleKind
from zedbot_scrapy.values.catalogue_filter import is_sold_out

_MOST_HOURS = 24 * 366
_MOST_RECIPIENTS = 20
_LONGEST_ADDRESS = 254
_ADDRESS = re.compile(r"[a-z0-9_][a-z0-9_.+'=-]*@[a-z0-9][a-z0-9-]*(\.[a-z0-9-]+)+")
_BETWEEN_ADDRESSES = re.compile(r"[,;\s]+")

_SCOPE = ("shop_id", "only", "product", "with_sold_out", "recipients")
OPTIONS = {
    RuleKind.BROKEN: ("hours", "shop_id", "recipients"),
    RuleKind.BREACH: ("percent", "amount", *_SCOPE),
    RuleKind.UNDERCUT: ("percent", "amount", *_SCOPE),
    RuleKind.FLOOR: ("amount", *_SCOPE),
    RuleKind.DROP: ("percent", "amount", *_SCOPE),
    RuleKind.RISE: ("percent", "amount", *_SCOPE),
    RuleKind.OUT_OF_STOCK: _SCOPE,
    RuleKind.BACK_IN_STOCK: _SCOPE,
}
_OPTION_WORDS = {"only": "filter on the catalogue", "with_sold_out": "sold-out products"}
_WORDS = {
    RuleKind.BREACH: "goes under the lowest advertised price",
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


def typed_recipients(texts: Iterable[str]) -> tuple[str, ...]:
    """Read mail addresses, of which a text may hold several."""
    addresses = {address for text in texts for address in _BETWEEN_ADDRESSES.split(text.lower()) if address}
    if len(addresses) > _MOST_RECIPIENTS:
        raise ZedBotError(f"A rule can have at most {_MOST_RECIPIENTS} recipients.")
    for address in addresses:
        if len(address) > _LONGEST_ADDRESS or not _ADDRESS.fullmatch(address):
            raise ZedBotError(f"{address!r} is no mail address. Write one like ann@example.com.")
    return tuple(sorted(addresses))


def check_rule(rule: AlertRule) -> None:
    """Refuse a rule that could never tell anything, or that has an option which its kind would ignore."""
    for field in fields(rule):
        is_taken = field.name == "kind" or field.name in OPTIONS[rule.kind]
        if not is_taken and getattr(rule, field.name) != field.default:
            raise ZedBotError(f"A rule of the kind {rule.kind} takes no {_OPTION_WORDS.get(field.name, field.name)}.")
    for size in (rule.percent, rule.amount):
        if size is not None and (not size.is_finite() or size < 0):
            raise ZedBotError(f"A rule's percentage and amount must be zero or more, not {size}.")
    if rule.percent is not None and rule.percent >= 100 and rule.kind is not RuleKind.RISE:
        raise ZedBotError(f"No price is {rule.percent}% below another. Give less than 100.")
    if rule.hours is not None and not 0 < rule.hours <= _MOST_HOURS:
        raise ZedBotError(f"Give from 1 to {_MOST_HOURS} hours.")
    if rule.with_sold_out and rule.only.in_stock is not None:
        raise ZedBotError("A rule cannot be limited by whether a product is in stock, and also cover both.")
    is_for_no_stock = rule.only.max_stock is not None and rule.only.max_stock <= 0
    if is_for_no_stock and not _covers_sold_out(rule):
        raise ZedBotError("A rule leaves out what you have sold out of, unless you ask for that.")


def covers(rule: AlertRule, product: MyProduct, shop_id: int) -> bool:
    if rule.shop_id not in (None, shop_id) or rule.product not in (None, product.id):
        return False
    if is_sold_out(product) and not _covers_sold_out(rule):
        return False
    return rule.only.admits(product)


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
        parts = [f"{shop or 'A shop'} breaks, or has not run for {rule.hours or USUAL_HOURS} hours"]
    else:
        parts = [f"{shop or 'A competitor'} {_event_words(rule)}"]
    parts.extend(f"for {phrase}" for phrase in filter_words(rule.only))
    if rule.product:
        parts.append(f"for the product {rule.product}")
    if rule.with_sold_out:
        parts.append("also where I have sold out")
    if rule.recipients:
        parts.append(f"told to {' and '.join(rule.recipients)}")
    return ", ".join(parts)


def _covers_sold_out(rule: AlertRule) -> bool:
    return rule.with_sold_out or rule.only.in_stock is False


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
