"""Show the slots of learned templates, with values as the wrapper reads them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from zedbot_scrapy.cli.terminal import complain, console, plain, table
from zedbot_scrapy.learning.templates.site import PageType

_SAMPLES = 3
_SAMPLE_LENGTH = 36


def show_slots(types: Sequence[PageType]) -> None:
    for each in types:
        pages = f"{len(each.urls)} pages, such as {each.urls[0]}" if each.urls[1:] else each.urls[0]
        if each.layout is None:
            complain(f"no template for {pages}: {each.fault}.")
        else:
            rows = _rows(each.layout.rule["children"], each.layout.records, "")
            console().print(table(["field", "slot", "filled", "samples"], rows, title=pages))


def _rows(rules: Mapping[str, Any], records: Sequence[Mapping[str, Any]], prefix: str) -> Iterator[list[object]]:
    for name, entry in rules.items():
        alternatives = entry if isinstance(entry, list) else [entry]
        rule, found = alternatives[0], [record[name] for record in records if name in record]
        values = [value for entries in found for value in entries] if rule.get("multiple") else found
        path = prefix + name + "[]" * ("multiple" in rule)
        samples = [] if "children" in rule else list(dict.fromkeys(values))[:_SAMPLES]
        yield [
            path,
            " or ".join(each["slot"] for each in alternatives),
            f"{len(found)}/{len(records)}",
            " | ".join(str(plain(value, _SAMPLE_LENGTH)) for value in samples),
        ]
        yield from _rows(rule.get("children", {}), values, f"{path}.")
