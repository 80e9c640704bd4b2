"""From clicks on the same part of one or two entries, find how the page cuts a list into entries."""

from collections.abc import Sequence
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.learning.names import GENERATED
from zedbot_scrapy.learning.selectors import ancestry, common_ancestor, list_selector, selector_for
from zedbot_scrapy.learning.steps import named_steps, tag_of
from zedbot_scrapy.page.text import descendants
from zedbot_scrapy.studio.draft import Json

_REACH = 6
_HEADINGS = ("h2", "h3", "h4", "h5", "h6", "dt")
_ROWS = ("tr", "li")
_NOT_ALIKE = "These two are not the same part of two entries of one list. Click the same part of another entry."


def list_rule(nodes: Sequence[LexborNode], scope: LexborNode) -> Json:
    """Return the rule of a list of records, without its children."""
    holder = common_ancestor(nodes, scope) if len(nodes) > 1 else _likely_holder(nodes[0], scope)
    chains = [ancestry(node, holder) for node in nodes]
    if not all(chains):
        raise ZedBotError(_NOT_ALIKE)
    entries = _entries(chains)
    first = _flat_start(entries[0])
    if first is not None:
        return {"selector": selector_for(holder, scope), "options": {"unflatten": f"> {_step(first)}"}}
    if entries[0].is_text_node:
        raise ZedBotError("Begin the list with a heading or another element of an entry, and add its loose text after.")
    return {"selector": list_selector(entries, scope)}


def require_alike(nodes: Sequence[LexborNode]) -> None:
    """Refuse two clicks unless like elements lead down to each from where their ways part."""
    holder = common_ancestor(nodes, nodes[0].parser.root or nodes[0])
    chains = [ancestry(node, holder) for node in nodes]
    one, other = chains
    if not (one and other):
        raise ZedBotError(_NOT_ALIKE)
    # A gallery's first picture is often set apart from the small ones.
    are_pictures = one[0].tag == other[0].tag == "img"
    are_near = holder.css_first("h1") is None and max(map(len, chains)) <= _REACH
    if are_pictures and are_near:
        return
    levels = list(zip(reversed(one), reversed(other), strict=False))
    # The innermost may differ, as where the last breadcrumb is no link.
    outer_levels = levels[:-1] or levels
    if not all(_are_alike(*level) for level in outer_levels) or abs(len(one) - len(other)) > 1:
        raise ZedBotError(_NOT_ALIKE)
    entries = _entries(chains)
    twin = counterpart(one[0], *entries) if _is_rich(entries[0]) else None
    if twin is None or other[0].mem_id == entries[1].mem_id:
        return
    if twin.mem_id not in {node.mem_id for node in other}:
        raise ZedBotError(_NOT_ALIKE)


def inner_entry(node: LexborNode, other: LexborNode, entry: LexborNode) -> LexborNode | None:
    """If two nodes of one entry are the same part of two smaller entries within it, return the first node's."""
    try:
        require_alike([node, other])
    except ZedBotError:
        return None
    holder = common_ancestor([node, other], entry)
    inner = _entries([ancestry(each, holder) for each in (node, other)])[0]
    return inner if _is_rich(inner) and inner.mem_id != node.mem_id else None


def counterpart(node: LexborNode, entry: LexborNode, other_entry: LexborNode) -> LexborNode | None:
    """Return what stands in the other entry where the node stands in its own, if the two are built alike that far."""
    found = other_entry
    for step in reversed(ancestry(node, entry)):
        own = [sibling.mem_id for sibling in _siblings(step) if _kind(sibling) == _kind(step)]
        alike = [child for child in _parts(found) if _kind(child) == _kind(step)]
        if step.mem_id not in own or len(alike) != len(own):
            return None
        found = alike[own.index(step.mem_id)]
    return found


def _entries(chains: Sequence[Sequence[LexborNode]]) -> list[LexborNode]:
    """Find the entry around each click. Rows may stand alone in a group, so the innermost that any shows counts."""
    levels = list(zip(*(chain[::-1] for chain in chains), strict=False))[::-1]
    with_entries = (at for at, level in enumerate(levels) if any(map(_is_entry, level)) or any(map(_is_row, level)))
    at = next(with_entries, len(levels) - 1)
    while at and not any(map(_is_row, levels[at])) and all(map(_is_sole_content, levels[at - 1])):
        at -= 1
    return list(levels[at])


def _is_sole_content(node: LexborNode) -> bool:
    return _is_rich(node) and len(_siblings(node)) == 1


def _are_alike(one: LexborNode, other: LexborNode) -> bool:
    if one.tag != other.tag or not one.is_element_node:
        return one.tag == other.tag
    if one.tag in _ROWS:
        return True
    classes = set(one.attrs.sget("class").split())
    other_classes = set(other.attrs.sget("class").split())
    if classes == other_classes or classes & other_classes:
        return True
    is_built_alike = list(map(_kind, _parts(one))) == list(map(_kind, _parts(other)))
    are_named_apart = bool(classes and other_classes)
    return is_built_alike and (_is_rich(one) or not are_named_apart)


def _likely_holder(node: LexborNode, scope: LexborNode) -> LexborNode:
    """Guess from one click: the parent of the nearest thing that repeats, or else that holds several texts."""
    chain = ancestry(node, scope)[:_REACH]
    repeating = (above for above in chain if _is_entry(above) or _is_row(above) or _flat_start(above) is not None)
    entry = next(repeating, None) or next(filter(_is_rich, chain), node)
    return (entry.parent or scope) if chain else scope


def _is_entry(node: LexborNode) -> bool:
    return _is_rich(node) and sum(other.tag == node.tag and _is_rich(other) for other in _siblings(node)) > 1


def _is_row(node: LexborNode) -> bool:
    """Whether it is an entry by its tag, even where it is the only one."""
    return node.tag in _ROWS and _is_rich(node)


def _flat_start(node: LexborNode) -> LexborNode | None:
    """If the node is one part of entries that run on as siblings, return an element of the kind that begins each."""
    siblings = _siblings(node)
    kinds = [_kind(other) for other in siblings]
    places = [at for at, kind in enumerate(kinds) if kind == _kind(node)]
    if _is_rich(node) or len(places) < 2:
        return None
    between = siblings[places[0] + 1 : places[1]]
    if not between:
        return None
    # What stands between two of these ends one entry and begins the next. The list's end shows where the cut is.
    pairs = zip(map(_kind, between), kinds[places[-1] + 1 :], strict=False)
    ending = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    opening = (other for other in between[ending:] if _kind(other) in kinds[: places[0]] or other.tag in _HEADINGS)
    return next((other for other in (*opening, node) if other.is_element_node), None)


def _step(node: LexborNode) -> str:
    if all(other.tag != node.tag or _kind(other) == _kind(node) for other in _siblings(node)):
        return tag_of(node)
    return next((step.css for step in named_steps(node) if step.cost <= GENERATED), tag_of(node))


def _siblings(node: LexborNode) -> list[LexborNode]:
    return _parts(node.parent) if node.parent is not None else []


def _parts(node: LexborNode) -> list[LexborNode]:
    """Return the children that show something."""
    return [child for child in node.iter(include_text=True) if any(map(_shows, descendants(child)))]


def _kind(node: LexborNode) -> tuple[str | None, list[str]]:
    """Return the tag and the first class. Later classes tend to tell a position or a state."""
    return node.tag, node.attrs.sget("class").split()[:1] if node.is_element_node else []


def _is_rich(node: LexborNode) -> bool:
    return len(list(islice(filter(_shows, descendants(node)), 2))) == 2


def _shows(node: LexborNode) -> bool:
    return node.tag == "img" or (node.is_text_node and bool((node.text_content or "").strip()))
