"""Learn one field's rule from new clicks, without losing what it rightly reads elsewhere."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.learning.occurrences import ScopeView
from zedbot_scrapy.learning.picks import Pick, learn_rule
from zedbot_scrapy.learning.selectors import ancestry
from zedbot_scrapy.learning.steps import position_step
from zedbot_scrapy.page.text import tidy
from zedbot_scrapy.studio.draft import Click, Json
from zedbot_scrapy.studio.lists import counterpart
from zedbot_scrapy.studio.scopes import PageScope
from zedbot_scrapy.wrapper.editing import alternatives
from zedbot_scrapy.wrapper.schema import Field

_MOST_SETTLED = 4
_MOST_COUNTERPARTS = 3


@dataclass(frozen=True, slots=True)
class Leaf:
    """A field, its rules so far, and where they run: on each sample page, or in each entry of a list."""

    parent: Field
    field: Field
    rules: list[Json]
    scopes: Sequence[PageScope]

    def value(self, scope: PageScope, rules: list[Json]) -> Any:
        return scope.read(self.parent, self.field, rules).values.get(self.field.name) if rules else None

    def relearn(self, here: PageScope, clicks: Sequence[Click], earlier: Sequence[Click]) -> list[Json]:
        """Return new rules that read the clicks, which lie in the scope `here`."""
        new = self._picks(clicks)
        old = self._picks(earlier)
        own = self._learn(new)
        is_blank = self.value(here, self.rules) is None
        settled = self._settled(here, new, old, is_blank=is_blank)
        picks = [*(pick for scope in settled for pick in self._picks_by_rule(scope)), *old, *new]
        learned = self._learn(picks) if len(picks) > len(new) else own
        is_in_list = self.parent.multiple or sum(scope.opened is here.opened for scope in self.scopes) > 1
        if is_in_list:
            learned = self._for_every_entry(learned, picks, here, clicks[0])
        if any(self.value(scope, learned) != self.value(scope, self.rules) for scope in settled):
            learned = [*self.rules, *learned] if is_blank else [*learned, *self.rules]
        if not self.field.multiple and self.value(here, learned) != self.value(here, own):
            learned = [*own, *learned]  # Where the pages disagree, the latest click has the last word.
        return learned

    def _settled(self, here: PageScope, new: Sequence[Pick], old: Sequence[Pick], *, is_blank: bool) -> list[PageScope]:
        """Find the values that the user has let stand: any, if a blank is being filled, or else the first page's."""
        first = self.scopes[0]
        if is_blank:
            trusted = self.scopes
        elif not old and first.opened is not here.opened:
            trusted = [first]
        else:
            return []
        clicked = {pick.scope.mem_id for pick in (*old, *new) if pick.scope}
        unclicked = (scope for scope in trusted if scope.node.mem_id not in clicked)
        valued = (scope for scope in unclicked if self.value(scope, self.rules) is not None)
        return list(islice(valued, _MOST_SETTLED))

    def _learn(self, picks: Sequence[Pick]) -> list[Json]:
        pages = dict.fromkeys(
            page for scope in self.scopes for page in (scope.opened.page, scope.opened.served) if page
        )
        others = [page for page in pages if all(page is not pick.page for pick in picks)]
        locale = self.scopes[0].locale
        unpicked = [scope for scope in self.scopes if all(pick.scope is not scope.node for pick in picks)]
        entries = [ScopeView.of(scope.opened.page, locale, scope.node) for scope in unpicked]
        return alternatives(learn_rule(picks, self.field, locale=locale, unlabelled=others, entries=entries))

    def _for_every_entry(self, learned: list[Json], picks: Sequence[Pick], here: PageScope, click: Click) -> list[Json]:
        """One entry may teach a rule that leans on its own words. Go by the same place in other entries instead."""
        node = here.find(click)
        if click.part or node is None:
            return learned
        others = [scope for scope in self.scopes if scope is not here]
        twins = ((scope, counterpart(node, here.node, scope.node)) for scope in others)
        found = ((scope, twin) for scope, twin in twins if twin is not None)
        alike = list(islice(found, _MOST_COUNTERPARTS))
        taught = [scope for scope in self.scopes if any(pick.scope is scope.node for pick in picks)]

        def holds(rules: list[Json]) -> bool:
            is_unproven = not others and ":contains(" in rules[0].get("selector", "")
            if len(rules) != 1 or is_unproven:
                return False
            reads_others = all(self.value(scope, rules) is not None for scope, _ in alike)
            agrees = all(self.value(scope, rules) == self.value(scope, learned) for scope in taught)
            return reads_others and agrees

        options = [learned]
        with suppress(ZedBotError):
            options.append(self._learn([*picks, *(_pick(scope, twin) for scope, twin in alike)]))
        if node.is_element_node and "selector" in learned[0]:
            steps = (f"> {position_step(above).css}" for above in reversed(ancestry(node, here.node)))
            options.append([learned[0] | {"selector": " ".join(steps) or ":scope"}])
        return next(filter(holds, options), learned)

    def _picks(self, clicks: Sequence[Click]) -> list[Pick]:
        found = ((scope, scope.find(click), click.part) for click in clicks for scope in self.scopes)
        return [_pick(scope, node, tidy(part or "") or None) for scope, node, part in found if node is not None]

    def _picks_by_rule(self, scope: PageScope) -> list[Pick]:
        """Return the clicks that would have given the present value."""
        picks = []
        for note in scope.read(self.parent, self.field, self.rules).notes:
            node = note.raw.node if note.raw and note.reason is None else None
            if node is None or note.rule.options.use_attribute:
                continue
            if node.mem_id in scope.opened.numbers:
                picks.append(_pick(scope, node, str(note.value) if note.rule.pattern else None))
        return picks[:2]


def _pick(scope: PageScope, node: LexborNode, part: str | None = None) -> Pick:
    """To the learner, a loose text is a part of its parent's."""
    if node.is_element_node:
        return Pick(scope.opened.page, node, part, scope.node)
    text = tidy(node.text_content or "")
    line = node if text and node.parent is not None else None
    return Pick(scope.opened.page, node.parent or scope.node, part or text, scope.node, line)
