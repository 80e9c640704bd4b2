"""Events as one message in plain text."""

from collections.abc import Sequence
from dataclasses import dataclass

from zedbot_scrapy.monitor.alerts.inert import plain_link, without_markup
from zedbot_scrapy.values.alerts import Event, RuleKind

HEADINGS = {
    RuleKind.BROKEN: "shops in trouble",
    RuleKind.BREACH: "under MAP",
    RuleKind.UNDERCUT: "undercut",
    RuleKind.FLOOR: "under the floor",
    RuleKind.DROP: "cheaper",
    RuleKind.RISE: "dearer",
    RuleKind.OUT_OF_STOCK: "out of stock",
    RuleKind.BACK_IN_STOCK: "back in stock",
}
_HEADINGS_OF_ONE = HEADINGS | {RuleKind.BROKEN: "shop in trouble"}


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Digest:
    title: str
    body: str
    """In plain text."""
    html: str | None = None
    attachment: Attachment | None = None


TEST_MESSAGE = Digest("ZedBot: a test", "This is a test. Your alerts will arrive here.")


def digest_of(events: Sequence[Event]) -> Digest:
    """Group the events by their kind. No text of a shop's reaches the title, or begins a line."""
    counts = []
    sections = []
    for kind, heading in HEADINGS.items():
        entries = [entry_of(event) for event in events if event.kind is kind]
        if not entries:
            continue
        counts.append(f"{len(entries):,} {_HEADINGS_OF_ONE[kind] if len(entries) == 1 else heading}")
        sections.append("\n".join([f"{heading[0].upper()}{heading[1:]} ({len(entries):,})", *entries]))
    return Digest(f"ZedBot: {', '.join(counts)}", "\n\n".join(sections))


def entry_of(event: Event) -> str:
    line = f"- {without_markup(event.text)}"
    link = plain_link(event.url) if event.url else None
    return f"{line}\n  {link}" if link else line
