"""Find the shipped platform wrapper that reads a sample of a shop right."""

from zedbot_scrapy.extraction.records import extract_records
from zedbot_scrapy.learning.coverage import is_same, read_with
from zedbot_scrapy.learning.sample import ShopSample
from zedbot_scrapy.urls.kinds import UrlKind, kinds_of
from zedbot_scrapy.wrapper import files
from zedbot_scrapy.wrapper.loading import load_wrapper

_LEAST_AGREEMENT = {"name": 0.9, "price": 0.95}
"""The extractor errs too, and more often in a name."""
_NO_PLATFORMS = ("demo", "schemaorg")
"""Markup is among the rules that are learned anyway, and there it has the extractor behind it."""


def proven_platform(sample: ShopSample, locale: str | None) -> str | None:
    """Name the platform whose wrapper gives every product with its name and price, and no other page."""
    for name, file in sorted(files.shipped("wrappers").items()):
        if name in _NO_PLATFORMS or "start_urls" in files.read_object(file):
            continue
        wrapper = {"extends": name}
        if locale:
            wrapper["locale"] = locale
        reads_first_page = bool(read_with(wrapper, sample.products[:1])[0])
        if reads_first_page and _reads_products(wrapper, sample) and not _reads_others(wrapper, sample):
            return name
    return None


def _reads_products(wrapper: dict[str, str], sample: ShopSample) -> bool:
    records = read_with(wrapper, sample.products)
    for name, share in _LEAST_AGREEMENT.items():
        marks = [is_same(name, record, product) for record, product in zip(records, sample.products, strict=True)]
        if sum(marks) < share * len(marks):
            return False
    return all(records)


def _reads_others(wrapper: dict[str, str], sample: ShopSample) -> bool:
    loaded = load_wrapper(wrapper)
    for page in sample.others:
        for record in extract_records(page, loaded):
            # The extractor passes over a product that shows no price, while its platform's wrapper knows it.
            if "price" in record or not kinds_of(page.url) <= {UrlKind.PRODUCT}:
                return True
    return False
