"""The workspace of a command."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zedbot_scrapy.operations.workspace import Workspace

STARTED_BY = "the command line"
"""Who a job of a command is said to be started by."""


def open_workspace(database: str | None = None, *, guarded: bool = False) -> "Workspace":
    """Return the workspace that the environment, and the Scrapy project of the current folder, describe."""
    from zedbot_scrapy.configuration import active_configuration
    from zedbot_scrapy.operations.workspace import Workspace

    configuration = active_configuration()
    if database:
        configuration = configuration.model_copy(update={"database": database})
    if guarded:
        configuration = configuration.model_copy(update={"guarded": True})
    return Workspace(configuration)


def is_shared(database: str | None = None) -> bool:
    """Whether the database has a server's users. A command that follows the addresses they stored must be guarded."""
    from zedbot_scrapy.operations.accounts.users import list_users

    with open_workspace(database) as workspace:
        return workspace.has_database and bool(list_users(workspace))
