"""The product's pictures: markup's, the gallery's or the meta tags', each once and in its largest size."""

import re
from collections.abc import Iterable, Iterator

from zedbot_scrapy import limits
from zedbot_scrapy.extraction.automatic.markup import Meta
from zedbot_scrapy.extraction.automatic.outline import Box
from zedbot_scrapy.extraction.automatic.signals import Decision, found
from zedbot_scrapy.extraction.automatic.visible import VisiblePage
from zedbot_scrapy.extraction.automatic.words import ALIKE, likeness
from zedbot_scrapy.page.items import Item
from zedbot_scrapy.urls.kinds import is_picture
from zedbot_scrapy.values import read_stated, stated_text
from zedbot_scrapy.values.images import distinct_pictures, image_source

_ORNAMENT = re.compile(
    r"(?<![a-z])(?:logo|icon|blank|pixel|badge)s?(?![a-z])|sprite|placeholder|spinner|loading|\.svg|\.gif", re.I
)
_FULL_SIZE = re.compile(r'"(?:full|hiRes|zoom)": ?"([^"]+)"')
_GALLERY_REACH = 60
"""Texts from the title."""


def find_images(visible: VisiblePage, product: Item, meta: Meta, name: str) -> Decision:
    shown = list(_shown_images(visible, name))
    stated = product.get("image") or product.get("hasVariant.image")
    marked = _urls(visible, (stated_text(value, "url") for value in stated))
    gallery = _urls(visible, (url for url, _ in shown))
    shared = _urls(visible, (url for url in meta.get("og:image", ()) if not _is_ornament(url)))
    sources = {"markup": marked, "the gallery": gallery, "meta tags": shared}
    source = next((source for source, urls in sources.items() if urls), "")
    images = distinct_pictures(sources.get(source, ()))
    if marked and len(images) == 1 and len(distinct_pictures(gallery)) > 1:
        images = distinct_pictures(images + gallery)
        source = "markup, then the gallery"
    scripted = _urls(visible, _scripted_images(visible, images[0])) if len(images) == 1 else []
    if scripted:
        images = scripted
        source = "the gallery's script"
    return found(distinct_pictures(images, gallery + shared), source, shown[0][1].node if shown else None)


def _is_ornament(url: str) -> bool:
    return _ORNAMENT.search(url.partition("?")[0].rpartition("/")[2]) is not None


def _urls(visible: VisiblePage, references: Iterable[str]) -> list[str]:
    urls = (read_stated("url", reference, visible.context) for reference in references)
    return [url for url in urls if url and not visible.page.is_at(url)][: limits.IMAGES]


def _scripted_images(visible: VisiblePage, known: str) -> list[str]:
    """The full-size pictures in a script that builds a gallery. It must list the picture already known."""
    file = known.partition("?")[0].rpartition("/")[2]
    if not is_picture(file):
        return []
    for source in visible.page.scripts:
        if file in source:
            urls = [url.replace("\\/", "/") for url in _FULL_SIZE.findall(source)]
            if any(file in url for url in urls):
                return urls
    return []


def _shown_images(visible: VisiblePage, name: str) -> Iterator[tuple[str, Box]]:
    for image in visible.outline.tagged("img"):
        is_near = visible.title is not None and abs(image.start - visible.title.start) <= _GALLERY_REACH
        if not is_near or not visible.is_own(image):
            continue
        if visible.is_in(image, "gallery") or likeness(image.get("alt"), name) >= ALIKE:
            link = image.closest("a")
            target = link.get("href") if link else ""
            url = target if is_picture(target) else image_source(image.node, largest=True)
            if url and not _is_ornament(url) and not visible.page.leads_away(target):
                yield url, image
