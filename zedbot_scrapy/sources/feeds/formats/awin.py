"""Awin's tree of `prod` elements, which holds what its tables do under other names."""

from lxml.etree import _Element as Element

from zedbot_scrapy.sources.feeds.entries import Entry, Fields, key_of, text_of
from zedbot_scrapy.sources.feeds.formats import columns

_COLUMNS = {
    "pid": "merchantproductid",
    "desc": "description",
    "purl": "deeplink",
    "imgurl": "imageurl",
    "stockquant": "stockquantity",
    "forsale": "isforsale",
    "parentpid": "parentproductid",
    "mlink": "merchantdeeplink",
    "awtrack": "awdeeplink",
    "mimage": "merchantimageurl",
    "buynow": "searchprice",
    "store": "storeprice",
    "curr": "currency",
    "valfrom": "validfrom",
    "valto": "validto",
    "deltime": "deliverytime",
}


def read_element(element: Element) -> Entry:
    texts = [(key_of(name), text) for name, text in element.attrib.items()]
    for part in element.iterdescendants("{*}*"):
        texts.append((key_of(part.tag), text_of(part)))
        texts.append(("curr", part.get("curr", "")))
    merchant = element.getparent()
    texts.append(("merchantname", merchant.get("name") or merchant.get("merchantName", "")))
    pairs = ((columns.column_key(_COLUMNS.get(key, key)), text) for key, text in texts)
    return columns.read_fields(element.sourceline, Fields(pairs))
