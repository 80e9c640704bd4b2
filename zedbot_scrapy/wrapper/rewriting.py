"""Write a changed wrapper over its file, and leave the spelling and layout of the rest as its author had them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.wrapper import files

_BETWEEN_TOKENS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


@dataclass(frozen=True, slots=True)
class _Member:
    """A key and its value as they are written, with the spaces before the key and around the colon."""

    key: str
    lead: str
    head: str
    value: str


def rewrite_object(path: Path, data: dict[str, Any]) -> None:
    with suppress(OSError, UnicodeError, WrapperError):  # With no old text to go by, it is written afresh.
        content = path.read_bytes()
        files.parse_object(content, str(path))
        files.write_text(path, rewritten_text(content.decode(), data))
        return
    files.write_object(path, data)


def rewritten_text(text: str, data: dict[str, Any]) -> str:
    start = text.index("{")
    end = text.rindex("}") + 1
    body = _rewritten(text[start:end], data, "")
    if "\r\n" in text:
        body = re.sub(r"\r?\n", "\r\n", body)
    return text[:start] + body + text[end:]


def _rewritten(text: str, new: Any, indent: str) -> str:
    old = json.loads(text)
    if old == new and isinstance(old, bool) == isinstance(new, bool):
        return text
    if not _has_members(old) or not _has_members(new):
        return files.to_json(new, indent or " ")
    listed = list(_members(text))
    members = {member.key: member for member in listed}
    kept_keys = [key for key in members if key in new]
    added_keys = [key for key in new if key not in members]
    written: list[str] = []
    for key in kept_keys + added_keys:
        member = members.get(key) or _Member(key, listed[-1].lead or " ", f"{files.to_json(key)}: ", "null")
        inner = member.lead.rpartition("\n")[2] if "\n" in member.lead else indent
        lead = member.lead if written else listed[0].lead
        written.append(lead + member.head + _rewritten(member.value, new[key], inner))
    closing = text[len(text[:-1].rstrip()) :]
    return "{" + ",".join(written) + closing


def _has_members(value: Any) -> bool:
    return isinstance(value, dict) and bool(value)


def _members(text: str) -> Iterator[_Member]:
    def next_token(position: int) -> int:
        return _BETWEEN_TOKENS.match(text, position).end()  # type: ignore[union-attr]

    end = 1
    start = next_token(end)
    while text[start] != "}":
        key, key_end = _decode(text, start)
        lead = text[end:start].rpartition(",")[2]
        value_start = next_token(key_end)
        _, end = _decode(text, value_start)
        yield _Member(key.strip(), lead, text[start:value_start], text[value_start:end])
        start = next_token(end)
