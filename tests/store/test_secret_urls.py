from pathlib import Path

import pytest

from zedbot_scrapy.errors import ZedBotError
from zedbot_scrapy.store.secret_urls import hide_url, reveal_url
from zedbot_scrapy.urls.tokens import mark_of

URL = "https://feeds.example/a.xml?token=letmein"


def test_an_address_comes_back_from_a_private_file_or_a_variable():
    public = hide_url(URL, "sqlite:///here/state.db")
    assert reveal_url(public, "sqlite:///here/state.db", {}) == URL
    assert [file.stat().st_mode & 0o777 for file in Path("here/secrets").iterdir()] == [0o600]
    variable = f"ZEDBOT_SECRET_URL_{mark_of(public).upper()}"
    assert reveal_url(public, "sqlite:///there/state.db", {variable: URL}) == URL
    with pytest.raises(ZedBotError, match=variable):
        reveal_url(public, "sqlite:///there/state.db", {})
