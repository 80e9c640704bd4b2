"""Errors that are the user's to mend, and so are shown without a traceback."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches


@dataclass(frozen=True, slots=True)
class Problem:
    """An error as data, which a result can hold and the database can keep. `ZedBotError` explains the fields."""

    cause: str
    code: str = "refused"
    parameter: str = ""
    advice: str = ""
    example: str = ""
    details: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}." if self.advice else self.cause

    def as_error(self) -> "ZedBotError":
        return ZedBotError(
            self.cause,
            code=self.code,
            parameter=self.parameter,
            advice=self.advice,
            example=self.example,
            details=self.details,
        )


class ZedBotError(Exception):
    """Something that the user can mend. Each way in words the way out for its own users.

    `cause` says in whole sentences what is wrong and where, and names no flag and no control.
    `code` is what programs and the ways in tell errors apart by, and `details` fill in the way out for that code.
    `parameter` is the operation's parameter that is at fault, such as "encoding" or "column.price". If it would
    mend the error, `advice` says how, with no full stop, and `example` is a value for it.
    """

    code = "refused"

    def __init__(
        self,
        cause: str,
        *,
        code: str | None = None,
        parameter: str = "",
        advice: str = "",
        example: str = "",
        details: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.code = code or type(self).code
        self.parameter = parameter
        self.advice = advice
        self.example = example
        self.details = dict(details or {})

    def __str__(self) -> str:
        return str(self.problem)

    @property
    def problem(self) -> Problem:
        return Problem(self.cause, self.code, self.parameter, self.advice, self.example, self.details)


class WrapperError(ZedBotError):
    """A wrapper or a schema cannot be used."""

    code = "bad-wrapper"


class PageError(ZedBotError):
    """A page cannot be read, or is past a limit."""

    code = "bad-page"


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a sentence that names the near misses of `word`, or else the choices."""
    choices = sorted(known)
    near = get_close_matches(word.strip().lower(), choices)
    if near:
        return f"Did you mean {' or '.join(map(repr, near))}?"
    more = ", ..." if len(choices) > 30 else ""
    return f"Choose from: {', '.join(choices[:30])}{more}."
