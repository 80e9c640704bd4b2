"""A wrapper in the making. The browser keeps it, with its undo history, and sends it along with each edit."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.wrapper.editing import alternatives, with_child, without
from zedbot_scrapy.wrapper.files import user_folders
from zedbot_scrapy.wrapper.loading import Wrapper, load_wrapper

Json = dict[str, Any]
Address = Sequence[str | int]
"""The way to a field's rules: its name, after the name and the alternative's index of each group around it."""

MOST_PAGES = 12
MOST_SURVEYED = 20


class Click(BaseModel, frozen=True):
    page: str
    node: int = Field(ge=0)
    part: str | None = None
    """The selected part of the node's text."""


class SamplePage(BaseModel):
    id: str
    url: str
    has_record: bool = True
    """False for a page that the crawl must pass over, such as a category."""


class LostPage(SamplePage):
    fault: str


class Draft(BaseModel):
    name: str = ""
    wrapper: Json
    pages: list[SamplePage] = Field(default=[], max_length=MOST_PAGES)
    clicks: dict[str, list[Click]] = {}
    """By dotted field path."""
    suggested: list[str] = []
    """The fields that were filled in for the user, and are not yet accepted."""
    tried_on: list[str] = []
    """The ids of the product pages on which the suggestions have been tried."""
    blanks: dict[str, list[str]] = {}
    """By field, the addresses of the pages that the user says have no such value."""
    is_new: bool = True
    """False for a wrapper that was opened from its file, in which only what the user asks for may change."""
    lost_pages: list[LostPage] = Field(default=[], max_length=MOST_PAGES)
    """Sample pages that cannot be had just now. They stay in the wrapper's note."""
    survey: list[SamplePage] | None = Field(default=None, max_length=MOST_SURVEYED)
    """Other pages of the shop, which the studio has fetched to try the rules on. None until it has."""

    def load(self) -> Wrapper:
        """A draft with no rules yet loads too, with a rule that finds nothing."""
        data = self.wrapper
        if not self.has_rules and data.get("children", {}) == {}:
            data = data | {"children": {"_": {"selector": ":not(*)", "optional": True}}}
        folder = user_folders("wrappers")[0]
        return load_wrapper(data, name=self.name, folders=[folder], schema_folders=[folder.parent / "schemas"])

    @property
    def has_rules(self) -> bool:
        return any(self.wrapper.get(key) for key in ("children", "extends", "layouts", "automatic"))

    def root(self, layout: int) -> Json:
        """Return the root rule, with whatever it inherits."""
        data = dict(self.load().data) if self.has_rules else self.wrapper
        return dict(data["layouts"][layout] if data.get("layouts") else data)

    def set_root(self, layout: int, rule: Json) -> None:
        """Write only what differs, so that a wrapper keeps following the one that it extends."""
        before = self.root(layout)
        layouts = self.load().data.get("layouts")
        if layouts:
            self.wrapper["layouts"] = [rule if n == layout else other for n, other in enumerate(layouts)]
            return
        inherits = "extends" in self.wrapper
        old = before.pop("children", {})
        new = rule.get("children", {})
        children = _patched(self.wrapper.get("children") or {}, old, new, inherits)
        head = _patched(self.wrapper, before, without(rule, ["children"]), inherits)
        self.wrapper = (without(head, ["children"]) if self.is_new else head) | {"children": children}

    def forget(self, path: str) -> None:
        """The user has taken a field's rules in hand, so earlier clicks no longer explain them."""
        self.clicks = {key: value for key, value in self.clicks.items() if not f"{key}.".startswith(f"{path}.")}
        self.suggested = [name for name in self.suggested if name != path.partition(".")[0]]


def _patched(own: Json, old: Json, new: Json, inherits: bool) -> Json:
    """Apply the step from `old` to `new`. Where a wrapper inherits, a key is removed by setting it to null."""
    patched = dict(own)
    for key in new | old:
        value = new.get(key)
        if value == old.get(key):
            continue
        if value is None and not inherits:
            patched.pop(key, None)
        else:
            patched[key] = value
    return patched


def rewritten(rule: Json, address: Address, rules: Sequence[Json]) -> Json:
    """Do as `with_child` does, at any depth. A group goes with its last field."""
    match address:
        case [str(name)]:
            return with_child(rule, name, rules)
        case [str(name), int(index), *rest]:
            groups = list(alternatives(rule.get("children", {}).get(name)))
            if 0 <= index < len(groups):
                groups[index] = rewritten({"children": {}} | groups[index], rest, rules)
                if not groups[index]["children"]:
                    del groups[index]
                return with_child(rule, name, groups)
    raise ZedBotError("The wrapper has no such field.")
