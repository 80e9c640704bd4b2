"""Read a pricing rule from its options, and show rules and previews in a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from pydantic import TypeAdapter

from zedbot_scrapy.cli.suggestions import actor, show_changes
from zedbot_scrapy.cli.tables import print_records
from zedbot_scrapy.cli.terminal import console, print_json_line, say, table
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.numbers import typed_number
from zedbot_scrapy.monitor.reports.reasons import GUARD_NAMES
from zedbot_scrapy.monitor.reports.suggestions import RuleView, rules_table
from zedbot_scrapy.monitor.reports.wording import counted
from zedbot_scrapy.operations import pricing_rules as operations
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.values.catalogue_filter import CatalogueFilter
from zedbot_scrapy.values.pricing_rule import DEFAULT_MAX_MOVE, Aim, Guards, PricingRule

_IN_PERCENT = ("--percent", "--min-margin", "--max-move")


@dataclass(frozen=True, slots=True)
class TypedRule:
    """A rule's options as they were typed. One that was not given is None."""

    aim: Aim | None = None
    rank: int | None = None
    rival: str | None = None
    percent: str | None = None
    amount: str | None = None
    min_margin: str | None = None
    floor: str | None = None
    ceiling: str | None = None
    max_move: str | None = None
    ending: str | None = None


@dataclass(frozen=True, slots=True)
class Draft:
    """A rule that is not saved yet, or not in this form."""

    rule: PricingRule
    replacing: RuleView | None
    place: int | None


def draft_rule(
    workspace: Workspace, typed: TypedRule, products: CatalogueFilter | None, edited: int | None, place: int | None
) -> Draft:
    """Return a new rule, or the one in the place `edited` with what was typed laid over it."""
    earlier = None if edited is None else _rule_at(workspace, edited)
    rule = earlier.rule if earlier else PricingRule(Aim.CHEAPEST)
    if typed.aim is not None and typed.aim is not rule.aim:
        rule = replace(rule, aim=typed.aim, rank=None, shop_id=None)
    if typed.rank is not None:
        rule = replace(rule, rank=typed.rank)
    if typed.rival is not None:
        rule = replace(rule, shop_id=operations.find_rival(workspace, typed.rival))
    if typed.percent is not None or typed.amount is not None:
        rule = replace(rule, percent=_figure(typed.percent, "--percent"), amount=_figure(typed.amount, "--amount"))
    if products is not None:
        rule = replace(rule, products=products)
    return Draft(replace(rule, guards=_guards(typed, rule.guards)), earlier, place)


def save_rule(workspace: Workspace, draft: Draft) -> None:
    if draft.replacing is None:
        operations.add_pricing_rule(workspace, draft.rule, by=actor(), place=draft.place)
        return
    rule = None if draft.rule == draft.replacing.rule else draft.rule
    if rule is None and draft.place is None:
        raise ZedBotError("The rule is like that already. Give the options that are to change.")
    operations.edit_pricing_rule(workspace, draft.replacing.id, rule, by=actor(), place=draft.place)


def remove_rule(workspace: Workspace, place: int) -> None:
    operations.remove_pricing_rule(workspace, _rule_at(workspace, place).id)


def show_rules(workspace: Workspace, *, as_json: bool = False) -> None:
    rules = operations.list_pricing_rules(workspace)
    if as_json:
        print_records(rules_table(rules))
    elif rules:
        rows = [(each.place, each.aim, each.products, each.guards, _authors(each)) for each in rules]
        console().print(table(["rule", "aims at", "products", "guards", "made by"], rows))
    else:
        say("There are no pricing rules.")


def show_preview(workspace: Workspace, draft: Draft, *, as_json: bool) -> None:
    replacing = draft.replacing.id if draft.replacing else None
    preview = operations.preview_pricing_rule(
        workspace, draft.rule, replacing=replacing, place=draft.place, sample=None
    )
    if as_json:
        print_json_line(TypeAdapter(operations.Preview).dump_python(preview, mode="json"))
        return
    show_changes(preview.examples)
    say("\n".join(_preview_lines(preview)))


def _preview_lines(preview: operations.Preview) -> Iterator[str]:
    effect = preview.effect
    yield (
        f"The rule covers {counted(preview.covered, 'product')} and prices {effect.products:,}. Of the others, "
        f"{preview.taken_earlier:,} go by an earlier rule, {preview.pinned:,} are pinned "
        f"and {preview.without_offer:,} have nothing to aim at."
    )
    if effect.cuts:
        yield f"Prices: {counted(effect.cuts, 'cut')}, by {effect.mean_cut}% on average."
    if effect.rises:
        yield f"Prices: {counted(effect.rises, 'rise')}, by {effect.mean_rise:+}% on average."
    if effect.products:
        yield (
            f"Ranks: the mean goes from {effect.before.mean_rank} to {effect.after.mean_rank}, "
            f"and first places from {effect.before.cheapest:,} to {effect.after.cheapest:,}."
        )
    if effect.before.mean_margin is not None:
        name = "Gross margins" if effect.has_gross_margins else "Margins"
        yield f"{name}: the mean goes from {effect.before.mean_margin}% to {effect.after.mean_margin}%."
    for guard, count in effect.stopped_by.items():
        yield f"Stopped by {GUARD_NAMES[guard]}: {count:,}."
    if effect.races:
        yield f"Cuts towards a rival that seems to follow your price: {effect.races:,}."
    yield "Nothing is saved."


def _rule_at(workspace: Workspace, place: int) -> RuleView:
    for rule in operations.list_pricing_rules(workspace):
        if rule.place == place:
            return rule
    raise ZedBotError(f"There is no rule {place}. `zedbot reprice --rules` lists them.")


def _guards(typed: TypedRule, earlier: Guards) -> Guards:
    max_move = _figure(typed.max_move, "--max-move", earlier.max_move)
    return Guards(
        min_margin=_figure(typed.min_margin, "--min-margin", earlier.min_margin),
        floor=_figure(typed.floor, "--floor", earlier.floor),
        ceiling=_figure(typed.ceiling, "--ceiling", earlier.ceiling),
        max_move=DEFAULT_MAX_MOVE if max_move is None else max_move,
        ending=_figure(typed.ending, "--ending", earlier.ending),
    )


def _figure(text: str | None, flag: str, earlier: Decimal | None = None) -> Decimal | None:
    """Read a number that may have a sign, or begin with its decimal mark as `.99` does."""
    if text is None:
        return earlier
    text = text.strip()
    if text.lower() == "none":
        return None
    digits = text[1:] if text.startswith(("-", "+")) else text
    if digits.startswith((".", ",")):
        digits = f"0{digits}"
    if flag not in _IN_PERCENT and digits.endswith("%"):
        raise ZedBotError(f"{flag} takes an amount, and {text!r} is a percentage.")
    number = typed_number(digits, flag)
    return -number if text.startswith("-") else number


def _authors(rule: RuleView) -> str:
    made = f"{rule.made_by} on {rule.made_at.date()}"
    return f"{made}, changed by {rule.changed_by} on {rule.changed_at.date()}" if rule.changed_at else made
