"""The workspace of a command."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zedbot_scrapy.operations.workspace import Workspace


def open_workspace() -> "Workspace":
    """Return the workspace that the environment, and the Scrapy project of the current folder, describe."""
    from zedbot_scrapy.operations.workspace import Workspace
    from zedbot_scrapy.run.project import project_configuration

    return Workspace(project_configuration())
