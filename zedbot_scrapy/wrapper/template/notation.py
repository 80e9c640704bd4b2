"""The notation that both kinds of template are written in: tags, text, `#7` for a slot, and brackets."""

import re
from collections.abc import Iterable, Iterator

UNREAD = "#PCDATA"
_LINE_WIDTH = 90
_LEXEME = re.compile(
    r"""\s*(?:
    (?P<close></[\w:-]+>)
    |(?P<open><(?P<tag>[\w:-]+)(?P<marks>(?:[.\#][\w-]+)*)(?P<empty>/)?>)
    |(?P<field>\#(?:PCDATA|(?P<slot>[0-9]+)))
    |(?P<begin>\()
    |(?P<end>\)(?P<operator>[?+*])(?:=(?P<list>[0-9]+))?)
    |(?P<text>(?:[^\\<()\#\s]|\\.)(?:[^\\<()\#]|\\.)*)
    )""",
    re.VERBOSE | re.DOTALL,
)
WORD = re.compile(r"\w+|[^\w\s]")


def lexemes(source: str) -> Iterator[re.Match[str]]:
    """Each match's `lastgroup` is its kind: close, open, field, begin, end or text."""
    source = source.strip()
    position = 0
    while position < len(source):
        found = _LEXEME.match(source, position)
        if found is None:
            raise ValueError(
                f"cannot read {source[position : position + 30].strip()!r}. "
                "In plain text, put a backslash before each of < ( ) # and \\."
            )
        yield found
        position = found.end()


def escape(text: str) -> str:
    return re.sub(r"[\\<()#]", r"\\\g<0>", text)


def unescape(text: str) -> str:
    return " ".join(re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL).split())


def words(text: str) -> list[str]:
    """Split on space and punctuation."""
    return WORD.findall(text)


def opening_tag(tag: str, marks: Iterable[str], *, empty: bool = False) -> str:
    """`marks` are classes and an id, each with its `.` or `#`."""
    end = "/>" if empty else ">"
    return f"<{tag}{''.join(sorted(marks))}{end}"


def marks_in(lexeme: re.Match[str]) -> frozenset[str]:
    return frozenset(re.findall(r"[.#][\w-]+", lexeme["marks"]))


def field(slot: str | None) -> str:
    return UNREAD if slot is None else f"#{slot}"


def in_lines(pieces: Iterable[str]) -> list[str]:
    """Lines short enough to read, broken only before a tag."""
    lines = [""]
    for piece in pieces:
        if piece.startswith("<") and lines[-1] and len(lines[-1] + piece) > _LINE_WIDTH:
            lines.append("")
        # A digit or an equals sign would run into the slot or the bracket before it.
        if re.match("[0-9=]", piece) and not lines[-1].endswith((">", "(")):
            lines[-1] += " "
        lines[-1] += piece
    return lines
