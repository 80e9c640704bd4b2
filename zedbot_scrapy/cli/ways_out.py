"""Word an error's way out for the command line."""

import shlex
import sys
from typing import Any

from zedbot_scrapy.errors import Problem, ZedBotError

WAYS_OUT = {
    "no-shops": "Run `zedbot crawl`, or set ZEDBOT_DATABASE.",
    "no-catalogue": "Run `zedbot load FILE` first.",
    "no-start-urls": "Give the shop's address with --url.",
    "shop-skipped": "Crawl it by itself, or run `zedbot forget {shop}`.",
    "needs-rendering": "Try --render.",
    "no-rules": "`zedbot learn` makes some.",
    "old-wrapper": "Convert it with `zedbot import`.",
    "output-is-folder": "Give -o a file's name, such as {file}.",
    "wrapper-exists": "Add --force to replace it, or choose another file with -o.",
    "kept-page-incomplete": "Keep the page again with --save, or delete its other file.",
    "no-endpoint": "Give one with `zedbot datasets {dataset} --endpoint URL`.",
}
"""The sentences for codes that several commands meet. A command's module may have a `WAYS_OUT` of its own.

A detail in braces is quoted for the shell, since it may be a shop's text and the user may paste the command.
"""


def worded(error: ZedBotError | Problem, command: Any = None) -> str:
    """Return the message of an error that a click command has met, with a way out that this command offers."""
    way_out = _ways_out(command).get(error.code)
    if way_out is not None:
        details = {name: shlex.quote(str(value)) for name, value in error.details.items()}
        return f"{error.cause} {way_out.format_map(details)}"
    flag = _flag(command, error.parameter)
    if flag is None:
        return error.cause if error.parameter else str(error)
    if not error.advice:
        return f"{flag}: {error.cause}"
    if error.example:
        return f"{error.cause} {error.advice}, as in {flag} {error.example}."
    return f"{error.cause} {error.advice} with {flag}."


def _ways_out(command: Any) -> dict[str, str]:
    if command is None:
        return WAYS_OUT
    module = sys.modules[command.callback.__module__]
    return WAYS_OUT | getattr(module, "WAYS_OUT", {})


def _flag(command: Any, parameter: str) -> str | None:
    """Find the option that has the parameter's name, in the command's signature or as its flag."""
    if command is None or not parameter:
        return None
    name = parameter.partition(".")[0]
    for option in command.params:
        flags = [flag for flag in option.opts if flag.startswith("-")]
        if flags and (option.name == name or f"--{name.replace('_', '-')}" in flags):
            return str(max(flags, key=len))
    return None
