"""The channels that digests are sent to, for admins. Credentials go in, and never come out."""

from http import HTTPStatus
from typing import Annotated

from pydantic import Field, SecretStr

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts.addresses import MailAccount, MailSecurity
from zedbot_scrapy.monitor.alerts.sending import Delivery
from zedbot_scrapy.operations import channels
from zedbot_scrapy.operations.channels import ListedChannel
from zedbot_scrapy.server.answers import Page
from zedbot_scrapy.server.parameters import Body, CurrentCaller, CurrentWorkspace, Number, Text
from zedbot_scrapy.server.routing import api_router
from zedbot_scrapy.values.roles import Role

router = api_router("Channels", read=Role.ADMIN, write=Role.ADMIN)

Secret = Annotated[SecretStr, Field(max_length=2000)]


class Mail(Body):
    host: Text
    port: Annotated[int, Field(ge=1, le=65535)] = 587
    user: Text = ""
    password: Secret | None = None
    sender: Annotated[Text, Field(alias="from")]
    to: Annotated[list[Text], Field(max_length=50)]
    security: MailSecurity | None = None
    """By default `tls` on port 465, and `starttls` on any other."""

    def account(self) -> MailAccount:
        return MailAccount(
            host=self.host,
            port=self.port,
            user=self.user,
            password=self.password.get_secret_value() if self.password else "",
            sender=self.sender,
            recipients=tuple(self.to),
            security=self.security,
        )


class NewChannel(Body):
    """It has either `mail` or `url`."""

    name: Text = ""
    mail: Mail | None = None
    url: Secret | None = None
    """An Apprise URL."""

    def target(self) -> str | MailAccount:
        if self.mail is not None and self.url is None:
            return self.mail.account()
        if self.url is not None and self.mail is None:
            return self.url.get_secret_value()
        raise ZedBotError("Give either a mail account or a URL.", code="bad-channel", parameter="url")


@router.get("/channels")
def list_channels(workspace: CurrentWorkspace) -> Page[ListedChannel]:
    return Page(channels.list_channels(workspace))


@router.post("/channels", status_code=HTTPStatus.CREATED)
def add_channel(workspace: CurrentWorkspace, caller: CurrentCaller, asked: NewChannel) -> ListedChannel:
    return channels.add_channel(workspace, asked.target(), name=asked.name, by=caller.name)


@router.post("/channels/test")
def test_channels(workspace: CurrentWorkspace) -> Page[Delivery]:
    """Send a test message to every channel. One that was not reached has a `fault`."""
    return Page(channels.send_test_message(workspace))


@router.put("/channels/{channel_id}")
def replace_channel(
    workspace: CurrentWorkspace, caller: CurrentCaller, channel_id: Number, asked: NewChannel
) -> ListedChannel:
    """All fields are given again, so that a stored password can never be sent to another host."""
    return channels.replace_channel(workspace, channel_id, asked.target(), name=asked.name, by=caller.name)


@router.delete("/channels/{channel_id}", status_code=HTTPStatus.NO_CONTENT)
def remove_channel(workspace: CurrentWorkspace, channel_id: Number) -> None:
    channels.remove_channel(workspace, channel_id)


@router.post("/channels/{channel_id}/test")
def test_channel(workspace: CurrentWorkspace, channel_id: Number) -> Delivery:
    return channels.send_test_message(workspace, channel_id)[0]
