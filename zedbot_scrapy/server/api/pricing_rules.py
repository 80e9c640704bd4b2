"""The ordered rules from which prices are suggested, and what one would do before it is saved."""

from decimal import Decimal
from http import HTTPStatus
from typing import Annotated

from fastapi import Query

from zedbot_scrapy.monitor.reports.suggestions import RuleView
from zedbot_scrapy.operations import pricing_rules
from zedbot_scrapy.server.answers import Page
from zedbot_scrapy.server.filters import CatalogueLimits
from zedbot_scrapy.server.parameters import Body, CurrentCaller, CurrentWorkspace, Number, TypedNumber, number_in
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values.pricing_rule import DEFAULT_MAX_MOVE, Aim, Guards, PricingRule

router = api_router("Pricing rules")


class RuleDefinition(CatalogueLimits):
    aim: Aim
    rank: Number | None = None
    shop_id: Number | None = None
    """The competitor of a rule that aims at a rival."""
    percent: TypedNumber | None = None
    amount: TypedNumber | None = None
    """Either is added to the total that is aimed at. It is negative for a price below that."""
    min_margin: TypedNumber | None = None
    floor: TypedNumber | None = None
    ceiling: TypedNumber | None = None
    max_move: TypedNumber | None = None
    ending: TypedNumber | None = None
    place: Number | None = None
    """From 1. Without it, a new rule comes last and a saved one stays where it is."""

    def rule(self) -> PricingRule:
        max_move = number_in(self.max_move, "The largest move")
        guards = Guards(
            min_margin=number_in(self.min_margin, "The least margin"),
            floor=number_in(self.floor, "The floor"),
            ceiling=number_in(self.ceiling, "The ceiling"),
            max_move=DEFAULT_MAX_MOVE if max_move is None else max_move,
            ending=number_in(self.ending, "The ending"),
        )
        return PricingRule(
            aim=self.aim,
            rank=self.rank,
            shop_id=self.shop_id,
            percent=_signed_number_in(self.percent, "The percentage"),
            amount=_signed_number_in(self.amount, "The amount"),
            guards=guards,
            products=self.only(),
        )


class RuleTrial(RuleDefinition):
    replacing: Number | None = None
    """The id of the saved rule that this is a new definition of."""


class RuleMove(Body):
    place: Number
    """From 1."""


@router.get("/pricing-rules")
def list_pricing_rules(workspace: CurrentWorkspace) -> Page[RuleView]:
    """A product is priced by the first rule that covers it and has an offer to aim at."""
    return Page(pricing_rules.list_pricing_rules(workspace))


@router.get("/pricing-rules/preview")
def preview_pricing_rule(workspace: CurrentWorkspace, asked: Annotated[RuleTrial, Query()]) -> pricing_rules.Preview:
    """What a rule would do to a sample of its products. It stores nothing, and does not wait for matching."""
    return pricing_rules.preview_pricing_rule(workspace, asked.rule(), replacing=asked.replacing, place=asked.place)


@router.post("/pricing-rules", status_code=HTTPStatus.CREATED)
def add_pricing_rule(workspace: CurrentWorkspace, caller: CurrentCaller, asked: RuleDefinition) -> RuleView:
    return pricing_rules.add_pricing_rule(workspace, asked.rule(), by=caller.name, place=asked.place)


@router.get("/pricing-rules/{rule_id}")
def get_pricing_rule(workspace: CurrentWorkspace, rule_id: Number) -> RuleView:
    return pricing_rules.get_pricing_rule(workspace, rule_id)


@router.put("/pricing-rules/{rule_id}")
def replace_pricing_rule(
    workspace: CurrentWorkspace, caller: CurrentCaller, rule_id: Number, asked: RuleDefinition
) -> RuleView:
    return pricing_rules.edit_pricing_rule(workspace, rule_id, asked.rule(), by=caller.name, place=asked.place)


@router.patch("/pricing-rules/{rule_id}")
def move_pricing_rule(workspace: CurrentWorkspace, caller: CurrentCaller, rule_id: Number, asked: RuleMove) -> RuleView:
    return pricing_rules.edit_pricing_rule(workspace, rule_id, by=caller.name, place=asked.place)


@router.delete("/pricing-rules/{rule_id}", status_code=HTTPStatus.NO_CONTENT)
def remove_pricing_rule(workspace: CurrentWorkspace, rule_id: Number) -> None:
    pricing_rules.remove_pricing_rule(workspace, rule_id)


def _signed_number_in(text: str | None, name: str) -> Decimal | None:
    typed = (text or "").strip()
    size = number_in(typed.removeprefix("-"), name)
    if size is not None and typed.startswith("-"):
        return -size
    return size
