"""The names that a shop gives its products away from their pages: in addresses, sitemaps, endpoints and tiles."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from zedbot_scrapy.identity.variants import variants_of
from zedbot_scrapy.sources.sitemaps import Sitemap
from zedbot_scrapy.sources.tile_text import title_of
from zedbot_scrapy.sources.tiles import Tile
from zedbot_scrapy.vocabulary import words

_STEP_ENDS = re.compile(r"[/?&=;]")
_EXTENSION = re.compile(r"\.(?:html?|php|aspx?|jsp)$", re.IGNORECASE)
_BARE_ID = re.compile(r"[a-z]{0,2}[-_]?\d*|index|\w*_id|[\da-f-]{16,}", re.IGNORECASE)
"""Such as `p123`, `product_id` or a UUID."""
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W_]+")
_MARKED_NUMBER = re.compile(r" ([a-z]{1,2} ?)\d+$", re.IGNORECASE)
_FEWEST_NUMBERED = 20
_NUMBERED_SHARE = 0.8
"""Where so many of a sitemap's addresses end alike, as in `-p123`, that is the shop's numbering and no model's name."""
_FEWEST_WORDS = 2
_CODES = ("gtin", "mpn", "sku")


class NamedPage(NamedTuple):
    """A page's address, and a name or a code of the product that it is said to show."""

    url: str
    name: str

    @property
    def is_telling(self) -> bool:
        """One word and a number may be a name, but is as likely to stand in every address of the shop."""
        words_with_letters = filter(_LETTER.search, self.name.split())
        return len(list(islice(words_with_letters, _FEWEST_WORDS))) == _FEWEST_WORDS


def name_in_address(url: str) -> str:
    """The words of the last step that is more than a number. It is empty where there is none."""
    path = url.partition("://")[2].partition("/")[2].partition("#")[0]
    for written in reversed(_STEP_ENDS.split(path)):
        step = _EXTENSION.sub("", unquote(written))
        if not _BARE_ID.fullmatch(step) and step.lower().rstrip("-_0123456789") not in words("url_product"):
            return " ".join(_WORD.findall(step))
    return ""


def names_in_sitemap(sitemap: Sitemap) -> list[NamedPage]:
    """The entries that have a name, each by its address or its image's title, whichever says more."""
    in_addresses = _without_numbering([name_in_address(url) for url in sitemap.pages])
    pages = []
    for url, in_address in zip(sitemap.pages, in_addresses, strict=True):
        name = max(sitemap.titles[url], in_address, key=_word_count) if url in sitemap.titles else in_address
        if name:
            pages.append(NamedPage(url, name))
    return pages


def name_of_tile(tile: Tile) -> NamedPage:
    """A tile may show a picture and a price alone, or cut its title short."""
    url = tile.address.url
    image = tile.node.css_first("img[alt]")
    picture = image.attrs.sget("alt") if image is not None else ""
    title = title_of(tile.node, url)
    is_cut = title.endswith(("...", "…"))
    if is_cut or _word_count(title) < _FEWEST_WORDS:
        title = max(title, picture, name_in_address(url), key=len)
    return NamedPage(url, title)


def names_of_record(record: Mapping[str, Any]) -> list[str]:
    """A record's name with its brand, and its own and its variants' codes."""
    name = str(record.get("name") or "")
    brand = str(record.get("brand") or "")
    names = [name if brand.casefold() in name.casefold() else f"{brand} {name}"]
    for entry in (record, *variants_of(record)):
        names += [str(entry[code]) for code in _CODES if entry.get(code)]
    return list(dict.fromkeys(filter(None, names)))


def _without_numbering(names: list[str]) -> list[str]:
    """A bare number stays, since it may be a barcode or a part number."""
    endings = [_MARKED_NUMBER.search(name) for name in names]
    marks = Counter(ending[1] for ending in endings if ending)
    least = max(_NUMBERED_SHARE * len(names), _FEWEST_NUMBERED)
    shops_marks = {mark for mark, times in marks.items() if times >= least}
    return [
        name[: ending.start()] if ending and ending[1] in shops_marks else name
        for name, ending in zip(names, endings, strict=True)
    ]


def _word_count(text: str) -> int:
    return sum(1 for word in text.split() if _LETTER.search(word))
