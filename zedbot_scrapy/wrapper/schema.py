"""Schemas, with each `type` resolved to its fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from zedbot_scrapy.errors import WrapperError, suggestion
from zedbot_scrapy.page.items import short_name
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.specs import LEAF_TYPES, Described, FieldSpec, Role, SchemaSpec, validate

STAMPED_FIELDS = ("page_url", "site", "score", "fetched_at")
PRICE_STAMPS = ("price_seen_at", "price_source")
"""On each record of a crawl that has a price. A wrapper's own field of such a name wins."""


@dataclass(frozen=True, slots=True)
class Field:
    """A leaf with a type, or a group of fields. A schema is its root field."""

    name: str
    type: str = "text"
    multiple: bool = False
    itemtypes: tuple[str, ...] = ()
    itemprops: tuple[str, ...] = ()
    role: Role | None = None
    read_from: str | None = None
    children: Mapping[str, "Field"] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class SchemaLoader:
    """Finds schemas in `folders`. `chain` has the files that are being loaded, to tell a circle."""

    folders: files.Folders = ()
    chain: tuple[str, ...] = ()

    def load(self, reference: str, beside: Path | None = None) -> Field:
        file = files.find("schemas", reference, self.folders, beside)
        origin = str(file.resolve() if isinstance(file, Path) else file)
        if origin in self.chain:
            circle = " -> ".join(Path(step).stem for step in (*self.chain, origin))
            raise WrapperError(f'"type" goes round in a circle: {circle}.')
        spec = validate(SchemaSpec, files.read_object(file), str(file))
        if not spec.children and not spec.type:
            raise WrapperError(f'{file}: a schema needs fields under "children".')
        nearby = [file.parent] if isinstance(file, Path) else []
        inner = SchemaLoader([*nearby, *self.folders], (*self.chain, origin))
        return inner._field(files.name_of(file), spec, str(file))

    def describe(self, base: Field, spec: Described, where: str) -> Field:
        """Lay what `spec` says over `base`."""
        if spec.type and spec.type.lower() in LEAF_TYPES:
            base = replace(base, type=spec.type.lower(), children={})
        elif spec.type:
            known = files.available("schemas", self.folders)
            if spec.type.lower() not in known:
                raise WrapperError(
                    f"{where}: unknown type {spec.type!r}. {suggestion(spec.type, [*LEAF_TYPES, *known])}"
                )
            other = self.load(spec.type)
            base = replace(base, children=other.children, itemtypes=other.itemtypes)
        return replace(
            base,
            multiple=base.multiple if spec.repeats is None else spec.repeats,
            itemtypes=tuple(map(short_name, spec.itemtype)) or base.itemtypes,
            itemprops=tuple(spec.itemprop) or base.itemprops,
        )

    def _field(self, name: str, spec: FieldSpec, where: str) -> Field:
        misplaced = spec.options.model_fields_set - {"multiple"}
        if misplaced:
            raise WrapperError(f"{where}: the option {min(misplaced)!r} belongs in a wrapper, not in a schema.")
        described = self.describe(Field(name, role=spec.role, read_from=spec.read_from), spec, where)
        own = {key: self._field(key, child, f"{where}: {key}") for key, child in spec.children.items()}
        children = {**described.children, **own}
        for child in own.values():
            if child.read_from and child.read_from not in children:
                hint = suggestion(child.read_from, children)
                raise WrapperError(f'{where}: {child.name}: "from" names no field beside it. {hint}')
        return replace(described, children=children)


def load_schema(reference: str, folders: files.Folders = ()) -> Field:
    return SchemaLoader(folders).load(reference)
