"""Heureka's SHOPITEM, which Zboží.cz shares."""

import re

from lxml.etree import _Element as Element

from zedbot_scrapy.sources.feeds.entries import Entry, Fields
from zedbot_scrapy.sources.feeds.words import is_second_hand

_LAUNCH_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d?\. ?\d\d?\. ?\d{4}")


def read_element(element: Element) -> Entry:
    fields = Fields.of(element)
    parameters = map(Fields.of, element.iterchildren("{*}PARAM", "{*}param"))
    entry = Entry(
        line=element.sourceline,
        name=fields.first("productname", "product"),
        url=fields.first("url"),
        price=fields.first("pricevat"),
        tax_included=True,
        sku=fields.first("itemid"),
        gtin=fields.first("ean", "isbn"),
        mpn=fields.first("productno"),
        brand=fields.first("manufacturer", "brand"),
        description=fields.first("description"),
        category=fields.first("categorytext"),
        images=fields.every("imgurl", "imgurlalternative"),
        group=fields.first("itemgroupid"),
        options={parameter.first("paramname"): parameter.first("val") for parameter in parameters},
        currency=fields.first("currency"),
        old_price=fields.first("pricebeforediscount"),
        condition=fields.first("condition"),
    )
    if not entry.price:
        entry.price = fields.first("price")
        entry.tax_to_add = fields.first("vat")
        entry.tax_included = bool(entry.tax_to_add)
        entry.old_price = ""
    # Other shops use ITEM_TYPE for "product" and "set".
    if is_second_hand(fields.first("itemtype")):
        entry.condition = fields.first("itemtype")
    _read_delivery_date(entry, fields.first("deliverydate"))
    return entry


def _read_delivery_date(entry: Entry, text: str) -> None:
    """DELIVERY_DATE is the days until dispatch, or the day of a product's launch. -1 is for unknown."""
    if _LAUNCH_DAY.match(text):
        entry.availability = "PreOrder"
    elif text.startswith("-"):
        return
    elif any(map(str.isdigit, text)):
        entry.dispatch_time = text
        entry.availability = "BackOrder" if text.strip("0") else "InStock"
    else:
        entry.availability = text
