"""What an occurrence's surroundings say of whether it is the field itself, or only a mention or a look-alike."""

import re

from selectolax.lexbor import LexborNode

from zedbot_scrapy.learning.names import ELSEWHERE, FieldHints, words_of
from zedbot_scrapy.learning.occurrences import Occurrence, ScopeView
from zedbot_scrapy.learning.selectors import ancestry, common_ancestor
from zedbot_scrapy.learning.steps import LONGEST_LABEL, words_before
from zedbot_scrapy.page.text import is_struck
from zedbot_scrapy.vocabulary import says


def place_cost(view: ScopeView, occurrence: Occurrence, hints: FieldHints) -> float:
    """What the surroundings say: far from the heading, among other products, struck out or tax-free is suspect."""
    chain = ancestry(occurrence.node, view.scope)
    names = [f"{node.attrs.sget('class')} {node.attrs.sget('id')}" for node in chain if node.tag != "body"]
    cost = 0.0
    if hints.rivals and is_struck(occurrence.node):
        cost += 8
    if hints.names_rival("tax") and _is_tax_free(occurrence.node):
        cost += 4
    if occurrence.node.tag == "input" and occurrence.node.attrs.sget("type").lower() != "hidden":
        cost += 4  # It holds what a shopper is to enter, such as a quantity of 1, whatever the product.
    if any(hints.names_rival(name) and hints.names_field(name) for name in names[:2]):
        cost += 1
    if not view.is_page or occurrence.node.tag in ("meta", "link"):
        return cost
    if any(node.tag in ("nav", "footer", "aside", "select") for node in chain):
        cost += 1.5
    if any(not ELSEWHERE.isdisjoint(words_of(name)) for name in names):
        cost += 1.5
    return cost + 0.8 * _remoteness(view, occurrence.node) ** 2


def _remoteness(view: ScopeView, node: LexborNode) -> float:
    """How little of its ancestry the node shares with the page's heading, from 0 to 1."""
    headings = view.finder.matches("h1")[:3]
    if not headings:
        return 0.0
    joints = [common_ancestor([heading, node], view.scope) for heading in headings]
    shared = max(len(ancestry(joint, view.scope)) for joint in joints)
    depth = len(ancestry(headings[0], view.scope))
    return 1 - shared / max(depth, 1)


def _is_tax_free(node: LexborNode) -> bool:
    """Such an amount equals the price only while the shop adds no tax. A label with an amount speaks of its own."""
    label = words_before(node)
    return len(label) <= LONGEST_LABEL and not re.search(r"\d[.,]\d\d", label) and says("tax_free", label)
