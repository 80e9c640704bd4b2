"""What is said about the lines of a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.catalogue.reading.lines import Line

_QUOTED_LENGTH = 60


@dataclass(frozen=True, slots=True)
class Notes:
    """Collects what was left out, and words errors. Each names the file and the line."""

    file: str
    headings: Mapping[str, str]
    texts: list[str] = field(default_factory=list)

    def add(self, line: Line, message: str) -> None:
        self.texts.append(self.about(line, message))

    def error(self, line: Line, message: str) -> ZedBotError:
        return ZedBotError(self.about(line, message))

    def about(self, line: Line, message: str) -> str:
        return f"{self.file}, line {line.number}: {message}"

    def cell(self, line: Line, name: str) -> str:
        return f"{self.headings.get(name, name)} {line.texts[name][:_QUOTED_LENGTH]!r}"
