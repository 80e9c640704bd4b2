"""The manual's examples and links."""

import doctest
import json
import re
import shlex
from pathlib import Path

import pytest

from tests.nights import run_command
from tests.run.shops import opened, prices
from tests.support import ROOT, blocks, json_lines, run_installed, section, write_json
from zedbot_scrapy import extract, load_wrapper
from zedbot_scrapy.cli.reference import command_reference
from zedbot_scrapy.configuration import Configuration
from zedbot_scrapy.demo.server import DemoShop
from zedbot_scrapy.wrapper.schema import load_schema

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), anchor


def test_the_reference_of_commands_is_current():
    assert section("docs/commands.md") == command_reference(), "Run `make docs`."


def test_every_setting_is_in_the_manual():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "zedbot_scrapy").rglob("*.py"))
    names = set(re.findall(r"ZEDBOT_[A-Z][A-Z_]*", source))
    names |= {f"ZEDBOT_{name.upper()}" for name in Configuration.model_fields if name != "secrets"}
    assert names <= set(re.findall(r"ZEDBOT_[A-Z_]+", section("docs/settings.md")))


def test_the_architecture_names_code_that_exists():
    package = ROOT / "zedbot_scrapy"
    text = section("docs/architecture.md")
    for path in re.findall(r"`(\w+/[\w/]+\.(?:py|js))`", text):
        assert (package / path).exists(), path
    for name, path in re.findall(r"`(\w+)` in `([\w/]+\.py)`", text):
        assert re.search(rf"^(def|class) {name}\b", (package / path).read_text("utf-8"), re.MULTILINE), name


def test_a_pricing_managers_path_works_as_told(capfd, night):
    examples = blocks("docs/monitoring.md")
    [products] = [text for kind, text in examples if kind == "csv"]
    Path("products.csv").write_text(products, "utf-8")
    printed = {}
    for line in "".join(text for kind, text in examples if kind == "sh").splitlines():
        if line.startswith("zedbot crawl "):
            with DemoShop() as shop:
                night(shop, site=None)
            continue
        status, printed[line] = run_command(capfd, *shlex.split(line)[1:])
        assert status == 0, line
    assert "Juniper Kettle" in printed["zedbot alert --dry-run"]
    assert "Ember Kettle" in printed["zedbot alert --dry-run"]
    assert "41.90" in printed["zedbot reprice"]
    assert Path("prices.xlsx").exists()


def test_the_first_wrapper_works_as_told():
    examples = blocks("docs/wrappers.md")
    wrapper, platform = (text for kind, text in examples if kind == "json")
    with DemoShop() as shop:
        write_json("wrappers/myshop.json", json.loads(wrapper.replace("http://127.0.0.1:8700", shop.url)))
        commands = "".join(text for kind, text in examples if kind == "sh").replace("http://127.0.0.1:8700", shop.url)
        extracted, crawled, _, tested = (run_installed(*shlex.split(command)) for command in commands.splitlines())
    assert (tested.returncode, tested.stdout) == (0, "2 passed.\n")
    assert json_lines(extracted.stdout)[0]["price"] == str(shop.products[4].price)
    assert crawled.returncode == 0
    assert len(Path("products.csv").read_text("utf-8").splitlines()) == 1 + len(shop.products)
    assert load_wrapper(json.loads(platform)).spec.children


def test_the_python_example_works_as_told():
    text = section("docs/scrapy.md#Reading a page from Python")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "scrapy.md", None, 0))
    assert result.attempted
    assert not result.failed


def test_the_rule_references_examples_give_what_it_says():
    """Each is a page, a wrapper and the record."""
    texts = [text for _, text in blocks("docs/rules.md#Options")]
    [(_, schema)] = blocks("docs/rules.md#Schemas")
    assert texts
    for html, wrapper, expected in zip(texts[::3], texts[1::3], texts[2::3], strict=True):
        (record,) = extract(html, "https://shop.example/", json.loads(wrapper))
        assert json.loads(expected).items() <= record.items()
    assert "price" in load_schema(str(write_json("event.json", json.loads(schema)))).children["tickets"].children


def test_the_variants_are_read_as_told():
    html, expected, automatic, own = (text for _, text in blocks("docs/rules.md#Variants"))
    for wrapper in (None, json.loads(automatic)):
        assert extract(html, "https://shop.example/stool", wrapper)[0]["variants"] == json.loads(expected)
    table = "<h1>Stool</h1><table class=sizes><tr><th>Low<td>€45.00<tr><th>Tall<td>€59.00</table>"
    assert extract(table, "https://shop.example/stool", json.loads(own))[0]["variants"] == json.loads(expected)


def test_the_wrappers_for_quick_runs_work_as_told(night):
    tiles, endpoint, listings = (json.loads(text) for _, text in blocks("docs/rules.md#Tiles, endpoints and feeds"))
    assert load_wrapper(tiles).tiles
    assert load_wrapper(endpoint).endpoint
    with DemoShop() as shop:
        run = night(shop, str(write_json("listings.json", listings)), quick=1)
    assert (run.verdict, len(run.records), run.prices) == ("healthy", len(shop.products), prices(shop))
    assert not opened(shop)
