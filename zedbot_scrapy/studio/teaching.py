"""Turn clicks into rules, through every group between the root rule and the clicked field."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.learning.picks import Pick, learn_rule
from zedbot_scrapy.page.text import tidy
from zedbot_scrapy.rules.schema import Field
from zedbot_scrapy.studio.draft import Click, Json, alternatives, with_child
from zedbot_scrapy.studio.lists import counterpart, list_rule
from zedbot_scrapy.studio.scopes import Scope

_MOST_SETTLED = 4
_MOST_COUNTERPARTS = 3
_KEPT_KEYS = ("note", "type", "multiple", "optional")


@dataclass(slots=True)
class Lesson:
    """One or two new clicks for a field, all on one page."""

    clicks: Sequence[Click]
    earlier: Sequence[Click]
    is_suggestion: bool
    """The rules so far are the studio's guess, and may be thrown away."""
    new_list: str | None = None
    """Set to the name of the list that these clicks begin."""

    def teach(self, schema: Field, root: Json, path: Sequence[str], scopes: list[Scope]) -> Json:
        """A copy of the root rule, in which the field at `path` reads what was clicked."""
        if not schema.multiple and not any(self._holds(e) for scope in scopes for e in scope.entries(schema, root)):
            raise ZedBotError("This is outside the part of the page that the wrapper's own selector allows.")
        return self._descend(schema, schema, [root], path, scopes)[-1]

    def _holds(self, scope: Scope) -> bool:
        return scope.find(self.clicks[0]) is not None

    def _descend(
        self, parent: Field, field: Field, rules: list[Json], path: Sequence[str], scopes: list[Scope]
    ) -> list[Json]:
        """New alternatives for `field`, through whose children `path` leads on to the clicked one."""
        if (here := next(filter(self._holds, scopes), None)) is None:
            raise ZedBotError("No rule reaches this part of the page. Click the text of the value itself.")
        if not path:
            return self._leaf(parent, field, rules, scopes, here)
        rules, index, entries = self._group(field, rules, scopes, here)
        child = field.children.get(path[0]) or Field(path[0])
        old = alternatives(rules[index].get("children", {}).get(child.name))
        taught = with_child(rules[index], child.name, self._descend(field, child, old, path[1:], entries))
        return [*rules[:index], taught, *rules[index + 1 :]]

    def _group(
        self, field: Field, rules: list[Json], scopes: list[Scope], here: Scope
    ) -> tuple[list[Json], int, list[Scope]]:
        """The group's alternatives, the index of the one that holds the click, and that one's entries."""
        found = [[entry for scope in scopes for entry in scope.entries(field, rule)] for rule in rules]
        for index, entries in enumerate(found):
            if any(map(self._holds, entries)):
                return rules, index, entries
        if not self.is_suggestion and any(entry.sheet is here.sheet for entries in found for entry in entries):
            raise ZedBotError(f"This is outside the outlined {field.name}. Click inside, or remove it and begin again.")
        # What serves the other pages stays, as an alternative.
        kept = [rule for rule, entries in zip(rules, found, strict=True) if entries and not self.is_suggestion]
        rule = {key: rules[0][key] for key in _KEPT_KEYS if rules and key in rules[0]}
        if field.multiple:
            nodes = [node for click in self.clicks if (node := here.find(click)) is not None]
            rule, self.new_list = list_rule(nodes, here.node) | rule, field.name
        entries = [entry for scope in scopes for entry in scope.entries(field, rule)]
        return [*kept, rule], len(kept), entries

    def _leaf(self, parent: Field, field: Field, rules: list[Json], scopes: list[Scope], here: Scope) -> list[Json]:
        def value(scope: Scope, tried: list[Json]) -> Any:
            return scope.read(parent, field, tried).values.get(field.name) if tried else None

        if field.children:
            raise ZedBotError(f"Choose a part of {field.name}: {', '.join(field.children)}.")
        is_gap = value(here, rules) is None
        # A click that fills a gap adds to the page's earlier ones. Any other overrules them.
        self.earlier = [click for click in self.earlier if is_gap or click.page != here.sheet.id]
        picks = [pick for click in (*self.earlier, *self.clicks) for scope in scopes if (pick := _pick(scope, click))]
        # A page that the user has left with a value must keep it: any such page for a gap, else the first.
        clicked = {click.page for click in (*self.earlier, *self.clicks)}
        trusted = scopes if is_gap else [] if self.earlier else scopes[:1]
        settled = [s for s in trusted if s.sheet.id not in clicked and value(s, rules) is not None][:_MOST_SETTLED]
        picks = [pick for scope in settled for pick in _picks_by_rule(scope, parent, field, rules)] + picks
        taught = [scope for scope in scopes if any(pick.scope is scope.node for pick in picks)]
        pages = dict.fromkeys(page for scope in scopes for page in (scope.sheet.page, scope.sheet.served) if page)
        others = [page for page in pages if all(page is not pick.page for pick in picks)]
        learned = alternatives(learn_rule(picks, field, locale=here.locale, unlabelled=others))
        # One entry alone may teach a rule that leans on its own words, so the same place in others has a say.
        if alike := _in_other_entries(self.clicks[0], here, scopes):
            with suppress(ZedBotError):
                wider = alternatives(learn_rule([*picks, *alike], field, locale=here.locale))
                if len(wider) == 1 and all(value(scope, wider) == value(scope, learned) for scope in taught):
                    learned = wider
        if any(value(scope, learned) != value(scope, rules) for scope in settled):
            learned = [*rules, *learned] if is_gap else [*learned, *rules]
        if field.multiple and self.new_list is None:
            self.new_list = field.name
        kept = {key: rules[0][key] for key in _KEPT_KEYS if rules and key in rules[0]}
        return [rule | kept for n, rule in enumerate(learned) if rule not in learned[:n]]


def _pick(scope: Scope, click: Click) -> Pick | None:
    node = scope.find(click)
    return None if node is None else _pick_of(scope, node, tidy(click.part or "") or None)


def _in_other_entries(click: Click, here: Scope, scopes: list[Scope]) -> list[Pick]:
    if click.part or (node := here.find(click)) is None:
        return []
    others = (scope for scope in scopes if scope.sheet is here.sheet and scope is not here)
    found = (_pick_of(scope, twin) for scope in others if (twin := counterpart(node, here.node, scope.node)))
    return list(islice(found, _MOST_COUNTERPARTS))


def _pick_of(scope: Scope, node: LexborNode, part: str | None = None) -> Pick:
    if not node.is_element_node:
        node, part = node.parent or scope.node, part or tidy(node.text_content or "")
    return Pick(scope.sheet.page, node, part, scope.node)


def _picks_by_rule(scope: Scope, parent: Field, field: Field, rules: list[Json]) -> list[Pick]:
    """The clicks that would have given the present value."""
    picks = []
    for note in scope.read(parent, field, rules).notes:
        node: LexborNode | None = note.raw.node if note.raw and note.reason is None else None
        if node is not None and node.mem_id in scope.sheet.numbers and not note.rule.options.use_attribute:
            pick = Pick(scope.sheet.page, node, scope=scope.node)
            picks.append(replace(pick, part=str(note.value)) if note.rule.pattern else pick)
    return picks[:2]
