import io
import re
from datetime import date

import openpyxl
import pytest
from parsel import Selector

from tests.market import NORTH, crawl, offer, write_range
from tests.nights import Receiver
from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.monitor.alerts import mail
from zedbot_scrapy.monitor.alerts.briefing import Situation, short_digest
from zedbot_scrapy.monitor.alerts.channels import Form, channels_of
from zedbot_scrapy.monitor.reports.spreadsheet import Column, Table
from zedbot_scrapy.monitor.troubles import night_failures
from zedbot_scrapy.store.nights import add_night, set_step
from zedbot_scrapy.values.alerts import Event, RuleKind
from zedbot_scrapy.values.nights import Step, StepState

DAY = date(2026, 3, 2)
UNDERCUTS = [Event(RuleKind.UNDERCUT, f"Lamp {n // 2}: by {n}", f"{NORTH}/{n}", f"Lamp {n // 2}", n) for n in range(87)]
BROKEN = Event(RuleKind.BROKEN, "south is blocked: 403", subject="south")


def text_of(message, kind="plain"):
    return message.get_body([kind]).get_content()


def workbook_of(message):
    [attachment] = message.iter_attachments()
    return openpyxl.load_workbook(io.BytesIO(attachment.get_content()))


def told(message):
    return re.findall(r"\((A\d)\)", text_of(message))


def test_the_mail_has_figures_a_plain_part_and_the_workbook(run, mailbox, monkeypatch):
    monkeypatch.setenv("ZEDBOT_ALERT_URLS", mailbox.url)
    run("load", write_range({1: 100, 2: 100}, lowest=90))
    run("alert", "--add", "breach")
    crawl(NORTH, offer(NORTH, 1, "80.00"), offer(NORTH, 2, "72.00", availability="OutOfStock"))
    assert run("alert") == (0, "E-Mail (URL 1): sent a digest of 2.\n")
    [message] = mailbox.messages
    plain = " ".join(text_of(message).split())
    assert message["Subject"] == "ZedBot: 2 under MAP"
    assert "125.0 price index" in plain
    assert "advertises 72.00 EUR (out of stock), 20.0% below the lowest advertised price of 90" in plain
    assert (told(message), f"{NORTH}/p/1" in plain) == (["A2", "A1"], True)
    assert workbook_of(message).sheetnames[:2] == ["Alerts", "Position"]
    assert workbook_of(message)["Breaches"].max_row == 3


def test_of_many_events_the_weightiest_are_shown_and_all_are_attached(mailbox):
    digest = mail.mail_of([BROKEN, *UNDERCUTS], Situation(), list, DAY)
    assert channels_of([mailbox.url])[0].send(digest) is None
    [message] = mailbox.messages
    plain = text_of(message)
    assert re.findall(r"by (\d+)", plain) == ["86", "85", "83", "81", "79"]
    assert plain.index("And 82 more") < plain.index("south is blocked")
    assert workbook_of(message)["Alerts"].max_row == 89


def test_a_chat_gets_the_short_form_and_a_webhook_every_event():
    chat = "mmost://127.0.0.1/3ccdd113474722377935511fc85d3dd4"
    forms = [channel.form() for channel in channels_of([chat, f"{chat}?overflow=split", "json://127.0.0.1"])]
    assert forms == [Form.SHORT, Form.LIST, Form.LIST]
    body = short_digest([BROKEN, *UNDERCUTS], Situation()).body
    assert (re.findall(r"by (\d+)", body), "and 85 more" in body, "south is blocked" in body) == (
        ["86", "85"],
        True,
        True,
    )


def test_a_report_that_is_too_large_is_left_out(monkeypatch):
    monkeypatch.setattr(mail, "_LARGEST_WORKBOOK", 100)
    digest = mail.mail_of(UNDERCUTS, Situation(), lambda: [Table("Position", [Column("id", "Id")], [["A1"]])], DAY)
    assert "too large" in digest.html
    assert openpyxl.load_workbook(io.BytesIO(digest.attachment.content)).sheetnames == ["Alerts"]


def test_a_shops_text_stays_text_in_the_mail():
    name = '<img src=x onerror="a()"> {{ 7 * 7 }} &lt;b&gt;'
    events = [Event(RuleKind.DROP, f"{name}: {name}", "javascript:a()", name), Event(RuleKind.BROKEN, name)]
    page = Selector(mail.mail_of(events, Situation(), list, DAY).html)
    assert not page.css("img, a, [onerror]")
    assert page.xpath("string(//body)").get().count("img src=x") == 3


def test_each_recipient_is_told_once_though_another_is_refused(database_url, run, mailbox, monkeypatch):
    monkeypatch.setenv("ZEDBOT_ALERT_URLS", f"{mailbox.url},ann@shop.test&cc=boss@shop.test")
    run("load", write_range({1: 100, 2: 100}))
    run("alert", "--add", "undercut", "--tag", "odd")
    run("alert", "--add", "undercut", "--to", "Rep@brand.test, ann@shop.test", "--to", "late@brand.test")
    crawl(NORTH, offer(NORTH, 1, "80.00"), offer(NORTH, 2, "90.00"))
    mailbox.refused = {"boss@shop.test", "late@brand.test"}
    assert run("alert")[0] == 1
    mailbox.refused = set()
    assert (run("alert")[0], run("alert")[0]) == (0, 0)

    for address in ("me@shop.test", "boss@shop.test"):
        assert list(map(told, mailbox.to(address))) == [["A1"]]
    for address in ("ann@shop.test", "rep@brand.test", "late@brand.test"):
        assert list(map(told, mailbox.to(address))) == [["A1", "A2"]]
    [outsiders] = mailbox.to("rep@brand.test")
    assert (workbook_of(outsiders).sheetnames, "index" in text_of(outsiders)) == (["Alerts"], False)


def test_a_rules_recipient_waits_for_a_mail_channel(run, mailbox, monkeypatch):
    run("load", write_range({1: 100}))
    run("alert", "--add", "undercut", "--to", "rep@brand.test")
    crawl(NORTH, offer(NORTH, 1, "80.00"))
    with Receiver() as hook:
        monkeypatch.setenv("ZEDBOT_ALERT_URLS", f"json://127.0.0.1:{hook.server_port}")
        status, text = run("alert")
    assert (status, "No channel sends mail" in text, hook.taken) == (1, True, [])
    monkeypatch.setenv("ZEDBOT_ALERT_URLS", mailbox.url)
    run("alert")
    assert [message.recipients for message in mailbox.messages] == [["rep@brand.test"]]


def test_nothing_alerts_on_what_i_have_sold_out_of_unless_i_ask(run):
    run("load", write_range({1: 100, 2: 100}, sold_out=[2]))
    crawl(NORTH, offer(NORTH, 1, "80.00"), offer(NORTH, 2, "90.00"))
    for number, (options, expected) in enumerate(
        [([], ["A1"]), (["--sold-out"], ["A2"]), (["--with-sold-out"], ["A1", "A2"])], 1
    ):
        run("alert", "--add", "undercut", *options)
        assert re.findall(r"\((A\d)\)", run("alert", "--dry-run")[1]) == expected
        run("alert", "--remove", number)
    refused = {
        "no mail address": ["--to", "a@b.test\nBcc:"],
        "sold out of": ["--max-stock", 0],
        "the category": ["--category", "x"],
    }
    for cause, options in refused.items():
        with pytest.raises(ZedBotError, match=cause):
            run("alert", "--add", "undercut", *options)


def test_a_breach_is_told_again_only_when_it_deepens_or_begins_anew(run, monkeypatch):
    run("load", write_range({1: 100}, lowest=90))
    run("alert", "--add", "breach")
    with Receiver() as hook:
        monkeypatch.setenv("ZEDBOT_ALERT_URLS", f"json://127.0.0.1:{hook.server_port}")
        for price in ("85", None, "85", "84", "90", "89"):
            crawl(NORTH, offer(NORTH, 1, price))
            run("alert")
    assert [re.search(r"advertises (\d+)", posted["message"])[1] for posted in hook.taken] == ["85", "84", "89"]


def test_a_digest_begins_with_a_failed_reload_or_backup(workspace):
    database = workspace.database
    set_step(database, add_night(database, DAY, None, "ann"), Step.BACKUP, StepState.FAILED)
    tonight = add_night(database, date(2026, 3, 3), None, "ann")
    set_step(database, tonight, Step.RELOAD, StepState.FAILED)
    situation = Situation(failures=night_failures(database))
    assert short_digest(UNDERCUTS, situation).body.startswith(
        "Your catalogue was not reloaded in the night of 2026-03-03"
    )
    assert "The backup failed in the night of 2026-03-02." in mail.mail_of(UNDERCUTS, situation, list, DAY).html
    set_step(database, tonight, Step.BACKUP, StepState.DONE)
    assert len(night_failures(database)) == 1
