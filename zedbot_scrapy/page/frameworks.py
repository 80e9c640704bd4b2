"""The data that Next.js and Nuxt put into a page, in the form that it has once their scripts have run.

Next.js streams its data in pieces that may end anywhere, and hands scripts, JSON-LD among them, to a loader.
Nuxt flattens its data into one list in which every member of an object is an index, so `"price": 6` is no price.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from zedbot_scrapy.page.scripts import read_json, value_at

_STREAM_PIECE = re.compile(r"__next_f(?:\|\|\[\]\))?\.push\((?=\[)")
_LOADER_ENTRY = re.compile(r"__next_s(?:\|\|\[\]\))?\.push\((?=\[)")
_ROW_START = re.compile(rb"(?P<id>[0-9a-f]*):(?:T(?P<length>[0-9a-f]+),)?")
_JSON_LD = "application/ld+json"
_DATA_PIECE = 1
"""The tag of a streamed piece that holds text. The other tags start the stream or hold bytes."""
_DEEPEST = 60
_MOST_VALUES = 200_000
"""Values may be shared, so a small payload can unfold into a huge one."""


def is_next_piece(script: str) -> bool:
    return "__next_f" in script and _STREAM_PIECE.search(script) is not None


def next_stream(scripts: Iterable[str]) -> str:
    """The pieces of Next.js's stream, joined."""
    pieces = []
    for pushed in _pushed(_STREAM_PIECE, scripts):
        match pushed:
            case [tag, str(text)] if tag == _DATA_PIECE:
                pieces.append(text)
    return "".join(pieces)


def next_json_ld(scripts: Iterable[str], stream: str) -> Iterator[str]:
    """The JSON-LD blocks that Next.js adds to the page in the browser."""
    for entry in _pushed(_LOADER_ENTRY, scripts):
        yield from _script_bodies(entry)
    if _JSON_LD not in stream:
        return
    rows = _rows(stream)
    for row in rows.values():
        if _JSON_LD not in row:
            continue
        for body in _script_bodies(read_json(row)):
            # A long text has a row of its own, and is referred to as `$id`.
            yield rows.get(body[1:], "") if body.startswith("$") else body


def nuxt_data(payload: str) -> str:
    """Nuxt's flattened payload as ordinary JSON. It is empty if the payload cannot be read."""
    values = read_json(payload)
    if not isinstance(values, list) or not values:
        return ""
    return json.dumps(_Unfolding(values).value(0, ()), ensure_ascii=False)


class _Unfolding:
    """Reads the format of the JavaScript library devalue."""

    def __init__(self, values: list[Any]) -> None:
        self._values = values
        self._budget = _MOST_VALUES

    def value(self, index: object, outer: tuple[int, ...]) -> Any:
        """A negative index stands for `undefined` or the like. A value inside itself becomes None too."""
        self._budget -= 1
        if type(index) is not int or not 0 <= index < len(self._values):
            return None
        if index in outer or len(outer) > _DEEPEST or self._budget < 0:
            return None
        path = (*outer, index)
        match self._values[index]:
            case dict(members):
                return {key: self.value(member, path) for key, member in members.items()}
            case [str(kind), *parts]:
                return self._special(kind, parts, path)
            case list(entries):
                return [self.value(entry, path) for entry in entries]
            case plain:
                return plain

    def _special(self, kind: str, parts: list[Any], path: tuple[int, ...]) -> Any:
        if kind in ("Set", "Map"):
            return [self.value(part, path) for part in parts]
        if kind == "null":  # An object with no prototype, as keys and indexes in turn.
            return {str(key): self.value(member, path) for key, member in zip(parts[::2], parts[1::2], strict=False)}
        if not parts:
            return None
        if kind in ("Date", "BigInt", "RegExp", "Object"):
            return parts[0]
        return self.value(parts[0], path)  # One of Vue's wrappers, such as Ref or Reactive.


def _pushed(call: re.Pattern[str], scripts: Iterable[str]) -> Iterator[Any]:
    for script in scripts:
        if "__next_" in script:
            for found in call.finditer(script):
                yield value_at(script, found.end())


def _rows(stream: str) -> dict[str, str]:
    """Each row of the stream by its id. A row ends with its line, unless it states its length in bytes."""
    data = stream.encode(errors="replace")
    rows = {}
    position = 0
    while start := _ROW_START.match(data, position):
        if start["length"]:
            end = start.end() + int(start["length"], 16)
            position = min(end, len(data))
        else:
            line_end = data.find(b"\n", start.end())
            end = len(data) if line_end < 0 else line_end
            position = end + 1
        rows[start["id"].decode()] = data[start.end() : end].decode(errors="replace")
    return rows


def _script_bodies(data: Any) -> Iterator[str]:
    """The texts of the JSON-LD scripts among React's elements."""
    waiting = [data]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting.extend(reversed(value))
        elif isinstance(value, dict) and value.get("type") != _JSON_LD:
            waiting.extend(reversed(value.values()))
        else:
            match value:
                case {"children": str(body)} | {"dangerouslySetInnerHTML": {"__html": str(body)}}:
                    yield body
