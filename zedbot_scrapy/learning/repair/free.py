"""Rules for a shop that shows a picture of the word "free" in place of a price, which no induction can read."""

from collections.abc import Iterable, Sequence

from zedbot_scrapy.page.css import css_string
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.vocabulary import is_phrase
from zedbot_scrapy.wrapper.editing import RuleJson


def free_rules(free_pages: Iterable[Page], boxes: Sequence[str]) -> list[RuleJson]:
    """The picture must stand in one of the `boxes` around the price. Elsewhere it may be another product's."""
    images = [node for page in free_pages for node in page.root.css("img")]
    pictures = set()
    for image in images:
        for name in ("alt", "title"):
            words = image.attrs.sget(name)
            if is_phrase("free", words):
                pictures.add(f"img[{name}={css_string(words)}]")
    return [{"selector": f"{box} {css}", "options": {"value": "0"}} for box in boxes for css in sorted(pictures)]
