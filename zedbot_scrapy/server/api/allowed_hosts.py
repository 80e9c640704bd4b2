"""The private hosts that the server's users may reach, for admins."""

from typing import Annotated

from pydantic import Field

from zedbot_scrapy.operations import allowed_hosts
from zedbot_scrapy.operations.allowed_hosts import AllowedHosts
from zedbot_scrapy.server.parameters import Body, CurrentWorkspace, Text
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values.roles import Role

router = api_router("Allowed hosts", read=Role.ADMIN, write=Role.ADMIN)


class NewHosts(Body):
    hosts: Annotated[list[Text], Field(max_length=100)]


@router.get("/allowed-hosts")
def get_allowed_hosts(workspace: CurrentWorkspace) -> AllowedHosts:
    return allowed_hosts.get_allowed_hosts(workspace)


@router.put("/allowed-hosts")
def set_allowed_hosts(workspace: CurrentWorkspace, asked: NewHosts) -> AllowedHosts:
    """Each is a name or an IP address, with a port or without one."""
    return allowed_hosts.set_allowed_hosts(workspace, asked.hosts)
