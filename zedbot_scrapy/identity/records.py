"""Decide whether a record is a product that the run already has.

Each record gets a few marks, and two records that share a mark are one product, whichever came first. A doubtful
pair stays two records: a duplicate is a nuisance, but a merged product is lost.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from zedbot_scrapy.identity.mark_index import MarkIndex
from zedbot_scrapy.urls.address import Address, digest, is_token, parse_address
from zedbot_scrapy.vocabulary import words
from zedbot_scrapy.wrapper.schema import STAMPED_FIELDS, Field

_PRODUCT_KEY = re.compile(r"prod|item|art|sku|^p?_?id$|^p$", re.IGNORECASE)
_SLUG = re.compile(r"[\w-]*(?:\.\d[\w-]*)*")
_VARYING_FIELDS = frozenset({"url", *STAMPED_FIELDS, "images", "reviews", "rating", "stock", "stores"})
"""Two views of one product may differ in these."""
_REMEMBERED = 5_000


@dataclass(frozen=True, slots=True)
class Identity:
    """Which product a record is."""

    key: str
    """Names the product from run to run."""
    url: str
    marks: tuple[int, ...]
    """Hashes by which the same product is recognised."""
    is_new: bool
    same_as: str | None = None
    """Another URL of the product, where one is known."""


class Identities:
    """The products that a run has so far, by their marks."""

    def __init__(self, schema: Field, home_site: str, known: Iterable[tuple[str, Iterable[int]]] = ()) -> None:
        """`known` has the key and the marks of each product that a resumed run has already."""
        self._roles = {name: field.role for name, field in schema.children.items()}
        self._home_site = home_site
        self._keys = {mark: key for key, marks in known for mark in marks}
        self._recent_urls: dict[str, str] = {}
        self._earlier = MarkIndex()

    def recall(self, key: str, marks: Iterable[int]) -> None:
        """A run that reads few pages may meet a product at any of its addresses, and must give it the same key."""
        self._earlier.add(key, marks)

    def has_page(self, url: str) -> bool:
        return digest("page", self._name(parse_address(url))) in self._keys

    def of_page(self, record: Mapping[str, Any], canonical_url: str | None) -> Identity:
        """Identify the one record of a page."""
        own = parse_address(record["page_url"])
        label = self._values(record, "label")
        codes = self._values(record, "code")
        declared = record["url"] if record["url"] != record["page_url"] else canonical_url
        canonical = self._trusted(parse_address(declared), own, label, codes) if declared else None
        home = canonical or own
        # With a code and no canonical link to say otherwise, equal content is enough. Else the URLs must agree too.
        slug = "" if codes and not canonical else product_slug(home)
        marks = [digest("page", self._name(own))]
        marks.extend(self._marks_at(home, own, label, codes))
        marks.append(digest("content", home.site, self._content(record), slug))
        home_mark = digest("key", self._name(home))
        known = next((self._keys[mark] for mark in marks if mark in self._keys), None)
        fresh_name = f"{self._name(own)} {label}" if self._is_taken(home_mark) else self._name(home)
        key = known or self._earlier_key(marks) or _short(fresh_name)
        marks.append(home_mark)
        if self._earlier:
            marks.append(_in_use(key))
        same_as = canonical.url if canonical and canonical.key != own.key else self._recent_urls.get(key)
        if len(self._recent_urls) < _REMEMBERED:
            self._recent_urls.setdefault(key, own.url)
        for mark in marks:
            self._keys.setdefault(mark, key)
        url = declared if canonical and declared else own.url
        return Identity(key, url, tuple(marks), is_new=not known, same_as=same_as)

    def of_entry(self, record: Mapping[str, Any], has_own_url: bool, page_marks: set[int]) -> Identity:
        """Identify one of several records on a page. `page_marks` keeps that page's equal entries apart."""
        label = self._values(record, "label")
        codes = self._values(record, "code")
        address = parse_address(record["url"])
        place = self._name(address) if has_own_url or not codes else self._host(address)
        name = f"{place} {label} {codes}" if label or codes or has_own_url else f"{place} {self._all_values(record)}"
        while not has_own_url and digest(name) in page_marks:
            name += "+"
        mark = digest(name)
        page_marks.add(mark)
        is_new = mark not in self._keys
        return Identity(self._keys.setdefault(mark, _short(name)), record["url"], (mark,), is_new)

    def of_carried(self, key: str, url: str, marks: Iterable[int]) -> Identity:
        """Identify a known product whose page the run has not read."""
        identity = Identity(key, url, tuple({*marks, _in_use(key)}), _in_use(key) not in self._keys)
        for mark in identity.marks:
            self._keys.setdefault(mark, key)
        return identity

    def of_published(self, record: Mapping[str, Any], *, by_fragment: bool = False) -> Identity:
        """Identify an entry of a feed or an endpoint, by the key that its page would most likely give.

        `by_fragment` is for products whose links differ only after `#`.
        """
        name = self._name(parse_address(record["url"]))
        if by_fragment:
            name = f"{name}#{record['url'].partition('#')[2]}"
        if digest("page", name) in self._keys:
            name = f"{name} {self._values(record, 'label')} {self._values(record, 'code')}"
        mark = digest("page", name)
        is_new = mark not in self._keys
        return Identity(self._keys.setdefault(mark, _short(name)), record["url"], (mark,), is_new)

    def forget(self, marks: Iterable[int]) -> None:
        """Let a product through once more, because its record is lost or out of date."""
        for mark in marks:
            self._keys.pop(mark, None)

    def forget_all(self) -> None:
        self._keys = {}
        self._earlier = MarkIndex()

    def _earlier_key(self, marks: Iterable[int]) -> str | None:
        """Find the key that the product had on an earlier night, unless another record has taken it."""
        for mark in marks:
            key = self._earlier.get(mark)
            if key and _in_use(key) not in self._keys:
                return key
        return None

    def _trusted(self, canonical: Address, own: Address, label: str, codes: str) -> Address | None:
        """Some shops point every canonical link at the home page, or at the category."""
        if canonical.name == own.name:
            return canonical
        is_own = any(map(self._is_taken, self._marks_at(canonical, own, label, codes)))
        names_another = self._is_taken(digest("key", self._name(canonical))) and not is_own
        return None if names_another or canonical.name == "?" else canonical

    def _is_taken(self, mark: int) -> bool:
        return mark in self._keys or mark in self._earlier

    def _marks_at(self, home: Address, own: Address, label: str, codes: str) -> tuple[int, int]:
        """Under one address and name, a product has the same codes, or else is a variant on the same page."""
        place = f"{self._host(home)}{_without_collection(home)}"
        return digest("coded", place, label, codes), digest("variant", place, label, product_slug(own))

    def _name(self, address: Address) -> str:
        return self._host(address) + address.name

    def _host(self, address: Address) -> str:
        """Left out for the shop's own, so that its products keep their stored keys."""
        return "" if address.site == self._home_site else f"{address.site}/"

    def _values(self, record: Mapping[str, Any], role: str) -> str:
        return " ".join(str(record[name]) for name in record if self._roles.get(name) == role)

    def _content(self, record: Mapping[str, Any]) -> str:
        return self._all_values({name: value for name, value in record.items() if name not in _VARYING_FIELDS})

    def _all_values(self, record: Mapping[str, Any]) -> str:
        skipped = ("url", *STAMPED_FIELDS)
        return repr(
            [pair for pair in record.items() if pair[0] not in skipped and self._roles.get(pair[0]) != "context"]
        )


def _without_collection(address: Address) -> str:
    """In `/collections/sale/products/kettle`, the word "products" shows where the product's own address begins."""
    if address.segments[-2:-1] and address.segments[-2].lower() in words("url_product"):
        return product_slug(address)
    return address.name


def product_slug(address: Address) -> str:
    """The part of a URL that names its product: the last step, a number before it, and ids in the query."""
    steps = list(address.segments)
    if len(steps) > 2 and is_token(steps[-1]):
        steps.pop()
    last = steps.pop() if steps else ""
    slug = re.sub(r"\.html?$", "", last) if " " in last else _SLUG.match(last)[0] or last  # type: ignore[index]
    number = steps[-1] if steps and steps[-1].isdigit() and not slug.isdigit() else ""
    is_script = not last or last.endswith((".php", ".asp", ".aspx"))
    pairs = [pair for pair in address.query if _PRODUCT_KEY.search(pair[0])]
    if is_script and not pairs:
        pairs = [pair for pair in address.query if not is_token(pair[1])]
    return f"{number} {slug} {pairs}"


def _in_use(key: str) -> int:
    return digest("in use", key)


def _short(name: str) -> str:
    return f"{digest(name):016x}"
