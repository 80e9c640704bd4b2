"""Refuse a pricing rule that cannot be meant."""

from decimal import Decimal

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.values.pricing_rule import Aim, Guards, PricingRule

_LARGEST_AMOUNT = Decimal(10**12)
_MOST_DECIMALS = 9
_LAST_RANK = 1000
_LARGEST_PERCENT = 1000
_LARGEST_ENDING = 10_000
"""Prices in some currencies end in 9900."""


def check_rule(rule: PricingRule) -> None:
    _check_aim(rule)
    check_figure(rule.percent, "percent")
    check_figure(rule.amount, "amount")
    if rule.percent is not None and rule.amount is not None:
        raise ZedBotError("A rule takes a percentage or an amount, not both.", parameter="amount")
    if rule.percent is not None and not -100 < rule.percent <= _LARGEST_PERCENT:
        raise ZedBotError(f"The percentage must be above -100 and at most {_LARGEST_PERCENT}.", parameter="percent")
    _check_guards(rule.guards)


def check_figure(figure: Decimal | None, parameter: str) -> None:
    """Refuse what is no number, or has more digits than the sums keep."""
    if figure is None:
        return
    if not figure.is_finite() or figure.copy_abs() >= _LARGEST_AMOUNT or figure != round(figure, _MOST_DECIMALS):
        raise ZedBotError(f"{figure} is too large or too fine a number.", parameter=parameter)


def _check_aim(rule: PricingRule) -> None:
    if rule.aim is Aim.RANK and not 1 <= (rule.rank or 0) <= _LAST_RANK:
        raise ZedBotError(f"A rule that aims at a rank needs one from 1 to {_LAST_RANK}.", parameter="rank")
    if rule.aim is not Aim.RANK and rule.rank is not None:
        raise ZedBotError("Only a rule that aims at a rank takes one.", parameter="rank")
    if rule.aim is Aim.RIVAL and rule.shop_id is None:
        raise ZedBotError("A rule that aims at a rival must name it.", parameter="shop_id")
    if rule.aim is not Aim.RIVAL and rule.shop_id is not None:
        raise ZedBotError("Only a rule that aims at a rival names one.", parameter="shop_id")


def _check_guards(guards: Guards) -> None:
    check_figure(guards.min_margin, "min_margin")
    check_figure(guards.floor, "floor")
    check_figure(guards.ceiling, "ceiling")
    check_figure(guards.max_move, "max_move")
    check_figure(guards.ending, "ending")
    if guards.min_margin is not None and not 0 <= guards.min_margin < 100:
        raise ZedBotError("A margin is a share of the price, from 0 to under 100 percent.", parameter="min_margin")
    if not 0 < guards.max_move <= 100:
        raise ZedBotError("The largest move must be above 0 and at most 100 percent.", parameter="max_move")
    if guards.floor is not None and guards.floor <= 0:
        raise ZedBotError("The floor must be above 0.", parameter="floor")
    if guards.ceiling is not None and guards.ceiling <= 0:
        raise ZedBotError("The ceiling must be above 0.", parameter="ceiling")
    if guards.floor is not None and guards.ceiling is not None and guards.ceiling < guards.floor:
        raise ZedBotError("The ceiling lies under the floor.", parameter="ceiling")
    if guards.ending is not None and not 0 <= guards.ending < _LARGEST_ENDING:
        raise ZedBotError("An ending is the last digits of a price, such as 0.90, 0.99 or 9.", parameter="ending")
