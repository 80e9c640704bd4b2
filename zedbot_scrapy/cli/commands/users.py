import sys
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from zedbot_scrapy.cli.workspace import open_workspace
from zedbot_scrapy.errors import ZedBotError, suggestion

if TYPE_CHECKING:
    from zedbot_scrapy.values.roles import Role

WAYS_OUT = {"no-database": "Add a user with `zedbot users add NAME`, or set ZEDBOT_DATABASE."}

command = typer.Typer(rich_markup_mode=None)

Name = Annotated[str, typer.Argument(help="The user's name.")]
FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]
_ROLES = "viewer, editor or admin."


@command.callback(invoke_without_command=True)
def users(context: typer.Context) -> None:
    """List the server's users, or add, change and remove one."""
    if context.invoked_subcommand is None:
        list_()


@command.command("list")
def list_() -> None:
    """List the users and their roles."""
    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.operations.accounts.users import list_users

    with open_workspace() as workspace:
        rows = [(user.name, user.role, _day(user.created_at)) for user in list_users(workspace)]
    if rows:
        console().print(table(["user", "role", "since"], rows))
    else:
        say("There is no user yet. Add one with `zedbot users add NAME --role admin`.")


@command.command()
def add(
    name: Name, role: Annotated[str, typer.Option(help=_ROLES)] = "viewer", password_stdin: FromStdin = False
) -> None:
    """Add a user."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.accounts.users import add_user

    with open_workspace() as workspace:
        user = add_user(workspace, name, _role(role), _read_password(password_stdin))
    say(f"Added {user.name} as {user.role}.")


@command.command()
def role(name: Name, role: Annotated[str, typer.Argument(help=_ROLES)]) -> None:
    """Give a user another role."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.accounts.users import set_role

    with open_workspace() as workspace:
        user = set_role(workspace, name, _role(role))
    say(f"{user.name} is now {user.role}.")


@command.command()
def password(name: Name, password_stdin: FromStdin = False) -> None:
    """Give a user a new password, and end their sessions."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.accounts.users import get_user, set_password

    with open_workspace() as workspace:
        user = get_user(workspace, name)
        set_password(workspace, user.name, _read_password(password_stdin))
    say(f"{user.name} has a new password.")


@command.command()
def remove(name: Name) -> None:
    """Remove a user, with their sessions and tokens."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.accounts.users import remove_user

    with open_workspace() as workspace:
        user = remove_user(workspace, name)
    say(f"Removed {user.name}.")


@command.command()
def token(
    name: Name,
    label: Annotated[str, typer.Option(help="What the token is for.")] = "",
    days: Annotated[int | None, typer.Option(min=1, max=3650, help="Let it expire after so many days.")] = None,
) -> None:
    """Print a new API token of a user, and nothing else."""
    from zedbot_scrapy.operations.accounts.tokens import add_token

    with open_workspace() as workspace:
        print(add_token(workspace, name, label=label, days=days).token)


@command.command()
def tokens(name: Name) -> None:
    """List a user's API tokens."""
    from zedbot_scrapy.cli.terminal import console, say, table
    from zedbot_scrapy.operations.accounts.tokens import list_tokens

    with open_workspace() as workspace:
        found = list_tokens(workspace, name)
    rows = [(each.id, each.label, _day(each.created_at), _day(each.used_at), _day(each.expires_at)) for each in found]
    if rows:
        console().print(table(["token", "label", "made", "last used", "expires"], rows))
    else:
        say(f"{name} has no token.")


@command.command()
def revoke(
    name: Name, number: Annotated[int, typer.Argument(min=1, max=2**31, help="As `zedbot users tokens` lists it.")]
) -> None:
    """Revoke one of a user's API tokens."""
    from zedbot_scrapy.cli.terminal import say
    from zedbot_scrapy.operations.accounts.tokens import revoke_token

    with open_workspace() as workspace:
        revoke_token(workspace, name, number)
    say(f"Revoked token {number}.")


def _role(text: str) -> "Role":
    from zedbot_scrapy.values.roles import Role

    try:
        return Role(text.strip().lower())
    except ValueError:
        raise ZedBotError(f"There is no role {text!r}. {suggestion(text, map(str, Role))}") from None


def _read_password(from_stdin: bool) -> str:
    """A password is never an argument, which other users of the machine and the shell's history would see."""
    if from_stdin:
        try:
            return sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise ZedBotError("The password on standard input is not UTF-8.") from None
    if not sys.stdin.isatty():
        raise ZedBotError("There is no terminal to ask for the password. Pipe it in, with --password-stdin.")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))


def _day(moment: datetime | None) -> str:
    return moment.date().isoformat() if moment else ""
