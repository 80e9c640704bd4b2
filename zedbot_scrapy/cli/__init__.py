"""The `zedbot` command."""

import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from zedbot_scrapy import __version__
from zedbot_scrapy.cli import commands
from zedbot_scrapy.cli.sections import Sections
from zedbot_scrapy.collector import collect_rarely
from zedbot_scrapy.errors import ZedBotError


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=Sections,
        help="Turn web shops into clean product records, and see where your prices stand.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_prepare)
    for module in pkgutil.iter_modules(commands.__path__):
        # A trailing underscore lets a module be named after a keyword.
        name = module.name.rstrip("_")
        command = import_module(f"{commands.__name__}.{module.name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"zedbot {__version__}")
        raise typer.Exit


def _prepare(
    context: typer.Context,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Read the configuration once, for whichever command follows."""
    from zedbot_scrapy.run.project import project_configuration

    context.with_resource(project_configuration().activate())


def main() -> None:
    collect_rarely()
    try:
        build_app()(prog_name="zedbot")
    except ZedBotError as error:
        from zedbot_scrapy.cli.terminal import complain

        complain(error)
        sys.exit(1)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
