"""Note what users do, and list it."""

import logging
from datetime import timedelta

from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.actions import Action, add_action, read_actions
from zedbot_scrapy.store.database import StoreError

logger = logging.getLogger(__name__)

_KEPT = timedelta(days=400)
"""Long enough to look back on the same season of last year."""


def note_action(workspace: Workspace, name: str, subject: str, *, by: str) -> None:
    """The action has been taken, so a failure to note it must not make it look undone."""
    try:
        add_action(workspace.database, by, name, subject, kept=_KEPT)
    except StoreError as error:
        logger.error("%s by %s on %r is not noted. %s", name, by, subject, error)


def list_actions(workspace: Workspace, limit: int, *, before: int | None = None) -> list[Action]:
    """Return the latest actions, or those before an id, newest first."""
    return read_actions(workspace.database, limit, before) if workspace.has_database else []
