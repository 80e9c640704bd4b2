"""Keep the tokens of a crawl's start address out of its database and its log."""

import logging
from typing import Any
from urllib.parse import unquote, urlsplit

from w3lib.http import basic_auth_header
from w3lib.url import safe_url_string

from zedbot_scrapy.configuration import active_configuration
from zedbot_scrapy.run.job import Job
from zedbot_scrapy.store.secret_urls import hide_url, reveal_url
from zedbot_scrapy.urls.tokens import masked, tokens_in

_SHORTEST_ALONE = 6
"""A shorter token may as well be a word or a number of the message, so it is masked only within its address."""


class SecretStart:
    """A run knows its start by the masked address. Only the request has the whole one."""

    def __init__(self, job: Job, database_url: str | None) -> None:
        self._whole: dict[str, str] = {}
        self._replacements: dict[str, str] = {}
        if job.given_url is None:
            return
        if not job.wrapper.spec.feed:  # A wrapper keeps its own.
            hide_url(job.given_url, database_url)
        configuration = active_configuration()
        variables = {name: configuration.secret(name) for name in configuration.secrets}
        self.hide(reveal_url(job.given_url, database_url, variables))

    def hide(self, url: str) -> str:
        """Return the masked form of an address, such as the signed one that a feed redirects to."""
        public = masked(url)
        if public != url:
            if not self._whole:
                self._guard_log()
            self._whole[public] = url
            requested = _without_login(url)
            self._replacements |= dict.fromkeys([url, requested, safe_url_string(requested)], public)
            self._replacements |= {token: "***" for token in tokens_in(url) if len(token) >= _SHORTEST_ALONE}
        return public

    def reveal(self, url: str) -> tuple[str, dict[str, bytes]]:
        """Return the address to request, and the header that stands for the login in it."""
        whole = self._whole.get(url)
        if whole is None:
            return url, {}
        parts = urlsplit(whole)
        if parts.username is None:
            return whole, {}
        login = basic_auth_header(unquote(parts.username), unquote(parts.password or ""), "utf-8")
        return _without_login(whole), {"Authorization": login}

    def _guard_log(self) -> None:
        """Scrapy replaces its log handlers as it starts, so the records are cleaned where they are made."""
        make_record = logging.getLogRecordFactory()

        def make_clean_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
            record = make_record(*args, **kwargs)
            record.msg = self._cleaned(record.getMessage())
            record.args = ()
            if record.exc_info:
                record.exc_text = self._cleaned(logging.Formatter().formatException(record.exc_info))
            return record

        logging.setLogRecordFactory(make_clean_record)

    def _cleaned(self, text: str) -> str:
        for secret in sorted(self._replacements, key=len, reverse=True):
            text = text.replace(secret, self._replacements[secret])
        return text


def _without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
