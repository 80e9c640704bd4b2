"""The alert rules, and trying them. The channels' addresses never reach the browser."""

from pydantic import BaseModel

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts.rules import OPTIONS, USUAL_HOURS
from zedbot_scrapy.monitor.my_products import catalogue_source
from zedbot_scrapy.operations.alerts import (
    add_alert_rule,
    list_alert_rules,
    list_channels,
    preview_digest,
    remove_alert_rule,
    send_test_message,
)
from zedbot_scrapy.operations.updating import finish_update
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.studio.draft import Json
from zedbot_scrapy.studio.messages import STARTED_BY, ById, Number, optional_number
from zedbot_scrapy.values.alerts import AlertRule, RuleKind

_PREVIEWED_LINES = 400


class TypedRule(BaseModel):
    kind: RuleKind
    percent: str = ""
    amount: str = ""
    hours: Number | None = None
    shop_id: Number | None = None
    brand: str = ""
    product: str = ""


def alerts(workspace: Workspace) -> Json:
    rules = [(listed.number, listed.words) for listed in list_alert_rules(workspace)]
    answer = {"rules": rules, "options": OPTIONS, "usual_hours": USUAL_HOURS}
    try:
        return answer | {"channels": list_channels(workspace)}
    except ZedBotError as error:
        return answer | {"channels": [], "fault": str(error)}


def add_alert(workspace: Workspace, asked: TypedRule) -> Json:
    rule = AlertRule(
        kind=asked.kind,
        percent=optional_number(asked.percent, "Percent"),
        amount=optional_number(asked.amount, "Amount"),
        hours=asked.hours,
        shop_id=asked.shop_id,
        brand=storable(asked.brand) or None,
        product=storable(asked.product).strip() or None,
    )
    add_alert_rule(workspace, rule)
    return {}


def remove_alert(workspace: Workspace, asked: ById) -> Json:
    remove_alert_rule(workspace, asked.id)
    return {}


def test_alerts(workspace: Workspace) -> Json:
    return {"faults": [(delivery.channel, delivery.fault) for delivery in send_test_message(workspace)]}


def preview_alerts(workspace: Workspace) -> Json:
    if catalogue_source(workspace.require_database()):
        finish_update(workspace, started_by=STARTED_BY)
    digest = preview_digest(workspace)
    if digest is None:
        return {"title": "There is nothing new.", "lines": [], "more": 0}
    lines = digest.body.split("\n")
    return {"title": digest.title, "lines": lines[:_PREVIEWED_LINES], "more": len(lines[_PREVIEWED_LINES:])}
