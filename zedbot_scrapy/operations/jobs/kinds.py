"""The kinds of job. An operation's module defines its own, and the table here lets any process find it by its name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from zedbot_scrapy.operations.watcher import Watcher
from zedbot_scrapy.operations.workspace import Workspace

Request = TypeVar("Request")
Result = TypeVar("Result")

_HOMES = {
    "crawl": "zedbot_scrapy.operations.crawling:CRAWL",
    "load": "zedbot_scrapy.operations.uploads:LOAD",
    "match": "zedbot_scrapy.operations.updating:MATCH",
    "night": "zedbot_scrapy.operations.night.running:NIGHT",
    "repair": "zedbot_scrapy.operations.repairing:REPAIR",
    "suggest": "zedbot_scrapy.operations.suggestions:SUGGEST",
}


@dataclass(frozen=True)
class JobKind(Generic[Request, Result]):
    name: str
    operation: Callable[[Workspace, Request, Watcher], Result]
    request_type: type[Request]
    result_type: type[Result]
    heeds_stops: bool = False
    """Whether the operation looks at its watcher's `stops`. The process of any other is interrupted."""

    @cached_property
    def requests(self) -> TypeAdapter[Request]:
        return TypeAdapter(self.request_type)

    @cached_property
    def results(self) -> TypeAdapter[Result]:
        return TypeAdapter(self.result_type)


def kind_named(name: str) -> JobKind[Any, Any]:
    kind: JobKind[Any, Any] = resolve_name(_HOMES[name])
    return kind
