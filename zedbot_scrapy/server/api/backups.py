"""The backups in the server's own folder, for admins. To restore one takes the command line."""

from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus

from zedbot_scrapy.operations.backups import taking
from zedbot_scrapy.server.answers import Page
from zedbot_scrapy.server.parameters import CurrentWorkspace
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values.roles import Role

router = api_router("Backups", read=Role.ADMIN, write=Role.ADMIN)


@dataclass(frozen=True, slots=True)
class BackupView:
    """A backup, with its size in bytes."""

    name: str
    folder: str
    taken_at: datetime
    size: int


@router.get("/backups")
def list_backups(workspace: CurrentWorkspace) -> Page[BackupView]:
    """Newest first."""
    return Page([_view(backup) for backup in taking.list_backups(workspace)])


@router.post("/backups", status_code=HTTPStatus.CREATED)
def take_backup(workspace: CurrentWorkspace) -> BackupView:
    """Take one now. It pushes none of the night's out, and is kept until someone deletes its file."""
    return _view(taking.back_up(workspace, taking.dated_path(workspace, "manual")))


def _view(backup: taking.Backup) -> BackupView:
    return BackupView(backup.path.name, str(backup.path.resolve().parent), backup.taken_at, backup.size)
