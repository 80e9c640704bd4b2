"""The rules of a 2016 file, cleared of stray keys and loose spelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.page.items import scalar_text, short_name

Notes = dict[str, str]
"""By an old rule's path: what became of it."""

_KEYS = {"selector", "options", "children", "itemprop", "itemtype", "type", "required"}
_STRAY = {"features", "category", "usecontent", "use_contains", "multiple"}
_FLAGS = ("use_content", "multiple", "textify", "normalize_url")
_TEXTS = ("use_attribute", "value", "regex", "format", "unflatten")
_COUNTS = ("index", "skip_first", "skip_last")
_OFFER = {name: {"itemprop": name} for name in ("price", "priceCurrency", "availability")}

_TOKEN = re.compile(
    r""":contains\(\s*(?:(?P<quoted>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*|(?P<bare>(?:[^()]|\([^()]*\))*))\)
    |\[\s*(?P<attribute>[\w-]+\s*[~|^$*]?=)\s*(?P<value>[^"'\]\s][^"'\]]*)\]
    |\[(?:"[^"]*"|'[^']*'|[^\]])*\]
    |(?P<numbered>[.\#]-?\d[\w-]*)|[.\#](?:\\.|[\w-])+|:[\w-]+\([\dn\s+-]+\)
    |\s*(?P<joint>[>+~,])\s*|(?P<space>\s+)|(?P<word>[\w-]+)""",
    re.VERBOSE,
)
_POSITION = re.compile(r":(?:(?P<end>first|last)|eq\((?P<index>-?\d{1,6})\))$")
_ENDS = {"first": 0, "last": -1}


@dataclass(frozen=True, slots=True)
class OldRule:
    """One rule of a 2016 file, with its options in today's spelling."""

    name: str
    path: str
    selector: str
    options: dict[str, Any]
    itemprop: str
    itemtype: str
    required: bool
    children: tuple["OldRule", ...]

    @property
    def key(self) -> str:
        return key_of(self.name)

    @property
    def selects(self) -> bool:
        """Whether this rule, or one below it, has a selector."""
        return any(entry.selector for entry in self.walk())

    def walk(self) -> Iterator["OldRule"]:
        yield self
        for child in self.children:
            yield from child.walk()


def key_of(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def is_css(selector: str) -> bool:
    return selector not in ("", ".") and selector[0] not in "'@"


def read_entries(file: dict[str, Any], notes: Notes) -> tuple[OldRule, ...]:
    entries = _children(file, "", "", notes)
    # Each file repeats the schemas that "type" may name as rules of the page.
    schemas = {schema.key: schema for entry in entries for schema in entry.children}
    return _children(file, "", "", notes, {key: _described(schema.children) for key, schema in schemas.items()})


def _described(entries: tuple[OldRule, ...]) -> dict[str, Any]:
    """The schema's share of some rules: how markup names them."""
    return {
        entry.name: {"itemprop": entry.itemprop, "itemtype": entry.itemtype, "children": _described(entry.children)}
        for entry in entries
    }


def _children(
    rule: dict[str, Any], name: str, path: str, notes: Notes, schemas: dict[str, dict[str, Any]] | None = None
) -> tuple[OldRule, ...]:
    own = rule.get("children")
    typed = _typed_children(rule, schemas)
    entries = []
    for key, child in (typed | (own if isinstance(own, dict) else {})).items():
        child_name = key.strip()
        if not isinstance(child, dict) or child_name == name:
            continue
        child_path = child_name if name in ("", "document") else f"{path}.{child_name}"
        entry = _entry(typed.get(key, {}) | child, child_name, child_path, notes)
        entries.append(replace(entry, children=_children(child, child_name, child_path, notes, schemas)))
    return tuple(entries)


def _typed_children(rule: dict[str, Any], schemas: dict[str, dict[str, Any]] | None) -> dict[str, Any]:
    """The rules that a rule's "type" brings with it."""
    kind = key_of(_text(rule.get("type")))
    if schemas is None or not kind:
        return {}
    if schemas.get(kind):
        return schemas[kind]
    return _OFFER if kind == "offer" else {}


def _entry(rule: dict[str, Any], name: str, path: str, notes: Notes) -> OldRule:
    selector = _text(rule.get("selector")).strip()
    given = rule.get("options")
    options = _options(given if isinstance(given, dict) else {}, path, notes)
    unknown = rule.keys() - _KEYS - _STRAY - {name}
    if selector and unknown:
        notes[path] = f"the key {min(unknown)!r} is unknown, and was left out"
    if selector.startswith("'"):
        constant = selector[1:].removesuffix("'")
        selector = f"'{constant}'"
    elif is_css(selector):
        selector = tidy_selector(selector)
        position = _POSITION.search(selector)
        if position:
            selector = selector[: position.start()]
            options["index"] = _ENDS[position["end"]] if position["end"] else int(position["index"])
    return OldRule(
        name=name,
        path=path,
        selector=selector,
        options=options,
        itemprop=_text(rule.get("itemprop")).strip(),
        itemtype=short_name(_text(rule.get("itemtype"))),
        required=_is_true(rule.get("required")),
        children=(),
    )


def tidy_selector(selector: str) -> str:
    """Tags in lower case, even spacing, and quotes where jQuery let them be left out."""

    def tidied(token: re.Match[str]) -> str:
        if token["bare"] is not None:
            return f":contains({css_string(token['bare'].strip())})"
        if token["attribute"]:
            return f"[{token['attribute']}{css_string(token['value'].strip())}]"
        if token["numbered"]:
            attribute = "class~" if token[0].startswith(".") else "id"
            return f"[{attribute}={css_string(token[0][1:])}]"
        if token["joint"]:
            return ", " if token["joint"] == "," else f" {token['joint']} "
        if token["space"]:
            return " "
        return token[0].lower() if token["word"] else token[0]

    return _TOKEN.sub(tidied, selector).strip()


def _options(given: dict[str, Any], path: str, notes: Notes) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for key, value in given.items():
        if value in (None, "", [], {}) or (value is False and key != "value"):
            continue
        try:
            options[key] = _option(key, value)
        except (TypeError, ValueError, OverflowError):
            if key not in _STRAY:
                notes[path] = f"the option {key!r} is unknown or malformed, and was left out"
    if not options.get("multiple"):
        options = {key: value for key, value in options.items() if key not in ("skip_first", "skip_last")}
    return {key: value for key, value in options.items() if key == "index" or value}


def _option(key: str, value: Any) -> Any:
    """The option in today's spelling. Raises for one that is unknown or malformed."""
    if key in _FLAGS:
        return _is_true(value)
    if key in _COUNTS:
        return int({"true": 1, "false": 0}.get(str(value).lower(), value))
    text = scalar_text(value)
    if key in _TEXTS and text is not None:
        if key == "regex":
            return text.replace("[^]", r"[\s\S]")  # JavaScript's "any character".
        return tidy_selector(text) if key == "unflatten" else text
    if key == "replace" and isinstance(value, list):
        listed = value if isinstance(value[0], list) else [value]
        pairs = [[_text(old), _text(new)] for old, new in listed]
        return pairs if len(pairs) > 1 else pairs[0]
    if key == "map" and isinstance(value, dict):
        return {old.strip(): scalar_text(new) for old, new in value.items()}
    raise ValueError(key)


def _text(value: Any) -> str:
    return scalar_text(value) or ""


def _is_true(value: Any) -> bool:
    return str(value).lower() in ("true", "1")
