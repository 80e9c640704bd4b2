"""Learn from pages alone: sort them by their type, or make a wrapper of what each type's pages share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zedbot_scrapy.extraction.templates.tree import TextTree
from zedbot_scrapy.learning.templates.clustering import cluster, traits_of
from zedbot_scrapy.learning.templates.layouts import Method
from zedbot_scrapy.learning.templates.site import PageType, learn_templates
from zedbot_scrapy.operations.pages import Pages
from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.operations.wrappers import check_free
from zedbot_scrapy.wrapper.editing import alternatives
from zedbot_scrapy.wrapper.files import write_object

_SAMPLES = 3


@dataclass(frozen=True, slots=True)
class ClusteredPage:
    url: str
    cluster: int | None
    """From 1, the commonest type first. None for a rare type, where there are too many to list."""


@dataclass(frozen=True, slots=True)
class Clustered:
    pages: tuple[ClusteredPage, ...]
    failed_pages: int


@dataclass(frozen=True, slots=True)
class Slot:
    """A place in a template where the pages differ, with values as the wrapper reads them."""

    field: str
    names: tuple[str, ...]
    filled: int
    records: int
    samples: tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class LearnedType:
    urls: tuple[str, ...]
    slots: tuple[Slot, ...]
    fault: str | None
    """Why these pages have no template."""


@dataclass(frozen=True, slots=True)
class LearnedTemplate:
    path: Path
    types: tuple[LearnedType, ...]
    failed_pages: int


@configured
def cluster_pages(workspace: Workspace, sources: Sequence[str], watcher: Watcher) -> Clustered:
    pages = Pages(sources, watcher)
    urls = []
    traits = []
    for page in pages:
        urls.append(page.url)
        traits.append(traits_of(TextTree(page)))
    numbers = {position: number for number, members in enumerate(cluster(traits).types, 1) for position in members}
    clustered = tuple(ClusteredPage(url, numbers.get(position)) for position, url in enumerate(urls))
    return Clustered(clustered, pages.failures)


@configured
def learn_template(
    workspace: Workspace,
    sources: Sequence[str],
    output: Path,
    watcher: Watcher,
    *,
    method: Method = "roadrunner",
    force: bool = False,
) -> LearnedTemplate:
    check_free(output, force=force)
    pages = Pages(sources, watcher)
    learned = learn_templates(pages, method)
    write_object(output, learned.wrapper)
    return LearnedTemplate(output, tuple(map(_learned_type, learned.types)), pages.failures)


def _learned_type(kind: PageType) -> LearnedType:
    if kind.layout is None:
        return LearnedType(tuple(kind.urls), (), kind.fault)
    slots = _slots(kind.layout.rule["children"], kind.layout.records, "")
    return LearnedType(tuple(kind.urls), tuple(slots), None)


def _slots(rules: Mapping[str, Any], records: Sequence[Mapping[str, Any]], prefix: str) -> Iterator[Slot]:
    for name, entry in rules.items():
        choices = alternatives(entry)
        rule = choices[0]
        found = [record[name] for record in records if name in record]
        values = found
        field = prefix + name
        if rule.get("multiple"):
            values = [value for entries in found for value in entries]
            field += "[]"
        samples = () if "children" in rule else tuple(dict.fromkeys(values))[:_SAMPLES]
        yield Slot(field, tuple(choice["slot"] for choice in choices), len(found), len(records), samples)
        yield from _slots(rule.get("children", {}), values, f"{field}.")
