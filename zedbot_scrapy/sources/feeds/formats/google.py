"""Google Merchant's attributes, in XML and in tables."""

import re

from lxml.etree import _Element as Element

from zedbot_scrapy.sources.feeds.entries import Entry, Fields, Instalments, child_named
from zedbot_scrapy.sources.feeds.words import is_yes

_OPTIONS = ("color", "size", "material", "pattern")
_NEXT_URL = re.compile(r",\s*(?=https?://)")


def read_element(element: Element) -> Entry:
    fields = Fields.of(element)
    entry = _entry(element.sourceline, fields)
    if len(element.findall("*/*")) == 0:
        return entry
    plan = child_named(element, "installment", "instalment")
    if plan is not None and len(plan):
        parts = Fields.of(plan)
        if parts.first("amount"):
            entry.instalments = Instalments(parts.first("months"), parts.first("amount"), parts.first("downpayment"))
    subscription = child_named(element, "subscriptioncost")
    if subscription is not None and Fields.of(subscription).first("amount"):
        entry.needs_subscription = True
    return entry


def instalments_in(text: str) -> Instalments | None:
    """Read `24:30.00 EUR`, which a down payment may follow."""
    months, _, rest = text.partition(":")
    amount, _, rest = rest.partition(":")
    if not amount:
        return None
    return Instalments(months.strip(), amount.strip(), rest.partition(":")[0].strip())


def _entry(line: int, fields: Fields) -> Entry:
    sale_start, _, sale_end = fields.first("salepriceeffectivedate").partition("/")
    more_images = [url for urls in fields.every("additionalimagelink") for url in _NEXT_URL.split(urls)]
    entry = Entry(
        line=line,
        name=fields.first("title"),
        url=fields.first("link"),
        price=fields.first("price"),
        sku=fields.first("id"),
        brand=fields.first("brand"),
        description=fields.first("description", "summary", "content"),
        category=fields.first("producttype"),
        images=fields.every("imagelink") + more_images,
        group=fields.first("itemgroupid"),
        options={option: fields.first(option) for option in _OPTIONS if fields.first(option)},
        currency=fields.first("currency"),
        sale_price=fields.first("saleprice"),
        sale_start=sale_start,
        sale_end=sale_end,
        cost=fields.first("costofgoodssold"),
        availability=fields.first("availability").replace("_", " "),
        stock=fields.first("quantity", "sellongooglequantity", "quantitytosellonfacebook", "inventory"),
        condition=fields.first("condition"),
        pack=fields.first("multipack"),
        instalments=instalments_in(fields.first("installment", "instalment")),
        needs_subscription=bool(fields.first("subscriptioncost").strip(": ")),
        valid_until=fields.first("expirationdate"),
    )
    # The handling time begins only once the product is in stock.
    if entry.availability.lower() == "in stock":
        entry.dispatch_time = fields.first("maxhandlingtime")
    # A seller's own bundle carries the codes of its main product, which it is not.
    if not is_yes(fields.first("isbundle")):
        entry.gtin = ", ".join(fields.every("gtin"))
        entry.mpn = fields.first("mpn")
    return entry
