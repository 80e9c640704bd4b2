import json
import re

from tests.support import ROOT
from zedbot_scrapy import extract
from zedbot_scrapy.extraction.automatic import read_product
from zedbot_scrapy.extraction.automatic.explanation import explain_reading
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.values import Context

URL = "https://shop.example/oak-stool"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/automatic.md").read_text("utf-8"), re.DOTALL)


def test_the_explanation_is_the_real_one():
    assert (
        explain_reading(read_product(Page(URL, blocks("html")[0]), Context()))["price"]
        == blocks("text")[0].splitlines()
    )


def test_the_wrappers_work_and_a_broken_rule_stays_blank():
    html = blocks("html")[0] + "<p>SKU: ST-11</p>"
    records = [extract(html, URL, json.loads(wrapper))[0] for wrapper in blocks("json")]
    assert [(record["price"], record.get("sku")) for record in records] == [("45.00", None)] * 2
