"""Turn clicks into rules, through every group between the root rule and the clicked field."""

from collections.abc import Sequence
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.page.text import descendants
from zedbot_scrapy.studio.draft import Click, Json
from zedbot_scrapy.studio.leaves import Leaf
from zedbot_scrapy.studio.lists import inner_entry, list_rule
from zedbot_scrapy.studio.scopes import PageScope
from zedbot_scrapy.wrapper.editing import FIELD_KEYS, alternatives, only, with_child
from zedbot_scrapy.wrapper.schema import Field


@dataclass(slots=True)
class ClickedField:
    """One or two new clicks for a field, all on one page."""

    clicks: Sequence[Click]
    earlier: Sequence[Click]
    is_suggestion: bool
    """The rules so far are the studio's guess, and may be thrown away."""
    new_list: str | None = None
    """Set to the name of the list that these clicks begin."""

    def teach(self, schema: Field, root: Json, path: Sequence[str], scopes: list[PageScope]) -> Json:
        """Return a copy of the root rule, in which the field at `path` reads what was clicked."""
        if not schema.multiple and not any(map(self._holds, _entries(scopes, schema, root))):
            raise ZedBotError("This is outside the part of the page that the wrapper's own selector allows.")
        taught, *more = self._descend(schema, schema, [root], path, scopes)
        if more:
            raise ZedBotError("This page lists its records in another way. Give it a wrapper of its own.")
        return taught

    def _holds(self, scope: PageScope) -> bool:
        return scope.find(self.clicks[0]) is not None

    def _descend(
        self, parent: Field, field: Field, rules: list[Json], path: Sequence[str], scopes: list[PageScope]
    ) -> list[Json]:
        """Return new alternatives for `field`, through whose children `path` leads on to the clicked one."""
        here = next(filter(self._holds, scopes), None)
        if here is None:
            raise ZedBotError("No rule reaches this part of the page. Click the text of the value itself.")
        if not path:
            return self._leaf(Leaf(parent, field, rules, scopes), here)
        rules, index, entries = self._group(field, rules, scopes, here)
        child = field.children.get(path[0]) or Field(path[0])
        old = alternatives(rules[index].get("children", {}).get(child.name))
        taught = with_child(rules[index], child.name, self._descend(field, child, old, path[1:], entries))
        return [*rules[:index], taught, *rules[index + 1 :]]

    def _group(
        self, field: Field, rules: list[Json], scopes: list[PageScope], here: PageScope
    ) -> tuple[list[Json], int, list[PageScope]]:
        """Return the group's alternatives, the index of the one that holds the click, and that one's entries."""
        found = [_entries(scopes, field, rule) for rule in rules]
        for index, entries in enumerate(found):
            if any(map(self._holds, entries)):
                return rules, index, entries
        if not self.is_suggestion and any(entry.opened is here.opened for entries in found for entry in entries):
            raise ZedBotError(f"This is outside the outlined {field.name}. Click inside, or remove it and begin again.")
        # What serves the other pages stays, as an alternative.
        kept = [rule for rule, entries in zip(rules, found, strict=True) if entries and not self.is_suggestion]
        rule = _kept(rules)
        if field.multiple:
            nodes = [node for node in map(here.find, self.clicks) if node is not None]
            rule = list_rule(nodes, here.node) | rule
            self.new_list = field.name
        return [*kept, rule], len(kept), _entries(scopes, field, rule)

    def _leaf(self, leaf: Leaf, here: PageScope) -> list[Json]:
        field = leaf.field
        if field.children:
            raise ZedBotError(f"Choose a part of {field.name}: {', '.join(field.children)}.")
        # A click that fills a blank adds to the page's earlier ones. Any other overrules them.
        if leaf.value(here, leaf.rules) is not None:
            self.earlier = [click for click in self.earlier if click.page != here.opened.id]
        if field.multiple:
            self.new_list = self.new_list or field.name
        learned = [rule | _kept(leaf.rules) for rule in leaf.relearn(here, self.clicks, self.earlier)]
        return [rule for n, rule in enumerate(learned) if rule not in learned[:n]]


def recut(schema: Field, root: Json, path: Sequence[str], click: Click, scopes: list[PageScope]) -> Json | None:
    """A click on a second row within one entry shows that the list is cut too wide. Learn all of it again, by rows.

    Mending only the clicked field would pair one row's name with another's value.
    """
    field = schema.children.get(path[0])
    rules = alternatives(root.get("children", {}).get(path[0]))
    if len(path) != 2 or len(rules) != 1:
        return None
    if field is None or not field.multiple:
        return None
    entry = next((entry for entry in _entries(scopes, field, rules[0]) if entry.find(click) is not None), None)
    if entry is None:
        return None
    clicked_name = path[1]
    shown = _nodes_read(entry, field, rules[0])
    if clicked_name not in shown or len(shown) < 2:
        return None
    row = inner_entry(shown[clicked_name], entry.opened.node(click.node), entry.node)
    if row is None or not all(_is_within(node, row) for node in shown.values()):
        return None
    clicks = {name: Click(page=click.page, node=entry.opened.numbers[node.mem_id]) for name, node in shown.items()}
    # The clicked field goes first, since its two clicks are what cuts the list into rows.
    lessons = {clicked_name: [clicks.pop(clicked_name), click]}
    lessons |= {name: [own] for name, own in clicks.items()}
    taught = with_child(root, field.name, [])
    for name, own_clicks in lessons.items():
        taught = ClickedField(own_clicks, [], is_suggestion=False).teach(schema, taught, [field.name, name], scopes)
    return with_child(root, field.name, [rule | _kept(rules) for rule in alternatives(taught["children"][field.name])])


def _nodes_read(entry: PageScope, field: Field, group: Json) -> dict[str, LexborNode]:
    """Find the page's own element that each field of a list is read from, in one entry."""
    found = {}
    for name, rules in group.get("children", {}).items():
        for note in entry.read(field, field.children.get(name) or Field(name), alternatives(rules)).notes:
            node = note.raw.node if note.raw and note.reason is None else None
            if node is not None and node.mem_id in entry.opened.numbers:
                found[name] = node
    return found


def _entries(scopes: Sequence[PageScope], field: Field, rule: Json) -> list[PageScope]:
    return [entry for scope in scopes for entry in scope.entries(field, rule)]


def _is_within(node: LexborNode, holder: LexborNode) -> bool:
    return any(inner.mem_id == node.mem_id for inner in descendants(holder))


def _kept(rules: list[Json]) -> Json:
    return only(rules[0], FIELD_KEYS) if rules else {}
