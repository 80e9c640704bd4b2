"""What a manager reads first: a few figures, the events that matter most, and the shops that need attention."""

from collections.abc import Sequence
from dataclasses import dataclass

from zedbot_scrapy.monitor.alerts.digest import HEADINGS, Digest, digest_of, entry_of
from zedbot_scrapy.monitor.alerts.inert import without_domains, without_markup
from zedbot_scrapy.monitor.reports.wording import counted
from zedbot_scrapy.monitor.troubles import LATE, TroubledShop
from zedbot_scrapy.values.alerts import Event, RuleKind
from zedbot_scrapy.values.market import MarketFigures, PriceIndex

_FEW_EVENTS = 12
"""So many can be read at a glance, and are all shown."""
_IN_A_CHAT = 2
"""The events of one kind that the short form shows."""


@dataclass(frozen=True, slots=True)
class Situation:
    """How things stand when a digest is sent."""

    figures: MarketFigures | None = None
    index: PriceIndex | None = None
    index_week_before: float | None = None
    shops: Sequence[TroubledShop] = ()
    failures: Sequence[str] = ()
    """What has failed in the night, in sentences that come before all else."""


@dataclass(frozen=True, slots=True)
class Figure:
    value: str
    label: str
    note: str


@dataclass(frozen=True, slots=True)
class Section:
    """The weightiest events of one kind."""

    heading: str
    events: list[Event]
    total: int

    @property
    def more(self) -> int:
        return self.total - len(self.events)


def key_figures(situation: Situation) -> list[Figure]:
    figures = situation.figures
    index = situation.index
    if figures is None:
        return []
    shown = []
    if index is not None and index.value is not None:
        note = f"over {counted(index.products, 'product')}"
        if situation.index_week_before is not None:
            note = f"{index.value - situation.index_week_before:+.1f} in a week, {note}"
        shown.append(Figure(f"{index.value:.1f}", "price index", note))
    compared = figures.undercut + figures.level + figures.cheapest
    if compared:
        shown.append(Figure(f"{figures.undercut:,}", "undercut", f"of {compared:,} compared"))
        shown.append(Figure(f"{figures.cheapest + figures.level:,}", "cheapest or level", f"of {compared:,} compared"))
    if figures.breaches:
        shown.append(Figure(f"{figures.breaches:,}", "under MAP", "offers in breach"))
    return shown


def sections_of(events: Sequence[Event], most: int) -> list[Section]:
    """Group the events about products. Of many, each kind shows the `most` weightiest, and a product only once."""
    about_products = [event for event in events if event.kind is not RuleKind.BROKEN]
    sections = []
    for kind, heading in HEADINGS.items():
        of_kind = sorted((event for event in about_products if event.kind is kind), key=lambda event: -event.weight)
        if of_kind:
            shown = of_kind if len(about_products) <= _FEW_EVENTS else _one_a_product(of_kind)[:most]
            sections.append(Section(heading[0].upper() + heading[1:], shown, len(of_kind)))
    return sections


def attention_of(events: Sequence[Event], situation: Situation) -> list[str]:
    """Return a sentence for each trouble that is news, and then for each that lasts."""
    news = [event for event in events if event.kind is RuleKind.BROKEN]
    told = {event.subject for event in news}
    lasting = [trouble_event(shop) for shop in situation.shops]
    return [without_markup(event.text) for event in news + [event for event in lasting if event.subject not in told]]


def trouble_event(shop: TroubledShop) -> Event:
    name = shop.label.replace("@", " at ")
    if shop.trouble == LATE:
        text = f"{name} has not run since {shop.last_crawled_at:%Y-%m-%d %H:%M} UTC."
    else:
        text = f"{name} is {shop.trouble}: {without_domains(shop.detail)}"
    return Event(RuleKind.BROKEN, text, subject=name)


def short_digest(events: Sequence[Event], situation: Situation) -> Digest:
    """Return the form for a chat, in plain text."""
    parts = list(situation.failures)
    figures = key_figures(situation)
    if figures:
        parts.append("Now: " + "; ".join(f"{figure.value} {figure.label}" for figure in figures) + ".")
    for section in sections_of(events, _IN_A_CHAT):
        lines = [f"{section.heading} ({section.total:,})", *map(entry_of, section.events)]
        if section.more:
            lines.append(f"and {section.more:,} more")
        parts.append("\n".join(lines))
    attention = attention_of(events, situation)
    if attention:
        parts.append("\n".join(["Shops that need attention", *(f"- {sentence}" for sentence in attention)]))
    return Digest(digest_of(events).title, "\n\n".join(parts))


def _one_a_product(events: Sequence[Event]) -> list[Event]:
    first: dict[str, Event] = {}
    for event in events:
        first.setdefault(event.subject or event.text, event)
    return list(first.values())
