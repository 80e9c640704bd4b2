"""Read a catalogue from a seller's feed in XML."""

from dataclasses import replace
from typing import IO

from zedbot_scrapy.monitor.catalogue.reading.cells import category_path, usual_gtin
from zedbot_scrapy.monitor.catalogue.reading.file import CatalogueFile, check_count
from zedbot_scrapy.monitor.catalogue.reading.layouts.google import Google, google_row
from zedbot_scrapy.monitor.catalogue.reading.lines import Line
from zedbot_scrapy.monitor.catalogue.reading.notes import Notes
from zedbot_scrapy.monitor.catalogue.reading.options import ReadingOptions
from zedbot_scrapy.monitor.catalogue.reading.products import Products
from zedbot_scrapy.sources.feeds import FeedOffer, MerchantFeed
from zedbot_scrapy.sources.feeds.formats import FeedFormat
from zedbot_scrapy.store.rows import storable
from zedbot_scrapy.values.catalogue import CatalogueEntry, ExportRow


def read_feed(stream: IO[bytes], name: str, options: ReadingOptions) -> CatalogueFile:
    feed = MerchantFeed(stream, name, currency=options.currency, decimal_mark=options.decimal_mark)
    is_googles = feed.format is FeedFormat.GOOGLE
    notes = Notes(name, {})
    products = Products(notes)
    for offer in feed.offers():
        check_count(feed.entries, name)
        line = Line(offer.line, {})
        if not offer.sku:
            raise notes.error(line, "the product has no id.")
        entry = _entry(storable(offer.sku), offer)
        products.add(line, entry, _export_row(entry, offer) if is_googles else None)
    for why, count in feed.skipped.items():
        notes.texts.append(f"{name}: {count:,} of the offers left out: {why}.")
    for (field, why), count in feed.blanks.items():
        notes.texts.append(f"{name}: {field} left out {count:,} times: {why}.")
    platform = Google.platform if is_googles else None
    return CatalogueFile(name, products.entries, notes=notes.texts, platform=platform, export=products.export)


def _entry(my_id: str, offer: FeedOffer) -> CatalogueEntry:
    terms = offer.offer
    return CatalogueEntry(
        id=my_id,
        name=offer.name,
        brand=offer.brand,
        gtin=usual_gtin(offer.gtin),
        mpn=offer.mpn,
        price=offer.list_price,
        cost=offer.cost,
        currency=terms.currency,
        url=offer.url,
        image=offer.images[0] if offer.images else None,
        description=offer.description,
        sale=offer.sale,
        category=category_path(offer.category or ""),
        stock=terms.stock,
        is_in_stock=not terms.is_sold_out if terms.states_stock else None,
    )


def _export_row(entry: CatalogueEntry, offer: FeedOffer) -> ExportRow:
    row = google_row(entry.id, offer.group)
    return replace(row, my_id=entry.id, price=entry.price, sale=entry.sale, currency=entry.currency)
