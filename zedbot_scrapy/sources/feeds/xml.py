"""Stream the entries of an XML feed, with no entity expanded and nothing fetched."""

import codecs
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lxml import etree
from lxml.etree import _Element as Element

from zedbot_scrapy import limits
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.sources.feeds.entries import GOOGLE_NAMESPACE, Entry, Fields, child_named, key_of
from zedbot_scrapy.sources.feeds.formats import FeedFormat, awin, ceneo, columns, google, heureka, yml

_CHUNK_BYTES = 2**16
_SAFE = {"resolve_entities": False, "load_dtd": False, "no_network": True, "remove_comments": True, "remove_pis": True}
_DATE_ELEMENTS = ("lastbuilddate", "updated", "pubdate", "date")
_DATE_ATTRIBUTES = ("date", "generated", "timestamp")


@dataclass(frozen=True, slots=True)
class _Layout:
    """How a format's XML is known and read."""

    roots: tuple[str, ...]
    entry_tags: tuple[str, ...]
    read: Callable[[Element], Entry]


_LAYOUTS = {
    FeedFormat.GOOGLE: _Layout(("rss", "feed", "rdf"), ("{*}item", "{*}entry"), google.read_element),
    FeedFormat.HEUREKA: _Layout(("shop",), ("{*}SHOPITEM", "{*}shopitem"), heureka.read_element),
    FeedFormat.YML: _Layout(("ymlcatalog", "shop"), ("{*}offer",), yml.read_element),
    FeedFormat.CENEO: _Layout(("offers",), ("{*}o",), ceneo.read_element),
    FeedFormat.AWIN: _Layout(("merchantproductfeed", "cafproductfeed"), ("{*}prod", "{*}product"), awin.read_element),
    FeedFormat.NAMED_FIELDS: _Layout(
        ("offers", "products", "items"), ("{*}offer", "{*}product", "{*}item"), columns.read_element
    ),
}


def is_xml(head: bytes) -> bool:
    return head.lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(b"<")


def format_of(head: bytes) -> FeedFormat | None:
    """A damaged or cut head still tells the format, so that the damage is reported as a feed's."""
    root = _parse_head(head)
    if root is None:
        return None
    for feed_format, layout in _LAYOUTS.items():
        if key_of(root.tag) in layout.roots and _fits(root, feed_format):
            return feed_format
    return None


def stated_date(head: bytes) -> str:
    """Return the text in which the feed says when it was built, or an empty one."""
    root = _parse_head(head)
    if root is None:
        return ""
    attributes = Fields((key_of(name), text) for name, text in root.attrib.items())
    channel = child_named(root, "channel")
    elements = Fields.of(root if channel is None else channel)
    return attributes.first(*_DATE_ATTRIBUTES) or elements.first(*_DATE_ELEMENTS)


def entries(content: io.BufferedReader, name: str, feed_format: FeedFormat) -> Iterator[Entry]:
    layout = _LAYOUTS[feed_format]
    for count, element in enumerate(_elements(content, name, layout.entry_tags)):
        if count >= limits.DATA_FILE_ENTRIES:
            raise ZedBotError(f"{name}: more entries than the limit of {limits.DATA_FILE_ENTRIES:,}.")
        if count == 0 and _declares_entities(element):
            raise ZedBotError(f"{name}: it declares XML entities, which are not expanded. Export it without.")
        is_nested = next(element.iterancestors(*layout.entry_tags), None) is not None
        if not is_nested:
            yield layout.read(element)
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _parse_head(head: bytes) -> Element | None:
    try:
        return etree.fromstring(_from_first_tag(head), etree.XMLParser(recover=True, **_SAFE))
    except etree.XMLSyntaxError:
        return None


def _fits(root: Element, feed_format: FeedFormat) -> bool:
    layout = _LAYOUTS[feed_format]
    found = list(root.iter(*layout.entry_tags))
    if found and feed_format in (FeedFormat.GOOGLE, FeedFormat.NAMED_FIELDS):
        # News, and a list of something else, have no prices.
        return any(layout.read(element).price for element in found)
    if found:
        return True
    # A shop with nothing to sell still has a feed, and YML's categories may fill the whole head.
    if feed_format is FeedFormat.GOOGLE:
        return GOOGLE_NAMESPACE in root.nsmap.values()
    return key_of(root.tag) == "ymlcatalog" or len(root) == 0


def _declares_entities(element: Element) -> bool:
    dtd = element.getroottree().docinfo.internalDTD
    return dtd is not None and bool(dtd.entities())


def _elements(content: io.BufferedReader, name: str, tags: tuple[str, ...]) -> Iterator[Element]:
    parser = etree.XMLPullParser(tag=tags, **_SAFE)
    chunk = _from_first_tag(content.read(_CHUNK_BYTES))
    bytes_since_entry = 0
    try:
        while chunk:
            parser.feed(chunk)
            bytes_since_entry += len(chunk)
            for _, element in parser.read_events():
                bytes_since_entry = 0
                yield element
            if bytes_since_entry > limits.DATA_ENTRY_BYTES:
                raise ZedBotError(f"{name}: no entry ends within the limit of {limits.DATA_ENTRY_BYTES // 2**20} MiB.")
            chunk = content.read(_CHUNK_BYTES)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise ZedBotError(f"{name}: it is cut short or damaged: {error.msg}. Get it again.") from None
    for _, element in parser.read_events():
        yield element


def _from_first_tag(head: bytes) -> bytes:
    """Shops' scripts often print an empty line ahead of the XML declaration."""
    return head.removeprefix(codecs.BOM_UTF8).lstrip()
