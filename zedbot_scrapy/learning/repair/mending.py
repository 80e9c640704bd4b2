"""Mend a wrapper from pages whose values are known: learn on one half of them, and prove it on the other."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from zedbot_scrapy.errors import WrapperError
from zedbot_scrapy.extraction.records import extract_records, run_wrapper
from zedbot_scrapy.health.evidence import FEWEST, Fields
from zedbot_scrapy.learning.guard import add_guard
from zedbot_scrapy.learning.induction import Example, Learned, induce
from zedbot_scrapy.learning.repair.free import free_rules
from zedbot_scrapy.learning.repair.loosening import loosened, names_in_use, surroundings
from zedbot_scrapy.learning.repair.proof import KnownPage, Mark, Tally, examine, field_types
from zedbot_scrapy.learning.safeguards import with_safeguards
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.values.money import amount_of
from zedbot_scrapy.wrapper.editing import FIELD_KEYS, RuleJson, alternatives, flagged, only, with_child, without
from zedbot_scrapy.wrapper.loading import Wrapper

_ROOT_KEYS = ("selector", "xpath", "template", "json", "options")
_NOTHING = ":not(*)"
_MOST_MISTAKEN = 0.1
_LEAST_READ = 0.95
_MOST_ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Repair:
    before: dict[str, Tally]
    after: dict[str, Tally]
    """Both on the pages that were not learned from."""
    data: RuleJson | None = None
    """The mended wrapper, with `extends` resolved. None if it needs no repair, or none was proven."""
    refusal: str | None = None

    @property
    def unmended(self) -> list[str]:
        return [name for name, tally in self.after.items() if not tally.works]


def repair(
    wrapper: Wrapper, known_pages: Sequence[KnownPage], others: Sequence[Page], load: Callable[[RuleJson], Wrapper]
) -> Repair:
    """`others` are pages that must give no record. `load` compiles a draft where the wrapper's own file stands."""
    usable = sorted((known for known in known_pages if known.records), key=_filled_fields)
    if len(usable) < 2 * FEWEST:
        refusal = f"only {len(usable)} known pages still show their products, and a repair needs {2 * FEWEST}"
        return Repair({}, {}, refusal=refusal)
    return _Repairer(wrapper, usable[::2], usable[1::2], others, load).repair()


def _filled_fields(known: KnownPage) -> list[str]:
    """Sorted by this, pages of each kind fall into both halves."""
    return [name for name, value in known.records[0].items() if value is not None and amount_of(value) != 0]


class _Repairer:
    """A draft is a root rule: the wrapper's top level or, where it has layouts, the one that misses most."""

    def __init__(
        self,
        wrapper: Wrapper,
        training: Sequence[KnownPage],
        held_out: Sequence[KnownPage],
        others: Sequence[Page],
        load: Callable[[RuleJson], Wrapper],
    ) -> None:
        self._wrapper = wrapper
        self._training = training
        self._held_out = held_out
        self._pages = [*training, *held_out]
        self._others = others
        self._load = load
        self._fields = Fields.of(wrapper)
        self._layout = _failing_layout(wrapper, training, self._fields)
        self._is_listing = wrapper.layouts[self._layout].field.multiple
        self._root: RuleJson = dict(wrapper.data["layouts"][self._layout] if wrapper.spec.layouts else wrapper.data)
        self._learned: dict[str, Any] = {}
        self._names_in_use = names_in_use(known.page for known in training)

    def repair(self) -> Repair:
        threshold = self._wrapper.threshold()
        before = examine(self._wrapper, self._held_out, self._fields, threshold=threshold)
        overall = examine(self._wrapper, self._pages, self._fields, threshold=threshold)
        if not _suspects(overall):
            return Repair(before, before)
        failure = Repair(before, before, refusal="no rule reads the stored values")
        proven: dict[int, Repair] = {}  # The first that mistakes so many pages.
        for draft in self._drafts():
            mended = self._compile(draft)
            after = examine(mended, self._held_out, self._fields, threshold=threshold)
            mistaken = [page.url for page in self._others if extract_records(page, mended)]
            flaw = _flaw(before, after, mistaken, len(self._others))
            if flaw is None:
                proven.setdefault(len(mistaken), Repair(before, after, dict(mended.data)))
                if not mistaken:  # Each stands for a kind of page, so even one is worth a larger change.
                    break
            elif any(tally.is_broken for tally in overall.values()):
                failure = Repair(before, after, refusal=flaw)
            else:
                failure = Repair(before, before)  # A few odd pages are beyond any rule.
                break
        return proven[min(proven)] if proven else failure

    def _drafts(self) -> Iterator[RuleJson]:
        """The smallest change first."""
        in_place = None
        if self._share_read(self._root, threshold=0) >= _LEAST_READ:
            in_place = self._excusing(self._mended(self._root))
            yield in_place
        if self._is_listing:
            yield from self._new_listing()
            return
        rootless = self._rootless()
        if in_place and rootless == self._root:
            yield self._guarded(in_place)
        elif rootless:
            yield self._guarded(self._excusing(self._mended(rootless)))

    def _mended(self, root: RuleJson) -> RuleJson:
        """Replace each broken rule for which a better one can be learned and proven."""
        suspects = _suspects(self._tallies(root, self._pages))
        if not self._is_listing:
            self._learn(suspects)
        # A field without a rule is read from another, which may be all that needs mending.
        for name in sorted(suspects, key=lambda name: name not in root["children"]):
            root = self._with_best_rules(root, name)
        return root

    def _with_best_rules(self, root: RuleJson, name: str) -> RuleJson:
        """Rules compete without their fallback, which would make dead ones look as good as any."""
        written = root["children"].get(name, [])
        old = _own_rules(written)

        def rank(rules: list[RuleJson]) -> tuple[int, int]:
            return self._tally(_with_rule(root, name, rules), name, self._training).rank

        best = min([old, *self._choices(old, name)], key=rank)
        rounds = _MOST_ROUNDS if self._fields.is_core(name) else 0
        for _ in range(rounds):
            more = self._learn_missed(_with_rule(root, name, best), name)
            if not more:
                break
            best = min([best, more, best + more, more + best], key=rank)
        free_pages = [known.page for known in self._training if known.is_free]
        if name == "price" and free_pages:
            with_free = [[rule, *best] for rule in free_rules(free_pages, self._surroundings(name))]
            best = min([best, *with_free], key=rank)
        if best is old:
            return root
        draft = _with_rule(root, name, best + _fallbacks(written))
        return draft if self._tally(draft, name, self._held_out).is_proven else root

    def _learn(self, names: Sequence[str]) -> None:
        wanted = [name for name in names if name not in self._learned]
        if not wanted:
            return
        examples = [Example(known.page, only(known.records[0], wanted)) for known in self._training]
        learned = self._induce(examples)
        if _fallbacks(self._root["children"].get("price", [])):
            # As `learn` wrote them, the rules must leave a layout that they have not seen to the fallback.
            learned = with_safeguards(learned, examples, checked=0)
        children = (learned.wrapper or {}).get("children", {})
        self._learned |= {name: children.get(name, []) for name in wanted}

    def _learn_missed(self, root: RuleJson, name: str) -> list[RuleJson]:
        """Rules for the pages that the draft misses. Among meaningless class names, one induction settles for few."""
        if self._is_listing or self._tally(root, name, self._training).works:
            return []
        missed = [known for known in self._training if self._tally(root, name, [known]).misses]
        examples = [
            Example(known.page, only(known.records[0], [name])) for known in missed if known.records[0].get(name)
        ]
        if len(examples) < FEWEST:
            return []
        learned = self._induce(examples).wrapper or {}
        return alternatives(learned.get("children", {}).get(name, []))

    def _induce(self, examples: Sequence[Example]) -> Learned:
        return induce(examples, schema=field_types(self._wrapper), locale=self._wrapper.spec.locale)

    def _choices(self, old: list[RuleJson], name: str) -> list[list[RuleJson]]:
        """The plainest first. The old rule may need only loosening, or may still serve some pages."""
        kept = only(old[0], FIELD_KEYS) if old else {"optional": True}
        if old and "multiple" in old[0].get("options", {}):
            kept["multiple"] = old[0]["options"]["multiple"]
        learned = _own_rules(self._learned.get(name, []))
        new = [rule | kept for rule in flagged(learned, "optional", False)]
        loose = [self._loosened(old, within) for within in (*self._surroundings(name), "")]
        choices = [*loose, new[:1], new, *(rules + new for rules in loose), new + loose[-1]]
        return [rules for at, rules in enumerate(choices) if rules and rules != old and rules not in choices[:at]]

    def _loosened(self, rules: Sequence[RuleJson], within: str) -> list[RuleJson]:
        freed = [loosened(rule, self._names_in_use, within) for rule in rules]
        return [rule for rule in freed if rule]

    def _surroundings(self, name: str) -> list[str]:
        places = [known.places(name) for known in self._training]
        return surroundings([nodes for nodes in places if nodes])

    def _excusing(self, root: RuleJson) -> RuleJson:
        """Rules that stay broken must not pull good records below the threshold."""
        if self._share_read(root, self._wrapper.threshold()) >= _LEAST_READ:
            return root
        for name, tally in self._tallies(root, self._training).items():
            if name in root["children"] and not tally.is_core and not tally.works:
                root = _with_rule(root, name, flagged(root["children"][name], "optional"))
        return root

    def _rootless(self) -> RuleJson | None:
        """The rules run on the whole page. Those that read a template's slots go with the template."""
        root = without(self._root, _ROOT_KEYS)
        for name, written in self._root["children"].items():
            if any("slot" in rule for rule in alternatives(written)):
                root = _with_rule(root, name, [{"selector": _NOTHING} | only(alternatives(written)[0], FIELD_KEYS)])
        try:
            self._compile(root)
        except WrapperError:
            return None
        return root

    def _guarded(self, root: RuleJson) -> RuleJson:
        rules = {
            "children": root["children"],
            "locale": self._wrapper.spec.locale,
            "threshold": self._wrapper.threshold(),
        }
        # The proof forgives a few misses, but a page that the guard turns away is a product lost.
        pages = [known.page for known in self._pages]
        with_guard, _ = add_guard(rules, field_types(self._wrapper), pages, self._others)
        guarded = root | only(with_guard, ["selector"])
        # In the file, the new selector takes the old one's place, or else stands before the rules.
        order = list(self._root | root)
        order.insert(order.index("selector" if "selector" in order else "children"), "selector")
        return only(guarded, order)

    def _new_listing(self) -> Iterator[RuleJson]:
        """Where a page has many records, the rules depend on the entry's element, so it is learned with them."""
        names = self._root["children"].keys()
        examples = [Example(each.page, [_filled(record, names) for record in each.records]) for each in self._training]
        learned = self._induce(examples).wrapper
        if learned is None:
            return
        self._learned = learned["children"]
        yield self._mended(without(self._root, _ROOT_KEYS) | only(learned, (*_ROOT_KEYS, "multiple")))

    def _compile(self, root: RuleJson) -> Wrapper:
        if not self._wrapper.spec.layouts:
            return self._load(root)
        layouts = [root if at == self._layout else layout for at, layout in enumerate(self._wrapper.data["layouts"])]
        return self._load({**self._wrapper.data, "layouts": layouts})

    def _tallies(self, root: RuleJson, known_pages: Sequence[KnownPage]) -> dict[str, Tally]:
        return examine(self._compile(root), known_pages, self._fields, threshold=0)

    def _tally(self, root: RuleJson, name: str, known_pages: Sequence[KnownPage]) -> Tally:
        """One field's tally, from only the rules that bear on it."""
        field = self._wrapper.schema.children.get(name)
        needed = {name, "availability", *self._fields.labels}
        if field and field.read_from:
            needed.add(field.read_from)
        children = {key: rules for key, rules in root["children"].items() if key in needed}
        if children and not self._wrapper.spec.layouts:
            root = root | {"children": children}
        draft = self._compile(root)
        return examine(draft, known_pages, replace(self._fields, names=[name]), threshold=0)[name]

    def _share_read(self, root: RuleJson, threshold: float) -> float:
        wrapper = self._compile(root)
        read = 0
        for known in self._training:
            found = run_wrapper(known.page, wrapper)
            if threshold:
                found = [each for each in found if each.passes(threshold)]
            if found:
                read += 1
        return read / len(self._training)


def _failing_layout(wrapper: Wrapper, known_pages: Sequence[KnownPage], fields: Fields) -> int:
    """The number of the layout that misses most."""
    if len(wrapper.layouts) == 1:
        return 0
    failures = [0] * len(wrapper.layouts)
    for known in known_pages:
        for found in run_wrapper(known.page, wrapper)[:1]:
            marks = known.marks([found], fields.names)
            misses = sum(mark not in (Mark.RIGHT, Mark.CHANGED) for _, mark in marks)
            failures[wrapper.layouts.index(found.refined.located.rule)] += misses
    return failures.index(max(failures))


def _flaw(before: Mapping[str, Tally], after: Mapping[str, Tally], mistaken: Sequence[str], others: int) -> str | None:
    """Why a draft is no repair. `mistaken` are those of the `others` pages without a product that gave a record."""
    for name, tally in after.items():
        flaw = _field_flaw(name, before[name], tally)
        if flaw:
            return flaw
    if sum(tally.misses for tally in after.values()) >= sum(tally.misses for tally in before.values()):
        return "no new rule does better than the old on the pages held back for the proof"
    if len(mistaken) > _MOST_MISTAKEN * others:
        return f"{len(mistaken)} pages without a product would give a record, such as {mistaken[0]}"
    return None


def _field_flaw(name: str, before: Tally, after: Tally) -> str | None:
    is_sound = after.is_proven or (after.works and before.works)
    if after.is_core and after.marks and not is_sound:
        return f"{name} is right on {after.right} of the {after.marks.total()} products held back for the proof"
    if after.works:
        return None
    if before.right and before.works:
        return f"the new rules would lose {name}"
    if name == "regular_price" and len(after.wrong_on) > len(before.wrong_on):
        return f"the new rules would read a wrong {name}, as on {after.wrong_on[0]}"
    return None


def _filled(record: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: record[name] for name in names if record.get(name) is not None}


def _suspects(tallies: Mapping[str, Tally]) -> list[str]:
    return [name for name, tally in tallies.items() if tally.is_broken or tally.excused >= FEWEST]


def _own_rules(written: Any) -> list[RuleJson]:
    """A field's rules without their fallback."""
    rules = alternatives(written)
    return rules[:1] + [rule for rule in rules[1:] if not rule.get("automatic")]


def _fallbacks(written: Any) -> list[RuleJson]:
    """The automatic alternative that comes after a field's own rules, if it has one."""
    return [rule for rule in alternatives(written)[1:] if rule.get("automatic")]


def _with_rule(root: RuleJson, name: str, rules: list[RuleJson]) -> RuleJson:
    return with_child(root, name, rules) if rules else root
