from zedbot_scrapy import extract
from zedbot_scrapy.learning.templates.site import learn_templates
from zedbot_scrapy.page.document import Page

STAMPS = ("url", "page_url", "site", "score", "fetched_at")


def pages_of(htmls):
    return [Page(f"https://site.example/{n}", html) for n, html in enumerate(htmls)]


def learn(htmls, method):
    return learn_templates(pages_of(htmls), method).wrapper


def read(html, wrapper):
    """The page's record without the fields that every record has, or None."""
    records = extract(html, "https://site.example/new", wrapper)
    return {name: value for name, value in records[0].items() if name not in STAMPS} if records else None
