"""The selector dialect: standard CSS within a scope, plus a leading combinator, `:scope` and `:contains()`.

Lexbor knows none of the three. Each is rewritten to an attribute selector, and the nodes that it means
carry that attribute while the query runs, so the additions also work inside `:has()` and `:not()`.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from zedbot_scrapy import limits
from zedbot_scrapy.page.text import UNSHOWN_TAGS, text_of, tidy

_SCOPE = "zedbot-scope"
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKEN = re.compile(
    rf"""(?P<contains>:contains\(\s*(?:(?P<quoted>{_STRING})\s*|(?P<bare>(?:[^()]|\([^()]*\))*))\))
    |(?P<scope>:scope\b)|{_STRING}|\\[0-9a-f]{{1,6}}\s?|\\.|/\*|[\w-]+|.""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_COMPOUND_TAG = re.compile(r"(?:^|[\s>+~(,])([a-zA-Z][\w-]*)(?:[.#][\w-]+)*$")
_MAX_NESTING = 16
_DEPTH_CHANGES = {"(": 1, "[": 1, ")": -1, "]": -1}


@dataclass(frozen=True, slots=True)
class _Contains:
    mark: str
    tag: str
    text: str


@dataclass(frozen=True, slots=True)
class Css:
    """A compiled selector, in one form for a part of a page and one for the whole page."""

    in_scope: str
    in_document: str
    contains: tuple[_Contains, ...]
    reaches_siblings: bool

    def all(self, scope: LexborNode) -> list[LexborNode]:
        """The matches in document order. Nodes compare by their HTML, so tell them apart by `mem_id`."""
        return list({node.mem_id: node for node in self._run(scope, first=False)}.values())

    def first(self, scope: LexborNode) -> LexborNode | None:
        return next(iter(self._run(scope, first=True)), None)

    def _run(self, scope: LexborNode, *, first: bool) -> list[LexborNode]:
        query = self.in_document if scope.tag == "html" else self.in_scope
        start = scope
        if self.reaches_siblings and scope.tag != "html":
            start = scope.parent or scope
        marks = [(scope, _SCOPE)] if _SCOPE in query else []
        for test in self.contains:
            marks += [(node, test.mark) for node in _containing(start, test)]
        for node, mark in marks:
            node.attrs[mark] = ""
        try:
            if not first:
                return start.css(query)
            found = start.css_first(query)
            return [] if found is None else [found]
        finally:
            for node, mark in marks:
                del node.attrs[mark]


@lru_cache(maxsize=4096)
def compile_css(selector: str) -> Css:
    """Raises ValueError, with the likely fix, for what is no selector."""
    if len(selector) > limits.SELECTOR_LENGTH:
        raise ValueError(f"the selector is longer than the limit of {limits.SELECTOR_LENGTH} characters")
    branches, contains = _rewrite(selector)
    scoped = [branch if f"[{_SCOPE}]" in branch else f"[{_SCOPE}] {branch}" for branch in branches]
    unscoped = [scoped[n] if branch[:1] in ">+~" else branch for n, branch in enumerate(branches)]
    reaches_siblings = any(re.match(rf"(\[{_SCOPE}\]\s*)?[+~]", branch) for branch in branches)
    css = Css(", ".join(scoped), ", ".join(unscoped), tuple(contains), reaches_siblings)
    try:
        for query in (css.in_scope, css.in_document):
            LexborHTMLParser("").css(query)
    except (SelectolaxError, UnicodeError):
        raise ValueError(f"{selector!r} is not a valid selector. {_likely_fix(selector)}") from None
    return css


def css_string(text: str) -> str:
    """Quote text for `:contains()` or for an attribute selector."""
    escaped = re.sub(r"['\\]", r"\\\g<0>", text)
    return "'" + re.sub(r"[\n\r\f]", lambda found: f"\\{ord(found[0]):x} ", escaped) + "'"


def _rewrite(selector: str) -> tuple[list[str], list[_Contains]]:
    """Return the selector's branches in standard CSS, and the tests of text that they rely on."""
    branches = [""]
    depth = 0
    last = ","
    contains: list[_Contains] = []
    for token in _TOKEN.finditer(selector):
        piece = token[0]
        if token["contains"]:
            text = _unescape(token["quoted"][1:-1]) if token["quoted"] else token["bare"]
            tag = _COMPOUND_TAG.search(branches[-1])
            contains.append(_Contains(f"zedbot-text-{len(contains)}", tag[1] if tag else "*", tidy(text)))
            piece = f"[{contains[-1].mark}]"
        elif token["scope"]:
            piece = f"[{_SCOPE}]"
        elif piece == ":" and (last.isspace() or last in (">", "+", "~", "(", ",")):
            piece = "*:"  # Lexbor tries only the nearest ancestor for a step that begins with :is(), :not() or :has().
        last = piece
        depth += _DEPTH_CHANGES.get(piece, 0)
        if not 0 <= depth <= _MAX_NESTING or piece in ("'", '"', "/*"):
            raise _malformed(selector)
        if piece == "," and depth == 0:
            branches.append("")
        else:
            branches[-1] += piece
    branches = [branch.strip() for branch in branches]
    if depth or not all(branches):
        raise _malformed(selector)
    return branches, contains


def _malformed(selector: str) -> ValueError:
    return ValueError(f"{selector!r} is not a valid selector. Check its brackets, quotes and commas.")


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        return found[2] or chr(min(int(found[1], 16), 0x10FFFF))

    return re.sub(r"\\(?:([0-9a-fA-F]{1,6}) ?|(.))", character, text, flags=re.DOTALL)


def _containing(start: LexborNode, test: _Contains) -> list[LexborNode]:
    # Lexbor's own text is quick but lacks the spaces between blocks, so it only rules nodes out.
    words = re.findall(r"[a-zA-Z0-9]+", test.text)
    found = []
    holders: set[int] = set()
    for node in reversed(start.css(test.tag)):  # Inner nodes come first, and vouch for the large ones around them.
        if node.mem_id not in holders:
            quick = node.text().replace("\xad", "").replace("\u200b", "")
            if not all(word in quick for word in words):
                continue
            if test.text not in (tidy(quick) if node.tag == "script" else text_of(node)):
                continue
            _add_holders(node, holders)
        found.append(node)
    return found


def _add_holders(node: LexborNode, holders: set[int]) -> None:
    """Add the elements around the node that show its text."""
    while node.tag not in UNSHOWN_TAGS:
        outer = node.parent
        if outer is None or outer.mem_id in holders:
            return
        holders.add(outer.mem_id)
        node = outer


def _likely_fix(selector: str) -> str:
    if selector.lstrip().startswith(("/", "./", "(")):
        return 'It looks like XPath: put it under "xpath".'
    if "::" in selector:
        return 'Leave out ::text, and write ::attr(name) as the option "use_attribute".'
    if re.search(r":(eq|first|last)\b(?!-)", selector):
        return 'Use :nth-of-type() or the option "index" for a position.'
    return "Check its spelling, and that it does not end in a combinator."
