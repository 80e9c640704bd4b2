"""What the commands about stored runs have in common."""

from collections.abc import Iterable
from datetime import datetime

from rich.text import Text

from zedbot_scrapy.cli.terminal import say
from zedbot_scrapy.health.verdict import Finding, Verdict

_STYLES = {Verdict.HEALTHY: "green", Verdict.DEGRADED: "yellow"}
_URLS_SHOWN = 3


def verdict_text(verdict: Verdict | None) -> Text:
    return Text("-") if verdict is None else Text(verdict, _STYLES.get(verdict, "bold red"))


def tell_findings(label: str, findings: Iterable[Finding]) -> None:
    for finding in findings:
        say(f"{label} is {finding.verdict}: {finding.message}")
        for url in finding.urls[:_URLS_SHOWN]:
            say(f"    {url}")


def minute(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"
