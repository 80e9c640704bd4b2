"""Read the examples that a user gives: JSON Lines, a sheet, or the library's dicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from zedbot_scrapy.errors import PageError, ZedBotError
from zedbot_scrapy.learning.induction import Example
from zedbot_scrapy.learning.sheets import field_name, read_sheet
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.saved import json_lines, read_saved
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper.files import check_nesting
from zedbot_scrapy.wrapper.schema import Field

Values = dict[str, Any] | list[dict[str, Any]]
Fetcher = Callable[[Sequence[str]], Mapping[str, Page]]


@dataclass(frozen=True, slots=True)
class _ExampleRow:
    url: str
    page: Page | None
    """None for a page that has yet to be fetched."""
    values: Values


def read_examples(path: Path, schema: Field, fetch: Fetcher, encoding: str = "utf-8") -> list[Example]:
    """The whole file is checked before anything is fetched. An example whose page `fetch` lacks is left out."""
    rows = [_row(row, where, path.parent, schema) for where, row in _objects(path, schema, encoding)]
    if not any(row.values for row in rows):
        raise ZedBotError(f"{path}: the file holds no example. Give a page's url and at least one value.")
    wanted = [row.url for row in rows if row.page is None]
    fetched = fetch(wanted) if wanted else {}
    examples = []
    for row in rows:
        page = row.page or fetched.get(row.url)
        if page:
            examples.append(Example(page, row.values))
    return examples


def example_from(row: Mapping[str, Any], where: str, schema: Field) -> Example:
    return Example(page_from(row, where), _values(row.get("values"), where, schema))


def page_from(row: Mapping[str, Any], where: str) -> Page:
    given = row if isinstance(row, Mapping) else {}
    url = given.get("url")
    html = given.get("html")
    if not isinstance(url, str) or not isinstance(html, str | bytes):
        raise PageError(f'{where}: a page needs "url" and "html", both as text.')
    if isinstance(html, bytes):
        return Page.from_bytes(url.strip(), html)
    return Page(url.strip(), html)


def _objects(path: Path, schema: Field, encoding: str) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        with path.open("rb") as stream:
            start = stream.read(1000)
        is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".jl", ".json") or start.lstrip()[:1] == b"{"
        yield from json_lines(path, _stop) if is_json else read_sheet(path, schema, encoding)
    except OSError as error:
        hint = " For a shop, begin its address with https://." if isinstance(error, FileNotFoundError) else ""
        raise ZedBotError(f"{path}: {error.strerror}.{hint}") from None


def _row(row: dict[str, Any], where: str, folder: Path, schema: Field) -> _ExampleRow:
    values = _values(row.get("values"), where, schema)
    url = row.get("url")
    if not isinstance(url, str) or not url.strip():
        raise ZedBotError(f'{where}: the example has no "url".')
    url = url.strip()
    if row.get("html") not in (None, ""):
        return _ExampleRow(url, page_from(row, where), values)
    if absolute_url("", url):
        return _ExampleRow(url, None, values)
    if not url.lower().endswith((".html", ".htm", ".xhtml")):
        raise ZedBotError(f"{where}: {url[:200]!r} is neither a web address nor an HTML file. Begin it with https://.")
    page = next(read_saved(folder / url, lambda error: _stop(PageError(f"{where}: {error}"))))
    return _ExampleRow(url, page, values)


def _values(given: Any, where: str, schema: Field) -> Values:
    if isinstance(given, dict | list):
        check_nesting(given, where)
    if isinstance(given, Mapping):
        return _record(given, schema)
    if isinstance(given, list) and given and all(isinstance(entry, Mapping) for entry in given):
        return [_record(entry, schema) for entry in given]
    raise ZedBotError(f'{where}: the example needs "values", as in "values": {{"price": "19.90"}}.')


def _record(given: Mapping[Any, Any], parent: Field) -> dict[str, Any]:
    """Fields by the schema's spelling of their names. An empty text says nothing, unlike null."""
    record = {}
    for key, value in given.items():
        name = field_name(str(key), parent)
        if name not in parent.children:
            name = str(key).strip()
        if name and not _is_empty(value):
            record[name] = _nested(value, parent.children.get(name) or Field(name))
    return record


def _is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value in ([], {})


def _nested(value: Any, field: Field) -> Any:
    if isinstance(value, list):
        return [_nested(entry, field) for entry in value]
    return _record(value, field) if isinstance(value, Mapping) else value


def _stop(error: PageError) -> NoReturn:
    raise error
