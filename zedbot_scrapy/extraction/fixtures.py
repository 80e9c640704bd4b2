"""Pages kept beside a wrapper, each with the records that it should give.

For `shop.json` they lie in `shop.tests/`: a page in NAME.html, and its address and records in NAME.json.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.extraction.records import Record, run_wrapper
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.saved import read_html
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.loading import Wrapper

SUFFIX = ".tests"
_NAME_LENGTH = 60
_VALUE_LENGTH = 120
_LEAD = 20
"""The characters shown before the place where two long texts part."""
_MOST_SAMPLES = 8
"""Enough for a shop's kinds of page, and few enough to keep in a repository."""


@dataclass(frozen=True, slots=True)
class Fixture:
    """A kept page, with the records that it should give."""

    path: Path
    """Of the page."""
    page: Page
    records: list[Record]


@dataclass(frozen=True, slots=True)
class Difference:
    """One value that differs from the expected one."""

    record: int
    field: str
    """A path such as `variants[2].price`. Empty where a whole record came or went."""
    expected: Any
    found: Any


def folder_of(wrapper: Wrapper) -> Path:
    """Beside the wrapper's file or, for one that is installed with ZedBot, among the user's wrappers."""
    file = Path(wrapper.origin)
    own_folders = files.user_folders("wrappers")
    is_own = any(file.resolve().is_relative_to(folder.resolve()) for folder in own_folders)
    if not is_own and files.is_shipped(wrapper.name, wrapper.origin):
        return own_folders[0] / f"{wrapper.name}{SUFFIX}"
    return file.with_suffix(SUFFIX)


def keep_pages(wrapper: Wrapper, pages: Iterable[Page]) -> list[Fixture]:
    """Keep pages with the records that a saved wrapper gives today. One replaces a kept page of the same address."""
    kept = []
    for page in pages:
        path = _path_for(page.url, folder_of(wrapper))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # The byte order mark outranks any other encoding that the page declares.
            path.write_bytes(page.html.removeprefix("\ufeff").encode("utf-8-sig", "replace"))
        except OSError as error:
            raise WrapperError(f"{path} cannot be written: {error.strerror}.") from None
        kept.append(store_records(wrapper, path, read_html(path, page.url)))
    return kept


def store_records(wrapper: Wrapper, path: Path, page: Page) -> Fixture:
    """From now on, expect of a kept page what the wrapper gives today."""
    records = records_of(wrapper, page)
    files.write_object(path.with_suffix(".json"), {"url": page.url, "records": records})
    return Fixture(path, page, records)


def varied_pages(wrapper: Wrapper, pages: Iterable[Page]) -> list[Page]:
    """A few pages of a sample that differ in kind: on sale, sold out, with variants, with no product."""
    kinds: dict[object, Page] = {}
    for page in pages:
        record = next(iter(records_of(wrapper, page)), {})
        kinds.setdefault((frozenset(record), record.get("availability")), page)
    barren = kinds.pop((frozenset(), None), None)
    varied = list(kinds.values())[: _MOST_SAMPLES - 1]
    if barren:
        varied.append(barren)
    return varied


def kept_paths(wrapper: Wrapper) -> list[Path]:
    """Either half of a fixture names it, so that the loss of the other is noticed."""
    halves = (path for pattern in ("[!.]*.html", "[!.]*.json") for path in folder_of(wrapper).glob(pattern))
    return sorted({path.with_suffix(".html") for path in halves})


def read_fixture(path: Path) -> Fixture:
    for half in (path, path.with_suffix(".json")):
        if not half.is_file():
            raise WrapperError(
                f"{half} is missing.",
                code="kept-page-incomplete",
                advice="Keep the page again, or delete its other file",
            )
    stored = files.read_object(path.with_suffix(".json"))
    url = stored.get("url")
    records = stored.get("records")
    if not isinstance(url, str) or not isinstance(records, list) or not all(isinstance(r, dict) for r in records):
        raise WrapperError(f'{path.with_suffix(".json")}: it needs "url", and "records" as a list of objects.')
    return Fixture(path, read_html(path, url), records)


def records_of(wrapper: Wrapper, page: Page) -> list[Record]:
    """As JSON holds them, with only what the rules read: nothing of the fetch, and no terms that need no rule."""
    kept = [found for found in run_wrapper(page, wrapper) if found.passes(wrapper.threshold())]
    own = [{"url": found.record["url"], **found.refined.values} for found in kept]
    records: list[Record] = json.loads(json.dumps(own))
    return records


def differences(expected: Sequence[Record], found: Sequence[Record]) -> list[Difference]:
    return [
        Difference(number, *change)
        for number, pair in enumerate(zip_longest(expected, found), 1)
        for change in _changes("", *pair)
    ]


def describe(difference: Difference, *, is_one_of_many: bool = False) -> str:
    number = f"record {difference.record}" if is_one_of_many or difference.record > 1 else ""
    expected = difference.expected
    found = difference.found
    if isinstance(expected, str) and isinstance(found, str) and len(expected) > _VALUE_LENGTH:
        shared = next((at for at, (a, b) in enumerate(zip(expected, found, strict=False)) if a != b), None)
        start = (min(len(expected), len(found)) if shared is None else shared) - _LEAD
        if start > 0:
            expected = f"…{expected[start:]}"
            found = f"…{found[start:]}"
    place = ", ".join(filter(None, (number, difference.field))) or "the record"
    return f"{place}: expected {_shown(expected)}, found {_shown(found)}"


def _shown(value: Any) -> str:
    text = "nothing" if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _VALUE_LENGTH else f"{text[: _VALUE_LENGTH - 1]}…"


def _changes(path: str, expected: Any, found: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(expected, dict) and isinstance(found, dict):
        for key in expected | found:
            yield from _changes(f"{path}.{key}" if path else key, expected.get(key), found.get(key))
    elif isinstance(expected, list) and isinstance(found, list):
        for position, pair in enumerate(zip_longest(expected, found)):
            yield from _changes(f"{path}[{position}]", *pair)
    elif expected != found:
        yield path, expected, found


def _path_for(url: str, folder: Path) -> Path:
    address = urlsplit(url)
    last = re.sub(r"\.\w+$", "", address.path.rstrip("/").rpartition("/")[2])
    words = re.findall(r"[a-z0-9]+", unquote(f"{last} {address.query}").lower())
    name = "-".join(words)[:_NAME_LENGTH] or "page"
    paths = (folder / (f"{name}-{number}.json" if number > 1 else f"{name}.json") for number in count(1))
    free = (path for path in paths if not path.exists() or files.read_object(path).get("url") == url)
    return next(free).with_suffix(".html")
