"""Find and read the JSON files of wrappers and schemas."""

import json
import os
from collections.abc import Iterator, Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, Literal

from zedbot_scrapy import limits
from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.errors import WrapperError, ZedBotError, suggestion
from zedbot_scrapy.files import replacing

Kind = Literal["wrappers", "schemas"]
Folders = Sequence[str | Path]


def user_folders(kind: Kind, extra: Folders = ()) -> list[Path]:
    """The user's folders, first choice first: those given, those of the configuration, then the one here."""
    configuration = active_configuration()
    configured = configuration.wrappers if kind == "wrappers" else configuration.schemas
    return [Path(folder).expanduser() for folder in (*extra, *configured, kind) if folder]


def available(kind: Kind, extra: Folders = ()) -> dict[str, Traversable]:
    """Every file by its name in lower case. A user's file hides a shipped one of the same name."""
    found = shipped(kind)
    for folder in reversed(user_folders(kind, extra)):
        found |= _by_name(folder)
    return found


def shipped(kind: Kind) -> dict[str, Traversable]:
    return _by_name(files(f"zedbot_scrapy.{kind}"))


def is_shipped(name: str, origin: str) -> bool:
    """Whether a wrapper's file is the one that comes with ZedBot."""
    file = shipped("wrappers").get(name)
    return file is not None and Path(str(file)).resolve() == Path(origin).resolve()


def is_path(reference: str) -> bool:
    return reference.lower().endswith(".json") or "/" in reference or os.sep in reference


def find(kind: Kind, reference: str, extra: Folders = (), beside: Path | None = None) -> Traversable:
    """Resolve a name, or a path that is relative to the folder `beside`."""
    if is_path(reference):
        path = (beside or Path()) / Path(reference).expanduser()
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
            return path
        if Path(reference).name != reference:
            raise WrapperError(f"There is no file {path}.")
    known = available(kind, extra)
    name = reference.strip().lower().removesuffix(".json")
    if name not in known:
        raise WrapperError(f"There is no {kind[:-1]} named {reference!r}. {suggestion(name, known)}")
    return known[name]


def name_of(file: Traversable) -> str:
    return file.name.lower().removesuffix(".json")


def read_object(file: Traversable) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            content = stream.read(limits.WRAPPER_BYTES + 1)
    except OSError as error:
        raise WrapperError(f"{file}: {error.strerror}.") from None
    return parse_object(content, str(file))


def read_text(path: Path, encoding: str, most_bytes: int) -> str:
    """Read a file whose encoding the user names."""
    try:
        with path.open("rb") as stream:
            content = stream.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise ZedBotError(f"{path}: the file is larger than the limit of {most_bytes // 2**20} MiB.")
        return content.decode(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise ZedBotError(f"{path}: {error.strerror}.") from None
    except LookupError:
        raise ZedBotError(
            f"{encoding!r} is unknown. Try utf-8, windows-1252 or utf-16.", parameter="encoding"
        ) from None
    except UnicodeError:
        raise ZedBotError(
            f"{path}: the file is not {encoding.upper()}.",
            parameter="encoding",
            advice="Name its encoding",
            example="utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "windows-1252",
        ) from None


def parse_object(content: bytes | str, origin: str, *, last_key_wins: bool = False) -> dict[str, Any]:
    if len(content) > limits.WRAPPER_BYTES:
        raise WrapperError(f"{origin}: the file is larger than the limit of {limits.WRAPPER_BYTES // 2**20} MiB.")
    if not content.strip():
        raise WrapperError(f"{origin}: the file is empty.")
    try:
        data = json.loads(content, object_pairs_hook=None if last_key_wins else _without_repeats)
    except UnicodeDecodeError:
        raise WrapperError(f"{origin}: the file is not UTF-8. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise WrapperError(f"{origin}: {where}: not valid JSON ({error.msg}). {_likely_fix(error)}") from None
    except RecursionError:
        raise _too_deep(origin) from None
    except ValueError as error:
        raise WrapperError(f"{origin}: {error}") from None
    if not isinstance(data, dict):
        raise WrapperError(f"{origin}: the file must hold one JSON object, in braces.")
    check_nesting(data, origin)
    return data


def check_nesting(data: Any, origin: str) -> None:
    level = [data]
    for _ in range(limits.WRAPPER_NESTING):
        level = [
            child
            for value in level
            for child in (value.values() if isinstance(value, dict) else value)
            if isinstance(child, dict | list)
        ]
    if level:
        raise _too_deep(origin)


def write_object(path: Path, data: dict[str, Any]) -> None:
    write_text(path, to_json(data) + "\n")


def write_text(path: Path, text: str) -> None:
    """Write a wrapper or a schema whole or not at all, and never through a link to some other file."""
    with replacing(path, follow_link=False) as stream:
        stream.write(text.encode())


def to_json(data: Any, indent: str = "") -> str:
    """JSON for people: whatever fits on a line stays on one."""
    line = json.dumps(data, ensure_ascii=False)
    if not data or not isinstance(data, dict | list) or (indent and len(indent + line) <= 100):
        return line
    inner = indent + "  "
    if isinstance(data, list):
        return "[\n" + ",\n".join(inner + to_json(entry, inner) for entry in data) + f"\n{indent}]"
    entries = (f"{inner}{to_json(key)}: {to_json(value, inner)}" for key, value in data.items())
    return "{\n" + ",\n".join(entries) + f"\n{indent}}}"


def _by_name(folder: Traversable) -> dict[str, Traversable]:
    return {name_of(file): file for file in (*_json_files(folder / "platforms"), *_json_files(folder))}


def _json_files(folder: Traversable) -> Iterator[Traversable]:
    if folder.is_dir():
        for file in sorted(folder.iterdir(), key=lambda file: file.name):
            if file.name.lower().endswith(".json") and not file.name.startswith("."):
                yield file


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key.strip() in data:
            raise ValueError(f"the key {key!r} stands twice in one object. Put alternatives in a list.")
        data[key.strip()] = value
    return data


def _too_deep(origin: str) -> WrapperError:
    return WrapperError(f"{origin}: the JSON nests deeper than the limit of {limits.WRAPPER_NESTING}.")


def _likely_fix(error: json.JSONDecodeError) -> str:
    here = error.doc[error.pos : error.pos + 1]
    if "escape" in error.msg:
        return "Write each backslash twice."
    if here == "`":
        return "Remove the ``` lines around the JSON."
    if here in ("/", "#"):
        return 'JSON has no comments; use a "note".'
    if here in ("'", "“", "”", "„"):
        return "Use straight double quotes."
    if here in ("}", "]"):
        return "Remove the comma before the closing bracket."
    return "Look for a missing comma, quote or bracket."
