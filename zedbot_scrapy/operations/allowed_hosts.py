"""The hosts on the server's own network that an admin lets its users reach."""

from collections.abc import Sequence
from dataclasses import dataclass

from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.store.monitor_settings import get_setting, set_setting
from zedbot_scrapy.urls.hosts import parse_host


@dataclass(frozen=True, slots=True)
class AllowedHosts:
    hosts: tuple[str, ...]
    from_environment: tuple[str, ...]
    """Those of ZEDBOT_ALLOWED_HOSTS, which only a restart changes."""


def get_allowed_hosts(workspace: Workspace) -> AllowedHosts:
    stored = get_setting(workspace.database, "allowed hosts") or []
    return AllowedHosts(tuple(stored), workspace.configuration.allowed_hosts)


def set_allowed_hosts(workspace: Workspace, hosts: Sequence[str]) -> AllowedHosts:
    """Replace the list. A host with no port is allowed on all of its ports."""
    names = [str(parse_host(text)) for text in hosts if text.strip()]
    with workspace.database.write() as connection:
        set_setting(connection, "allowed hosts", list(dict.fromkeys(names)))
    return get_allowed_hosts(workspace)
