"""Load a wrapper: follow `extends`, check it, and compile its rules."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError

from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.page.css import compile_css
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.editing import RuleJson, without
from zedbot_scrapy.wrapper.lists import compile_endpoint, compile_tiles
from zedbot_scrapy.wrapper.rule import Compiler, Rule, Source, compile_pattern
from zedbot_scrapy.wrapper.schema import STAMPED_FIELDS, Field, SchemaLoader
from zedbot_scrapy.wrapper.specs import RuleSpec, WrapperSpec, validate

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False)
class Wrapper:
    """A shop's rules and crawl options, checked and compiled."""

    name: str
    origin: str
    """The file that it came from, for messages."""
    data: Mapping[str, Any]
    """Its JSON with `extends` resolved."""
    spec: WrapperSpec
    schema: Field
    layouts: tuple[Rule, ...]
    """The root rules. Most wrappers have one."""
    allow: tuple[Any, ...]
    deny: tuple[Any, ...]
    not_actions: tuple[Any, ...]
    tiles: tuple[Rule, ...] = ()
    endpoint: Rule | None = None

    @property
    def is_automatic(self) -> bool:
        return self.layouts[0].source is Source.AUTOMATIC

    @property
    def fingerprint(self) -> str:
        """A run goes on under other settings, as it does with another `-s`."""
        data = {key: value for key, value in self.data.items() if key != "settings"}
        return hashlib.sha256(json.dumps([data, repr(self.schema)]).encode()).hexdigest()

    @property
    def columns(self) -> list[str]:
        """Every key that a record may have, in a fixed order."""
        named = (name for layout in self.layouts for name in layout.children)
        return list(dict.fromkeys(["url", *self.schema.children, *named, *STAMPED_FIELDS]))

    def threshold(self, override: float | None = None) -> float:
        if override is not None:
            return override
        return DEFAULT_THRESHOLD if self.spec.threshold is None else self.spec.threshold


def load_wrapper(
    source: str | Path | Mapping[str, Any],
    *,
    name: str | None = None,
    folders: files.Folders = (),
    schema_folders: files.Folders = (),
) -> Wrapper:
    """Load a wrapper by name, by path, or from its JSON content. Raises WrapperError."""
    if isinstance(source, Mapping):
        origin = name or "wrapper"
        beside = None
        data = dict(source)
        files.check_nesting(data, origin)
        if active_configuration().guarded:
            _refuse_files(data, origin)
        chain: tuple[str, ...] = ()
    else:
        file = files.find("wrappers", str(source), folders)
        origin = str(file)
        beside = _folder_of(file)
        data = files.read_object(file)
        chain = (_identity(file),)
        name = name or files.name_of(file)
    data = _resolve(data, origin, beside, folders, chain)
    spec = validate(WrapperSpec, data, origin)
    nearby = [beside.parent / "schemas"] if beside else []
    schemas = SchemaLoader([*schema_folders, *nearby])
    try:
        schema = schemas.load(spec.schema_name, beside)
        allow = tuple(map(compile_pattern, spec.allow))
        deny = tuple(map(compile_pattern, spec.deny))
        not_actions = tuple(map(compile_pattern, spec.not_actions))
        _check_layouts(spec)
        _check_crawl_options(spec)
    except (ValueError, WrapperError) as error:
        raise WrapperError(f"{origin}: {error}") from None
    roots = spec.layouts or [spec if spec.has_page_rules else RuleSpec.model_validate({"automatic": True})]
    layouts = tuple(Compiler(origin, schemas).rule(root, schema) for root in roots)
    tiles = compile_tiles(spec.tiles, schema, f"{origin}: tiles")
    endpoint = compile_endpoint(spec.endpoint, schema, f"{origin}: endpoint") if spec.endpoint else None
    return Wrapper(
        name=name or "wrapper",
        origin=origin,
        data=data,
        spec=spec,
        schema=schema,
        layouts=layouts,
        allow=allow,
        deny=deny,
        not_actions=not_actions,
        tiles=tiles,
        endpoint=endpoint,
    )


def automatic_wrapper(name: str = "automatic", **options: Any) -> Wrapper:
    """The wrapper that stands in when the user has none."""
    return load_wrapper({"automatic": True, **options}, name=name)


def walk(rule: Rule) -> Iterator[Rule]:
    yield rule
    for alternatives in rule.children.values():
        for child in alternatives:
            yield from walk(child)


def _resolve(
    data: RuleJson, origin: str, beside: Path | None, folders: files.Folders, chain: tuple[str, ...]
) -> RuleJson:
    if isinstance(data.get("children"), dict) and "document" in data["children"] and "url" in data:
        raise WrapperError(
            f"{origin}: this is a wrapper of the 2016 ZedBot.", code="old-wrapper", advice="Import it first"
        )
    parent: RuleJson = {}
    reference = data.get("extends")
    if isinstance(reference, str):
        file = _extended_file(reference, origin, beside, folders, chain)
        parent = _resolve(files.read_object(file), str(file), _folder_of(file), folders, (*chain, _identity(file)))
        validate(WrapperSpec, parent, str(file))
        parent.pop("note", None)
        data = without(data, ["extends"])
    merged = parent | data
    if isinstance(data.get("children"), dict):
        merged["children"] = _without_nulls(parent.get("children", {}) | data["children"])
    if isinstance(data.get("settings"), dict):
        merged["settings"] = parent.get("settings", {}) | data["settings"]
    return _without_nulls(merged)


def _extended_file(
    reference: str, origin: str, beside: Path | None, folders: files.Folders, chain: tuple[str, ...]
) -> Traversable:
    if beside:
        folders = [beside, *folders]
    try:
        file = files.find("wrappers", reference, folders, beside)
    except WrapperError as error:
        raise WrapperError(f"{origin}: extends: {error}") from None
    if chain and _identity(file) == chain[-1]:
        file = files.shipped("wrappers").get(files.name_of(file), file)  # A file may extend the one it hides.
    if _identity(file) in chain:
        circle = " -> ".join(Path(step).stem for step in (*chain, _identity(file)))
        raise WrapperError(f'{origin}: "extends" goes round in a circle: {circle}.')
    return file


def _without_nulls(data: RuleJson) -> RuleJson:
    """A null takes away what the extended file has under that key."""
    return {key: value for key, value in data.items() if value is not None}


def _refuse_files(data: RuleJson, origin: str) -> None:
    """A wrapper that comes from a server's user may name no file of the server."""
    for key in ("extends", "schema"):
        if files.is_path(str(data.get(key, ""))):
            raise WrapperError(f'{origin}: on a shared server, "{key}" takes a name, and not a file.')
    feed = data.get("feed")
    if feed is not None and absolute_url("", str(feed)) is None:
        raise WrapperError(f'{origin}: on a shared server, "feed" takes a whole address that begins with https://.')


def _check_layouts(spec: WrapperSpec) -> None:
    if spec.layouts and (spec.children or spec.selector or spec.automatic):
        raise ValueError('with "layouts", the rules go inside each layout.')
    for root in spec.layouts or [spec]:
        reads_no_pages = root is spec and (spec.feed or spec.endpoint)
        if not root.children and not root.automatic and not reads_no_pages:
            raise ValueError('the wrapper has no rules. Add fields under "children", or name a platform in "extends".')
        if root.repeats and spec.skip_lookalikes:
            raise ValueError('"skip_lookalikes" skips listings, which a "multiple" root is there to read.')
        taken = root.children.keys() & set(STAMPED_FIELDS)
        if taken:
            raise ValueError(f"{min(taken)}: every record already has this field. Choose another name.")


def _check_crawl_options(spec: WrapperSpec) -> None:
    for url in spec.start_urls:
        if absolute_url("", url) is None:
            raise ValueError(f"start_urls: {url!r} is not a web address. Begin it with https://.")
    for header, value in (*spec.headers.items(), *spec.cookies.items()):
        if not f"{header}{value}".isprintable():
            raise ValueError(f"the header or cookie {header!r} holds a line break or a control character.")
    if spec.render:
        for selector in (spec.render.wait_for, spec.render.click):
            if selector is not None:
                compile_css(selector)
    if spec.locale is not None:
        check_locale(spec.locale)


def check_locale(locale: str) -> None:
    try:
        Locale.parse(locale.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise WrapperError(f"locale: {locale!r} is unknown. Write it like 'et-EE' or 'en-US'.") from None


def _folder_of(file: Traversable) -> Path | None:
    return file.parent if isinstance(file, Path) else None


def _identity(file: Traversable) -> str:
    return str(file.resolve() if isinstance(file, Path) else file)
