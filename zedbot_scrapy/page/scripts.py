"""JSON as shops embed it in scripts and attributes."""

import html
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from zedbot_scrapy import limits

_DECODER = json.JSONDecoder(strict=False)
_VALUE_START = re.compile(r"""(?:^|[=(,:]|\breturn)\s*(?=\{\s*"|\[\s*[{\["])""")
_DECIMAL_COMMA = re.compile(r'(":\s*)(\d+,\d+)(?=\s*[,}])')
_TEXT_MEMBER = re.compile(r"""(":\s*")((?:(?!"\s*:).)*?)("(?=\s*(?:,\s*"[@\w:]+"\s*:|,?\s*[}\]])))""", re.DOTALL)
_MAX_FALSE_STARTS = 200
_NAME_KEY = re.compile(r"""(?:[nN]ame|[tT]itle)["']?\s*:\s*\[?(?:"(?:[^"\\]|\\.)*|'(?:[^'\\]|\\.)*)$""")
_BRACE = re.compile("[{}]")
_MEMBER = re.compile(
    r"""[{}]|(?<![\w-])(?P<key>[\w-]+)["']?\s*:\s*\[?
    (?:(?P<quoted>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')|(?P<bare>[0-9.]+|true|false))(?=\s*[,}\]])""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)")
_MAX_MENTIONS = 60
_MAX_OBJECT = 30_000
_MAX_LITERAL = 100_000
_BRACKET = re.compile(r"""[\[\]{}]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_DEPTH_CHANGES = {"{": 1, "[": 1, "}": -1, "]": -1}
_CODE = re.compile(r"\bfunction ?\(|=>")


def read_json(text: str) -> Any:
    """Read a block that is meant to be JSON, mending what templates break; None if nothing can be read."""
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        pass
    if len(text) > limits.REPAIRED_JSON_BYTES:
        return None
    import json_repair

    if '"' not in text:
        text = html.unescape(text)
    # Left alone, the repair would cut a name at its inch mark, and an unquoted 12,90 down to 12.
    text = _TEXT_MEMBER.sub(_with_quotes_escaped, text)
    text = _DECIMAL_COMMA.sub(r'\1"\2"', text)
    try:
        return json_repair.loads(text) or None
    except (ValueError, RecursionError):
        return None


def _with_quotes_escaped(member: re.Match[str]) -> str:
    return member[1] + re.sub(r'(?<!\\)"', r'\\"', member[2]) + member[3]


def json_values(script: str) -> Iterator[Any]:
    """Yield each outermost JSON object or array in a script: all of it, or what it assigns or passes on."""
    position = 0
    false_starts = 0
    while false_starts < _MAX_FALSE_STARTS:
        start = _VALUE_START.search(script, position)
        if start is None:
            return
        try:
            value, position = _DECODER.raw_decode(script, start.end())
        except (ValueError, RecursionError):
            position = start.end() + 1
            false_starts += 1
        else:
            yield value


def value_at(script: str, start: int) -> Any:
    """The object or array that opens there, as JSON or as a JavaScript literal; None if it cannot be read."""
    try:
        return _DECODER.raw_decode(script, start)[0]
    except (ValueError, RecursionError):
        pass
    depth = 0
    for token in _BRACKET.finditer(script, start, start + _MAX_LITERAL):
        depth += _DEPTH_CHANGES.get(token[0], 0)
        if depth == 0:
            literal = script[start : token.end()]
            return None if _CODE.search(literal) else read_json(literal.replace("\\/", "/"))
    return None


def objects_naming(script: str, words: str) -> Iterator[dict[str, Any]]:
    """Yield the objects that have a name or a title with these words, without reading the rest of a large script.

    They may be JSON, JSON inside a string, or JavaScript literals, of which only the plain members are read.
    """
    if words not in script:
        return
    if 'ame\\":' in script or 'itle\\":' in script:
        yield from _objects_naming(script.replace('\\\\"', "'").replace('\\"', '"'), words)
    yield from _objects_naming(script, words)


def _objects_naming(script: str, words: str) -> Iterator[dict[str, Any]]:
    seen = set()
    for found in islice(re.finditer(re.escape(words), script), _MAX_MENTIONS):
        key = _NAME_KEY.search(script, max(found.start() - 150, 0), found.start())
        start = _opening_brace(script, key.start()) if key else None
        if start is None or start in seen:
            continue
        seen.add(start)
        try:
            yield _DECODER.raw_decode(script, start)[0]
        except (ValueError, RecursionError):
            yield _plain_members(script, start)


def _opening_brace(script: str, position: int) -> int | None:
    depth = 0
    for brace in _BRACE.finditer(script[max(position - _MAX_OBJECT, 0) : position][::-1]):
        depth += 1 if brace[0] == "}" else -1
        if depth < 0:
            return position - brace.end()
    return None


def _plain_members(script: str, start: int) -> dict[str, Any]:
    members: dict[str, Any] = {}
    depth = 0
    for token in _MEMBER.finditer(script, start, start + _MAX_OBJECT):
        if token["key"] is None:
            depth += _DEPTH_CHANGES.get(token[0], 0)
            if depth == 0:
                break
        elif depth == 1:
            members.setdefault(token["key"], token["bare"] or _ESCAPE.sub(_unescape, token["quoted"][1:-1]))
    return members


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else escape[1]
