"""The code and weights.json must name the same signals."""

from dataclasses import replace
from pathlib import Path

import pytest

from zedbot_scrapy.extraction import automatic
from zedbot_scrapy.extraction.automatic.evidence import CodeSignal, NameSignal, PageSignal, PriceSignal, StockSignal
from zedbot_scrapy.extraction.automatic.weights import shipped_weights
from zedbot_scrapy.page.document import Page
from zedbot_scrapy.values import Context

KINDS = {"name": NameSignal, "price": PriceSignal, "code": CodeSignal, "availability": StockSignal, "page": PageSignal}


@pytest.mark.parametrize(("scale", "kind"), KINDS.items())
def test_each_signal_has_a_weight_and_a_use(scale, kind):
    source = "".join(path.read_text("utf-8") for path in Path(automatic.__file__).parent.glob("*.py"))
    assert getattr(shipped_weights(), scale).weights.keys() == set(kind)
    assert [signal for signal in kind if f"{kind.__name__}.{signal.name}" not in source] == []


def test_weights_that_are_passed_in_decide_that_reading_alone():
    page = Page("https://shop.example/stool", '<h1>Oak Stool</h1><p class="price">€45.00</p>')
    strict = replace(shipped_weights(), price=replace(shipped_weights().price, threshold=100))
    assert "price" not in automatic.read_product(page, Context(), weights=strict).values
    assert automatic.read_product(page, Context()).values["price"] == "45.00"
