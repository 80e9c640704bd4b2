"""Ceneo's `o` elements. Prices are in złoty, with tax."""

from lxml.etree import _Element as Element

from zedbot_scrapy.sources.feeds.entries import Entry, Fields, text_of
from zedbot_scrapy.sources.sheets import heading_key

_DAYS_TO_SHIP = {"1": "InStock", "3": "BackOrder", "7": "BackOrder", "14": "BackOrder"}
"""The values of `avail` that are a number of days."""
_OTHER_STATES = {"90": "MadeToOrder", "110": "PreOrder"}
"""99, which is "ask the shop", states nothing."""
_CODES = ("ean", "isbn", "producent", "marka", "kodproducenta")


def read_element(element: Element) -> Entry:
    fields = Fields.of(element)
    attributes = {one.get("name", ""): text_of(one) for one in element.iterfind("{*}attrs/{*}a")}
    named = Fields((heading_key(name), text) for name, text in attributes.items())
    entry = Entry(
        line=element.sourceline,
        name=fields.first("name"),
        url=element.get("url", ""),
        price=element.get("price", ""),
        currency=element.get("currency", "PLN"),
        tax_included=True,
        sku=element.get("id", ""),
        gtin=named.first("ean", "isbn"),
        mpn=named.first("kodproducenta"),
        brand=named.first("producent", "marka"),
        description=fields.first("desc"),
        category=fields.first("cat"),
        images=[image.get("url", "") for image in element.iterfind("{*}imgs/*")],
        options={name: text for name, text in attributes.items() if heading_key(name) not in _CODES},
        stock=element.get("stock", "").strip(),
    )
    avail = element.get("avail", "").strip()
    if avail == "1" and entry.stock == "0":
        entry.availability = "OutOfStock"
    elif avail in _DAYS_TO_SHIP:
        entry.availability = _DAYS_TO_SHIP[avail]
        entry.dispatch_time = avail
    else:
        entry.availability = _OTHER_STATES.get(avail, "")
    return entry
