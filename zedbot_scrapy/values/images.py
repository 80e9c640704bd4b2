"""Pictures' addresses: what lazy loading keeps out of an `<img>`'s `src`, and which are one picture in two sizes."""

import math
import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from zedbot_scrapy.urls.kinds import is_picture
from zedbot_scrapy.vocabulary import any_of, table

TEMPLATE = re.compile(r"(?:\{|%7B)\{?[\w. :]+(?:\}|%7D)")
"""A gap that a script fills, as in `stool_{width}x.jpg`."""
_STAND_IN = re.compile(r"(?:placeholder|spinner|loading|loader|lazy|blank|pixel|spacer|transparent)[^/]*$", re.I)
_SET_MEMBER = re.compile(r"([^\s,]\S*+)(?:(?<!,)\s+([0-9]+(?:\.[0-9]+)?)[wx])?")

_WORDS = table("picture_sizes")
_OF_THE_COPY = frozenset({*_WORDS["keys"], *_WORDS["format_keys"]})
_NAMED_WIDTHS = {word: int(width) for width, words in _WORDS.items() if width.isdigit() for word in words}
_NAMED = rf"(?P<word>{any_of(_NAMED_WIDTHS)})(?:_default)?"
_SIZE_IN_NAME = re.compile(
    rf"""(?:
        [-_](?:\d{{2,4}}x\d{{0,4}}[wh]?|x\d{{2,4}}|\d{{3,4}}px|{_NAMED})(?:_crop_[a-z]+)?(?:@\dx)?
        |\._[\w,]+_  # mug._AC_SL1500_.jpg
    )(?=\.\w+$)""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_SIZE_IN_FOLDER = re.compile(
    rf"""(?:(?<=/)|(?<=\d)-)(?:
        \d{{2,4}}(?:x\d{{2,4}}|_\d{{2,4}}_\d|[wx])|(?<=-)\d{{2,4}}-\d{{2,4}}|{_NAMED}
        |(?:[a-z]{{1,3}}_[\w.:]+,)*[wh]_\d+(?:,[a-z]{{1,4}}_[\w.:]+)*  # An image service's instructions.
        |(?:\w+=[\w.-]+,)*(?:w|width)=\d+(?:,\w+=[\w.-]+)*
    )(?=/)""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_CACHE = re.compile(r"/(?:resize_)?cache(?:/[0-9a-f]{32})?(?=/)")
_FORMAT = re.compile(r"(?:\.(?:jpe?g|png|webp|gif|avif))+$", re.IGNORECASE)
_ORIGINAL = math.inf
_CACHED = 10_000
"""Widths for an address that names no size, and for a scaled copy that does not say how large it is."""


def image_source(image: LexborNode, *, largest: bool = False) -> str | None:
    """Its `src` where that is a real picture. With `largest`, a zoomed one or the widest of a set comes first."""
    get = image.attrs.sget
    zoomed = [get(name) for name in table("attributes")["zoom_image"]]
    lazy = [get(name) for name in table("attributes")["lazy_image"]]
    parent = image.parent
    holders = [image, *(parent.css("source") if parent is not None and parent.tag == "picture" else ())]
    sets = [_set_members(holder.attrs.sget(name)) for holder in holders for name in ("data-srcset", "srcset")]
    if largest:
        sources = [*zoomed, *(max(members)[1] for members in sets if len(members) > 1), *lazy, get("src")]
    else:
        sources = [get("src"), *zoomed, *lazy]
    sources += [max(members)[1] for members in sets if members]
    usable = [url for url in sources if url and not url.startswith("data:") and not TEMPLATE.search(url)]
    real = next((url for url in usable if not _STAND_IN.search(url)), None)
    return real or _without_scripts(image) or next(iter(usable), None)


def distinct_pictures(urls: Iterable[str], copies: Iterable[str] = ()) -> list[str]:
    """Each picture once, in order, at the largest of its addresses here and among `copies`. None is made up."""
    sizes: dict[str, list[tuple[float, str]]] = {}
    for url in urls:
        picture, width = _picture_and_width(url)
        sizes.setdefault(picture, []).append((width, url))
    for url in copies:
        picture, width = _picture_and_width(url)
        sizes.get(picture, []).append((width, url))
    return [max(listed, key=lambda size: size[0])[1] for listed in sizes.values()]


def _picture_and_width(url: str) -> tuple[str, float]:
    """What is left of an address without its size, and about how wide the copy is."""
    parts = urlsplit(url)
    path = unquote(parts.path)
    query = parse_qsl(parts.query)
    marks = [*_SIZE_IN_NAME.finditer(path), *_SIZE_IN_FOLDER.finditer(path)]
    widths = [_NAMED_WIDTHS[mark["word"].lower()] if mark["word"] else _widest(mark[0]) for mark in marks]
    widths += [_widest(value) for key, value in query if key.lower() in _WORDS["keys"]]
    # A file's query only asks for a size or a version. A script's names the picture.
    rest = [] if is_picture(path) else [pair for pair in query if pair[0].lower() not in _OF_THE_COPY]
    picture = _FORMAT.sub("", _CACHE.sub("", _SIZE_IN_FOLDER.sub("", _SIZE_IN_NAME.sub("", path))))
    unsized = _CACHED if _CACHE.search(path) else _ORIGINAL
    return f"{re.sub('/+', '/', picture)}{rest}", min(filter(None, widths), default=unsized)


def _widest(mark: str) -> int:
    density = re.search(r"@(\d)x", mark)
    return max(map(int, re.findall(r"\d{2,5}", mark)), default=0) * (int(density[1]) if density else 1)


def _set_members(srcset: str) -> list[tuple[float, str]]:
    """Each address with its width or density."""
    return [(float(size or 1), url.rstrip(",")) for url, size in _SET_MEMBER.findall(srcset)]


def _without_scripts(image: LexborNode) -> str | None:
    """The source in a `<noscript>` that follows."""
    following = image.next
    while following is not None and not following.is_element_node:
        following = following.next
    if following is None or following.tag != "noscript":
        return None
    copy = LexborHTMLParser(following.text()).css_first("img[src]")
    return None if copy is None else copy.attrs.sget("src")
