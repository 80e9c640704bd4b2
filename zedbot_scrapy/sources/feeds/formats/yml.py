"""Yandex Market's YML, with the elements that Prom and Rozetka add."""

from lxml.etree import _Element as Element

from zedbot_scrapy.sources.feeds.entries import Entry, Fields, child_named, text_of
from zedbot_scrapy.sources.feeds.words import condition_named, is_yes

_STOCK_COUNTS = ("count", "stockquantity", "quantityinstock", "quantity", "stock")


def read_element(element: Element) -> Entry:
    fields = Fields.of(element)
    parameters = element.iterchildren("{*}param")
    stock = fields.first(*_STOCK_COUNTS) or _stock_of_outlets(element)
    return Entry(
        line=element.sourceline,
        name=fields.first("name", "title", "nameua") or _composed_name(fields),
        url=fields.first("url"),
        price=fields.first("price"),
        sku=element.get("id", ""),
        gtin=", ".join(fields.every("barcode", "isbn", "gtin")),
        mpn=fields.first("vendorcode", "mpn"),
        brand=fields.first("vendor"),
        description=fields.first("description"),
        images=fields.every("picture"),
        group=element.get("group_id", ""),
        options={one.get("name", ""): f"{text_of(one)} {one.get('unit', '')}".strip() for one in parameters},
        # The format still calls the rouble by the code that it had until 1998.
        currency=fields.first("currencyid").upper().replace("RUR", "RUB"),
        old_price=fields.first("oldprice", "priceold"),
        sale_price=fields.first("pricepromo", "promoprice"),
        cost=fields.first("purchaseprice"),
        availability=_availability(element, fields, stock),
        stock=stock,
        condition=_condition(element) or fields.first("state"),
    )


def _composed_name(fields: Fields) -> str:
    if not fields.first("model"):
        return ""
    parts = [fields.first("typeprefix"), fields.first("vendor"), fields.first("model")]
    return " ".join(filter(None, parts))


def _availability(element: Element, fields: Fields, stock: str) -> str:
    """Exports write available="true" for every offer, so a count of none says more."""
    if is_yes(fields.first("disabled")) or is_yes(fields.first("archived")) or stock == "0":
        return "OutOfStock"
    return element.get("available") or fields.first("available")


def _stock_of_outlets(element: Element) -> str:
    counts = [outlet.get("instock", "") for outlet in element.iterfind("{*}outlets/{*}outlet")]
    if not counts or not all(count.isdecimal() and len(count) < 10 for count in counts):
        return ""
    return str(sum(map(int, counts)))


def _condition(element: Element) -> str:
    """Only an offer that is not new has a type of condition."""
    condition = child_named(element, "condition")
    if condition is None:
        return ""
    kind: str = condition.get("type", "")
    if not kind:
        return text_of(condition)
    return kind if condition_named(kind) else "used"
