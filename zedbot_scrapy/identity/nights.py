"""Recognise a known product under a new key, as after a shop has moved its pages."""

from collections.abc import Iterable
from dataclasses import dataclass

from zedbot_scrapy.urls.address import digest
from zedbot_scrapy.urls.resolving import site_of


@dataclass(frozen=True, slots=True)
class Traits:
    """What a product may keep when its address changes."""

    page_url: str
    """Where its page is now, after any redirects."""
    name: str
    codes: str | None
    has_left: bool = True
    """Its old page no longer shows it. Only then may a namesake elsewhere be the same product."""


def pair_moved(known: Iterable[tuple[int, Traits]], new: Iterable[tuple[str, Traits]]) -> dict[int, str]:
    """The new key of each known product that moved. A trait that fits several products on either side tells none."""
    keys: dict[int, str | None] = {}
    for key, traits in new:
        for mark in filter(None, _marks(traits)):
            keys[mark] = None if mark in keys else key
    owners: tuple[dict[int, int | None], ...] = ({}, {}, {})
    for product_id, traits in known:
        for by_mark, mark in zip(owners, _marks(traits), strict=True):
            if keys.get(mark):
                by_mark[mark] = None if mark in by_mark else product_id
    moved: dict[int, str] = {}
    taken: set[str] = set()
    for by_mark in owners:
        for mark, owner in by_mark.items():
            paired = keys[mark]
            if owner is None or paired is None:
                continue
            if owner not in moved and paired not in taken:
                moved[owner] = paired
                taken.add(paired)
    return moved


def _marks(traits: Traits) -> tuple[int, int, int]:
    """The surest first. They are hashed, since a shop may move all of its products at once, and 0 stands for none."""
    site = site_of(traits.page_url)
    by_codes = digest(site, traits.codes) if traits.codes else 0
    by_page = digest(traits.page_url, traits.name)
    by_name = digest("name", site, traits.name, traits.codes) if traits.name and traits.has_left else 0
    return by_codes, by_page, by_name
