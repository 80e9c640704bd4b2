"""The one place that channels come from: those that admins have stored, and those of ZEDBOT_ALERT_URLS."""

from dataclasses import dataclass
from datetime import datetime

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.guard import check_url
from zedbot_scrapy.monitor.alerts.addresses import ChannelAddress, MailAccount, mail_address, read_address
from zedbot_scrapy.monitor.alerts.channels import Channel, channels_of
from zedbot_scrapy.monitor.alerts.digest import TEST_MESSAGE
from zedbot_scrapy.monitor.alerts.sending import Delivery
from zedbot_scrapy.operations.channel_key import decrypt, encrypt
from zedbot_scrapy.operations.workspace import Workspace, configured
from zedbot_scrapy.store import channels as store
from zedbot_scrapy.store.channels import ChannelContent, StoredChannel

_MOST_CHANNELS = 50
"""They are sent to one after another, and each that is down costs a timeout."""
_LONGEST_NAME = 60


@dataclass(frozen=True, slots=True)
class ListedChannel:
    """What may be shown of a channel. One from ZEDBOT_ALERT_URLS has only a name."""

    name: str
    id: int | None = None
    service: str | None = None
    recipients: tuple[str, ...] = ()
    set_by: str | None = None
    set_at: datetime | None = None
    fault: str | None = None
    """Why its credentials cannot be read."""


def all_channels(workspace: Workspace) -> list[Channel]:
    """A stored channel that cannot be used is among them with its fault, so that its events wait for it."""
    return _of_environment(workspace) + [_opened(workspace, stored) for stored in _stored(workspace)]


def list_channels(workspace: Workspace) -> list[ListedChannel]:
    listed = [ListedChannel(channel.name) for channel in _of_environment(workspace)]
    return listed + [_listed(workspace, stored) for stored in _stored(workspace)]


def add_channel(workspace: Workspace, target: str | MailAccount, *, name: str = "", by: str) -> ListedChannel:
    """Store a channel, which is given as an Apprise URL or as a mail account."""
    others = [_listed(workspace, stored) for stored in _stored(workspace)]
    if len(others) >= _MOST_CHANNELS:
        raise ZedBotError(f"There can be at most {_MOST_CHANNELS} channels.", code="too-many-channels")
    if others and all(other.fault for other in others):
        # A second key would leave each of two servers with channels that only the other can read.
        raise ZedBotError(f"Mend the channel {others[0].name} first. {others[0].fault}", code="no-channel-key")
    return _listed(workspace, store.insert_channel(workspace.database, _content(workspace, target, name, by)))


def replace_channel(
    workspace: Workspace, channel_id: int, target: str | MailAccount, *, name: str = "", by: str
) -> ListedChannel:
    """Give a channel a new address and new credentials. The events that wait for it go there."""
    old = _find(workspace, channel_id)
    content = _content(workspace, target, name or old.content.name, by)
    new = store.update_channel(workspace.database, channel_id, content)
    if new is None:
        raise _not_found()
    return _listed(workspace, new)


def remove_channel(workspace: Workspace, channel_id: int) -> None:
    if not store.delete_channel(workspace.require_database(), channel_id):
        raise _not_found()


@configured
def send_test_message(workspace: Workspace, channel_id: int | None = None) -> list[Delivery]:
    """Send a test message to one stored channel, or to every channel."""
    channels = all_channels(workspace) if channel_id is None else [_opened(workspace, _find(workspace, channel_id))]
    if not channels:
        raise ZedBotError("No channel is set.", code="no-channel")
    return [Delivery(channel.name, 0, channel.send(TEST_MESSAGE)) for channel in channels]


def _check_address(workspace: Workspace, address: ChannelAddress) -> None:
    """Every stored channel passes here when it is saved and before each use, since a name may resolve anew."""
    if address.origin is not None:
        with workspace.configuration.activate():
            check_url(address.origin)


def _content(workspace: Workspace, target: str | MailAccount, name: str, by: str) -> ChannelContent:
    address = read_address(target) if isinstance(target, str) else mail_address(target)
    name = " ".join(name.split()) or address.service
    if len(name) > _LONGEST_NAME or not name.isprintable():
        raise ZedBotError(f"A channel's name has at most {_LONGEST_NAME} printable characters.", parameter="name")
    if "://" in name:
        raise ZedBotError("A channel's name is shown to others, and so cannot be its URL.", parameter="name")
    _check_address(workspace, address)
    return ChannelContent(name, address.service, address.recipients, encrypt(workspace, address.url), by)


def _opened(workspace: Workspace, stored: StoredChannel) -> Channel:
    try:
        address = read_address(decrypt(workspace, stored.content.encrypted_url))
        _check_address(workspace, address)
    except ZedBotError as error:
        # Everyone reads this in the night's record. The advice, which says where the key is, is for admins.
        return Channel(stored.content.name, stored.key, "", fault=error.cause)
    return Channel(stored.content.name, stored.key, address.url)


def _listed(workspace: Workspace, stored: StoredChannel) -> ListedChannel:
    content = stored.content
    fault = None
    try:
        decrypt(workspace, content.encrypted_url)
    except ZedBotError as error:
        fault = str(error)
    return ListedChannel(
        name=content.name,
        id=stored.id,
        service=content.service,
        recipients=content.recipients,
        set_by=content.set_by,
        set_at=stored.set_at,
        fault=fault,
    )


def _of_environment(workspace: Workspace) -> list[Channel]:
    return channels_of(url.get_secret_value() for url in workspace.configuration.alert_urls)


def _stored(workspace: Workspace) -> list[StoredChannel]:
    return store.read_channels(workspace.database) if workspace.has_database else []


def _find(workspace: Workspace, channel_id: int) -> StoredChannel:
    for stored in _stored(workspace):
        if stored.id == channel_id:
            return stored
    raise _not_found()


def _not_found() -> ZedBotError:
    return ZedBotError("There is no such channel.", code="not-found")
