import json
from pathlib import Path

import pytest

from tests.support import zedbot
from zedbot_scrapy import ZedBotError, load_wrapper
from zedbot_scrapy.wrapper.original import import_file

PRODUCT = {"name": {"selector": "H1:contains(Köök)", "required": True}, "ean": {"selector": "P:visible"}}
OLD = {"url": "www.shop.example", "children": {"document": {"children": {"product": {"children": PRODUCT}}}}}


def test_a_windows_file_needs_its_encoding_and_overwrites_nothing():
    Path("old.json").write_bytes(json.dumps(OLD, ensure_ascii=False).encode("cp1252"))
    refused = zedbot("import", "old.json")
    assert refused.returncode == 1 and "--encoding" in refused.stderr
    done = zedbot("import", "old.json", "--encoding", "windows-1252")
    assert done.returncode == 0 and "product.ean: left out" in done.stdout
    wrapper = load_wrapper("shop.example").data
    assert wrapper["start_urls"] == ["http://www.shop.example"]
    assert wrapper["children"] == {"name": {"selector": "h1:contains('Köök')"}}
    again = zedbot("import", "old.json", "--encoding", "windows-1252")
    assert again.returncode == 1 and "--force" in again.stderr


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("", "utf-8", "is empty"),
        ("{", "utf-8", "not valid JSON"),
        ('{"children": {"name": "h1"}}', "utf-8", "no wrapper of the 2016 ZedBot"),
        ('{"children": {"document": {}}}', "utf-8", "no rule"),
        ("{}", "estonian", "is unknown"),
    ],
)
def test_a_bad_file_is_refused(content, encoding, message):
    Path("old.json").write_text(content)
    with pytest.raises(ZedBotError, match=message):
        import_file(Path("old.json"), encoding)
