"""Find a crawled shop's wrapper again, and write a mended one without losing the old."""

import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.editing import RuleJson, only
from zedbot_scrapy.wrapper.loading import Wrapper, load_wrapper


def current_wrapper(name: str, origin: str, stored: Mapping[str, Any]) -> Wrapper:
    """The wrapper as it is today, given the name, the file and the content that a run had."""
    if not origin.lower().endswith(".json"):  # A crawl by URL alone has no file.
        return load_wrapper(stored, name=name)
    if Path(origin).is_file() and not files.is_shipped(name, origin):
        return load_wrapper(origin)
    return load_wrapper(name)


def load_draft(wrapper: Wrapper, data: Mapping[str, Any]) -> Wrapper:
    """Compile other content as if it stood in the wrapper's file."""
    folder = Path(wrapper.origin).resolve().parent
    schema = folder / wrapper.spec.schema_name
    if schema.suffix == ".json" and schema.is_file():
        data = {**data, "schema": str(schema)}
    return load_wrapper(data, name=wrapper.name, schema_folders=[folder.parent / "schemas"])


def home_of(wrapper: Wrapper) -> Path:
    """Where a mended wrapper goes so that its name finds it: its own file or, for a shipped one, a user's folder."""
    if files.is_shipped(wrapper.name, wrapper.origin):
        return files.user_folders("wrappers")[0] / f"{wrapper.name}.json"
    return Path(wrapper.origin)


def save(wrapper: Wrapper, mended: Mapping[str, Any], path: Path) -> Path | None:
    """Write the mended wrapper. Returns the copy of the file that it replaces, if any."""
    exists = path.is_file()
    is_in_place = exists and path.resolve() == Path(wrapper.origin).resolve()
    data = _edited(files.read_object(path), wrapper.data, mended) if is_in_place else dict(mended)
    copy = _keep_copy(path) if exists else None
    files.write_object(path.resolve(), data)
    return copy


def _edited(written: RuleJson, before: Mapping[str, Any], after: Mapping[str, Any]) -> RuleJson:
    """Change only what differs, so that a file which extends another goes on doing so."""
    if "extends" not in written:
        return dict(after) | only(written, ["schema"])
    changes = {key: after.get(key) for key in {**before, **after} if before.get(key) != after.get(key)}
    changes.pop("schema", None)
    if "children" in changes:
        rules = {name: rule for name, rule in after["children"].items() if rule != before["children"].get(name)}
        changes["children"] = written.get("children", {}) | rules
    return written | changes


def _keep_copy(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    copy = next(name for name in names if not name.exists())
    try:
        shutil.copy2(path, copy)
    except OSError as error:
        raise WrapperError(f"{copy} cannot be written, so {path} stays as it is: {error.strerror}.") from None
    return copy
