"""The alert rules, and a preview of the digest. The channels' addresses never leave the server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts.rules import OPTIONS
from zedbot_scrapy.monitor.troubles import USUAL_HOURS
from zedbot_scrapy.operations import alerts, channels
from zedbot_scrapy.operations.alerts import ListedRule
from zedbot_scrapy.operations.updating import finish_update, matching_state
from zedbot_scrapy.server.answers import Page
from zedbot_scrapy.server.filters import TypedFilter
from zedbot_scrapy.server.parameters import Body, CurrentCaller, CurrentWorkspace, Number, Text, TypedNumber, number_in
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values.alerts import AlertRule, RuleKind

router = api_router("Alerts")

_PREVIEWED_LINES = 400


class TypedAlertRule(Body):
    kind: RuleKind
    percent: TypedNumber | None = None
    amount: TypedNumber | None = None
    hours: Number | None = None
    shop_id: Number | None = None
    product: Text = ""
    """Your own id of a product."""
    only: TypedFilter = TypedFilter()
    with_sold_out: bool = False
    """Whether it also covers what you have sold out of."""
    recipients: tuple[Text, ...] = ()
    """The mail addresses that are told in place of the channels."""


@dataclass(frozen=True, slots=True)
class AlertRules(Page[ListedRule]):
    options: Mapping[RuleKind, Sequence[str]] = field(default_factory=lambda: OPTIONS)
    """The fields that each kind of rule takes."""
    usual_hours: int = USUAL_HOURS


@dataclass(frozen=True, slots=True)
class ChannelNames:
    channels: list[str]
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class DigestPreview:
    title: str
    lines: list[str]
    more: int
    """The lines that are left out."""


@router.get("/alerts/rules")
def list_alert_rules(workspace: CurrentWorkspace) -> AlertRules:
    return AlertRules(alerts.list_alert_rules(workspace))


@router.post("/alerts/rules", status_code=HTTPStatus.CREATED)
def add_alert_rule(workspace: CurrentWorkspace, caller: CurrentCaller, asked: TypedAlertRule) -> ListedRule:
    """Add a rule, unless an equal one exists."""
    rule = AlertRule(
        kind=asked.kind,
        percent=number_in(asked.percent, "Percent"),
        amount=number_in(asked.amount, "Amount"),
        hours=asked.hours,
        shop_id=asked.shop_id,
        only=asked.only.value(),
        with_sold_out=asked.with_sold_out,
        recipients=asked.recipients,
        product=asked.product.strip() or None,
    )
    number = alerts.add_alert_rule(workspace, rule, by=caller.name)
    [listed] = [listed for listed in alerts.list_alert_rules(workspace) if listed.number == number]
    return listed


@router.delete("/alerts/rules/{number}", status_code=HTTPStatus.NO_CONTENT)
def remove_alert_rule(workspace: CurrentWorkspace, number: Number) -> None:
    alerts.remove_alert_rule(workspace, number)


@router.get("/alerts/digest")
def preview_digest(workspace: CurrentWorkspace, caller: CurrentCaller) -> DigestPreview:
    """What the next digest would say. Its events stay untold."""
    workspace.require_database()
    if matching_state(workspace).source is not None:
        finish_update(workspace, started_by=caller.name)
    digest = alerts.preview_digest(workspace)
    if digest is None:
        return DigestPreview("There is nothing new.", [], 0)
    lines = digest.body.split("\n")
    return DigestPreview(digest.title, lines[:_PREVIEWED_LINES], len(lines[_PREVIEWED_LINES:]))


@router.get("/alerts/channels")
def list_channel_names(workspace: CurrentWorkspace) -> ChannelNames:
    """Where the digest goes, by name alone."""
    try:
        return ChannelNames([channel.name for channel in channels.list_channels(workspace)])
    except ZedBotError as error:
        return ChannelNames([], str(error))
