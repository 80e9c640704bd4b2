"""Compile the rules that read many products in one fetch: a listing's tiles, and an endpoint's records."""

from collections.abc import Iterable, Mapping
from typing import Any

from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.wrapper.rule import Compiler, Rule, compile_json_path
from zedbot_scrapy.wrapper.schema import Field, SchemaLoader
from zedbot_scrapy.wrapper.specs import EndpointSpec, RuleSpec, validate


def compile_tiles(layouts: Iterable[Mapping[str, Any]], schema: Field, origin: str) -> tuple[Rule, ...]:
    specs = [validate(RuleSpec, {**layout, "multiple": True}, origin) for layout in layouts]
    for spec in specs:
        finds_tiles = spec.selector or spec.xpath
        if not finds_tiles or "url" not in spec.children or "price" not in spec.children:
            raise WrapperError(f'{origin}: each needs a "selector", and rules for "url" and "price" under "children".')
    return tuple(Compiler(origin, SchemaLoader()).rule(spec, schema) for spec in specs)


def compile_endpoint(spec: EndpointSpec, schema: Field, origin: str) -> Rule:
    if "url" not in spec.children:
        raise WrapperError(
            f'{origin}: give it a rule for "url", the address of each product\'s page, under "children".'
        )
    try:
        compile_json_path(spec.next or "@")
    except ValueError as error:
        raise WrapperError(f"{origin}: next: {error}") from None
    root = RuleSpec.model_validate({"json": spec.records, "multiple": True})
    root = root.model_copy(update={"children": spec.children})
    return Compiler(origin, SchemaLoader()).rule(root, schema)
