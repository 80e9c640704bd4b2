"""The lists that a shopper picks a variant from: drop-downs and radio buttons, with their prices or surcharges."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import islice, product
from math import prod
from typing import Any

from selectolax.lexbor import LexborNode

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.automatic.stated import Variant
from zedbot_scrapy.extraction.automatic.words import hints_of
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import ancestors, text_of
from zedbot_scrapy.values import Context, read_stated
from zedbot_scrapy.values.amounts import Amount, find_amounts, normalise_amounts
from zedbot_scrapy.values.availability import UNAVAILABLE
from zedbot_scrapy.values.money import amount_of, format_money
from zedbot_scrapy.values.split_amounts import price_text_of
from zedbot_scrapy.vocabulary import any_of, is_phrase, opens_with, says, table

_ATTRIBUTES = table("attributes")
_NAMES_A_VARIANT = re.compile(any_of(_ATTRIBUTES["variant_control"]), re.IGNORECASE)
_NAMES_ANOTHER_CHOICE = re.compile(any_of(_ATTRIBUTES["other_control"]), re.IGNORECASE)
_ELSEWHERE = frozenset({"chrome", "related", "review", "filter", "paging"})
_REQUIRED = "[required], [aria-required=true], .required, .required-entry"
_FOR_SCREEN_READERS = ".visually-hidden, .sr-only, .hidden, [hidden]"
_OPEN_BRACKET = re.compile(r"[(\[][^)\]]*$")
_SURCHARGE = re.compile(r"(?:(?P<plus>\+) ?|(?:^|[(\[] ?| )[-−–])$")
_LAST_PART = re.compile(r"(?: [-–—|/] | ?[(\[]|, )(?P<part>[^(\[|/]+?)[)\]]?$")
_EDGES = " -–—−|/:,+*=([·"
_CARD_LEVELS = 6
_GROUP_LEVELS = 4
"""How far above a control its product's tile may begin, and the box that has its label."""
_MOST_CONTROLS = 2 * limits.VARIANTS
_LONGEST_NAME = 150
_MOST_DECIMALS = 3
"""Of a dinar."""


@dataclass(frozen=True, slots=True)
class Option:
    """One entry of a list."""

    name: str
    value: str
    amount: Decimal | None
    is_surcharge: bool
    availability: str | None
    sku: str | None
    is_selected: bool


@dataclass(frozen=True, slots=True)
class OptionList:
    """A drop-down, or a set of radio buttons."""

    options: list[Option]
    is_required: bool
    names_a_variant: bool
    """By the control's name, as `size` does."""

    @property
    def has_surcharges(self) -> bool:
        return any(option.is_surcharge and option.amount for option in self.options)


class OrderForm:
    """The controls of the page's own product, whether or not a `<form>` holds them."""

    def __init__(self, page: Page, context: Context, title: LexborNode | None) -> None:
        self._page = page
        self._context = context
        self._title = title
        self._tiles: dict[int, bool] = {}

    def is_own(self, node: LexborNode) -> bool:
        for level, box in enumerate(self._apart_from_title(node)):
            if level > 0 and hints_of(box.tag or "", box.attrs.get("class"), box.attrs.get("id")) & _ELSEWHERE:
                return False
            if level <= _CARD_LEVELS and self._is_tile(box):
                return False
        return True

    @cached_property
    def ids(self) -> set[str]:
        """What the form sends to say which product or variant is meant."""
        fields = self._page.root.css(", ".join(f'input[name="{name}"]' for name in _ATTRIBUTES["id_field"]))
        sent = [node.attrs.sget("value") for node in islice(filter(self.is_own, fields), 1)]
        return {*sent, *(option.value for each in self.lists for option in each.options)}

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each option's name by its value, which is how the page's data may refer to it."""
        names = defaultdict(set)
        for option in (option for each in self.lists for option in each.options):
            names[option.value].add(option.name)
        return {value: own.pop() for value, own in names.items() if len(own) == 1}

    @cached_property
    def lists(self) -> list[OptionList]:
        """Those that choose the goods, and not a quantity, a service or an extra."""
        controls: dict[str | int, list[LexborNode]] = defaultdict(list)
        for node in self._page.root.css("select, input[type=radio]")[:_MOST_CONTROLS]:
            controls[node.mem_id if node.tag == "select" else node.attrs.sget("name")].append(node)
        lists = (self._list(nodes) for nodes in controls.values() if self._may_choose_goods(nodes[0]))
        # Themes repeat the form for small screens.
        return list({tuple(each.options): each for each in lists if each is not None}.values())

    @cached_property
    def _around_title(self) -> set[int]:
        return {node.mem_id for node in ancestors(self._title)}

    @cached_property
    def _label_nodes(self) -> dict[str, LexborNode]:
        return {node.attrs.sget("for"): node for node in reversed(self._page.root.css("label[for]"))}

    def _apart_from_title(self, node: LexborNode) -> Iterator[LexborNode]:
        for box in ancestors(node):
            if box.mem_id in self._around_title or box.tag == "body":
                return
            yield box

    def _is_tile(self, box: LexborNode) -> bool:
        """A picture and a name both link to one other page."""
        if box.mem_id not in self._tiles:
            links = box.css("a[href]") if box.css_first("a img") is not None else []
            pictured = {link.attrs.sget("href") for link in links if link.css_first("img") is not None}
            worded = {link.attrs.sget("href") for link in links if link.text(strip=True)}
            self._tiles[box.mem_id] = any(map(self._page.leads_away, pictured & worded))
        return self._tiles[box.mem_id]

    def _may_choose_goods(self, control: LexborNode) -> bool:
        if _NAMES_ANOTHER_CHOICE.search(_names_of(control)):
            return False
        return self._follows_title(control) and self.is_own(control)

    def _follows_title(self, control: LexborNode) -> bool:
        """A search box's list of departments stands above it."""
        *_, branch = [control, *self._apart_from_title(control)]
        siblings = [] if branch.parent is None else [node.mem_id for node in branch.parent.iter()]
        return self._title is None or not self._around_title.isdisjoint(siblings[: siblings.index(branch.mem_id)])

    def _list(self, controls: list[LexborNode]) -> OptionList | None:
        first = controls[0]
        entries = first.css("option")[: limits.VARIANTS] if first.tag == "select" else controls
        labels = []
        read = []
        for node in entries:
            label = self._label_of(node)
            if label is not None:
                labels.append(label)
                read.append(_option(node, label, self._context))
        by_name = {option.name: option for option in reversed(read) if option}
        options = list(reversed(by_name.values()))
        if not options:
            return None
        box = self._box_of(controls)
        if _is_extra(options, self._heading(box, labels[0])):
            return None
        is_required = box.css_first(_REQUIRED) is not None
        return OptionList(options, is_required, bool(_NAMES_A_VARIANT.search(_names_of(first))))

    def _label_of(self, node: LexborNode) -> LexborNode | None:
        if node.tag == "option":
            return node
        label = self._label_nodes.get(node.attrs.sget("id"))
        return label or next((box for box in islice(ancestors(node), 3) if box.tag == "label"), None)

    def _box_of(self, controls: list[LexborNode]) -> LexborNode:
        """The widest near box that has no other control."""
        own = {node.mem_id for node in controls}
        boxes = islice(self._apart_from_title(controls[0]), _GROUP_LEVELS + 1)
        alone = (
            box
            for box in boxes
            if all(node.mem_id in own for node in box.css("select, input:not([type=hidden]), button[type=submit]"))
        )
        return [controls[0], *alone][-1]

    @staticmethod
    def _heading(box: LexborNode, first_label: LexborNode) -> str:
        """The words before the first option, less a remark in brackets."""
        before = text_of(box).partition(text_of(first_label) or "\0")[0]
        return before[-_LONGEST_NAME:].partition("(")[0]


def listed_variants(lists: Sequence[OptionList], price: Decimal | None, tag: LexborNode | None) -> list[Variant]:
    """One for each option, or for each combination of surcharges. `tag` shows the product's `price`."""
    # Amounts that leave out the product's own price are surcharges with no sign, or other goods' prices.
    for options in (each.options for each in lists if price and not each.has_surcharges):
        if any(option.amount == price for option in options):
            return [_variant([option], option.amount) for option in options]
    charged = [each for each in lists if each.has_surcharges]
    charged = [each for each in charged if each.is_required] or charged
    if not charged:
        plain = [each for each in lists if each.names_a_variant and len(each.options) > 1]
        # Two lists do not say which of their combinations are sold.
        return [_variant([option], None) for option in plain[0].options] if len(plain) == 1 else []
    if prod(len(each.options) for each in charged) > limits.VARIANTS:
        return []
    base = None if not price or _may_include_surcharge(charged, tag) else _unrounded(price, tag)
    return [_variant(chosen, _total(base, chosen)) for chosen in product(*(each.options for each in charged))]


def _may_include_surcharge(lists: Sequence[OptionList], tag: LexborNode | None) -> bool:
    """The shown price may be that of a chosen option, or that of the cheapest."""
    if any(option.is_selected and option.amount for each in lists for option in each.options):
        return True
    is_unavoidable = any(all(option.amount for option in each.options) for each in lists)
    if not is_unavoidable:
        return False
    return tag is None or says("starting", text_of(tag.parent or tag))


def _unrounded(amount: Decimal, node: LexborNode | None) -> Decimal:
    """A shop that adds tax last sums amounts with more decimals than it shows, and keeps them in an attribute."""
    near = [] if node is None else [*islice(ancestors(node), 2), *node.css("[data-price-amount]")]
    exact = (amount_of(each.attrs.sget("data-price-amount")) for each in near)
    return next((value for value in exact if value is not None and _in_cents(value) == amount), amount)


def _in_cents(amount: Decimal) -> Decimal:
    return Decimal((amount * 100).to_integral_value(ROUND_HALF_UP)) / 100


def _total(price: Decimal | None, chosen: Sequence[Option]) -> Decimal | None:
    if price is None or any(option.amount and not option.is_surcharge for option in chosen):
        return None
    total = price + sum(option.amount or 0 for option in chosen)
    is_shown_as_it_is = total == round(total, _MOST_DECIMALS)
    return total if is_shown_as_it_is else _in_cents(total)


def _variant(chosen: Sequence[Option], price: Decimal | None) -> Variant:
    states = [option.availability for option in chosen if option.availability]
    values: dict[str, Any] = {
        "name": ", ".join(option.name for option in chosen),
        "price": format_money(price) if price is not None and price > 0 else None,
        "availability": next((state for state in states if state in UNAVAILABLE or len(chosen) == 1), None),
    }
    if len(chosen) == 1:
        values |= {"id": chosen[0].value, "sku": chosen[0].sku}
    return Variant({key: value for key, value in values.items() if value})


def _names_of(control: LexborNode) -> str:
    return " ".join(map(control.attrs.sget, ("name", "id", "class" if control.tag == "select" else "name")))


def _is_extra(options: Sequence[Option], heading: str) -> bool:
    """A warranty, a subscription, a count, or anything that one may do without."""
    names = [option.name for option in options]
    if len(names) > 1 and names == [str(number + 1) for number in range(len(names))]:
        return True
    if any(says(kind, heading) for kind in ("charge", "instalment", "conditional", "optional")):
        return True
    return any(opens_with("declined", name) or says("purchase_plan", name) for name in names)


def _option(node: LexborNode, label: LexborNode, context: Context) -> Option | None:
    """None for a prompt such as "Choose a size"."""
    get = node.attrs.sget
    text = price_text_of(label)
    if not text and node.tag == "input":
        text = get("value")
    for unseen in label.css(_FOR_SCREEN_READERS):  # Themes put "sold out" in every label, and a script shows it.
        text = text.replace(text_of(unseen), "") or text
    text = normalise_amounts(text)
    if ("value" in node.attrs and not get("value")) or opens_with("choose", text.lstrip("-– ")):
        return None
    text, availability = _without_stock(text, context)
    name, amount, is_surcharge = _split(text, context)
    name, stated = _without_stock(name, context)
    if not any(map(str.isalnum, name)) or len(name) > _LONGEST_NAME:
        return None
    if is_surcharge and amount:
        amount = _unrounded(amount, label)
    is_selected = "selected" in node.attrs or "checked" in node.attrs
    sku = get("data-sku") or None
    return Option(name, get("value") or name, amount, is_surcharge, availability or stated, sku, is_selected)


def _without_stock(text: str, context: Context) -> tuple[str, str | None]:
    """`XL - sold out` is `XL`."""
    parts = (_LAST_PART.match(text, at) for at in reversed(range(1, len(text))) if text[at] in " ([,")
    last = next(filter(None, parts), None)
    if last and any(is_phrase(kind, last["part"]) for kind in ("out_of_stock", "in_stock", "pre_order", "back_order")):
        return text[: last.start()].rstrip(_EDGES), read_stated("availability", last["part"], context)
    return text, None


def _split(text: str, context: Context) -> tuple[str, Decimal | None, bool]:
    """The name and the amount of `Large - $19.99` or `Large (+2,50 €)`, and whether that is a surcharge."""
    amounts = [amount for amount in find_amounts(text, context) if amount.sign]
    for amount in amounts:
        before = _before(text, amount)
        sign = _SURCHARGE.search(before) or _SURCHARGE.search(text[: amount.start])
        if sign:
            return _OPEN_BRACKET.sub("", before).rstrip(_EDGES), amount.value if sign["plus"] else -amount.value, True
    if not amounts:
        return text.rstrip(_EDGES[:-3]), None, False
    # A voucher's name is its amount.
    name = next(filter(None, (_before(text, amount).rstrip(_EDGES) for amount in amounts)), text)
    prices = {amount.value for amount in amounts if name == text or amount.start >= len(name)}
    return name, prices.pop() if len(prices) == 1 else None, False


def _before(text: str, amount: Amount) -> str:
    before = text[: amount.start]
    signed = re.search(rf"{re.escape(amount.sign or '')}\.? ?$", before, re.IGNORECASE)
    return before[: signed.start()] if signed else before
