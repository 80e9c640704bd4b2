"""Links that may change a cart, a list, a session or its currency, and so are never fetched.

Only whole segments and values count, so a product named "golf-cart" stays reachable. Shops also sell bags, baskets
and trolleys, so those words need a verb beside them.
"""

import re

from zedbot_scrapy.urls.address import Address
from zedbot_scrapy.vocabulary import words

_CONTAINERS = words("url_cart") | words("url_cart_or_goods")
_CONTAINER = "|".join(_CONTAINERS)
_ACTION_NAME = re.compile(
    rf"(?:add|remove)[-_]?(?:item|product)?[-_]?(?:to|from|2)[-_]?(?:{_CONTAINER})"
    rf"|(?:{_CONTAINER})[-_]?(?:add|remove|update|delete)|(?:shopping|view|my)[-_]?(?:cart|basket)|buy[-_]?now"
)
_CURRENCY = "|".join(words("url_currency"))
_SWITCH = "|".join(words("url_switch"))
_CURRENCY_SWITCH = re.compile(rf"(?:{_SWITCH})[-_]?(?:{_CURRENCY})|(?:{_CURRENCY})[-_]?(?:{_SWITCH})")
_ID_AND_QUANTITY = re.compile(r"\d+:\d")


def acts(address: Address) -> bool:
    path = _path_steps(address)
    route = _route_steps(address)
    return (
        _opens_a_cart(path)
        or not words("url_cart").isdisjoint(route)
        or any(_is_command(key.lower(), value.lower()) for key, value in address.query)
        or _names_an_action([*path, *route])
        or _switches_currency(path, route)
    )


def opens_an_account(address: Address) -> bool:
    """Whether it leads to a login form, or to the pages behind one. A product may bear such a name."""
    path = _path_steps(address)
    if not words("url_product").isdisjoint(path[:-1]):
        return False
    return not words("url_account").isdisjoint([*path, *_route_steps(address)])


def _path_steps(address: Address) -> list[str]:
    return [re.sub(r"\.\w+$", "", segment.lower()) for segment in address.segments]


def _route_steps(address: Address) -> list[str]:
    """The words of the query's values that choose a front script's page."""
    steps = []
    for key, value in address.query:
        if key.lower() in words("type_keys", "url_parts") or f" {key}=" in address.family:
            steps += re.split(r"[/.|]", value.lower())
    return steps


def _opens_a_cart(path: list[str]) -> bool:
    """`/cart`, or a link that fills it: `/cart/123` or `/bag/123:1`."""
    first = path[0] if path else ""
    second = path[1] if len(path) > 1 else ""
    if first in _CONTAINERS and _ID_AND_QUANTITY.match(second):
        return True
    return first in words("url_cart") and (not second or second.isdigit())


def _switches_currency(path: list[str], route: list[str]) -> bool:
    """A dealer in coins has a department of this name, so in a path the word needs a verb beside it."""
    if not words("url_currency").isdisjoint(route) or any(map(_CURRENCY_SWITCH.fullmatch, [*path, *route])):
        return True
    return not words("url_currency").isdisjoint(path) and not words("url_switch").isdisjoint(path)


def _is_command(key: str, value: str) -> bool:
    if key in words("verb_keys", "url_parts"):
        return re.split("[-_.]", value)[0] in words("url_verb")
    return key in words("act_keys", "url_parts") or bool(_ACTION_NAME.fullmatch(key))


def _names_an_action(steps: list[str]) -> bool:
    if any(step in words("url_leave") or step.endswith("-logout") or _ACTION_NAME.fullmatch(step) for step in steps):
        return True
    return not _CONTAINERS.isdisjoint(steps) and not words("url_verb").isdisjoint(steps)
