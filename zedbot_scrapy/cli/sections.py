"""`zedbot --help`, with the commands of daily use first and the others by subject."""

from typing import Any

from typer.core import TyperGroup

from zedbot_scrapy.cli.ways_out import worded
from zedbot_scrapy.errors import ZedBotError

SECTIONS = {
    "Every day": ["studio", "crawl", "load", "status", "report", "reprice", "night"],
    "Prices and matches": ["review", "doubts", "market", "alert", "terms", "rates", "match"],
    "Shops and their runs": ["shops", "runs", "check", "repair", "accept", "forget"],
    "Product records": ["changes", "export", "compare", "datasets", "deliver"],
    "Wrappers": ["demo", "learn", "extract", "test", "template", "cluster", "import"],
    "The server": ["serve", "users", "schedule", "backup", "restore", "metrics", "prune"],
}
"""Each command stands in one section. The manual's reference has the same order."""
_LONGEST_SUMMARY = 120
"""Longer than any command's first sentence, so that none is cut short."""


class Sections(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Run the command, and word the way out of its error while it is known which command that was."""
        try:
            return super().invoke(ctx)
        except ZedBotError as error:
            command = self.commands.get(ctx.invoked_subcommand)
            raise ZedBotError(worded(error, command), code=error.code) from None

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            rows = [(name.ljust(width), self.commands[name].get_short_help_str(_LONGEST_SUMMARY)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows)
