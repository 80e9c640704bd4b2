"""Sitemaps in each form that sitemaps.org allows: XML and its index, RSS, Atom and plain text, gzipped too."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO

from lxml import etree
from lxml.etree import _Element as Element
from protego import Protego

from zedbot_scrapy import limits
from zedbot_scrapy.errors import PageError
from zedbot_scrapy.sources.unpacking import GZIP_MAGIC
from zedbot_scrapy.urls.resolving import absolute_url

USUAL_PLACES = ("/sitemap.xml", "/sitemap_index.xml")
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")


@dataclass(frozen=True, slots=True)
class Sitemap:
    """What one sitemap, or one index of sitemaps, lists."""

    sitemaps: list[str] = field(default_factory=list)
    """The sitemaps that an index names."""
    pages: dict[str, str | None] = field(default_factory=dict)
    """Each URL, with its `lastmod` as written."""
    titles: dict[str, str] = field(default_factory=dict)
    """For the URLs that have one, the title of their first image, or that of their entry in RSS or Atom."""


def named_in_robots(url: str, body: bytes) -> list[str]:
    robots = Protego.parse(body.decode("utf-8-sig", errors="replace"))
    places = (absolute_url(url, reference) for reference in robots.sitemaps)
    return [place for place in places if place]


def read_sitemap(url: str, body: bytes) -> Sitemap:
    """Anything else, such as a shop's "not found" page, lists nothing. Raises PageError past the limit."""
    if body.startswith(GZIP_MAGIC):
        body = _unzipped(body)
    body = body.removeprefix(codecs.BOM_UTF8).lstrip()
    if body.startswith((b"http://", b"https://")):
        return Sitemap(pages=dict.fromkeys(body.decode(errors="replace").split()))
    sitemap = Sitemap()
    for entry in _entries(body):
        reference = _location(entry)
        place = absolute_url(url, reference) if reference else None
        if place is None:
            continue
        if etree.QName(entry).localname == "sitemap":
            sitemap.sitemaps.append(place)
            continue
        sitemap.pages[place] = entry.findtext("{*}lastmod")
        title = _title(entry)
        if title:
            sitemap.titles[place] = title
    return sitemap


def _unzipped(body: bytes) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=BytesIO(body)).read(limits.SITEMAP_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise PageError("the sitemap is damaged") from None
    if len(content) > limits.SITEMAP_BYTES:
        raise PageError(f"the sitemap is larger than {limits.SITEMAP_BYTES // 2**20} MiB")
    return content


def _entries(body: bytes) -> Iterator[Element]:
    try:
        for _, entry in etree.iterparse(BytesIO(body), tag=_ENTRIES, recover=True, resolve_entities=False):
            yield entry
            entry.clear()
    except etree.LxmlError:
        return


def _location(entry: Element) -> str | None:
    """Return `loc` in a sitemap, the text of `link` in RSS, and its `href` in Atom."""
    location: str | None = entry.findtext("{*}loc")
    if location:
        return location
    for link in entry.iterfind("{*}link"):
        if link.get("rel", "alternate") == "alternate":
            location = link.get("href") or link.text
            break
    return location


def _title(entry: Element) -> str:
    title: str = next((element.text or "" for element in entry.iter("{*}title")), "")
    return " ".join(title.split())
