from decimal import Decimal

import pytest

from zedbot_scrapy.values.quantities import PackSize, pack_size


@pytest.mark.parametrize(
    ("name", "amount", "unit"),
    [
        ("Cola 6 x 330ml", "1.98", "l"),
        ("Cola 330 ml x 6", "1.98", "l"),
        ("Tabs 691,2 g (36 x 19,2 g)", "0.6912", "kg"),
        ("Mehl 1.500 g", "1.5", "kg"),
        ("Mehl 1,500 kg", "1.5", "kg"),
        ("Сок 0,5 л", "0.5", "l"),
        ("Coffee 12 oz (340 g)", "0.340194", "kg"),
        ("Kapsułki 28 szt.", "28", "piece"),
        ("Batteries, pack of 4", "4", "piece"),
        ("牛奶250毫升", "0.25", "l"),
    ],
)
def test_pack_size(name, amount, unit):
    assert pack_size(name) == PackSize(Decimal(amount), unit)


@pytest.mark.parametrize("name", ["Phone 5G 128 GB", "Soap 100 g, 4 pcs", "Set: gel 200 ml, cream 50 ml", "Tea 0 g"])
def test_no_pack_size_is_guessed(name):
    assert pack_size(name) is None
