"""Convert a wrapper of the 2016 ZedBot to today's format and field names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zedbot_scrapy import limits
from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.editing import RuleJson
from zedbot_scrapy.wrapper.loading import load_wrapper
from zedbot_scrapy.wrapper.original.entries import Notes, read_entries
from zedbot_scrapy.wrapper.original.fields import convert_record

__all__ = ["Imported", "convert", "import_file"]


@dataclass(frozen=True, slots=True)
class Imported:
    wrapper: RuleJson
    notes: tuple[tuple[str, str], ...]
    """What was left out or changed: the old rule's path, and why."""


def import_file(path: Path, encoding: str = "utf-8") -> Imported:
    text = files.read_text(path, encoding, limits.WRAPPER_BYTES)
    return convert(files.parse_object(text, str(path), last_key_wins=True), str(path))


def convert(old: dict[str, Any], origin: str) -> Imported:
    """Raises WrapperError for a file of another kind, or one with no rule to carry over."""
    notes: Notes = {}
    entries = read_entries(old, notes)
    if not any(entry.name == "document" for entry in entries):
        raise WrapperError(f'{origin}: this is no wrapper of the 2016 ZedBot, which has "document" under "children".')
    head: RuleJson = {"format": 1, "schema": "product"}
    address = str(old.get("url") or "").strip()
    start = absolute_url("", address if "://" in address else f"http://{address}")
    if start:
        head["start_urls"] = [start]
    else:
        notes["url"] = "it is not a web address, so the wrapper has no start URL"
    if str(old.get("enabled")).lower() in ("false", "0"):
        notes["enabled"] = "wrappers have no switch; keep this one out of the wrappers folder to leave it off"
    rule = convert_record(entries, notes)
    if not rule["children"]:
        reasons = "".join(f"\n{path}: {reason}" for path, reason in notes.items())
        raise WrapperError(f"{origin}: no rule of this wrapper reads a product's field.{reasons}")
    load_wrapper(head | rule, name=origin)
    return Imported(head | rule, tuple(notes.items()))
