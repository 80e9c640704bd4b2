"""What a wrapper must know besides its fields' rules: the locale and the currency."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol

from zedbot_scrapy.learning.choice import RuleTester, Target
from zedbot_scrapy.learning.fields import reproduced
from zedbot_scrapy.learning.occurrences import ExampleValue, ScopeView
from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.page.text import text_of
from zedbot_scrapy.values import Context, Unreadable
from zedbot_scrapy.values.amounts import find_amounts
from zedbot_scrapy.values.currency import codes_of
from zedbot_scrapy.wrapper.editing import Rules, alternatives
from zedbot_scrapy.wrapper.schema import Field

_TEXT_READ = 20_000
"""Characters from the top of a page, which reach well past its price."""
_AUTOMATIC = {"automatic": True, "optional": True}


def agreed_locale(pages: Sequence[Page]) -> str | None:
    """The pages' language, if their prices use its decimal mark. A theme's default `lang` often does not."""
    languages = {page.language for page in pages}
    language = languages.pop() if len(languages) == 1 else None
    if language is None:
        return None
    try:
        own = get_decimal_symbol(Locale.parse(language.replace("-", "_")), numbering_system="latn")
    except (ValueError, UnknownLocaleError):
        return None
    marks = {mark for page in pages[:3] for mark in _decimal_marks(page)}
    return language if marks == {own} else None


def _decimal_marks(page: Page) -> Iterator[str]:
    text = text_of(page.root)[:_TEXT_READ]
    for amount in find_amounts(text, Context()):
        found = re.search(r"([.,])\d\d$", text[amount.start : amount.end])
        if found and amount.sign:
            yield found[1]


def currency_rule(root: Field, field: Field, price: Rules, given: Sequence[tuple[ScopeView, Any]]) -> dict[str, Rules]:
    """A rule for the currency, where the examples show one and the price's rule reads a bare number."""
    targets = []
    for view, value in given:
        with suppress(Unreadable):
            targets.append(Target(view, ExampleValue.read(value, field.type, view.context)))
    first = alternatives(price)[0]
    tester = RuleTester(root, field, targets)
    if not targets:
        return {}
    if "selector" in first and all(reproduced(tester, first)):
        return {}
    if all(reproduced(tester, {})):
        return {field.name: {"optional": True}}
    codes = {str(target.expected.value) for target in targets if isinstance(target.expected, ExampleValue)}
    if len(codes) == 1 and not any(_shows_another_currency(target.view, *codes) for target in targets):
        return {field.name: {"selector": css_string(codes.pop())}}
    # The price's own text may have the sign, and else the extractor looks for one.
    is_signed = "selector" in first and None not in tester.values(first, [target.view for target in targets])
    return {} if is_signed else {field.name: _AUTOMATIC}


def _shows_another_currency(view: ScopeView, code: str) -> bool:
    """People type `$` for any money, and a spreadsheet adds its own sign."""
    signs = {amount.sign for amount in find_amounts(text_of(view.page.root)[:_TEXT_READ], view.context) if amount.sign}
    return bool(signs) and not any(code in codes_of(sign) for sign in signs)
