"""Rules, checked and compiled so that running them cannot fail on the wrapper's account."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any

import jmespath
import regex

from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.page.css import Css, compile_css
from zedbot_scrapy.page.xpath import check_xpath
from zedbot_scrapy.wrapper.schema import Field, SchemaLoader
from zedbot_scrapy.wrapper.specs import Options, RuleSpec, validate

if TYPE_CHECKING:
    from zedbot_scrapy.wrapper.template import Template

_STEP_OPTIONS = {"multiple", "index", "skip_first", "skip_last", "textify", "unflatten"}
_REFINING_OPTIONS = {"regex", "replace", "map", "format", "divide"}
_MOST_REPEATS = 1000
_MOST_NESTED_REPEATS = 10_000


class Source(StrEnum):
    """Where a rule looks for its value."""

    CSS = "css"
    XPATH = "xpath"
    CONSTANT = "constant"
    ATTRIBUTE = "attribute"
    OWN_TEXT = "own text"
    JSON = "json"
    TEMPLATE = "template"
    SLOT = "slot"
    AUTOMATIC = "automatic"
    MARKUP = "markup"
    PARENT = "parent"


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    """One way to find a field's value, with its selectors and patterns compiled."""

    path: str
    field: Field
    source: Source
    argument: str
    """The selector, XPath, constant, attribute name or slot."""
    options: Options
    optional: bool
    children: Mapping[str, tuple["Rule", ...]]
    css: Css | None = None
    separator: Css | None = None
    json_path: Any = None
    pattern: Any = None
    template: "Template | None" = None
    within: tuple["Rule", ...] = ()
    """Steps from the parent's node to where this rule looks. One whose source is PARENT leads back out."""

    def __str__(self) -> str:
        parts = [f"within {step.argument if step.source is Source.PARENT else step}: " for step in self.within]
        if self.source not in (Source.CSS, Source.JSON):
            parts.append(f"{self.source} ")
        parts.append(" | ".join(self.field.itemprops) if self.source is Source.MARKUP else self.argument)
        if self.json_path:
            parts.append(f" json {self.json_path.expression}")
        options = self.options.model_dump(exclude_defaults=True)
        if options:
            parts.append(f" {json.dumps(options, ensure_ascii=False)}")
        return "".join(parts).strip()


@dataclass(frozen=True, slots=True)
class Compiler:
    """Turns the rules of one file into `Rule`s. `origin` names the file in errors."""

    origin: str
    schemas: SchemaLoader

    def rule(self, spec: RuleSpec, base: Field, path: str = "") -> Rule:
        where = f"{self.origin}: {path}" if path else self.origin
        field = self.schemas.describe(base, spec, where)
        try:
            source, argument = _source(spec, is_root=not path)
            rule = Rule(
                path=path,
                field=field,
                source=source,
                argument=argument,
                options=spec.options,
                optional=spec.optional,
                children=self._children(spec, field, source, path),
                css=compile_css(argument) if source is Source.CSS else None,
                separator=compile_css(spec.options.unflatten) if spec.options.unflatten else None,
                json_path=compile_json_path(spec.json_path) if spec.json_path is not None else None,
                pattern=compile_pattern(spec.options.regex) if spec.options.regex is not None else None,
                template=_parse_template(spec) if spec.template is not None else None,
                within=tuple(_step(step, path) for step in spec.within),
            )
            _check(rule)
        except ValueError as error:
            raise WrapperError(f"{where}: {error}") from None
        return rule

    def _children(self, spec: RuleSpec, field: Field, source: Source, path: str) -> dict[str, tuple[Rule, ...]]:
        specs = spec.children
        if not specs and source is not Source.AUTOMATIC:
            # A group that names no fields takes from markup whichever of them the page has.
            specs = {
                name: [RuleSpec.model_validate({"optional": True})]
                for name, child in field.children.items()
                if child.itemprops
            }
        children = {}
        for name, alternatives in specs.items():
            child = field.children.get(name) or Field(name)
            child_path = f"{path}.{name}" if path else name
            children[name] = tuple(self.rule(entry, child, child_path) for entry in alternatives)
        return children


def compile_rule(rule: Mapping[str, Any], field: Field) -> Rule:
    """A root rule from its JSON, for trying it. Raises WrapperError."""
    return Compiler(field.name, SchemaLoader()).rule(validate(RuleSpec, rule, field.name), field)


def compile_field(parent: Field, field: Field, rules: Any) -> Rule:
    """A root rule that reads only this field of `parent`."""
    record = replace(parent, name=field.name, children={field.name: field})
    return compile_rule({"children": {field.name: rules}}, record)


def compile_pattern(pattern: str) -> Any:
    # The regex module unrolls counted repeats when it compiles, so a huge count would exhaust memory.
    repeats = 1
    for count in regex.findall(r"\{(\d{1,9})\d*[,}]", pattern):
        repeats_a_group = regex.search(rf"\)\{{{count}", pattern)
        if repeats_a_group:
            repeats *= max(int(count), 1)
        if int(count) > _MOST_REPEATS or repeats > _MOST_NESTED_REPEATS:
            raise ValueError(f"the pattern {pattern!r} repeats too often. Use + or * in place of the count.")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise ValueError(f"{pattern!r} is not a valid pattern ({error}). Put \\\\ before a literal bracket.") from None


def _step(spec: RuleSpec, path: str) -> Rule:
    selector = (spec.selector or "").strip()
    options = spec.options
    other_keys = spec.model_fields_set - {"selector", "options", "multiple"}
    other_options = options.model_fields_set - _STEP_OPTIONS
    if other_keys or other_options or not selector:
        raise ValueError(f'a step of "within" has a "selector", and may have {", ".join(sorted(_STEP_OPTIONS))}.')
    field = Field("within", multiple=bool(spec.repeats))
    if selector == "..":
        return Rule(path, field, Source.PARENT, selector, options, optional=False, children={})
    separator = compile_css(options.unflatten) if options.unflatten else None
    css = compile_css(selector)
    return Rule(path, field, Source.CSS, selector, options, optional=False, children={}, css=css, separator=separator)


def _source(spec: RuleSpec, *, is_root: bool) -> tuple[Source, str]:
    """Where the rule looks, and with what."""
    given = [key for key in ("selector", "xpath", "template", "slot") if getattr(spec, key) is not None]
    if spec.automatic:
        given.append("automatic")
    if len(given) > 1:
        raise ValueError(f"{given[0]!r} and {given[1]!r} cannot share a rule. Put alternatives in a list.")
    selector = (spec.selector or "").strip()
    if selector:
        return _selector_source(selector)
    if spec.xpath is not None:
        check_xpath(spec.xpath)
        return Source.XPATH, spec.xpath
    if spec.template is not None:
        return Source.TEMPLATE, ""
    if spec.slot is not None:
        return Source.SLOT, spec.slot
    if spec.automatic:
        return Source.AUTOMATIC, ""
    if spec.json_path is not None:
        return Source.JSON, ""
    if spec.options.value is not None:
        return Source.CONSTANT, spec.options.value
    if is_root and not spec.repeats:
        return Source.PARENT, ""
    return Source.MARKUP, ""


def _selector_source(selector: str) -> tuple[Source, str]:
    if selector.startswith("'"):
        return Source.CONSTANT, selector[1:].removesuffix("'")
    if selector.startswith("@"):
        return Source.ATTRIBUTE, selector[1:].lower()
    if selector == ".":
        return Source.OWN_TEXT, ""
    return Source.CSS, selector


def _check(rule: Rule) -> None:
    if rule.source is Source.AUTOMATIC and "." in rule.path:
        raise ValueError('"automatic" works on the fields at the top of a record only.')
    if rule.children:
        _check_group(rule)
    else:
        _check_leaf(rule)
    if rule.options.format is not None and "[value]" not in rule.options.format:
        raise ValueError('"format" needs the placeholder [value].')


def _check_group(rule: Rule) -> None:
    if rule.source in (Source.CONSTANT, Source.OWN_TEXT):
        raise ValueError("a rule with children needs a selector that finds an element.")
    misplaced = rule.options.model_fields_set & _REFINING_OPTIONS
    if misplaced:
        raise ValueError(f"the option {min(misplaced)!r} refines one value, so it belongs on a child rule.")


def _check_leaf(rule: Rule) -> None:
    if rule.field.children and rule.source is not Source.AUTOMATIC:
        raise ValueError(f'name the fields to read under "children": {", ".join(rule.field.children)}.')
    if rule.source is Source.MARKUP and not rule.field.itemprops:
        raise ValueError('the rule has no "selector", and the schema gives it no "itemprop" to read from markup.')


def compile_json_path(path: str) -> Any:
    try:
        return jmespath.compile(path)
    except (jmespath.exceptions.JMESPathError, RecursionError):
        raise ValueError(f"{path!r} is not valid JMESPath. Put odd keys in double quotes.") from None


def _parse_template(spec: RuleSpec) -> "Template":
    from zedbot_scrapy.wrapper.template import check_slots, parse_template

    template = parse_template(spec.template or {})
    check_slots(template, spec.children)
    return template
