"""Model-written pages in the manner of common platforms. Each opens with its address and expected record."""

import json
from pathlib import Path

import pytest


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("pages").iterdir()), ids=lambda path: path.stem)
def test_page_gives_its_record(read, path):
    header, html = path.read_text("utf-8").removeprefix("<!--").split("-->", 1)
    expected = json.loads(header)
    record = read(html, expected.pop("url"))
    assert {field: record.get(field) for field in expected} == expected
