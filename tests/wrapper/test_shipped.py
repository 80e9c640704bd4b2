"""The shipped wrappers, on the stand-in pages that are kept beside them."""

import pytest

from tests.nights import run_command
from tests.support import ROOT
from zedbot_scrapy import extract, load_wrapper
from zedbot_scrapy.wrapper.schema import load_schema

WRAPPERS = sorted(path for pattern in ("*.json", "platforms/*.json") for path in (ROOT / "wrappers").glob(pattern))


@pytest.mark.parametrize("path", WRAPPERS, ids=lambda path: path.stem)
def test_a_shipped_wrapper_loads_and_finds_nothing_on_an_article(path):
    wrapper = load_wrapper(path.stem)
    assert wrapper.spec.start_urls or path.parent.name == "platforms"
    assert extract("<h1>Delivery</h1><p>Free over 50.00 €</p>", "https://shop.example/delivery", wrapper) == []


@pytest.mark.parametrize("path", WRAPPERS, ids=lambda path: path.stem)
def test_a_shipped_wrapper_reads_its_kept_pages(path, capfd, monkeypatch):
    """After a change that is meant, run `zedbot test --update` in the clone."""
    monkeypatch.chdir(ROOT)
    status, text = run_command(capfd, "test", path.stem)
    assert status == 0, text


@pytest.mark.parametrize("path", sorted((ROOT / "schemas").glob("*.json")), ids=lambda path: path.stem)
def test_a_shipped_schema_loads(path):
    assert load_schema(path.stem).children
