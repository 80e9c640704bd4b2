"""The digest as a mail: HTML for reading, and a workbook that holds every event."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts.briefing import Situation, attention_of, key_figures, sections_of
from zedbot_scrapy.monitor.alerts.digest import HEADINGS, Attachment, Digest, digest_of
from zedbot_scrapy.monitor.alerts.inert import plain_link, without_markup
from zedbot_scrapy.monitor.reports.spreadsheet import Cell, Column, Table, write_workbook
from zedbot_scrapy.values.alerts import Event

if TYPE_CHECKING:
    from jinja2 import Template

Sheets = Callable[[], Sequence[Table]]

_IN_A_MAIL = 5
"""The events of one kind that are shown. Mail clients fold a long message away."""
_LARGEST_WORKBOOK = 7_000_000
"""In bytes. Encoding adds a third, and many mail servers refuse more than 10 MB."""
_EVENT_COLUMNS = [Column("kind", "Kind", 18), Column("event", "Event", 120), Column("url", "URL", 50)]


def mail_of(events: Sequence[Event], situation: Situation, sheets: Sheets, day: date) -> Digest:
    """The workbook has the events, and then the `sheets` unless these make it too large."""
    workbook = _whole_workbook(events, sheets)
    digest = digest_of(events)
    html = _template().render(
        title=digest.title,
        day=f"{day:%A}, {day.day} {day:%B %Y}",
        failures=situation.failures,
        figures=key_figures(situation),
        has_index=situation.index is not None and situation.index.value is not None,
        sections=sections_of(events, _IN_A_MAIL),
        attention=attention_of(events, situation),
        is_report_left_out=workbook is None,
    )
    attachment = Attachment(f"zedbot-{day}.xlsx", workbook or _workbook([_event_table(events)]))
    return replace(digest, html=html, attachment=attachment)


def _whole_workbook(events: Sequence[Event], sheets: Sheets) -> bytes | None:
    try:
        workbook = _workbook([_event_table(events), *sheets()])
    except ZedBotError:  # A report that cannot be written must not hold the events back.
        return None
    return workbook if len(workbook) <= _LARGEST_WORKBOOK else None


def _workbook(tables: Sequence[Table]) -> bytes:
    stream = io.BytesIO()
    write_workbook(tables, stream)
    return stream.getvalue()


def _event_table(events: Sequence[Event]) -> Table:
    order = list(HEADINGS)
    ordered = sorted(events, key=lambda event: (order.index(event.kind), -event.weight))
    rows = ([HEADINGS[event.kind], event.text, Cell(event.url, event.url)] for event in ordered)
    return Table("Alerts", _EVENT_COLUMNS, rows)


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader(__package__, ".")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    # Escaping keeps a shop's text out of the HTML. These keep it from acting in the plain part, or becoming a link.
    environment.filters["inert"] = without_markup
    environment.filters["link"] = plain_link
    return environment.get_template("mail.html")
