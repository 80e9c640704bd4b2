"""The tokens in a feed's address, and the form of that address which may be stored and printed."""

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

_PARTS = re.compile(
    r"\s*(?P<scheme>[a-z][a-z\d+.-]*://)(?:(?P<login>[^/?#]*)@)?[^/?#]*(?P<path>[^?#]*)\??(?P<query>[^#]*)",
    re.IGNORECASE,
)
_FEED_SIGN = re.compile(r"\.(?:xml|csv|tsv|txt|gz|xlsx|yml|rss|atom)\b|feed|export|download", re.IGNORECASE)
_SECRET_NAME = re.compile(
    r"token|secret|passw|signature|credential|(?:key|hash)$|^(?:auth|sig|pass|pwd|pw|access|access_?code|user|login)$",
    re.IGNORECASE,
)
_SECRET_STEP = re.compile(r"(?:api|access|auth)[_-]?(?:key|token)|token|secret|key|password", re.IGNORECASE)
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_ENDINGS = re.compile(r"(?:\.[a-z]{2,4})*$")
_MARK = re.compile(r"(?:secret|hidden)-([\da-f]{10})(?![\da-f])")
_CREDENTIAL_MARK = re.compile(r"secret-[\da-f]{10}")
_SHORTEST_IN_FEED = 8
_SHORTEST_ELSEWHERE = 20
"""A page's address often has a product's code in it, which is shorter than this."""
_SHORTEST_NUMBER = 12
"""A date, with its hour, has fewer digits."""


class _Token(NamedTuple):
    start: int
    end: int
    is_credential: bool
    """The address calls it a key or a password. Any other token may be what tells one feed from another."""


def looks_like_feed(url: str) -> bool:
    """Whether the address has the ending or the words of a data file."""
    parts = _PARTS.match(url)
    return parts is not None and _FEED_SIGN.search(f"{parts['path']}?{parts['query']}") is not None


@lru_cache(maxsize=256)
def masked(url: str) -> str:
    """Return the address with a mark in place of each token. One that has none, or is masked, stays as it is."""
    tokens = [] if mark_of(url) else _tokens(url)
    if not tokens:
        return url
    # A slow hash, so that the mark is of little help in guessing a weak password.
    mark = hashlib.scrypt(url.encode(errors="replace"), salt=b"zedbot", n=2**14, r=8, p=1, dklen=5).hex()
    for token in reversed(tokens):
        word = "secret" if token.is_credential else "hidden"
        url = f"{url[: token.start]}{word}-{mark}{url[token.end :]}"
    return url


def mark_of(url: str) -> str | None:
    """Return the mark of a masked address, which names the address that it stands for."""
    found = _MARK.search(url)
    return found[1] if found else None


def without_credentials(url: str) -> str:
    """Return what a feed's masked address has in common with the one that it gets with a new key or password."""
    return _CREDENTIAL_MARK.sub("secret", masked(url))


def tokens_in(url: str) -> list[str]:
    return [url[token.start : token.end] for token in _tokens(url)]


def _tokens(url: str) -> list[_Token]:
    parts = _PARTS.match(url)
    if parts is None or parts["scheme"].lower() == "file://":
        return []
    shortest = _SHORTEST_IN_FEED if looks_like_feed(url) else _SHORTEST_ELSEWHERE
    tokens = [_Token(*parts.span("login"), is_credential=True)] if parts["login"] else []
    tokens += _path_tokens(parts["path"], parts.start("path"), shortest)
    tokens += _query_tokens(parts["query"], parts.start("query"), shortest)
    return tokens


def _path_tokens(path: str, offset: int, shortest: int) -> list[_Token]:
    tokens = []
    previous = ""
    for step in re.finditer(r"[^/]+", path):
        stem = _ENDINGS.sub("", step[0], count=1)
        is_credential = _SECRET_STEP.fullmatch(previous) is not None
        if stem and (is_credential or _is_random(stem, shortest)):
            start = offset + step.start()
            tokens.append(_Token(start, start + len(stem), is_credential))
        previous = step[0]
    return tokens


def _query_tokens(query: str, offset: int, shortest: int) -> list[_Token]:
    tokens = []
    for pair in re.finditer(r"(?:([^&=]*)=)?([^&]+)", query):
        is_credential = _SECRET_NAME.search(pair[1] or "") is not None
        if is_credential or _is_random(pair[2], shortest):
            tokens.append(_Token(offset + pair.start(2), offset + pair.end(2), is_credential))
    return tokens


def _is_random(text: str, shortest: int) -> bool:
    """Whether the text seems made by a machine, or calls itself a secret."""
    text = unquote(text)
    if shortest == _SHORTEST_IN_FEED:
        is_named = re.search(r"(?:secret|token).|.(?:secret|token)", text, re.IGNORECASE)
        if (is_named and not _SECRET_STEP.fullmatch(text)) or _UUID.search(text):
            return True
    return any(_is_random_run(run) for run in re.findall(rf"[A-Za-z\d]{{{shortest},}}", text))


def _is_random_run(run: str) -> bool:
    if run.isdigit():
        return len(run) >= _SHORTEST_NUMBER
    if not run.isalpha():
        return True
    capitals = sum(map(str.isupper, run[1:]))
    return 4 * capitals >= len(run) or len(run) >= _SHORTEST_ELSEWHERE
