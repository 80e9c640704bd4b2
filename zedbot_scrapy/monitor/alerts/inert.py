"""Keep a shop's text from acting in a message.

Plain text is not enough. Slack reads `<!channel>` and `<address|label>` in it, Discord `@everyone` and Markdown, and
Teams `<at>` tags, and all turn what looks like an address into a link. Their ways of escaping differ, and a webhook may
pass the text on to any of them, so each active character is replaced by one that only looks like it.
"""

import re
from urllib.parse import quote, urlsplit, urlunsplit

_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
_LOOK_ALIKES = str.maketrans(
    {
        "<": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}",
        ">": "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}",
        "@": "\N{FULLWIDTH COMMERCIAL AT}",
        "*": "\N{ASTERISK OPERATOR}",
        "~": "\N{TILDE OPERATOR}",
        "|": "\N{BROKEN BAR}",
        "`": "'",
    }
)
_EMPHASIS = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
_DOT_OF_A_DOMAIN = re.compile(r"(?<=\w)\.(?=[^\W\d_]{2})")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_SAFE_IN_A_PATH = "%/:=&?+,;#"


def without_markup(text: str) -> str:
    """Return the text on one line, with no mention, tag, emphasis or labelled link."""
    text = _UNSEEN.sub(" ", text).translate(_LOOK_ALIKES)
    text = _EMPHASIS.sub("\N{MODIFIER LETTER LOW MACRON}", text)
    text = _ENTITY.sub("& ", text)
    return text.replace("](", "] (").replace("://", "\N{RATIO}//")


def without_domains(text: str) -> str:
    """Return a name or a message from which no service makes a link."""
    return _DOT_OF_A_DOMAIN.sub("\N{ONE DOT LEADER}", text)


def plain_link(url: str) -> str | None:
    """Return a page's address with nothing in it that a service would read as more than one link."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https"):
        return None
    host = parts.netloc.rpartition("@")[2]
    if not re.fullmatch(r"[\w.:-]+|\[[0-9a-fA-F:.]+\](:\d+)?", host):
        return None
    rest = urlunsplit(("", "", parts.path or "/", parts.query, parts.fragment))
    return f"{parts.scheme}://{host}{quote(rest, safe=_SAFE_IN_A_PATH, errors='replace')}"
