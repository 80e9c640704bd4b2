"""Who changed what through the server, and when, for admins."""

from zedbot_scrapy.operations.accounts.activity import list_actions
from zedbot_scrapy.server.answers import Page, page_by_key, place_of
from zedbot_scrapy.server.parameters import USUAL_LIMIT, CurrentWorkspace, Cursor, Limit
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.store.actions import Action
from zedbot_scrapy.values.roles import Role

router = api_router("Users", read=Role.ADMIN, write=Role.ADMIN)


@router.get("/activity")
def list_activity(workspace: CurrentWorkspace, limit: Limit = USUAL_LIMIT, cursor: Cursor = None) -> Page[Action]:
    """Each request of a user's, other than GET, that succeeded in the last 400 days. Newest first."""
    found = list_actions(workspace, limit + 1, before=place_of(cursor) or None)
    return page_by_key(found, limit, lambda action: action.id)
