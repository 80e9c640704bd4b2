"""`zedbot --help`, with the commands in the order of a user's day."""

from typing import Any

from typer.core import TyperGroup

from zedbot_scrapy.cli.ways_out import worded
from zedbot_scrapy.errors import ZedBotError

SECTIONS = {
    "Add a shop": ["demo", "learn", "studio", "extract", "test", "template", "cluster", "import"],
    "Run the night": [
        "night",
        "schedule",
        "crawl",
        "shops",
        "status",
        "check",
        "repair",
        "accept",
        "runs",
        "metrics",
        "prune",
        "forget",
        "backup",
        "restore",
    ],
    "Share it with a team": ["serve", "users"],
    "See where you stand": [
        "load",
        "match",
        "report",
        "market",
        "reprice",
        "alert",
        "changes",
        "compare",
        "export",
        "datasets",
        "deliver",
    ],
}


class Sections(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Run the command, and word the way out of its error while it is known which command that was."""
        try:
            return super().invoke(ctx)
        except ZedBotError as error:
            command = self.commands.get(ctx.invoked_subcommand)
            raise ZedBotError(worded(error, command), code=error.code) from None

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """A command that no section names joins the last."""
        left = dict(self.commands)
        sections = {title: [left.pop(name) for name in names if name in left] for title, names in SECTIONS.items()}
        [*sections.values()][-1].extend(left.values())
        width = max(map(len, self.commands))
        for title, commands in sections.items():
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:{width}}", each.get_short_help_str(100)) for each in commands])
