"""Write to the terminal so that a shop's text stays text: no markup, no escape sequences."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPED_WIDTH = 200
_CELL_LENGTH = 200


def console(*, stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def plain(value: object, limit: int | None = None) -> Text:
    """Return any value as inert text, cut to `limit` characters."""
    if value is None:
        return Text("")
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else str(value)
    text = _CONTROL.sub("\ufffd", text)
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    return Text(text)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> Table:
    """Cells may be any value, or a `Text` that is already made."""
    grid = Table(title=plain(title) if title else None, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for column in columns:
        grid.add_column(plain(column), overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else plain(cell, _CELL_LENGTH) for cell in row))
    return grid


def say(message: object, *, stderr: bool = False) -> None:
    console(stderr=stderr).print(plain(message), soft_wrap=True)


def complain(message: object) -> None:
    say(f"zedbot: {message}", stderr=True)


def print_json_line(data: Any) -> None:
    line = _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(data, ensure_ascii=False))
    sys.stdout.buffer.write(line.encode() + b"\n")
