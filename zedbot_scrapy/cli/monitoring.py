"""What the commands about the user's own prices have in common."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from zedbot_scrapy.cli.terminal import say
from zedbot_scrapy.errors import ZedBotError

_MOST_NOTES = 10


def named_columns(given: Iterable[str], side: str = "mine") -> dict[str, str]:
    """Read the --column options. One may be for a side alone, as mine.name=Thing is."""
    columns = {}
    for text in given:
        key, equals, heading = text.partition("=")
        only, _, field = key.strip().lower().rpartition(".")
        if not equals or only not in ("", "mine", "theirs"):
            raise ZedBotError(f"--column: write {text!r} as FIELD=HEADING, such as name=Description.")
        if only in ("", side):
            columns[field] = heading.strip()
    return columns


def tell_notes(path: Path, notes: Sequence[str]) -> None:
    for note in notes[:_MOST_NOTES]:
        say(note, stderr=True)
    if len(notes) > _MOST_NOTES:
        say(f"{path}: {len(notes) - _MOST_NOTES:,} more such notes.", stderr=True)
