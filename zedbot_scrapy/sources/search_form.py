"""Find a shop's own search, as the form on its pages offers it."""

from urllib.parse import quote_plus, urlencode

from selectolax.lexbor import LexborNode

from zedbot_scrapy.page.document import Page
from zedbot_scrapy.urls.resolving import absolute_url
from zedbot_scrapy.vocabulary import words


def search_prefix(page: Page) -> str | None:
    """The address of a search, up to where its words go. A form that posts is never used."""
    for form in page.root.css("form"):
        field = next(filter(_is_search_field, form.css("input[name]")), None)
        action = absolute_url(page.base_url, form.attrs.sget("action") or page.url)
        if field is None or action is None or form.attrs.sget("method", "get").lower() == "post":
            continue
        hidden = form.css("input[type=hidden i][name]")
        pairs = [(node.attrs.sget("name"), node.attrs.sget("value")) for node in hidden]
        pairs.append((field.attrs.sget("name"), ""))
        return f"{action.partition('#')[0].partition('?')[0]}?{urlencode(pairs)}"
    return None


def search_url(prefix: str, text: str) -> str:
    return prefix + quote_plus(text)


def _is_search_field(node: LexborNode) -> bool:
    kind = node.attrs.sget("type", "text").lower()
    return kind == "search" or (kind == "text" and node.attrs.sget("name").lower() in words("search_keys", "url_parts"))
