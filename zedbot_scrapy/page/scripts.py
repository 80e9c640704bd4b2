"""JSON as shops embed it in scripts and attributes."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from zedbot_scrapy import limits

_DECODER = json.JSONDecoder(strict=False)
_VALUE_START = re.compile(r"""(?:^|[=(,:]|\breturn)\s*(?=\{\s*"|\[\s*[{\["])""")
_DECIMAL_COMMA = re.compile(r'(":\s*)(\d+,\d+)(?=\s*[,}])')
_MAX_FALSE_STARTS = 200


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
    try:
        # Left alone, the repair would cut an unquoted 12,90 down to 12.
        return json_repair.loads(_DECIMAL_COMMA.sub(r'\1"\2"', text)) or None
    except (ValueError, RecursionError):
        return None


def json_values(script: str) -> Iterator[Any]:
    """Yield each outermost JSON object or array in a script: all of it, or what it assigns or passes on."""
    position = false_starts = 0
    while false_starts < _MAX_FALSE_STARTS and (start := _VALUE_START.search(script, position)):
        try:
            value, position = _DECODER.raw_decode(script, start.end())
        except (ValueError, RecursionError):
            position, false_starts = start.end() + 1, false_starts + 1
        else:
            yield value
