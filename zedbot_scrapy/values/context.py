"""What reading a value depends on besides its text."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from babel import Locale, UnknownLocaleError

from zedbot_scrapy.page.document import Page


class Unreadable(Exception):
    """The text is no value of its type. The message is a short, fixed reason, so that reasons can be counted."""


@dataclass(frozen=True)
class Context:
    """The address, the locale and the currency with which a page's texts are read."""

    base_url: str = ""
    language: str | None = None
    """The wrapper's locale or, failing that, the page's language."""
    stated: bool = False
    """The wrapper gave the locale. A page's own `lang` is often a theme's default, and is trusted less."""
    machine: bool = False
    """The text was written for programs (markup, JSON), where a point is always the decimal mark."""
    currency: str | None = None
    """The record's currency, where another field gives it."""

    @classmethod
    def of(cls, page: Page, locale: str | None = None) -> "Context":
        return cls(page.base_url, locale or page.language, stated=locale is not None)

    @cached_property
    def for_machines(self) -> "Context":
        return Context(self.base_url, self.language, self.stated, True, self.currency)

    @cached_property
    def anywhere(self) -> "Context":
        """Without the address, and so the same on all of a shop's pages."""
        return _context(self.language, self.stated, self.machine, self.currency)

    @cached_property
    def territory(self) -> str | None:
        """Also where Babel knows no such locale, as for `en-KW`."""
        written = re.search(r"[-_]([A-Za-z]{2})$", self.language or "")
        return written[1].upper() if written else self.locale.territory

    @property
    def locale(self) -> Locale:
        return _locale(self.language)


@lru_cache(maxsize=256)
def _context(language: str | None, stated: bool, machine: bool, currency: str | None) -> Context:
    return Context("", language, stated, machine, currency)


@lru_cache(maxsize=256)
def _locale(language: str | None) -> Locale:
    name = (language or "en").replace("-", "_")
    for candidate in (name, name.partition("_")[0]):
        try:
            return Locale.parse(candidate)
        except (ValueError, UnknownLocaleError):
            continue
    return Locale("en")
