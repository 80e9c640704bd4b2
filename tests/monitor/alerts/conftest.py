import email
import email.policy
import socket

import pytest
from aiosmtpd.controller import Controller


class Mailbox:
    """An SMTP server's handler, which keeps what it takes, and refuses the addresses in `refused`."""

    def __init__(self):
        self.messages = []
        self.refused = set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "450 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        message.recipients = envelope.rcpt_tos
        self.messages.append(message)
        return "250 OK"

    def to(self, address):
        return [message for message in self.messages if address in message.recipients]


@pytest.fixture
def mailbox():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    box = Mailbox()
    box.url = f"mailto://127.0.0.1:{port}?from=zedbot@shop.test&to=me@shop.test"
    server = Controller(box, "127.0.0.1", port, server_hostname="localhost", ready_timeout=60)
    server.start()
    yield box
    server.stop()
