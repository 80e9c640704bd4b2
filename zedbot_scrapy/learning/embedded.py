"""Rules that read a value from markup, or from the data in a script or an attribute."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from zedbot_scrapy.learning.candidates import RuleCandidate, is_named
from zedbot_scrapy.learning.names import CHOSEN, ELSEWHERE, FieldHints, name_cost, words_of
from zedbot_scrapy.learning.occurrences import ExampleValue, ScopeView, is_wordy
from zedbot_scrapy.learning.patterns import escape
from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.page.items import scalar_text
from zedbot_scrapy.page.scripts import json_values
from zedbot_scrapy.page.text import tidy
from zedbot_scrapy.wrapper.editing import RuleJson

Path = tuple[str | int, ...]

_KEPT = 4
_DEPTH = 14
_MOST_MENTIONS = 21
_ASSIGNED = re.compile(r"""([A-Za-z_][\w.-]{1,40})(\\?["']?\s*[:=]\s*\[?\\?["']?)\Z""")


class _Hit(NamedTuple):
    """Where a document holds the value, and the options that read it there."""

    path: Path
    options: RuleJson


def embedded_candidates(view: ScopeView, wanted: ExampleValue, hints: FieldHints) -> list[RuleCandidate]:
    if wanted.type == "currency":
        hints = replace(hints, rivals=frozenset({"base", "default"}))
    found = [*_in_markup(view, wanted, hints), *_in_json(view, wanted, hints), *_in_code(view, wanted, hints)]
    if wanted.type in ("availability", "number"):  # Scripts are full of flags and small numbers.
        found = [candidate for candidate in found if is_named(candidate.rule, hints)]
    distinct = {candidate.key: candidate for candidate in found}
    return sorted(distinct.values(), key=lambda candidate: candidate.cost)[: 3 * _KEPT]


def _in_markup(view: ScopeView, wanted: ExampleValue, hints: FieldHints) -> Iterator[RuleCandidate]:
    """Properties other than the one that the schema names for the field."""
    if not view.is_page:
        return
    for item in view.page.markup.items[:200]:
        if not item.types:
            continue
        for name, values in item.properties.items():
            text = values[0] if isinstance(values[0], str) else values[0].text("name")
            if not text or wanted.trace not in text.lower():
                continue
            if wanted.is_read_from(text, view.context.for_machines):
                rivals = len(view.page.markup.of_type(item.types)) - 1
                cost = 1.2 + name_cost(name, hints) + min(rivals, 2)
                yield RuleCandidate({"itemtype": min(item.types), "itemprop": name}, cost, "markup")


def _in_json(view: ScopeView, wanted: ExampleValue, hints: FieldHints) -> Iterator[RuleCandidate]:
    trace = wanted.trace
    for node, attribute, text in _json_holders(view):
        if trace not in text.lower():
            continue
        hits = [hit for document in json_values(text) for hit in _hits(document, (), wanted, trace, view)]
        hits.sort(key=lambda hit: _path_cost(hit.path, hints))
        for path, options in hits[:_KEPT]:
            rule: RuleJson = {"json": _expression(path)}
            cost = 2.0 + _path_cost(path, hints) + 0.5 * len(options)
            if attribute is not None and re.fullmatch("[a-z][a-z0-9_-]*", attribute):
                rule = {"selector": f"[{attribute}]"} | rule
                options = {"use_attribute": attribute} | options
                cost += min(len(view.finder.matches(rule["selector"])) - 1, 2)
            if options:
                rule["options"] = options
            yield RuleCandidate(rule, cost, node.mem_id)


def _json_holders(view: ScopeView) -> Iterator[tuple[LexborNode, str | None, str]]:
    """Each script, and each attribute that may hold JSON: its element, the attribute's name, and the text."""
    for node in view.scope.css("script:not([type*='ld+json'])"):
        yield node, None, node.text()
    for node, name, value in view.attributes:
        if value.startswith(("{", "[")):
            yield node, name, value


def _hits(data: Any, path: Path, wanted: ExampleValue, trace: str, view: ScopeView) -> Iterator[_Hit]:
    if isinstance(data, dict | list):
        if len(path) >= _DEPTH:
            return
        entries = data.items() if isinstance(data, dict) else enumerate(data[:20])
        for key, value in entries:
            yield from _hits(value, (*path, key), wanted, trace, view)
        return
    text = scalar_text(data)
    if not text or trace not in text.lower() or len(text) >= 3 * len(wanted.text) + 40:
        return
    if wanted.is_numeric and is_wordy(text):
        return
    if wanted.is_read_from(text, view.context.for_machines):
        yield _Hit(path, {})
    elif wanted.type == "money" and text.isdecimal() and Decimal(text) == Decimal(wanted.value) * 100:
        yield _Hit(path, {"divide": 100})


def _path_cost(path: Path, hints: FieldHints) -> float:
    keys = [key for key in path if isinstance(key, str)]
    cost = 0.05 * len(path) + sum(0.4 if step == 0 else 2.5 for step in path if isinstance(step, int))
    cost += sum(4 for key in keys if name_cost(key) > 4 or hints.repeats_value(key))
    cost += sum(2 for key in keys if hints.names_rival(key) or not ELSEWHERE.isdisjoint(words_of(key)))
    return cost + (0 if any(map(hints.names_field, keys[-2:])) else CHOSEN)


def _expression(path: Path) -> str:
    def step(key: str | int) -> str:
        if isinstance(key, int):
            return f"[{key}]"
        return "." + (key if re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", key) else json.dumps(key))

    return "".join(map(step, path)).removeprefix(".")


def _in_code(view: ScopeView, wanted: ExampleValue, hints: FieldHints) -> Iterator[RuleCandidate]:
    """Values in scripts that are no JSON, such as `sku: 'A-1'`."""
    if wanted.type == "money":
        spelled = escape(str(wanted.value).rstrip("0").rstrip(".")) + r"\.?0*"
    else:
        spelled = escape(wanted.text)
    for script in view.scope.css("script:not([type*='json'])"):
        text = script.text()
        mentions = re.finditer(rf"""{spelled}(?=\\?["']|\s*[,;}}\n])""", text)
        for found in islice(mentions, _MOST_MENTIONS):
            assigned = _ASSIGNED.search(text[max(found.start() - 60, 0) : found.start()])
            if assigned is None:
                continue
            key, joint = assigned.groups()
            body = r"""([^"'\\]+)""" if joint[-1] in "\"'" else r"([\w.]+)"
            pattern = r"\b" + escape(key) + re.sub(r"\s+", r"\\s*", escape(joint)) + body
            selector = f"script:contains({css_string(tidy(key + joint))})"
            cost = 3.0 + name_cost(key, hints) + min(text.count(key + joint) - 1, 2)
            yield RuleCandidate({"selector": selector, "options": {"regex": pattern}}, cost, script.mem_id)
