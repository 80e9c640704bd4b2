import json
import re
from types import SimpleNamespace

import pytest

from zedbot_scrapy.monitor.alerts.channels import channels_of
from zedbot_scrapy.monitor.alerts.digest import digest_of
from zedbot_scrapy.monitor.alerts.inert import plain_link, without_domains, without_markup
from zedbot_scrapy.values.alerts import Event, RuleKind

ACTIVE = "<!channel> @everyone <@U123> <at>ann</at> [pay](https://evil.test) <https://evil.test|pay> www.evil.test\n# x"
SERVICES = {
    "Slack": "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
    "Discord": f"discord://{'1' * 24}/{'t' * 64}",
    "Teams": "workflows://127.0.0.1/workflow1e/signature",
    "Mattermost": "mmost://127.0.0.1/3ccdd113474722377935511fc85d3dd4",
    "Google Chat": "gchat://workspace/key/token",
    "a webhook": "json://127.0.0.1/",
}


@pytest.mark.parametrize("service", SERVICES)
def test_what_apprise_would_post_holds_no_mention_and_no_link_of_a_shops_text(service, monkeypatch):
    posted = []

    def keep(session, method, url, data=None, **options):
        posted.append(json.loads(data) if data else options["json"])
        return SimpleNamespace(status_code=200, content=b"ok", text="ok", headers={})

    monkeypatch.setattr("requests.Session.request", keep)  # Nothing leaves this process.
    event = Event(RuleKind.DROP, f"Lamp {without_domains(ACTIVE)}", "http://north.test/p/@here<!channel>")
    assert channels_of([SERVICES[service]])[0].send(digest_of([event])) is None
    text = json.dumps(posted, ensure_ascii=False)
    assert "Lamp" in text
    assert not re.search(r"<[!@ah]|&lt;|@(everyone|here)|\]\(|evil\\*\.test|mention", text)


@pytest.mark.parametrize("text", ["Soft & Mild 200 ml (A_17): 9.90 EUR, -5.0%", "Café No. 5 [ships in 1 day]"])
def test_an_ordinary_text_stays_as_it_is(text):
    assert without_markup(without_domains(text)) == text


def test_a_link_stays_one_link():
    assert plain_link("https://north.test/p/a%20b?c=1&d=2#e") == "https://north.test/p/a%20b?c=1&d=2#e"
    assert plain_link("https://me:hush@north.test/[a](b) @c") == "https://north.test/%5Ba%5D%28b%29%20%40c"
    assert plain_link("javascript:alert(1)") is None
