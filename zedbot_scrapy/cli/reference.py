"""The manual's reference of commands, written from the program itself. `make docs` saves it as docs/commands.md."""

import sys
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from typer import Context
from typer.core import TyperCommand
from typer.main import get_command

from zedbot_scrapy.cli import build_app
from zedbot_scrapy.cli.sections import SECTIONS

_INTRODUCTION = """# Commands

`make docs` writes this page from the program. `zedbot COMMAND --help` says the same."""
_VALUE_WORDS = {"<int>": "N", "<int range>": "N", "<float>": "N", "<float range>": "N", "<path>": "FILE"}
"""Plain words for the values that Typer names by their types."""


def command_reference() -> str:
    """Return the page as Markdown."""
    program: Any = get_command(build_app())
    paragraphs = [_INTRODUCTION]
    for title, names in SECTIONS.items():
        paragraphs.append(f"## {title}")
        for name in names:
            paragraphs.append(f"### zedbot {name}")
            paragraphs.extend(_describe(f"zedbot {name}", program.commands[name]))
    return "\n\n".join(paragraphs) + "\n"


def _describe(call: str, command: Any) -> Iterator[str]:
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    usage = " ".join([call, *map(_argument_name, arguments)])
    yield f"`{usage}`: {' '.join(command.help.split())}"
    if command.params:
        yield "\n".join(["| Takes | Meaning |", "|---|---|", *map(_row, command.params)])
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _describe(f"{call} {name}", subcommand)


def _row(parameter: Any) -> str:
    name = _argument_name(parameter) if parameter.param_type_name == "argument" else _option_name(parameter)
    meaning = parameter.help or ""
    if _has_default_to_tell(parameter):
        meaning += f" Default: {parameter.default}."
    cells = [f"`{name}`", meaning]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _argument_name(argument: Any) -> str:
    name = str(argument.metavar or argument.name.upper()).strip("[]")
    if argument.nargs == -1 and not name.endswith("..."):
        name += "..."
    return name if argument.required else f"[{name}]"


def _option_name(option: Any) -> str:
    flags = ", ".join(option.opts + option.secondary_opts)
    if option.is_flag:
        return flags
    value = option.metavar or _value_word(option)
    return f"{flags} {value}"


def _value_word(option: Any) -> str:
    usage, _ = option.get_help_record(Context(TyperCommand(None)))
    kind = usage[usage.index("<") :]
    is_choice = "|" in kind
    return kind.strip("<>") if is_choice else _VALUE_WORDS.get(kind, "VALUE")


def _has_default_to_tell(parameter: Any) -> bool:
    default = parameter.default
    return bool(default) and isinstance(default, str | int | float | PurePath) and not isinstance(default, bool)


if __name__ == "__main__":
    sys.stdout.write(command_reference())
