"""Channels that an admin sets: they work, and their credentials are never shown, logged or stored as they are."""

import logging
import socket
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography.fernet import Fernet

from tests.market import NORTH, crawl, offer, write_catalogue
from tests.nights import Receiver
from zedbot_scrapy.configuration import read_configuration
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts.addresses import MailAccount, mail_address, read_address
from zedbot_scrapy.operations import channels
from zedbot_scrapy.operations.alerts import add_alert_rule, send_digest
from zedbot_scrapy.operations.catalogue import load_file
from zedbot_scrapy.operations.channel_key import key_file
from zedbot_scrapy.operations.workspace import Workspace
from zedbot_scrapy.values.alerts import AlertRule, RuleKind

PASSWORD = "hush %41+&?#/:@ =x"
MAIL = {"host": "127.0.0.1", "from": "zedbot@shop.test", "to": ["kim+prices@shop.test", "lee@shop.test"]}


class MailServer:
    def __init__(self):
        self.recipients = []

    def check_login(self, server, session, envelope, mechanism, login):
        is_right = (login.login, login.password) == (b"me@shop.test", PASSWORD.encode())
        return AuthResult(success=is_right, handled=False)

    async def handle_DATA(self, server, session, envelope):
        self.recipients += envelope.rcpt_tos
        return "250 OK"


@pytest.fixture
def mail():
    server = MailServer()
    with socket.create_server(("127.0.0.1", 0)) as free:
        server.port = free.getsockname()[1]
    options = {"authenticator": server.check_login, "auth_require_tls": False, "server_hostname": "localhost"}
    controller = Controller(server, "127.0.0.1", server.port, ready_timeout=60, **options)
    controller.start()
    yield server
    controller.stop()


def hook_url(hook):
    return f"json://me:hush@127.0.0.1:{hook.server_port}/records"


def test_a_mail_account_is_set_tested_and_never_shown(database_url, admin, editor, mail, caplog):
    caplog.set_level(logging.DEBUG, "zedbot_scrapy")
    account = MAIL | {"port": mail.port, "user": "me@shop.test", "security": "none"}
    answers = [admin.post("/channels", json={"name": "Buyers", "mail": account | {"password": "hush"}})]
    answers.append(admin.post("/channels/1/test"))
    assert answers[-1].json()["fault"]
    answers.append(admin.put("/channels/1", json={"mail": account | {"password": PASSWORD}}))
    answers.append(admin.post("/channels/test"))
    assert answers[-1].json()["items"][0]["fault"] is None
    assert sorted(mail.recipients) == MAIL["to"]
    answers.append(admin.get("/channels"))
    [listed] = answers[-1].json()["items"]
    assert (listed["name"], listed["recipients"], listed["set_by"]) == ("Buyers", MAIL["to"], "admin")
    assert editor.get("/channels").status_code == 403
    stored = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert "hush" not in "".join(answer.text for answer in answers) + caplog.text
    assert b"hush" not in stored
    assert [admin.delete("/channels/1").status_code for _ in range(2)] == [204, 404]


def test_a_mail_account_is_encrypted_on_the_way_unless_told_otherwise():
    for port, mode in ((587, "starttls"), (25, "starttls"), (465, "ssl")):
        account = MailAccount(host="smtp.shop.test", port=port, sender="a@shop.test", recipients=("b@shop.test",))
        assert f"mode={mode}" in mail_address(account).url


def test_faulty_fields_are_named(admin):
    faulty = [
        ({"host": "smtp.shop.test:25"}, "mail.host"),
        ({"host": "a/?pgp=1"}, "mail.host"),
        ({"from": "zedbot"}, "mail.from"),
        ({"to": []}, "mail.to"),
        ({"to": ["kim@shop.test\r\nBcc: lee@shop.test"]}, "mail.to"),
        ({"user": "me"}, "mail.password"),
        ({"port": 0}, "mail.port"),
    ]
    for change, parameter in faulty:
        assert admin.post("/channels", json={"mail": MAIL | change}).json()["parameter"] == parameter
    assert admin.post("/channels", json={}).status_code == 400
    assert admin.get("/channels").json()["items"] == []


@pytest.mark.parametrize(
    "url",
    [
        "DBus://hush",
        "macosx://hush",
        "syslog://hush",
        "fcm://project/hush?keyfile=key.json",
        "slack://T1/B2/hush?Template=blocks.json",
        "https://hooks.slack.com/services/T1/B2/hush?%74emplate=blocks.json",
        "mailto://me:hush@shop.test?pgppub=key.asc",
        "json://shop.test/hush syslog://",
        "json://shop.test:99999/hush",
        "pigeon://hush",
        "",
    ],
)
def test_a_url_that_is_faulty_or_would_touch_the_server_is_refused_unseen(url):
    with pytest.raises(ZedBotError) as raised:
        read_address(url)
    assert "hush" not in str(raised.value)


def test_without_its_key_a_channel_says_so_and_loses_no_event(own_folder, monkeypatch):
    with Receiver() as stored, Receiver() as operators:
        monkeypatch.setenv("ZEDBOT_ALERT_URLS", hook_url(operators))
        with Workspace(read_configuration()) as workspace:
            channels.add_channel(workspace, hook_url(stored), by="kim")
            load_file(workspace, Path(write_catalogue({1: 100})))
            add_alert_rule(workspace, AlertRule(kind=RuleKind.UNDERCUT))
            crawl(NORTH, offer(NORTH, 1, "90.00"))
            assert key_file(workspace).stat().st_mode & 0o777 == 0o600
            key = key_file(workspace).read_text()
            key_file(workspace).unlink()
            sent, unsent = send_digest(workspace)
            assert sent.fault is None
            assert "key to its credentials is missing" in unsent.fault
            assert key_file(workspace).name not in unsent.fault
            assert str(key_file(workspace)) in channels.list_channels(workspace)[1].fault
            with pytest.raises(ZedBotError, match="Mend the channel JSON first"):
                channels.add_channel(workspace, hook_url(stored), by="kim")
        for given, fault in (("short", "holds no key"), (Fernet.generate_key().decode(), "another key"), (key, "None")):
            with Workspace(read_configuration(channel_key=given)) as elsewhere:
                assert fault in str(send_digest(elsewhere)[1].fault)
    assert (len(stored.taken), len(operators.taken)) == (1, 1)


def test_a_guarded_server_sends_only_to_allowed_hosts_and_the_operators_own(own_folder):
    with Receiver() as inside, Receiver((307, {"Location": inside.url}, "")) as allowed:
        hosts = f"127.0.0.1:{allowed.server_port}"
        with Workspace(read_configuration(guarded=True, allowed_hosts=hosts, alert_urls=hook_url(inside))) as workspace:
            with pytest.raises(ZedBotError, match="own network"):
                channels.add_channel(workspace, hook_url(inside), by="kim")
            channels.add_channel(workspace, hook_url(allowed), by="kim")
            operators, redirected = channels.send_test_message(workspace)
    assert operators.fault is None
    assert redirected.fault
    assert (len(inside.taken), len(allowed.requests)) == (1, 1)
